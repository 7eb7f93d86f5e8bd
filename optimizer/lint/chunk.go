package lint

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"wattle/analysis/diag"
	"wattle/analysis/slab"
	"wattle/analysis/snapshot"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// cache holds, by chunk, the findings in one version of it under one header.
type cache []atomic.Pointer[cached]

type cached struct {
	field    *syntax.Field
	enabled  set
	findings []finding
}

func cacheOf(s *snapshot.Snapshot) cache {
	return s.PerHeader(func() cache { return slab.Table[atomic.Pointer[cached]](s.Doc.Len()) })
}

// linter reads chunks one after another, reusing its memory. Most lints take the
// code as it was parsed, since resolving every index would cost more than they do.
type linter struct {
	*syntax.Field
	Index    int // of its chunk
	snapshot *snapshot.Snapshot
	enabled  set
	owner    wasm.Owner
	findings []finding

	program *program.Program
	worker  program.Worker
	blocks  []block
}

// run finds nothing in a chunk with an error, so that the error stands alone.
func (l *linter) run(ctx context.Context, s *snapshot.Snapshot, cache cache, chunk int, f *syntax.Field, enabled set) []finding {
	if f.Kind != syntax.FuncKind && !hasTextLints(chunk, f) {
		return nil // such chunks are most, and are not worth a place in the cache
	}
	if known := cache[chunk].Load(); known != nil && known.field == f && known.enabled == enabled {
		return known.findings
	}
	l.Field, l.Index, l.snapshot, l.enabled, l.findings = f, chunk, s, enabled, nil
	if !f.Broken() {
		l.text()
		if owner, hasCode := s.Header().CodeOwner(chunk, f); hasCode && owner.Space == wasm.FuncSpace {
			l.owner = owner
			l.function(ctx)
		}
	}
	if l.findings != nil && l.hasErrors() {
		l.findings = nil
	}
	if ctx.Err() == nil {
		cache[chunk].Store(&cached{f, enabled, l.findings})
	}
	return l.findings
}

// hasErrors is asked late, since most chunks have no finding and asking costs as much as looking.
func (l *linter) hasErrors() bool { return l.snapshot.Problems(l.Index).HasErrors() }

func (l *linter) function(ctx context.Context) {
	l.constants()
	l.structure()
	if l.enabled.has(diag.UnusedLocal, diag.NeverRead) {
		l.locals()
	}
	if l.enabled.has(diag.OmittedIndex) {
		l.omittedIndices()
	}
	sig := l.snapshot.Context().Types.Def(l.snapshot.Header().Module.Item(wasm.FuncSpace, l.owner.Index).Sig)
	if !l.enabled.has(diag.CastAlwaysFails, diag.CastAlwaysSucceeds, diag.UnreachableCode) || sig == nil || l.hasErrors() {
		return // the rest need the validator's trace
	}
	if l.enabled.has(diag.CastAlwaysFails, diag.CastAlwaysSucceeds) && slices.ContainsFunc(l.Body.Instrs, isCast) {
		l.casts()
	}
	if l.enabled.has(diag.UnreachableCode) {
		l.unreachable(ctx)
	}
}

// asProgram returns the module for a look at this function, whatever errors the others have.
func (l *linter) asProgram() *program.Program {
	if l.program == nil {
		l.program = program.New(l.snapshot.Context(), l.snapshot.Doc.Uses(), l.snapshot.Code)
	}
	return l.program
}

func (l *linter) add(lint diag.Lint, at wasm.Span, format string, args ...any) {
	if l.enabled.has(lint) && len(l.findings) < diag.MaxPerFile {
		l.findings = append(l.findings, finding{lint, at, fmt.Sprintf(format, args...)})
	}
}

// addAt is add for the name and immediates of an instruction.
func (l *linter) addAt(lint diag.Lint, in *wasm.Instr, format string, args ...any) {
	if l.enabled.has(lint) {
		l.add(lint, l.Head(in.Origin), format, args...)
	}
}

// resolve returns what an index in the parsed code means.
func (l *linter) resolve(index uint32) wasm.Index {
	if n, symbolic := syntax.RefOf(wasm.Index(index)); symbolic {
		return l.snapshot.Header().Resolve(l.Index, l.Field, n)
	}
	return wasm.Index(index)
}

func (l *linter) omittedIndices() {
	for n, ref := range l.Refs {
		if ref.Span.Empty() && ref.Space.IsStorage() && (n == 0 || l.Refs[n-1] != ref) {
			token := l.TokenAt(ref.Span.Start)
			l.add(diag.OmittedIndex, wasm.Span{Start: token.Gap().End, End: uint32(token.End)}, "this leaves out its %s, and so uses the first", ref.Space)
		}
	}
}
