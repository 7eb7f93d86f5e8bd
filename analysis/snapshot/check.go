package snapshot

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"wattle/analysis/bind"
	"wattle/analysis/diag"
	"wattle/analysis/facts"
	"wattle/analysis/parallel"
	"wattle/analysis/syntax"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// result is what is known of one version of a chunk under one header.
type result struct {
	field    *syntax.Field
	problems diag.List
	summary  atomic.Pointer[facts.Summary]
}

// worker holds the scratch memory for checking chunks.
type worker struct {
	lowerer bind.Lowerer
	checker validate.Checker
	builder facts.Builder
}

var workers = sync.Pool{New: func() any { return new(worker) }}

func (s *Snapshot) check(w *worker, chunk int, f *syntax.Field) *result {
	g := s.bound()
	if known := g.results[chunk].Load(); known != nil && known.field == f {
		return known
	}
	body, problems := w.lowerer.Lower(g.header, chunk, f)
	if body != nil {
		codeOwner, hasCode := g.header.CodeOwner(chunk, f)
		for _, owner := range g.header.Owners(chunk, f) {
			problems = append(problems, w.checker.Declaration(g.context, owner, hasCode && owner == codeOwner)...)
		}
		for _, implied := range g.header.Implied(chunk, f) {
			if implied != wasm.Unresolved {
				problems = append(problems, w.checker.Declaration(g.context, wasm.TypeOwner(implied), false)...)
			}
		}
		if hasCode {
			problems = append(problems, w.checker.Code(g.context, codeOwner, body, nil)...)
		}
	}
	checked := &result{field: f, problems: problems}
	g.results[chunk].Store(checked)
	s.Work.Checked.Add(1)
	return checked
}

// flagged returns the chunks that have problems, after checking those that it must.
func (s *Snapshot) flagged(ctx context.Context) ([]int, error) {
	if settled := s.settled.Load(); settled != nil {
		return *settled, nil
	}
	var flagged []int
	if s.cleared {
		flagged = s.flaggedSuspects()
	} else {
		fields := s.Fields()
		failed := make([]bool, len(fields))
		err := parallel.For(ctx, len(fields), func(w *worker, chunk int) {
			failed[chunk] = len(s.check(w, chunk, fields[chunk]).problems) > 0
		})
		if err != nil {
			return nil, err
		}
		for chunk := range failed {
			if failed[chunk] {
				flagged = append(flagged, chunk)
			}
		}
	}
	s.settled.Store(&flagged)
	return flagged, nil
}

func (s *Snapshot) problems(chunk int) diag.List {
	w := workers.Get().(*worker)
	defer workers.Put(w)
	return s.check(w, chunk, s.Doc.Chunk(chunk).Field).problems
}

func (s *Snapshot) flaggedSuspects() []int {
	return slices.DeleteFunc(slices.Clone(s.suspects), func(chunk int) bool { return len(s.problems(chunk)) == 0 })
}

// Diagnostics returns every problem, in the order of the text.
func (s *Snapshot) Diagnostics(ctx context.Context) ([]Diagnostic, error) {
	flagged, err := s.flagged(ctx)
	return s.locate(flagged), err
}

// Incremental reports whether Diagnostics has only edited chunks left to check.
func (s *Snapshot) Incremental() bool { return s.cleared || s.settled.Load() != nil }

// EarlyDiagnostics returns the problems in the chunks that were edited or had
// problems before, without waiting for the rest to be checked.
func (s *Snapshot) EarlyDiagnostics() []Diagnostic { return s.locate(s.flaggedSuspects()) }

// Code is the code of one item.
type Code struct {
	wasm.Owner
	Summary *facts.Summary
}

// Summaries returns the summary of each body, in the order of their owners. The module must be valid.
func (s *Snapshot) Summaries(ctx context.Context) ([]Code, error) {
	g, fields := s.bound(), s.Fields()
	code := make([]Code, len(fields))
	err := parallel.For(ctx, len(fields), func(w *worker, chunk int) {
		owner, hasCode := g.header.CodeOwner(chunk, fields[chunk])
		if !hasCode {
			return
		}
		checked := s.check(w, chunk, fields[chunk])
		if checked.summary.Load() == nil {
			body, _ := w.lowerer.Lower(g.header, chunk, fields[chunk])
			checked.summary.Store(w.builder.Summarize(g.context, owner, body))
			s.Work.Summarized.Add(1)
		}
		code[chunk] = Code{owner, checked.summary.Load()}
	})
	var bySpace [wasm.ExportSpace][]Code
	for _, c := range code {
		if c.Summary != nil {
			bySpace[c.Space] = append(bySpace[c.Space], c)
		}
	}
	return slices.Concat(bySpace[:]...), err
}

// Body returns a new copy of an item's code, with its indices resolved. The module must be valid.
func (s *Snapshot) Body(owner wasm.Owner) *wasm.Body {
	chunk := s.Header().Home(owner)
	body, _ := new(bind.Lowerer).Lower(s.Header(), chunk, s.Doc.Chunk(chunk).Field)
	return body
}
