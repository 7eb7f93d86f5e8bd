package validate

import (
	"fmt"

	"wattle/analysis/diag"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
)

func (c *Checker) newStruct(in *wasm.Instr) {
	def := c.defined(wasm.StructKind, in.A)
	if def == nil {
		return
	}
	c.want = c.want[:0]
	if in.Op == wasm.OpStructNew || in.Op == wasm.OpStructNewDesc {
		for _, field := range def.Fields {
			c.want = append(c.want, field.Type.Unpacked())
		}
	} else {
		c.spend(len(def.Fields))
		c.defaults(def)
	}
	if described := in.Op == wasm.OpStructNewDesc || in.Op == wasm.OpStructNewDefaultDesc; described != (def.Descriptor != wasm.Void) {
		c.wrongAllocation(in, described)
	} else if described {
		c.want = append(c.want, def.Descriptor.Exact().OrNull())
	}
	c.pop(c.want...)
	c.pushNew(wasm.RefTo(wasm.Index(in.A)))
}

func (c *Checker) structField(in *wasm.Instr, info *wasm.Info) {
	def, ref, n := c.defined(wasm.StructKind, in.A), wasm.RefTo(wasm.Index(in.A)).OrNull(), int(in.B)
	switch {
	case def == nil:
	case n >= len(def.Fields):
		if wasm.Index(in.B) != wasm.Unresolved {
			c.fail(diag.UnknownIndex, c.here(), "there is no field %d; type %s has %d", in.B, c.names(ref.Index()), len(def.Fields))
		}
		c.giveUp()
	case in.Op == wasm.OpStructWait:
		c.atomicAccess(comparing, def.Fields[n].Type)
		c.pop(ref, wasm.Waitqueue.WithShared(true).OrNull(), c.compared(def.Fields[n].Type), wasm.I64)
		c.push(wasm.I32)
	default:
		c.member(info, def, n, ref)
	}
}

// member checks an access to a field or an element, whose first operands say where that is.
func (c *Checker) member(info *wasm.Info, def *wasm.TypeDef, n int, place ...wasm.Type) {
	if kind := accessOf(info.Like); kind != reading {
		c.written(def, n)
		c.access(info, kind, def.Fields[n].Type, place...)
		return
	}
	ref := c.peek(len(place) - 1)
	if extends := info.Like != wasm.OpStructGet && info.Like != wasm.OpArrayGet; extends != def.Fields[n].Type.IsPacked() {
		c.wrongExtension(def, n, extends)
	}
	if c.access(info, reading, def.Fields[n].Type, place...); c.lenient {
		c.inferField(ref, n)
	}
}

func (c *Checker) array(in *wasm.Instr, info *wasm.Info) {
	def, ref := c.defined(wasm.ArrayKind, in.A), wasm.RefTo(wasm.Index(in.A))
	if def == nil {
		return
	}
	const i32 = wasm.I32
	switch element := def.Fields[0].Type; in.Op {
	case wasm.OpArrayFill:
		c.written(def, 0)
		c.pop(ref.OrNull(), i32, element.Unpacked(), i32)
	case wasm.OpArrayCopy:
		if source := c.defined(wasm.ArrayKind, in.B); source != nil {
			c.written(def, 0)
			c.copies(source.Fields[0].Type, element)
			c.pop(ref.OrNull(), i32, wasm.RefTo(wasm.Index(in.B)).OrNull(), i32, i32)
		}
	case wasm.OpArrayInitData, wasm.OpArrayInitElem:
		c.written(def, 0)
		c.fromSegment(in, element)
		c.pop(ref.OrNull(), i32, i32, i32)
	case wasm.OpArrayNew, wasm.OpArrayNewDefault, wasm.OpArrayNewFixed, wasm.OpArrayNewData, wasm.OpArrayNewElem:
		c.newArray(in, def)
		c.pushNew(ref)
	default:
		c.member(info, def, 0, ref.OrNull(), i32)
	}
}

func (c *Checker) newArray(in *wasm.Instr, def *wasm.TypeDef) {
	switch element := def.Fields[0].Type; in.Op {
	case wasm.OpArrayNew:
		c.pop(element.Unpacked(), wasm.I32)
	case wasm.OpArrayNewDefault:
		c.defaults(def)
		c.pop(wasm.I32)
	case wasm.OpArrayNewFixed:
		if in.B > jsOperands {
			c.enginesRefuse(c.here(), "`array.new_fixed` with more than %d operands", jsOperands)
		}
		held := len(c.stack) - c.floor
		if int(in.B) > held && !c.top().unreachable {
			c.missing(diag.Count(int(in.B), "value"), int(in.B))
			held = 0
		}
		c.want = c.want[:0]
		for range min(int(in.B), held+1) { // one more shows that it reaches into unreachable code
			c.want = append(c.want, element.Unpacked())
		}
		c.pop(c.want...)
	default:
		c.fromSegment(in, element)
		c.pop(wasm.I32, wasm.I32)
	}
}

func (c *Checker) fromSegment(in *wasm.Instr, element wasm.Type) {
	space := in.Op.Info().B
	if space == wasm.DataSpace && element.IsRef() {
		c.fail(diag.TypeMismatch, c.here(), "a data segment holds bytes, so it cannot fill an array of %s", c.names.Type(element))
	} else if segment := c.item(space, in.B); segment != nil && space == wasm.ElemSpace {
		c.copies(segment.Type, element)
	}
}

// refuseField reports that field n of the instruction's type does not allow it.
func (c *Checker) refuseField(code diag.Code, def *wasm.TypeDef, n int, format string, args ...any) *diag.Problem {
	owner := wasm.TypeOwner(wasm.Index(c.instr().A))
	return c.fail(code, c.here(), "%s %s", spell.Member(c.Module, owner.Index, n), fmt.Sprintf(format, args...)).
		Note(owner.Nth(wasm.MemberTypePart, n), "it is declared here as %s", c.names.FieldType(def.Fields[n]))
}

func (c *Checker) defaults(def *wasm.TypeDef) {
	for n, field := range def.Fields {
		if !field.Type.Defaultable() {
			c.refuseField(diag.NoDefault, def, n, "cannot be null, so it has no default value")
			return
		}
	}
}

// written checks that a field may be written.
func (c *Checker) written(def *wasm.TypeDef, n int) {
	if !def.Fields[n].Mutable {
		c.refuseField(diag.Immutable, def, n, "is immutable; declare it as (mut %s)", c.names.Type(def.Fields[n].Type)).
			Remedy(diag.MakeMutable, wasm.TypeOwner(wasm.Index(c.instr().A)).Nth(wasm.MemberTypePart, n), "")
	}
}

// wrongExtension reports a read that extends its field exactly if that is not packed.
func (c *Checker) wrongExtension(def *wasm.TypeDef, n int, extends bool) {
	if name := c.instr().Op.String(); extends {
		name = name[:len(name)-len("_s")]
		c.refuseField(diag.PackedAccess, def, n, "is not packed; read it with `%s`", name).Remedy(diag.Rename, c.here(), name)
	} else {
		c.refuseField(diag.PackedAccess, def, n, "is packed; read it with `%[1]s_s` or `%[1]s_u`", name).
			Remedy(diag.Rename, c.here(), name+"_s").Remedy(diag.Rename, c.here(), name+"_u")
	}
}
