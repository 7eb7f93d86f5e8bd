package lsp

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"testing"

	"go.lsp.dev/jsonrpc2"
)

// No message is known to make the real handlers panic, so this one stands in for them.
func TestAPanicIsAnErrorReply(t *testing.T) {
	s := &server{log: slog.New(slog.DiscardHandler)}
	s.phase.Store(running)
	ours, theirs := net.Pipe()
	defer func() { _ = ours.Close() }()
	jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(theirs)).Go(t.Context(), s.chain(func(_ context.Context, req *jsonrpc2.Request) (any, error) {
		if req.Method() == "broken" {
			panic("a bug")
		}
		return "fine", nil
	}))
	client := jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(ours))
	client.Go(t.Context(), jsonrpc2.MethodNotFoundHandler)

	_, err := client.Call(t.Context(), "broken", nil, nil)
	if failure, ok := errors.AsType[*jsonrpc2.Error](err); !ok || failure.Code != jsonrpc2.InternalError {
		t.Errorf("got %v", err)
	}
	_ = client.Notify(t.Context(), "broken", nil)
	var reply string
	if _, err = client.Call(t.Context(), "sound", nil, &reply); reply != "fine" {
		t.Errorf("afterwards, got %q and %v", reply, err)
	}
}
