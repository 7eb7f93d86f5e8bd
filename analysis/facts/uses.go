package facts

import (
	"wattle/analysis/slab"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

func (b *Builder) use(kind UseKind, in *wasm.Instr, t, other wasm.Type, field uint32) {
	if !t.IsRef() && !t.HasIndex() || t.IsMadeUp() || other.IsMadeUp() {
		return
	}
	t, other = t.NonNull(), other.NonNull()
	if n, seen := b.seen.find(keyOf(kind, t, other, field)); seen {
		b.summary.Uses[n].Count++
		return
	}
	b.summary.Uses = slab.Append(b.summary.Uses, TypeUse{})
	use := &b.summary.Uses[len(b.summary.Uses)-1]
	use.Kind, use.Op, use.Type, use.Other, use.Field, use.Count, use.Origin = kind, in.Op, t, other, field, 1, in.Origin
}

func keyOf(kind UseKind, t, other wasm.Type, field uint32) key {
	return key{uint64(t)<<32 | uint64(other), uint64(field)<<8 | uint64(kind)}
}

// noInstr is the user of a local's type.
var noInstr wasm.Instr

// typed holds the instructions that may name a defined type, or take a value of one.
var typed = wasm.OpsWhere(func(op wasm.Op, info *wasm.Info) bool {
	return info.Fixed && info.Feature&(wasm.GC|wasm.Strings|wasm.Multibyte) != 0 || !info.Fixed && op != wasm.OpLocalGet && op != wasm.OpGlobalGet
})

func (b *Builder) findUses() {
	b.seen.reset(len(b.body.Instrs) / 4)
	mentions, subtypings := b.summary.Parts.Has(Mentions), b.summary.Parts.Has(Subtypings)
	in := &noInstr
	mention := wasm.Mapper(func(space wasm.Space, i wasm.Index) wasm.Index {
		if space == wasm.TypeSpace && mentions {
			b.use(Mentioned, in, wasm.RefTo(i), wasm.Void, 0)
		}
		return i
	})
	for _, t := range b.body.Locals {
		mention.Type(t)
	}
	for at := range typed.In(b.body.Instrs) {
		in = &b.body.Instrs[at]
		if mentions && wasm.Indexed.Has(in.Op) {
			mention.Instr(b.body, in)
		}
		if subtypings {
			b.operandUses(at, in)
		}
		if info := in.Op.Info(); !in.Op.Structural() && info.A != wasm.LocalSpace {
			b.instructionUses(at, in, info)
		}
	}
	for _, s := range b.trace.Subtypings {
		b.subtyping(Relied, &b.body.Instrs[s.By], s.Sub, s.Super)
	}
}

func (b *Builder) subtyping(kind UseKind, in *wasm.Instr, sub, super wasm.Type) {
	if b.summary.Parts.Has(Subtypings) && sub.HasIndex() && sub.Inexact().NonNull() != super.Inexact().NonNull() {
		b.use(kind, in, sub.Inexact(), super.Inexact(), 0)
	}
}

// operandUses records the subtypings of an instruction's operands. Some only look at a reference, and do not keep it.
func (b *Builder) operandUses(at int32, in *wasm.Instr) {
	operands := b.trace.Operands(at)
	for n := range operands {
		operand := &operands[n]
		if !operand.Type.HasIndex() || operand.Type.OrNull() == operand.Want.OrNull() {
			continue
		}
		kind := Relied
		switch in.Op.Like() {
		case wasm.OpRefTest, wasm.OpRefCast, wasm.OpRefCastDesc:
			kind = Required
		case wasm.OpStructCompareExchange, wasm.OpArrayCompareExchange, wasm.OpGlobalCompareExchange, wasm.OpTableCompareExchange:
			if n < len(operands)-1 {
				kind = Required
			}
		default:
			if in.Op.Info().Fixed {
				kind = Required
			}
		}
		if kind == Relied || operand.Want.HasIndex() {
			b.subtyping(kind, in, operand.Type, operand.Want)
		}
	}
}

func (b *Builder) instructionUses(at int32, in *wasm.Instr, info *wasm.Info) {
	operands, t := b.trace.Operands(at), wasm.RefTo(wasm.Index(in.A))
	use := func(kind UseKind, t wasm.Type) { b.use(kind, in, t, wasm.Void, 0) }
	member := func(kinds ...UseKind) {
		field := uint32(0)
		if info.B == wasm.FieldSpace {
			field = in.B
		}
		for _, kind := range kinds {
			b.use(kind, in, t, wasm.Void, field)
		}
	}
	switch op := info.Like; op {
	case wasm.OpRefTest:
		b.use(Tested, in, wasm.Type(in.A), operands[0].Type, 0)
	case wasm.OpRefCast, wasm.OpRefCastDesc:
		if b.use(Asserted, in, wasm.Type(in.A), operands[0].Type, 0); op == wasm.OpRefCastDesc {
			use(Described, wasm.Type(in.A))
		}
	case wasm.OpBrOnCast, wasm.OpBrOnCastFail, wasm.OpBrOnCastDesc, wasm.OpBrOnCastDescFail:
		if op >= wasm.OpBrOnCastDesc {
			use(Described, wasm.Type(in.C))
			operands = operands[:len(operands)-1]
		}
		b.use(Tested, in, wasm.Type(in.C), operands[len(operands)-1].Type, 0) // Binaryen ignores the source type that is written
	case wasm.OpRefGetDesc:
		use(Described, t)
	case wasm.OpCallIndirect, wasm.OpReturnCallIndirect:
		b.use(Asserted, in, t, b.ctx.Module.Items[wasm.TableSpace][in.B].Type, 0)
		use(Called, t)
	case wasm.OpCallRef, wasm.OpReturnCallRef, wasm.OpContNew:
		b.called(in, operands[len(operands)-1].Type)
	case wasm.OpCall, wasm.OpReturnCall:
		if b.ctx.Module.Items[wasm.FuncSpace][in.A].Import.IsCallWithoutEffects() && len(operands) > 0 {
			b.callWithoutEffects(in, operands[:len(operands)-1], operands[len(operands)-1].Inferred())
		}
	case wasm.OpRefFunc:
		use(Referenced, b.trace.Results(at)[0].Inexact())
	case wasm.OpExternConvertAny:
		use(Externalized, operands[0].Type)
	case wasm.OpAnyConvertExtern:
		use(Internalized, b.trace.Results(at)[0])
	case wasm.OpStructGet, wasm.OpStructGetS, wasm.OpStructGetU, wasm.OpArrayGet, wasm.OpArrayGetS, wasm.OpArrayGetU, wasm.OpStructWait:
		member(FieldRead)
	case wasm.OpStructSet, wasm.OpArraySet, wasm.OpArrayFill, wasm.OpArrayInitData, wasm.OpArrayInitElem:
		member(FieldStored)
	case wasm.OpArrayCopy:
		member(FieldStored)
		use(FieldRead, wasm.RefTo(wasm.Index(in.B)))
	default:
		switch {
		case op.Allocates():
			if use(Allocated, t); op == wasm.OpStructNew {
				b.findTransfers(in, operands)
			}
			if (op == wasm.OpStructNewDesc || op == wasm.OpStructNewDefaultDesc) && b.owner.Space != wasm.FuncSpace && operands[len(operands)-1].Type.Nullable() {
				b.summary.MayTrap = true
				use(Described, t)
			}
		case info.A == wasm.TypeSpace && info.Feature&wasm.StackSwitching == 0: // an atomic update, or an array used as memory
			member(FieldRead, FieldStored)
		case info.Feature == wasm.Strings:
			for _, operand := range operands {
				if array := operand.Inferred(); operand.Want.NonNull() == wasm.Array && array.HasIndex() {
					use(FieldStored, array.Inexact())
				}
			}
		}
	}
}

func (b *Builder) findTransfers(allocation *wasm.Instr, operands []validate.Use) {
	for n := range operands {
		at := operands[n].From
		if at < 1 || b.body.Instrs[at].Op != wasm.OpStructGet || !b.getsNonNullLocal(at-1) {
			continue
		}
		get := &b.body.Instrs[at]
		read, _ := b.seen.find(keyOf(FieldRead, wasm.RefTo(wasm.Index(get.A)), wasm.Void, get.B))
		b.summary.Uses[read].Count--
		b.summary.Transfers = append(b.summary.Transfers, Transfer{int32(read), wasm.Index(allocation.A), uint32(n)})
	}
}

func (b *Builder) getsNonNullLocal(at int32) bool {
	results := b.trace.Results(at)
	return b.body.Instrs[at].Op == wasm.OpLocalGet && len(results) == 1 && !results[0].Nullable()
}

func (b *Builder) called(in *wasm.Instr, callee wasm.Type) {
	if callee.IsRef() && !callee.IsMadeUp() && !b.ctx.Types.IsBottom(callee) {
		b.use(Called, in, callee.Inexact(), wasm.Void, 0)
	}
}

// callWithoutEffects records what the call_ref relies on that the intrinsic stands for.
func (b *Builder) callWithoutEffects(in *wasm.Instr, arguments []validate.Use, callee wasm.Type) {
	if b.called(in, callee); !callee.HasIndex() || b.ctx.Types.Def(callee.Index()) == nil {
		return
	}
	sig, results := b.signature(wasm.TypeOwner(callee.Index())), b.signature(named(in)).Results
	for n := range min(len(arguments), len(sig.Params)) {
		b.subtyping(Relied, in, arguments[n].Inferred(), sig.Params[n])
	}
	for n := range min(len(sig.Results), len(results)) {
		b.subtyping(Relied, in, sig.Results[n], results[n])
	}
}
