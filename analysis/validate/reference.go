package validate

import (
	"wattle/analysis/diag"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
)

func (c *Checker) reference(in *wasm.Instr) {
	switch t, operand := wasm.Type(in.A), c.peek(0); in.Op {
	case wasm.OpRefNull:
		c.valueType(t, c.here())
		if c.push(t); c.lenient {
			c.infer(0, c.Types.Bottom(t).OrNull())
		}
	case wasm.OpRefFunc:
		c.functionReference(wasm.Index(in.A))
	case wasm.OpRefIsNull:
		c.pop(c.topRef())
		c.push(wasm.I32)
	case wasm.OpRefAsNonNull:
		ref := c.topRef()
		c.pop(ref)
		c.push(ref.NonNull())
		c.infer(0, operand.Known.NonNull())
	case wasm.OpRefTest:
		c.pop(c.castTarget(t))
		c.push(wasm.I32)
	case wasm.OpRefCast:
		c.pop(c.castTarget(t))
		c.pushCast(t, operand)
	case wasm.OpRefCastDesc:
		nullable := t.Nullable() && c.peek(1).Inferred().Nullable()
		c.pop(c.castTarget(t), c.descriptorFor(t))
		c.push(t)
		c.inferDescribed(operand, nullable)
	case wasm.OpAnyConvertExtern:
		c.convert(wasm.Extern, wasm.Any)
	case wasm.OpExternConvertAny:
		c.convert(wasm.Any, wasm.Extern)
	}
}

// castTarget checks the type that a cast tests for, and returns that of its operand.
func (c *Checker) castTarget(t wasm.Type) wasm.Type {
	if c.valueType(t, c.here()); t.IsExact() {
		c.need(wasm.CustomDescriptors, c.here(), "a cast to an exact type")
	}
	top := c.Types.Top(t)
	if !c.Types.Castable(top) {
		c.fail(diag.InvalidCast, c.here(), "a continuation cannot be cast")
	}
	return top.OrNull()
}

func (c *Checker) pushCast(t wasm.Type, operand Value) {
	if c.push(t); c.lenient && !c.failed && !operand.Type.IsMadeUp() {
		c.infer(0, c.Types.Meet(t, operand.Inferred()))
	}
}

// pushNew pushes a reference whose type is known exactly.
func (c *Checker) pushNew(ref wasm.Type) {
	if c.allowed&wasm.ExactTypes != 0 {
		ref = ref.Exact()
	}
	c.push(ref)
}

func (c *Checker) convert(from, to wasm.Type) {
	operand := c.peek(0)
	shared := operand.Type.IsRef() && c.Types.Top(operand.Type).IsShared()
	c.pop(from.WithShared(shared).OrNull())
	c.push(to.WithShared(shared).WithNull(operand.Type.Nullable()))
	c.infer(0, to.WithShared(shared).WithNull(operand.Inferred().Nullable()))
	if c.allowed&wasm.SharedEverything != 0 && (operand.Type.IsMadeUp() || c.mayBeShared(operand)) {
		c.stack[len(c.stack)-1].Known = to.WithShared(true)
	}
}

// mayBeShared reports whether a value was converted from one that unreachable code made up, which may as well have been shared.
func (c *Checker) mayBeShared(value Value) bool {
	return value.Known != wasm.Void && !c.Types.Sub(value.Known, value.Type)
}

func (c *Checker) functionReference(index wasm.Index) {
	function := c.item(wasm.FuncSpace, uint32(index))
	if c.signature(function) == nil {
		c.giveUp()
		return
	}
	if !c.constant && c.Referenced != nil && !c.Referenced[index] {
		c.undeclared(spell.Index(c.Module, wasm.FuncSpace, index))
	}
	if function.Import == nil || function.Exact {
		c.pushNew(wasm.RefTo(function.Sig))
	} else {
		c.push(wasm.RefTo(function.Sig))
	}
}

func (c *Checker) undeclared(name string) {
	const rule = "`ref.func` needs function %s to be named outside code too; add %s"
	declaration := "(elem declare func " + name + ")"
	if c.lenient {
		c.tolerate(NeedsDeclaration, Value{}, c.here(), rule, name, declaration)
	} else {
		c.report(diag.UndeclaredFunction, c.here(), rule, name, declaration).Remedy(diag.AddSegment, c.here(), declaration)
	}
}
