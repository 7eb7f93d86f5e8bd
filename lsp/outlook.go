package lsp

import (
	"cmp"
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

// foresee starts on what a hover on a field has to wait for, until the text changes.
func (s *server) foresee(f *openFile) {
	if v := s.view(f, 0); f.Doc.Size() > awaitedSize {
		go func() { _ = s.recovering(func() error { return v.survey(f.age.latest, optimizer.TypeRefining) }) }()
	}
}

// foresight is the work that requests have left running on one basis. It outlives edits that change no finding.
type foresight struct {
	sync.Mutex
	basis    weak.Pointer[optimizer.Optimizer] // so that a closed file is not kept
	ctx      context.Context
	cancel   func()
	analyses map[analysisKey]*analysis
}

type analysisKey struct {
	pass             *optimizer.Pass
	trapsNeverHappen bool
}

// analysis is that of one pass, in both worlds.
type analysis struct {
	done    chan struct{}
	overdue time.Time
	err     error
}

// analysisOf returns that of a pass, which it starts if need be. That ends the work on any other basis.
func (s *server) analysisOf(v view, basis *optimizer.Optimizer, pass *optimizer.Pass) *analysis {
	const moment = 50 * time.Millisecond
	f, key := &s.foresight, analysisKey{pass, v.file.Config.TrapsNeverHappen}
	f.Lock()
	defer f.Unlock()
	if f.basis.Value() != basis {
		if f.cancel != nil {
			f.cancel()
		}
		f.basis, f.analyses = weak.Make(basis), map[analysisKey]*analysis{}
		f.ctx, f.cancel = context.WithCancel(s.lifetime)
	}
	if f.analyses[key] == nil {
		a, ctx := &analysis{done: make(chan struct{}), overdue: time.Now().Add(moment)}, f.ctx
		f.analyses[key] = a
		go func() {
			defer close(a.done)
			a.err = s.recovering(func() error { return v.survey(ctx, pass) })
		}()
	}
	return f.analyses[key]
}

// finishes waits for the analysis, unless that is overdue.
func (a *analysis) finishes() bool {
	select {
	case <-a.done:
	case <-time.After(time.Until(a.overdue)):
	}
	select {
	case <-a.done:
		return !errors.Is(a.err, context.Canceled)
	default:
		return false
	}
}

// promptly reports whether the findings of passes on the module are known. In a large
// one it waits only for the first moment of the work, which goes on for the next request.
func (s *server) promptly(ctx context.Context, v view, passes ...*optimizer.Pass) (known bool, err error) {
	outlook, err := v.Outlook(ctx)
	if err != nil {
		return false, err
	}
	if v.Snapshot.Doc.Size() <= awaitedSize {
		return true, v.survey(ctx, passes...)
	}
	var started []*analysis
	for _, pass := range passes {
		started = append(started, s.analysisOf(v, outlook.Basis, pass))
	}
	for _, a := range started {
		if !a.finishes() {
			return false, nil
		}
		err = cmp.Or(err, a.err)
	}
	return true, err
}
