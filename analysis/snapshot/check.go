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
	"wattle/analysis/slab"
	"wattle/analysis/syntax"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// result is what is known of one version of a chunk under one header.
type result struct {
	field    *syntax.Field
	indices  bind.Indices
	bound    bool // it has its indices, and so its code
	problems diag.List
	summary  atomic.Pointer[facts.Summary]
}

// worker holds the scratch memory for checking chunks.
type worker struct {
	indices bind.Indices
	checker validate.Checker
	builder facts.Builder
	body    wasm.Body
	kept    slab.Of[wasm.Index]
	results slab.Of[result]
}

var workers = sync.Pool{New: func() any { return new(worker) }}

func (s *Snapshot) known(chunk int, f *syntax.Field) *result {
	if known := s.bound().results[chunk].Load(); known != nil && known.field == f {
		return known
	}
	return nil
}

func (s *Snapshot) check(w *worker, chunk int, f *syntax.Field) *result {
	g := s.bound()
	problems, bound := g.header.Bind(&w.indices, chunk, f)
	checked := w.results.New(&result{field: f, bound: bound})
	if bound {
		checked.indices = w.kept.Clone(w.indices)
		problems = judge(g.context.Rules, append(problems, f.Flaws...))
		if f.Kind == syntax.RecKind {
			problems = append(problems, w.checker.RecGroup(g.context, f.Keyword())...)
		}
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
			g.header.Lower(&w.body, w.indices, chunk, f)
			found, summary := w.builder.Check(g.context, codeOwner, &w.body, len(problems) == 0 && codeOwner.Space != wasm.DataSpace, s.expected)
			if problems = append(problems, found...); summary != nil {
				checked.summary.Store(summary)
			}
		}
	}
	checked.problems = problems
	g.results[chunk].Store(checked)
	return checked
}

// judge decides what becomes of the flaws that the parser lists for every profile.
func judge(rules wasm.Rules, problems diag.List) (kept diag.List) {
	for _, problem := range problems {
		switch lenient := rules.Profile.Lenient(); {
		case problem.Unless&rules.Proposals != 0:
			continue
		case problem.Code == diag.BinaryenCannotRead && !lenient, problem.Code == diag.InvalidAnnotation && lenient:
			continue
		case lenient && problem.Tolerated:
			problem.Code, problem.Message = diag.Lenient, diag.LenientPrefix+problem.Message
		}
		kept = append(kept, problem)
	}
	return kept
}

// countingWorker gives up after a hopeless number of chunks with errors. It takes chunks in
// order, so what it leaves lies past the end of the list that is shown.
type countingWorker struct {
	worker
	broken int
}

const hopeless = 5 * diag.MaxPerFile

// flagged returns the chunks that have problems, after checking those that it must.
func (s *Snapshot) flagged(ctx context.Context) ([]int, error) {
	if settled := s.settled.Load(); settled != nil {
		return *settled, nil
	}
	var flagged []int
	var cut atomic.Bool
	if s.cleared {
		flagged = s.flaggedSuspects()
	} else {
		fields := s.Fields()
		outcomes := make([]struct{ checked, failed bool }, len(fields))
		err := parallel.For(ctx, len(fields), func(w *countingWorker, chunk int) {
			if w.broken > hopeless {
				cut.Store(true)
				return
			}
			known := s.known(chunk, fields[chunk])
			if known == nil {
				known, outcomes[chunk].checked = s.check(&w.worker, chunk, fields[chunk]), true
			}
			if outcomes[chunk].failed = len(known.problems) > 0; known.problems.HasErrors() {
				w.broken++
			}
		})
		checked := int64(0) // counted here, since the cores would fight over one counter
		for chunk, outcome := range outcomes {
			if outcome.checked {
				checked++
			}
			if outcome.failed {
				flagged = append(flagged, chunk)
			}
		}
		if s.Work.Checked.Add(checked); err != nil {
			return nil, err
		}
	}
	if !cut.Load() {
		s.settled.Store(&flagged)
	}
	return flagged, nil
}

// Problems returns those of one chunk.
func (s *Snapshot) Problems(chunk int) diag.List { return s.result(chunk).problems }

func (s *Snapshot) result(chunk int) *result {
	f := s.Doc.Field(chunk)
	if known := s.known(chunk, f); known != nil {
		return known
	}
	w := workers.Get().(*worker)
	defer workers.Put(w)
	w.results = slab.Of[result]{} // a shared one would keep every version of the chunk alive
	s.Work.Checked.Add(1)
	return s.check(w, chunk, f)
}

func (s *Snapshot) flaggedSuspects() []int {
	return slices.DeleteFunc(slices.Clone(s.suspects), func(chunk int) bool { return len(s.Problems(chunk)) == 0 })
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

// ExpectSummaries has each check make them too, which takes less than doing so afterwards.
// It must be called before the snapshot is shared.
func (s *Snapshot) ExpectSummaries(parts facts.Parts) { s.expected = parts }

// ExpectedParts returns those that were given to ExpectSummaries.
func (s *Snapshot) ExpectedParts() facts.Parts { return s.expected }

// Summaries returns at least some parts of the summary of each body, in the order of their owners. The module must be valid.
func (s *Snapshot) Summaries(ctx context.Context, parts facts.Parts) ([]facts.Code, error) {
	g, fields := s.bound(), s.Fields()
	bare := g.context.WithoutPops()
	code, first := []facts.Code(nil), [wasm.ExportSpace]int{}
	for _, space := range wasm.CodeSpaces {
		first[space], code = len(code), append(code, make([]facts.Code, g.header.Module.Len(space))...)
	}
	err := parallel.For(ctx, len(fields), func(w *worker, chunk int) {
		owner, hasCode := g.header.CodeOwner(chunk, fields[chunk])
		if !hasCode {
			return
		}
		checked := s.result(chunk)
		if known := checked.summary.Load(); known == nil || !known.Parts.Has(parts) {
			s.Code(owner, &w.body)
			checked.summary.Store(w.builder.Summarize(bare, owner, &w.body, parts))
			s.Work.Summarized.Add(1)
		}
		code[first[owner.Space]+int(owner.Index)] = facts.Code{Owner: owner, Summary: checked.summary.Load()}
	})
	return slices.DeleteFunc(code, func(c facts.Code) bool { return c.Summary == nil }), err
}
