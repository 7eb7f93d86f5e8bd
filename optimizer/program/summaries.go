package program

import (
	"context"
	"slices"

	"wattle/analysis/facts"
	"wattle/analysis/parallel"
	"wattle/analysis/wasm"
)

// Summarized returns p with the summary of each body, in the order of their owners. It takes
// those that still hold from a related program that has summaries, unless that is nil.
func (p *Program) Summarized(ctx context.Context, related *Program) (*Program, error) {
	if p.Summaries != nil {
		return p, nil
	}
	owners := p.Holders(wasm.Owner{}, wasm.CodeSpaces...)
	if p.Module.Followers != nil {
		slices.SortFunc(owners, wasm.Owner.Compare)
	}
	code := make([]facts.Code, len(owners))
	var known []facts.Code
	d, ok := differenceOf(related, p)
	if ok {
		known = related.Summaries
	}
	for n, owner := range owners {
		for len(known) > 0 && known[0].Compare(owner) < 0 {
			known = known[1:]
		}
		if code[n].Owner = owner; len(known) > 0 && known[0].Owner == owner {
			code[n].Summary = known[0].Summary
		}
	}
	err := parallel.For(ctx, len(code), func(w *Worker, n int) {
		c := &code[n]
		if c.Summary != nil && !d.affects(*c) {
			return
		}
		if w.Load(p, c.Owner); len(w.Body.Instrs) > 0 || c.Summary != nil {
			c.Summary = w.Summarize()
		}
	})
	next := *p
	next.Summaries = slices.DeleteFunc(code, func(c facts.Code) bool { return c.Summary == nil })
	return &next, err
}

// SummaryOf returns the position in Summaries of an item's code, if it has any.
func (p *Program) SummaryOf(owner wasm.Owner) (int, bool) {
	return slices.BinarySearchFunc(p.Summaries, owner, func(code facts.Code, owner wasm.Owner) int { return code.Compare(owner) })
}

// IsTrappingSegment reports whether an item is a segment whose values may trap. Its operands must stay in it:
// V8 evaluates a passive segment at its first use, so one that moved to a global would trap earlier.
func (p *Program) IsTrappingSegment(owner wasm.Owner) bool {
	if owner.Space != wasm.ElemSpace {
		return false
	}
	n, hasCode := p.SummaryOf(owner)
	return hasCode && p.Summaries[n].Summary.MayTrap
}

// difference is what sets two programs apart, as far as a summary depends on it.
type difference struct {
	from, to   *Program
	redefined  []bool // by type; nil if none is
	signatures bool   // some function type is redefined
}

// SignatureUsers are the parts that tell which summaries outlive a change to function types. Without them none does.
const SignatureUsers = facts.Refs | facts.Mentions

// differenceOf reports false if the programs differ in more than bodies and the contents of types.
func differenceOf(from, to *Program) (d difference, ok bool) {
	if from == nil || from.Rules != to.Rules {
		return d, false
	}
	if d = (difference{from: from, to: to}); from.Module == to.Module {
		return d, true
	}
	for space, items := range from.Module.Items {
		n := min(len(items), len(to.Module.Items[space]))
		if n == 0 || &items[0] == &to.Module.Items[space][0] {
			continue
		}
		for i := range items[:n] {
			if a, b := &items[i], &to.Module.Items[space][i]; a.Type != b.Type || a.Sig != b.Sig {
				return d, false
			}
		}
	}
	if from.Types == to.Types {
		return d, true
	}
	d.redefined = make([]bool, len(from.Module.Types))
	for i := range min(len(from.Module.Types), len(to.Module.Types)) {
		a, b := &from.Module.Types[i], &to.Module.Types[i]
		if a.Equal(b) {
			continue
		}
		signature := a.Function != b.Function || !slices.Equal(a.Params, b.Params) || !slices.Equal(a.Results, b.Results)
		d.signatures = d.signatures || signature
		d.redefined[i] = signature || a.Descriptor != b.Descriptor || a.Describes != b.Describes ||
			!slices.EqualFunc(a.Fields, b.Fields, func(x, y wasm.Field) bool { return x.Type == y.Type })
	}
	// A continuation reaches a signature that code does not name.
	return d, !d.signatures || to.Parts.Has(SignatureUsers) && to.Proposals&wasm.StackSwitching == 0
}

// affects reports whether a summary of the one program may not hold for the other.
func (d *difference) affects(code facts.Code) bool {
	switch {
	case !code.Summary.Parts.Has(d.to.Parts) || d.from.Changes[code.Owner] != d.to.Changes[code.Owner]:
		return true
	case d.redefined == nil:
		return false
	case code.Summary.Lenient:
		return true
	case d.signatures && (d.retypes(code.Owner) || slices.ContainsFunc(code.Summary.Refs, func(ref facts.Ref) bool { return d.retypes(ref.Owner) })):
		return true
	}
	for n := range code.Summary.Uses {
		if use := &code.Summary.Uses[n]; use.Type.HasIndex() && d.redefined[use.Type.Index()] && d.alters(use) {
			return true
		}
	}
	return false
}

func (d *difference) retypes(owner wasm.Owner) bool {
	return (owner.Space == wasm.FuncSpace || owner.Space == wasm.TagSpace) && d.redefined[d.from.Module.Item(owner.Space, owner.Index).Sig]
}

// alters reports whether a use of a redefined type looks at what is new in it.
func (d *difference) alters(use *facts.TypeUse) bool {
	was, is := &d.from.Module.Types[use.Type.Index()], &d.to.Module.Types[use.Type.Index()]
	switch use.Kind {
	case facts.FieldRead, facts.FieldStored:
		return int(use.Field) >= len(is.Fields) || was.Fields[use.Field].Type != is.Fields[use.Field].Type
	case facts.Allocated, facts.Described:
		return true
	}
	return was.Kind == wasm.FuncKind || was.Kind == wasm.TupleKind
}
