// Package unsubtyping is the pass that keeps only the supertypes and descriptors that a module needs.
//
//	(type $circle (sub $shape (struct ...)))  ;; never used as a $shape
//	(type $circle (sub (struct ...)))
//
// It starts with no edges, and adds those of public types, those that validation relies on, and
// those that decide a cast. Every cast then has the result that it had.
package unsubtyping

import (
	"context"

	"wattle/analysis/facts"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/repair"
)

type findings struct {
	*Needs
	assumptions program.Assumptions
}

// Analyze finds the edges that can go.
func Analyze(ctx context.Context, p *program.Program, a program.Assumptions) program.Findings {
	if p.Uses&wasm.StackSwitching != 0 {
		if traps := nullContinuations(ctx, p, a); !traps.Tally().Empty() {
			return traps
		}
	}
	return findings{Find(p, a, AnyEdge), a}
}

func (f findings) movesUp(i wasm.Index) bool {
	old, had := f.Types.Parent(i)
	parent, has := f.Parent(i)
	return had && (!has || parent != old)
}

func (f findings) losesDescriptor(i wasm.Index) bool {
	_, needed := f.Descriptor(i)
	return f.Module.Types[i].Descriptor != wasm.Void && !needed
}

func (f findings) Tally() program.Tally {
	tally := program.Tally{{Format: "loosens %s", Noun: "supertype"}, {Format: "removes %s", Noun: "descriptor"}}
	for i := range f.Types.Distinct {
		tally.Count(f.movesUp(i), f.losesDescriptor(i))
	}
	return tally
}

func (f findings) Touches(owner wasm.Owner) bool {
	return owner.Space == wasm.TypeSpace && f.Types.Written(owner.Index) && (f.movesUp(owner.Index) || f.losesDescriptor(owner.Index))
}

func (f findings) Explain(owner wasm.Owner) (list []program.Finding) {
	if owner.Space != wasm.TypeSpace || !f.Types.Written(owner.Index) {
		return nil
	}
	i, name := owner.Index, f.TypeName(owner.Index)
	old, had := f.Types.Parent(i)
	if f.Visibility.Public(i) {
		if had {
			list = append(list, f.Visibility.Obstacle(i, "%s keeps its supertype"))
		}
		return list
	}
	because := func(reason why) func() []program.Reason {
		return func() []program.Reason { return []program.Reason{reason()} }
	}
	switch parent, has := f.Parent(i); {
	case !had:
	case !has:
		list = append(list, program.Finding{Reason: program.Because(owner.Part(wasm.SuperPart), "%s need not extend %s", name, f.TypeName(old))})
	case parent != old:
		list = append(list, program.Finding{
			Reason: program.Because(owner.Part(wasm.SuperPart), "%s can extend %s instead of %s", name, f.TypeName(parent), f.TypeName(old)),
			Why:    because(f.nodes[f.Types.Canonical(i)].why),
		})
	default:
		list = append(list, program.Finding{
			Reason:   program.Because(owner.Part(wasm.SuperPart), "%s stays under %s", name, f.TypeName(old)),
			Obstacle: "the subtyping is needed", Why: because(f.nodes[f.Types.Canonical(i)].why),
		})
	}
	if reason, needed := f.Descriptor(i); needed {
		list = append(list, program.Finding{
			Reason: program.Because(owner.Part(wasm.DescriptorPart), "%s keeps its descriptor", name), Obstacle: "the descriptor is needed", Why: because(reason),
		})
	} else if f.losesDescriptor(i) {
		list = append(list, program.Finding{Reason: program.Because(owner.Part(wasm.DescriptorPart), "%s needs no descriptor", name)})
	}
	return list
}

func (f findings) Rewrite(ctx context.Context) *program.Program {
	m := f.Module.CloneTypes()
	for i := range wasm.Index(len(m.Types)) {
		def := &m.Types[i]
		if !f.Types.Written(i) || def.Merged {
			continue
		}
		if parent, has := f.Parent(i); !has {
			def.Supers = nil
		} else if f.movesUp(i) {
			def.Supers = []wasm.Index{parent}
		}
		if f.losesDescriptor(i) {
			def.Descriptor = wasm.Void
		}
		if def.Describes != wasm.Void && f.losesDescriptor(def.Describes.Index()) {
			def.Describes = wasm.Void
		}
	}
	affected := func(use *facts.TypeUse) bool {
		return use.Kind == facts.Allocated && f.losesDescriptor(use.Type.Index())
	}
	return repair.RewriteOperands(ctx, f.Program, m, affected, f.assumptions, func(o *repair.Operands) {
		for at, in := range o.Body.Instrs {
			if in.Op.Allocates() && f.losesDescriptor(wasm.Index(in.A)) {
				o.DropDescriptor(int32(at))
			}
		}
	})
}
