package gto

import (
	"context"
	"slices"
	"sync/atomic"

	"wattle/analysis/facts"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/repair"
)

// Rewrite returns the program with its types changed, and its allocations and accesses to match.
func (f *Findings) Rewrite(ctx context.Context) *program.Program {
	m := f.Module.CloneTypes()
	for i := range wasm.Index(len(m.Types)) {
		if f.Touches(wasm.TypeOwner(i)) && !m.Types[i].Merged {
			m.Types[i].Fields = f.fields(i)
		}
	}
	f.removeDescriptors(m)
	affected := func(use *facts.TypeUse) bool {
		switch use.Kind {
		case facts.Allocated, facts.FieldRead, facts.FieldStored:
			return f.rearranges(use.Type.Index()) || f.loses(use.Type.Index())
		}
		return false
	}
	var losesRead atomic.Bool
	after := repair.RewriteOperands(ctx, f.Program, m, affected, f.assumptions, func(o *repair.Operands) {
		for at, in := range o.Body.Instrs {
			if info := in.Op.Info(); info.B == wasm.FieldSpace {
				f.access(o, int32(at), in)
			} else if in.Op.Allocates() {
				f.allocation(o, int32(at), in)
			}
		}
		if o.Discards(f.readsKept) {
			losesRead.Store(true)
		}
	})
	after.Settled = f.conclusive && !losesRead.Load() && !f.movesFields()
	return after
}

func (f *Findings) readsKept(in wasm.Instr) bool {
	return in.Op.Info().B == wasm.FieldSpace && f.is(f.slot(wasm.Index(in.A), int(in.B)), kept)
}

// movesFields reports whether subtypes come to declare a field themselves, and so no longer share its stores.
func (f *Findings) movesFields() bool {
	for i := range f.Types.Distinct {
		if slices.ContainsFunc(f.plans[i].order, func(n int) bool { return !f.is(f.root(i, n), kept) }) {
			return true
		}
	}
	return false
}

func (f *Findings) access(o *repair.Operands, at int32, in wasm.Instr) {
	switch n := slices.Index(f.plan(wasm.Index(in.A)).order, int(in.B)); {
	case n < 0 && in.Op == wasm.OpStructGet: // a transfer, which goes with its allocation
	case n < 0:
		o.Replace(at, o.Consume(at, 2, true)...)
	case n != int(in.B):
		o.Edit(at).B = uint32(n)
	}
}

func (f *Findings) allocation(o *repair.Operands, at int32, in wasm.Instr) {
	i := wasm.Index(in.A)
	own := f.plan(i)
	order, count := own.order, int(own.fields)
	if f.loses(i) {
		o.DropDescriptor(at)
	} else if in.Op == wasm.OpStructNewDesc {
		order, count = append(slices.Clip(order), count), count+1
	}
	if (in.Op == wasm.OpStructNew || in.Op == wasm.OpStructNewDesc) && f.rearranges(i) {
		o.Arrange(at, count, order)
	}
}
