package optimizer

import (
	"context"
	"maps"
	"sync/atomic"

	"wattle/analysis/document"
	"wattle/analysis/facts"
	"wattle/analysis/snapshot"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// Outlook is what the passes on the whole module find in one version of a text, for showing.
//
// They read only the header and the summaries. So after an edit that at most moves what is in
// the summaries, the findings of the earlier version are those of this one, at other positions.
type Outlook struct {
	// Basis has the findings. They may be of an earlier version, and so must not be used to rewrite.
	Basis *Optimizer

	text  *snapshot.Snapshot
	moves map[wasm.Owner]facts.Moves // from the basis to text
}

// Outlook returns that of a text. It costs no more than reading the functions that were edited since the last.
func (o *Optimizer) Outlook(ctx context.Context) (*Outlook, error) {
	p, err := o.Program(ctx)
	if err != nil {
		return nil, err
	}
	latest := o.Snapshot.PerHeader(func() *atomic.Pointer[Outlook] { return new(atomic.Pointer[Outlook]) })
	return o.outlook.get(ctx, struct{}{}, func() (*Outlook, error) {
		next := latest.Load().carry(ctx, o.Snapshot, p)
		if next == nil {
			next = &Outlook{Basis: o, text: o.Snapshot, moves: map[wasm.Owner]facts.Moves{}}
		}
		latest.Store(next)
		return next, nil
	})
}

// carry returns the outlook of another text with the same header, or nil if its findings may differ.
func (k *Outlook) carry(ctx context.Context, text *snapshot.Snapshot, p *program.Program) *Outlook {
	if k == nil || p.Uses&wasm.StackSwitching != 0 { // there, unsubtyping reads the code itself
		return nil
	}
	basis, err := k.Basis.Program(ctx)
	if err != nil || basis.Uses != p.Uses {
		return nil
	}
	next := &Outlook{k.Basis, text, maps.Clone(k.moves)}
	var old, edited program.Worker
	for _, n := range text.Doc.Differing(k.text.Doc) {
		field := text.Doc.Chunk(n).Field
		owner, hasCode := text.Header().CodeOwner(n, field)
		if !hasCode || field.Kind != syntax.FuncKind {
			return nil
		}
		old.Load(basis, owner)
		edited.Load(p, owner)
		next.moves[owner] = facts.Moves{}
		if !next.moves[owner].Alike(old.Summarize(), edited.Summarize()) || !next.moves[owner].Alike(old.Flows(), edited.Flows()) {
			return nil
		}
	}
	return next
}

// Locate returns where a site in the findings is now.
func (k *Outlook) Locate(site wasm.Site) document.Range {
	if moved, ok := k.moves[site.Owner][site.Span]; ok {
		site.Span = moved
	}
	return k.text.Locate(site)
}

// Survey says how much a pass would change, and where.
type Survey struct {
	Tally   program.Tally
	Touches func(wasm.Owner) bool
}

// Survey returns that of a pass on a text, from its outlook if it can.
func (o *Optimizer) Survey(ctx context.Context, pass *Pass, assumptions program.Assumptions) (Survey, error) {
	if pass.Kind == OnModule {
		outlook, err := o.Outlook(ctx)
		if err != nil {
			return Survey{}, err
		}
		o = outlook.Basis
	}
	return o.surveys.get(ctx, question{pass, assumptions}, func() (Survey, error) {
		findings, err := o.Findings(ctx, pass, assumptions)
		if err != nil {
			return Survey{}, err
		}
		return Survey{findings.Tally(), findings.Touches}, nil
	})
}
