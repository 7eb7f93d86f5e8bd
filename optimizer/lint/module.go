package lint

import (
	"context"
	"errors"
	"sync/atomic"

	"wattle/analysis/diag"
	"wattle/analysis/document"
	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

// question is what the lints of a module depend on, besides its text.
type question struct {
	enabled     set
	assumptions program.Assumptions
}

// module is one, and its lints so far.
type module struct {
	*snapshot.Snapshot
	question
	optimizer *optimizer.Optimizer
	entries   []entry
}

// inModule keeps its answer with the snapshot, since most modules of a script outlive an edit.
func inModule(ctx context.Context, o *optimizer.Optimizer, q question) (_ []entry, err error) {
	type answer struct {
		question
		entries []entry
	}
	latest := o.Snapshot.PerVersion(func() *atomic.Pointer[answer] { return new(atomic.Pointer[answer]) })
	if known := latest.Load(); known != nil && known.question == q {
		return known.entries, nil
	}
	m := &module{Snapshot: o.Snapshot, question: q, optimizer: o}
	if m.entries, err = inChunks(ctx, o.Snapshot, q.enabled); err != nil {
		return nil, err
	}
	if q.enabled.has(diag.Deprecated) {
		m.deprecated()
	}
	if err := m.passes(ctx); err != nil && !errors.Is(err, optimizer.ErrInvalid) {
		return nil, err
	}
	latest.Store(&answer{q, m.entries})
	return m.entries, nil
}

func (m *module) add(lint diag.Lint, site wasm.Site, message string) {
	if m.enabled.has(lint) {
		chunk := m.Doc.Chunk(m.Header().Home(site.Owner))
		m.entries = append(m.entries, entry{finding{lint, spanIn(chunk, m.Locate(site)), message}, chunk, true})
	}
}

func spanIn(chunk document.Chunk, r document.Range) wasm.Span {
	return wasm.Span{Start: uint32(r.Start - chunk.Offset), End: uint32(r.End - chunk.Offset)}
}
