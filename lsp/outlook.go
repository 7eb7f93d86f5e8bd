package lsp

import (
	"context"
	"errors"
	"sync"
	"time"
	"weak"

	"wattle/optimizer"
	"wattle/optimizer/program"
)

// awaitedSize is the size of module up to which a request waits for every pass.
const awaitedSize = 256 << 10

// bothWorlds gives the assumptions of the open world, and then those of the closed one.
func (v view) bothWorlds() []program.Assumptions {
	traps := v.file.Config.TrapsNeverHappen
	return []program.Assumptions{{TrapsNeverHappen: traps}, {TrapsNeverHappen: traps, ClosedWorld: true}}
}

func (v view) survey(ctx context.Context, passes ...*optimizer.Pass) error {
	for _, pass := range passes {
		for _, world := range v.bothWorlds() {
			if _, err := v.Survey(ctx, pass, world); err != nil {
				return err
			}
		}
	}
	return nil
}

// foresight is the work that requests have left running. It outlives edits that change no finding.
type foresight struct {
	sync.Mutex
	basis  weak.Pointer[optimizer.Optimizer] // so that a closed file is not kept
	ctx    context.Context
	cancel func()
}

// on returns the context for work on the findings of a basis, and ends that on any other.
func (f *foresight) on(lifetime context.Context, basis *optimizer.Optimizer) context.Context {
	f.Lock()
	defer f.Unlock()
	if f.basis.Value() != basis {
		if f.cancel != nil {
			f.cancel()
		}
		f.basis = weak.Make(basis)
		f.ctx, f.cancel = context.WithCancel(lifetime)
	}
	return f.ctx
}

// promptly reports whether the findings of passes on the module are known. In a large
// one it waits only a moment for them, and the work goes on for the next request.
func (s *server) promptly(ctx context.Context, v view, passes ...*optimizer.Pass) (known bool, err error) {
	const moment = 50 * time.Millisecond
	outlook, err := v.Outlook(ctx)
	if err != nil {
		return false, err
	}
	if v.Snapshot.Doc.Size() <= awaitedSize {
		return true, v.survey(ctx, passes...)
	}
	done, lasting := make(chan error, 1), s.foresight.on(s.lifetime, outlook.Basis)
	go func() { done <- s.recovering(func() error { return v.survey(lasting, passes...) }) }()
	select {
	case err = <-done:
	case <-ctx.Done():
		return false, ctx.Err()
	case <-time.After(moment):
		return false, nil
	}
	if errors.Is(err, context.Canceled) { // by a request about other text
		return false, nil
	}
	return true, err
}
