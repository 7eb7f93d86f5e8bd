// Package lsp is the language server. Nothing else knows JSON-RPC or UTF-16.
package lsp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"wattle/analysis/document"
)

// ErrNoShutdown is the result of a session that ended without a shutdown request.
var ErrNoShutdown = errors.New("the client left without asking for a shutdown")

// Serve runs a server until the client says exit or goes away.
func Serve(ctx context.Context, stream io.ReadWriteCloser, version string, log *slog.Logger) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &server{lifetime: ctx, exit: stop, version: version, log: log}
	conn := jsonrpc2.NewConn(newFrames(stream, s.refused), jsonrpc2.WithCodec(codec{}))
	s.client = protocol.ClientDispatcher(conn)
	defer s.previews.clear()
	conn.Go(ctx, s.chain(s.opening(protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler))))
	select {
	case <-conn.Done():
	case <-ctx.Done():
	}
	switch err := conn.Err(); {
	case s.phase.Load() == shutDown:
		return nil
	case err != nil && !errors.Is(err, io.EOF):
		return fmt.Errorf("%w, or sent what is not a message of at most %d MiB: %w", ErrNoShutdown, document.MaxSize>>20, err)
	}
	return ErrNoShutdown
}

// codec reads and writes the protocol's union types, which encoding/json cannot.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error) {
	if raw, ok := v.(jsonrpc2.RawMessage); ok {
		return raw, nil
	}
	return protocol.Marshal(v)
}

func (codec) Unmarshal(data []byte, v any) error {
	if raw, ok := v.(*jsonrpc2.RawMessage); ok {
		*raw = append((*raw)[:0], data...)
		return nil
	}
	return protocol.Unmarshal(data, v)
}

func (s *server) chain(dispatch jsonrpc2.Handler) jsonrpc2.Handler {
	return s.guard(protocol.CancelHandler(s.sequence(dispatch)))
}

type filesKey struct{}

// sequence handles notifications in order, on the read loop. A request sees the
// files as they were when it arrived, and then runs beside later messages.
func (s *server) sequence(next jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, req *jsonrpc2.Request) (any, error) {
		refusal := s.admit(req.Method())
		if refusal == nil && req.Method() == protocol.MethodTextDocumentDidChange {
			refusal = checkRanges(req.Params())
		}
		if refusal != nil || !req.IsCall() || req.Method() == protocol.MethodInitialize || req.Method() == protocol.MethodShutdown {
			if req.IsCall() {
				// This takes the context out of the library's pool, where the cancel handler would still watch it.
				defer jsonrpc2.Async(ctx)
			}
			if refusal != nil {
				return nil, refusal
			}
			return next(jsonrpc2.DetachContext(ctx), req)
		}
		files := s.openFiles()
		jsonrpc2.Async(ctx)
		return next(context.WithValue(ctx, filesKey{}, files), req)
	}
}

// guard keeps one bad message from ending the session.
func (s *server) guard(next jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, req *jsonrpc2.Request) (result any, err error) {
		isCall := req.IsCall()
		err = s.recovering(func() (err error) {
			result, err = next(ctx, req)
			return err
		})
		switch {
		case err == nil:
			return result, nil
		case !isCall:
			if req.Method() == protocol.MethodTextDocumentDidChange {
				s.abandon(req.Params(), err)
			}
			s.log.Debug("ignored a notification", "error", err)
			return nil, nil
		case errors.Is(err, context.Canceled):
			return nil, protocol.ErrRequestCancelled
		case errors.Is(err, jsonrpc2.ErrParse):
			return nil, invalidParams(err.Error())
		}
		return nil, err
	}
}

// refused takes a body that is no message for a lost change, if any trace of one is left in it.
func (s *server) refused(body []byte, cause error) {
	s.log.Debug("refused a message", "error", cause)
	if bytes.Contains(body, []byte(protocol.MethodTextDocumentDidChange)) || bytes.Contains(body, []byte("contentChanges")) {
		s.abandon(nil, cause)
	}
}

func (s *server) recovering(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error("internal error", "cause", cause, "stack", string(debug.Stack()))
			err = jsonrpc2.NewError(jsonrpc2.InternalError, fmt.Sprint("internal error: ", cause))
		}
	}()
	return work()
}

func invalidParams(message string) error { return jsonrpc2.NewError(jsonrpc2.InvalidParams, message) }
