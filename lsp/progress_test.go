package lsp

import (
	"context"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

type progressClient struct {
	protocol.Client
	reports chan *protocol.ProgressParams
}

func (progressClient) WorkDoneProgressCreate(context.Context, *protocol.WorkDoneProgressCreateParams) error {
	return nil
}

func (c progressClient) Progress(_ context.Context, params *protocol.ProgressParams) error {
	c.reports <- params
	return nil
}

// No input keeps a pass running until it is cancelled, so this holds the work open itself.
func TestProgressNamesThePassAndCancels(t *testing.T) {
	client := progressClient{reports: make(chan *protocol.ProgressParams)}
	s := &server{client: client, lifetime: t.Context(), can: abilities{progress: true}}
	next := func(want string) protocol.ProgressToken {
		report := <-client.reports
		if !strings.Contains(string(report.Value), want) {
			t.Fatalf("got %s, want %s", report.Value, want)
		}
		return report.Token
	}
	ctx, done := s.withProgress(t.Context())
	defer done()
	if _, err := optimizer.New(snapshot.Open("(module)", wasm.Options{})).Run(ctx, []*optimizer.Pass{optimizer.GTO, optimizer.DCE}, program.Assumptions{}); err != nil {
		t.Fatal(err)
	}
	next(`"cancellable":true`)
	token := next(`"message":"dce"`)
	if _ = s.WorkDoneProgressCancel(ctx, &protocol.WorkDoneProgressCancelParams{Token: token}); ctx.Err() == nil {
		t.Fatal("the work goes on")
	}
	next(`"kind":"end"`)
}
