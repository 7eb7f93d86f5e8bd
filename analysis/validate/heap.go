package validate

import (
	"fmt"

	"wattle/analysis/diag"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
)

func (c *Checker) reference(in *wasm.Instr) {
	switch t := wasm.Type(in.A); in.Op {
	case wasm.OpRefNull:
		c.valueType(t, c.here())
		c.push(t)
	case wasm.OpRefFunc:
		c.functionReference(wasm.Index(in.A))
	case wasm.OpRefIsNull:
		c.pop(c.topRef())
		c.push(wasm.I32)
	case wasm.OpRefAsNonNull:
		ref := c.topRef()
		c.pop(ref)
		c.push(ref.NonNull())
	case wasm.OpRefTest, wasm.OpRefCast:
		c.valueType(t, c.here())
		if c.pop(c.Types.Top(t).OrNull()); in.Op == wasm.OpRefTest {
			t = wasm.I32
		}
		c.push(t)
	case wasm.OpAnyConvertExtern:
		c.convert(wasm.Extern, wasm.Any)
	case wasm.OpExternConvertAny:
		c.convert(wasm.Any, wasm.Extern)
	}
}

func (c *Checker) convert(from, to wasm.Type) {
	nullable := c.peek(0).Type.Nullable()
	c.pop(from.OrNull())
	c.push(to.WithNull(nullable))
}

func (c *Checker) functionReference(index wasm.Index) {
	function := c.item(wasm.FuncSpace, uint32(index))
	if c.signature(function) == nil {
		c.giveUp()
		return
	}
	if !c.constant && c.Referenced != nil && !c.Referenced[index] {
		name := spell.Index(c.Module, wasm.FuncSpace, index)
		c.report(diag.UndeclaredFunction, c.here(),
			"`ref.func` needs function %s to be named outside code too; add (elem declare func %s)", name, name)
	}
	c.push(wasm.RefTo(function.Sig))
}

func (c *Checker) structure(in *wasm.Instr) {
	def, ref := c.defined(wasm.StructKind, in.A), wasm.RefTo(wasm.Index(in.A))
	switch {
	case def == nil:
	case in.Op == wasm.OpStructNew:
		c.want = c.want[:0]
		for _, field := range def.Fields {
			c.want = append(c.want, field.Type.Unpacked())
		}
		c.pop(c.want...)
		c.push(ref)
	case in.Op == wasm.OpStructNewDefault:
		c.defaults(def)
		c.push(ref)
	case int(in.B) >= len(def.Fields):
		if wasm.Index(in.B) != wasm.Unresolved {
			c.fail(diag.UnknownIndex, c.here(), "there is no field %d; type %s has %d", in.B, c.names(ref.Index()), len(def.Fields))
		}
		c.giveUp()
	case in.Op == wasm.OpStructSet:
		c.pop(ref.OrNull(), c.written(def, int(in.B)))
	default:
		c.pop(ref.OrNull())
		c.push(c.read(def, int(in.B), in.Op != wasm.OpStructGet))
	}
}

func (c *Checker) array(in *wasm.Instr) {
	def, ref := c.defined(wasm.ArrayKind, in.A), wasm.RefTo(wasm.Index(in.A))
	if def == nil {
		return
	}
	const i32 = wasm.I32
	element := def.Fields[0].Type
	switch in.Op {
	case wasm.OpArrayGet, wasm.OpArrayGetS, wasm.OpArrayGetU:
		c.pop(ref.OrNull(), i32)
		c.push(c.read(def, 0, in.Op != wasm.OpArrayGet))
	case wasm.OpArraySet:
		c.pop(ref.OrNull(), i32, c.written(def, 0))
	case wasm.OpArrayFill:
		c.pop(ref.OrNull(), i32, c.written(def, 0), i32)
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
	default:
		c.newArray(in, def)
		c.push(ref)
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
		held := len(c.stack) - c.floor
		if int(in.B) > held && !c.top().unreachable {
			c.missing(diag.Count(int(in.B), "value"))
			return
		}
		c.want = c.want[:0]
		for range min(int(in.B), held) {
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
func (c *Checker) refuseField(code diag.Code, def *wasm.TypeDef, n int, format string, args ...any) {
	owner := wasm.TypeOwner(wasm.Index(c.instr().A))
	c.fail(code, c.here(), "%s %s", spell.Member(c.Module, owner.Index, n), fmt.Sprintf(format, args...)).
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

// written returns the type of the operand that is stored in a field.
func (c *Checker) written(def *wasm.TypeDef, n int) wasm.Type {
	if !def.Fields[n].Mutable {
		c.refuseField(diag.Immutable, def, n, "is immutable; declare it as (mut %s)", c.names.Type(def.Fields[n].Type))
	}
	return def.Fields[n].Type.Unpacked()
}

// read returns the type of the value that is read from a field.
func (c *Checker) read(def *wasm.TypeDef, n int, extends bool) wasm.Type {
	t := def.Fields[n].Type
	if t.IsPacked() && !extends {
		c.refuseField(diag.PackedAccess, def, n, "is packed; read it with `%[1]s.get_s` or `%[1]s.get_u`", def.Kind)
	} else if !t.IsPacked() && extends {
		c.refuseField(diag.PackedAccess, def, n, "is not packed; read it with `%s.get`", def.Kind)
	}
	return t.Unpacked()
}
