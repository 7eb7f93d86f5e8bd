package facts

import (
	"math"
	"slices"

	"wattle/analysis/slab"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// naming holds the instructions that may name an item.
var naming = wasm.OpsWhere(func(_ wasm.Op, info *wasm.Info) bool {
	isItem := func(space wasm.Space) bool { return space != wasm.NoSpace && space < wasm.TypeSpace }
	return isItem(info.A) || isItem(info.B) || info.Form == wasm.TryTableForm || info.Form == wasm.ResumeForm
})

var allocating = wasm.OpsWhere(func(op wasm.Op, _ *wasm.Info) bool { return op.Allocates() })

func (b *Builder) findRefs() {
	b.findGuards()
	b.seen.reset(len(b.body.Instrs) / 4)
	var ref Ref
	mention := wasm.Mapper(func(space wasm.Space, i wasm.Index) wasm.Index {
		if space >= wasm.TypeSpace {
			return i
		}
		// A reference to a function keeps less alive than a call does, and a call through a table less than a read.
		item := uint64(i)<<9 | uint64(space)<<1
		if ref.Op == wasm.OpRefFunc || ref.CallsThrough() {
			item++
		}
		if _, seen := b.seen.find(key{item, uint64(ref.Guard)}); !seen {
			ref.Owner = wasm.Owner{Space: space, Index: i}
			b.summary.Refs = slab.Append(b.summary.Refs, ref)
		}
		return i
	})
	for at := range naming.In(b.body.Instrs) {
		in := &b.body.Instrs[at]
		ref.Op, ref.Origin, ref.Guard = in.Op, in.Origin, b.guards[at]
		mention.Instr(b.body, in)
	}
}

func (b *Builder) findTraits() {
	b.summary.Idle = !slices.ContainsFunc(b.body.Instrs, func(in wasm.Instr) bool { return in.Op != wasm.OpEnd && in.Op != nop })
	b.summary.OnlyTraps = len(b.body.Instrs) == 2 && b.body.Instrs[0].Op == wasm.OpUnreachable
	b.summary.JSCalled = slices.ContainsFunc(b.body.FunctionNotes(), func(note wasm.Note) bool { return note.Kind == wasm.JSCalled })
	if b.owner.Space == wasm.ElemSpace || b.owner.Space == wasm.DataSpace {
		b.measure(b.ctx.Module.Item(b.owner.Space, b.owner.Index))
	}
}

var nop = wasm.Named("nop")

// findGuards finds the constants that go straight into a field of a new struct.
func (b *Builder) findGuards() {
	b.guards = slab.Zeroed(b.guards, len(b.body.Instrs))
	b.allocations = slices.AppendSeq(b.allocations[:0], allocating.In(b.body.Instrs))
	for _, at := range slices.Backward(b.allocations) {
		in := &b.body.Instrs[at]
		def := &b.ctx.Module.Types[in.A]
		for n, operand := range b.trace.Operands(at) {
			if operand.From == validate.NoInstr || !operand.Type.IsRef() {
				continue
			}
			switch from := b.body.Instrs[operand.From].Op; {
			case from != wasm.OpRefFunc && from != wasm.OpGlobalGet && !from.Allocates() || len(b.trace.Results(operand.From)) != 1:
			case def.Kind == wasm.ArrayKind:
				b.guards[operand.From] = b.guards[at]
			case n < len(def.Fields) && (in.Op == wasm.OpStructNew || in.Op == wasm.OpStructNewDesc):
				b.summary.Guards = slab.Append(b.summary.Guards, Guard{wasm.Index(in.A), uint32(n), b.guards[at]})
				b.guards[operand.From] = int32(len(b.summary.Guards))
			}
		}
	}
}

func (b *Builder) measure(segment *wasm.Item) {
	s, offset, elements := &b.summary, []wasm.Instr(nil), b.body.Instrs
	if segment.Mode == wasm.Active {
		offset, elements = wasm.CutExpression(elements)
	}
	s.Size, s.End = uint64(len(b.body.Data)+wasm.CountExpressions(elements)), math.MaxUint64
	if len(offset) == 2 && offset[0].Op != wasm.OpGlobalGet && offset[0].Wide() < math.MaxUint64-s.Size {
		s.End = offset[0].Wide() + s.Size
	}
}

// CallsThrough reports whether the item is a table that an indirect call goes through.
func (r Ref) CallsThrough() bool {
	return r.Op == wasm.OpCallIndirect || r.Op == wasm.OpReturnCallIndirect
}
