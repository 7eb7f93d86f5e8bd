package optimizer

import (
	"context"
	"slices"

	"wattle/analysis/wasm"
	"wattle/optimizer/pack"
	"wattle/optimizer/program"
)

// packs reports whether a binary of the outcome gets its types in a new order.
func (o *Outcome) packs() bool {
	return slices.ContainsFunc(o.Steps, func(s Step) bool { return !s.Tally.Empty() && (s.Pass.HeedsWorld() || s.measured) })
}

// ForBinary returns the outcome as it should go to a binary. If remove-unused-types
// or -O has run, the types take a smaller order there even though no pass changed them.
func (o *Outcome) ForBinary(ctx context.Context) (*Outcome, error) {
	if o.packs() || !slices.ContainsFunc(o.Steps, func(s Step) bool { return s.Pass == RemoveUnusedTypes || s.Pass == Optimize }) {
		return o, nil
	}
	packed, err := o.packed(ctx, o.After)
	if err != nil || packed.Version == o.After.Version {
		return o, err
	}
	next := *o
	next.After, next.reordered = packed, true
	return &next, nil
}

// Reorders reports whether a binary of the outcome may have its types in another order.
func (o *Outcome) Reorders() bool { return o.reordered || o.packs() }

func (o *Outcome) packed(ctx context.Context, p *program.Program) (_ *program.Program, err error) {
	if p.Uses&wasm.GC == 0 {
		return p, nil
	}
	if p, err = o.summarized(ctx, p); err != nil {
		return nil, err
	}
	if !p.Parts.Has(pack.Reads) {
		return nil, internal(ctx, errLacksParts)
	}
	packed := pack.Types(p, o.assumptions)
	if err := verifyIdentity(p, packed); err != nil {
		return nil, internal(ctx, err)
	}
	return packed, nil
}
