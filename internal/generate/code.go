package generate

import (
	"fmt"

	"wattle/analysis/wasm"
)

func (g *generator) statement() node {
	const depth = 3
	mutable := g.members(func(f wasm.Field) bool { return f.Mutable })
	switch roll := g.IntN(7); {
	case roll < 2 && len(mutable) > 0:
		return g.assignment(pick(g, mutable), depth)
	case roll < 4:
		n := g.IntN(len(g.globals))
		return op(fmt.Sprint("global.set ", n), g.value(g.globals[n], depth))
	case roll < 5:
		return op("call $log", g.value(wasm.I32, depth))
	}
	target := g.anyReference().WithNull(g.IntN(2) == 0)
	return op("call $log", op("ref.test "+g.names.Type(target), g.value(g.store.Top(target).OrNull(), depth)))
}

func (g *generator) assignment(m member, depth int) node {
	object, value := g.object(m.owner, depth), g.value(m.Type, depth)
	sources := g.members(func(f wasm.Field) bool { return g.store.Sub(f.Type, m.Type) })
	switch source := pick(g, sources); {
	case m.kind == "struct":
		return op("struct.set "+m.immediates, object, value)
	case source.kind == "array" && g.IntN(2) == 0:
		return op("array.copy "+m.immediates+" "+source.immediates, object, number(0), g.object(source.owner, depth), number(0), number(g.IntN(2)))
	case g.IntN(2) == 0:
		return op("array.fill "+m.immediates, object, number(0), value, number(1))
	}
	return op("array.set "+m.immediates, object, number(0), value)
}

// object returns code for the reference that an access goes through. It is rarely null, so that programs run on.
func (g *generator) object(t wasm.Type, depth int) node {
	return g.value(t.WithNull(g.IntN(6) == 0), depth-1)
}

// value returns code that gives a value of type t.
func (g *generator) value(t wasm.Type, depth int) node {
	readable := g.members(func(f wasm.Field) bool { return g.store.Sub(f.Type, t) })
	switch roll := g.IntN(10); {
	case depth <= 0 || g.constant || roll < 3:
	case roll < 6 && len(readable) > 0:
		m := pick(g, readable)
		if m.kind == "array" {
			return op("array.get "+m.immediates, g.object(m.owner, depth), number(0))
		}
		return op("struct.get "+m.immediates, g.object(m.owner, depth))
	case roll < 7:
		if n := g.IntN(len(g.globals)); g.store.Sub(g.globals[n], t) {
			return op(fmt.Sprint("global.get ", n))
		}
	case t.IsRef():
		return g.passThrough(t, depth-1)
	}
	return g.fresh(t, depth)
}

func (g *generator) passThrough(t wasm.Type, depth int) node {
	g.labels++
	label, result := fmt.Sprint("$l", g.labels), " (result "+g.names.Type(t)+")"
	a, b, condition := g.value(t, depth), g.value(t, depth), number(g.IntN(2))
	block := func(code ...node) node { return node{head: "block " + label + result, arms: []node{arm("", code...)}} }
	switch g.IntN(10) {
	case 0:
		return node{"if" + result, []node{condition}, []node{arm("then", a), arm("else", b)}}
	case 1:
		return op("select"+result, a, b, condition)
	case 2:
		return block(op("br_if "+label, a, condition))
	case 3:
		return block(op("br_on_non_null "+label, a), b)
	case 4:
		return node{head: "try" + result, arms: []node{arm("do", a), arm("catch_all", b)}}
	case 5:
		return node{head: "try" + result, arms: []node{arm("do", op("throw $oops")), arm("catch $oops", b)}}
	case 6:
		return op("ref.as_non_null", a)
	case 7:
		return block(op("drop", op("br_on_cast "+label+" "+g.names.Type(t)+" "+g.names.Type(t.NonNull()), a)), b)
	case 8:
		if g.store.Top(t) == wasm.Any {
			a = op("local.tee 0", a)
		}
	}
	return op("ref.cast "+g.names.Type(t), a)
}

// fresh returns a constant expression.
func (g *generator) fresh(t wasm.Type, depth int) node {
	switch {
	case t == wasm.I32:
		return number(g.IntN(100))
	case t.Nullable() && (depth <= 0 || g.IntN(4) == 0):
		return op("ref.null " + g.names.Heap(t.NonNull()))
	case t.NonNull() == wasm.Extern:
		return op("extern.convert_any", g.value(wasm.Any.WithNull(t.Nullable()), depth-1))
	}
	var choices []func() node
	if g.store.Sub(wasm.I31, t) {
		choices = append(choices, func() node { return op("ref.i31", number(g.IntN(100))) })
	}
	for n, sig := range g.callees {
		if sig == wasm.Unresolved && t.NonNull() == wasm.Func || sig != wasm.Unresolved && g.store.Sub(wasm.RefTo(sig), t) {
			choices = append(choices, func() node { return op(fmt.Sprint("ref.func $callee", n)) })
		}
	}
	for i, def := range g.module.Types {
		// At the depth limit only the type itself is sure to end, as its non-null fields name earlier types.
		if ref := wasm.RefTo(wasm.Index(i)); def.Kind != wasm.FuncKind && g.store.Sub(ref, t) && (depth > 0 || ref == t) {
			choices = append(choices, func() node { return g.allocate(wasm.Index(i), depth-1) })
		}
	}
	if len(choices) == 0 && t.Nullable() {
		return g.fresh(t, 0)
	} else if len(choices) == 0 {
		return op("ref.as_non_null", g.fresh(t.OrNull(), 0))
	}
	return pick(g, choices)()
}

func (g *generator) allocate(i wasm.Index, depth int) node {
	def, defaultable := &g.module.Types[i], true
	var operands []node
	for _, field := range def.Fields {
		operands, defaultable = append(operands, g.value(field.Type, depth)), defaultable && field.Type.Defaultable()
	}
	switch name, roll := g.names(i), g.IntN(8); {
	case def.Kind == wasm.StructKind && defaultable && roll == 0:
		return op("struct.new_default " + name)
	case def.Kind == wasm.StructKind:
		return op("struct.new "+name, operands...)
	case defaultable && roll == 0:
		return op("array.new_default "+name, number(1))
	case roll == 1:
		return op("array.new_fixed " + name + " 0")
	case roll < 5:
		return op("array.new_fixed "+name+" 1", operands...)
	default:
		return op("array.new "+name, operands[0], number(2))
	}
}
