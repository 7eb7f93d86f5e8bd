package lsp

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.lsp.dev/protocol"

	"wattle/optimizer"
)

// tasks are the pieces of work whose progress the client is showing.
type tasks struct {
	count   atomic.Int64
	cancels sync.Map // by token
}

// withProgress shows the passes that run under the context that it returns, once they have
// gone on for a moment, and lets the user cancel them. Calling done ends that.
func (s *server) withProgress(ctx context.Context) (_ context.Context, done func()) {
	if !s.can.progress {
		return ctx, func() {}
	}
	const noticeable = 300 * time.Millisecond
	ctx, cancel := context.WithCancel(ctx)
	latest := make(chan *optimizer.Pass, 1)
	timer := time.AfterFunc(noticeable, func() { s.showProgress(ctx, cancel, latest) })
	return optimizer.WithProgress(ctx, func(pass *optimizer.Pass) {
		select {
		case <-latest:
		default:
		}
		latest <- pass
	}), func() { timer.Stop(); cancel() }
}

func (s *server) showProgress(ctx context.Context, cancel func(), passes <-chan *optimizer.Pass) {
	token := protocol.String(fmt.Sprint("wattle/", s.tasks.count.Add(1)))
	s.tasks.cancels.Store(string(token), cancel)
	defer s.tasks.cancels.Delete(string(token))
	if s.client.WorkDoneProgressCreate(s.lifetime, &protocol.WorkDoneProgressCreateParams{Token: token}) != nil {
		return
	}
	send := func(report any) {
		value, _ := protocol.Marshal(report)
		_ = s.client.Progress(s.lifetime, &protocol.ProgressParams{Token: token, Value: value})
	}
	send(protocol.WorkDoneProgressBegin{Kind: "begin", Title: "Wattle", Cancellable: new(true)})
	defer send(protocol.WorkDoneProgressEnd{Kind: "end"})
	for {
		select {
		case pass := <-passes:
			send(protocol.WorkDoneProgressReport{Kind: "report", Message: &pass.Name})
		case <-ctx.Done():
			return
		}
	}
}

func (s *server) WorkDoneProgressCancel(_ context.Context, params *protocol.WorkDoneProgressCancelParams) error {
	if cancel, ok := s.tasks.cancels.Load(fmt.Sprint(params.Token)); ok {
		cancel.(func())()
	}
	return nil
}
