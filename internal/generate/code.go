package generate

import (
	"fmt"
	"slices"

	"wattle/analysis/wasm"
)

var coin = op("call $coin")

func log(value node) node { return op("call $log", value) }

// mark shows that a run has come by. Its number has six digits, and a comment that says it again.
func (g *generator) mark() node {
	return log(op(fmt.Sprintf("i32.const %d (; mark%[1]d ;)", 100000+g.IntN(900000))))
}

func (g *generator) condition() node {
	if g.declared("$coin") {
		return coin
	}
	return number(g.IntN(2))
}

// action returns a statement that is one instruction with its operands.
func (g *generator) action() node { return g.actionForm()() }

// actionForm picks an instruction, and returns a way to write it with new operands.
func (g *generator) actionForm() func() node {
	const depth = 3
	var m menu
	mutable := g.members(func(m member) bool { return m.Mutable })
	t, n, local := g.anyReference(), g.IntN(len(g.globals)), g.IntN(len(g.locals))
	if len(mutable) > 0 {
		field := g.pick(mutable)
		m.add(4, true, func() node { return g.assignment(field, depth) })
	}
	m.add(4, g.globals[n].mutable, func() node { return op(fmt.Sprint("global.set ", n), g.value(g.globals[n].Type, depth)) })
	m.add(2, true, func() node { return op(fmt.Sprint("local.set ", local), g.value(g.locals[local], depth)) })
	m.add(2, true, func() node { return log(g.value(wasm.I32, depth)) })
	m.add(2, true, func() node { return g.observe(t, g.value(t, depth)) })
	m.add(2, true, func() node { return g.observe(g.globals[n].Type, op(fmt.Sprint("global.get ", n))) })
	m.add(1, g.has(storage), func() node { return op("table.set $shelf", number(g.IntN(2)), g.value(g.element, depth)) })
	m.add(1, g.has(storage), func() node { return op("table.init $shelf $stock", number(0), number(0), number(1)) })
	m.add(3, !g.has(casts), g.suspicion)
	m.add(4, g.has(solid|numbers), g.roundTrip)
	m.add(4, g.has(effects), g.wideAndNarrowReads)
	if len(g.callable) > 0 && len(g.imports) > 0 {
		f := g.pick(g.imports)
		m.add(4, true, func() node { return g.observe(f.result(), op("call "+f.name, g.fresh(f.Params[0], depth))) })
	}
	if len(g.callable) > 0 {
		f := g.pick(g.callable)
		m.add(5, true, func() node { return g.observe(f.result(), g.call("", f, depth)) })
	}
	return g.pick(m)
}

// suspicion casts to the one type that is tested for, from a value that is often of a type near it.
func (g *generator) suspicion() node {
	near := g.pick([]wasm.Type{g.above(g.suspect), g.suspect.Inexact()}).NonNull()
	value, target := g.fresh(near, 1), " "+g.names.Type(g.suspect)
	if g.suspect.Index()%2 == 0 {
		return log(op("ref.test"+target, value))
	}
	return op("", op("drop", op("ref.cast"+target, value)), g.mark())
}

// roundTrip makes an object, and looks at it through its own type or a supertype.
func (g *generator) roundTrip() node {
	t := g.allocatable()
	through := g.above(t)
	if !through.HasIndex() {
		through = t
	}
	return g.observe(through, g.fresh(t, 3))
}

// wideAndNarrowReads reads a field through a subtype, and a later one through the type itself, which tempts gto to swap them.
func (g *generator) wideAndNarrowReads() node {
	fields := g.members(func(m member) bool {
		supers := g.module.Types[m.owner.Index()].Supers
		return m.position == 0 && len(supers) > 0 && !g.spare(int(supers[0])) && len(g.module.Types[supers[0]].Fields) > 1
	})
	if len(fields) == 0 {
		return g.mark()
	}
	narrow := g.pick(fields)
	wide := g.pick(g.members(func(m member) bool {
		return m.owner.Index() == g.module.Types[narrow.owner.Index()].Supers[0] && m.position > 0
	}))
	return op("", g.observe(narrow.Type, narrow.access("get", g.fresh(narrow.owner, 2))), g.observe(wide.Type, wide.access("get", g.fresh(narrow.owner, 2))))
}

// observe logs something about a value.
func (g *generator) observe(t wasm.Type, value node) node {
	switch {
	case t == wasm.Void:
		return value
	case t == wasm.I32:
		return log(value)
	case t.NonNull() == wasm.Extern && g.has(casts) && g.oneIn(2):
		t, value = wasm.Any.OrNull(), op("any.convert_extern", value)
	}
	var m menu
	fields := g.members(func(m member) bool { return g.store.Sub(t.NonNull(), m.owner) })
	below := g.typesWhere(func(sub wasm.Type, _ *wasm.TypeDef) bool { return g.store.Sub(sub, t) })
	m.add(1, true, func() node { return log(op("ref.is_null", value)) })
	m.add(1, g.store.Sub(t, wasm.Eq.OrNull()), func() node { return log(op("ref.eq", value, g.value(wasm.Eq.OrNull(), 1))) })
	m.add(6, len(fields) > 0 && g.IntN(4) > 0, func() node {
		field, label := g.pick(fields), g.label()
		return block(label, "", g.observe(field.Type, field.access("get", op("br_on_null "+label, value))))
	})
	m.add(4, g.has(casts) && len(below) > 0, func() node { return log(op("ref.test "+g.names.Type(g.castTarget(g.pick(below))), value)) })
	m.add(2, g.has(casts) && len(below) > 0 && !t.HasIndex() && t.Nullable(), func() node {
		target, label := g.castTarget(g.pick(below)), g.label()
		cast := op("br_on_cast_fail "+label+" "+g.names.Type(t)+" "+g.names.Type(target), value)
		return op("drop", block(label, g.results(t.OrNull()), g.observe(target, cast), g.null(t)))
	})
	m.add(6, g.has(calls) && len(g.callable) > 0 && t.HasIndex() && g.store.Top(t) == wasm.Func, func() node {
		f, label := function{TypeDef: g.module.Types[t.Index()]}, g.label()
		return block(label, "", g.observe(f.result(), op("call_ref "+g.names(t.Index()), g.value(f.Params[0], 1), op("br_on_null "+label, value))))
	})
	return g.pick(m)()
}

func (g *generator) castTarget(i wasm.Index) wasm.Type {
	t := wasm.RefTo(i).WithNull(g.oneIn(4))
	if g.has(descriptors) && g.oneIn(2) {
		return t.Exact()
	}
	return t
}

func (g *generator) assignment(m member, depth int) node {
	object, value := g.object(m.owner, depth), g.value(m.Type, depth)
	if g.has(effects) && g.oneIn(3) {
		object = op("select"+g.results(m.owner.OrNull()), object, g.null(m.owner), coin)
	}
	sources := g.members(func(source member) bool { return g.store.Sub(source.Type, m.Type) })
	switch source := g.pick(sources); {
	case m.kind == "struct":
	case source.kind == "array" && g.oneIn(2):
		return op("array.copy "+m.immediates+" "+source.immediates, object, number(0), g.object(source.owner, depth), number(0), number(g.IntN(2)))
	case g.has(storage) && g.store.Sub(g.element, m.Type) && g.oneIn(2):
		return op("array.init_elem "+m.immediates+" $stock", object, number(0), number(0), number(1))
	case g.oneIn(2):
		return op("array.fill "+m.immediates, object, number(0), value, number(1))
	}
	return m.access("set", object, value)
}

// call returns one to a function, or to another of its type. The prefix makes it a tail call.
func (g *generator) call(prefix string, f function, depth int) node {
	var operands []node
	for _, t := range f.Params {
		operands = append(operands, g.value(t, depth-1))
	}
	switch slot := slices.IndexFunc(g.callees, func(callee function) bool { return callee.name == f.name }); {
	case f.sig != wasm.Void && g.oneIn(2):
		return op(prefix+"call_ref "+g.names.Heap(f.sig), append(operands, g.object(f.sig, depth))...)
	case slot >= 0 && g.has(storage) && g.IntN(3) > 0:
		if g.oneIn(3) {
			slot = g.IntN(len(g.callees))
		}
		return op(prefix+"call_indirect $functions "+g.signature(f), append(operands, number(slot))...)
	}
	return op(prefix+"call "+f.name, operands...)
}

// object returns code for the reference that an access goes through. It is rarely null, so that programs run on.
func (g *generator) object(t wasm.Type, depth int) node {
	return g.value(t.WithNull(g.oneIn(8) && (!g.constant || g.oneIn(8)) && !g.inSegment), depth-1)
}

// value returns code that gives a value of type t.
func (g *generator) value(t wasm.Type, depth int) node {
	var m menu
	fits, runs := func(have wasm.Type) bool { return g.store.Sub(have, t) }, depth > 0 && !g.constant
	m.add(6, true, func() node { return g.fresh(t, depth) })
	// What is kept in a variable outlives the statement, and so tells most.
	variable := func(have wasm.Type, get node) {
		m.add(2+4*oneIf(have == wasm.I32), fits(have), func() node { return get })
		m.add(2, !g.constant && have.IsRef() && !fits(have) && fits(have.NonNull()), func() node {
			label := g.label()
			return block(label, g.results(t), op("br_on_non_null "+label, get), g.fresh(t, depth))
		})
	}
	for n, v := range g.globals {
		if !g.constant || !v.mutable {
			variable(v.Type, op(fmt.Sprint("global.get ", n)))
		}
	}
	for n, local := range g.locals {
		if local.Defaultable() || g.assigned {
			variable(local, op(fmt.Sprint("local.get ", n)))
		}
	}
	if !runs {
		return g.pick(m)()
	}
	if g.has(storage) {
		variable(g.element, op("table.get $shelf", number(g.IntN(2))))
		variable(wasm.Func.OrNull(), op("table.get $functions", number(g.IntN(len(g.callees)))))
		variable(wasm.I32, op("i32.load8_u", number(g.IntN(2))))
	}
	readable := g.members(func(m member) bool { return fits(m.Type) })
	m.add(5, len(readable) > 0, func() node {
		field := g.pick(readable)
		return field.access("get", g.object(field.owner, depth))
	})
	described := g.typesWhere(func(_ wasm.Type, def *wasm.TypeDef) bool { return def.Descriptor != wasm.Void && fits(def.Descriptor) })
	m.add(1, len(described) > 0, func() node {
		i := g.pick(described)
		return op("ref.get_desc "+g.names(i), g.object(wasm.RefTo(i), depth))
	})
	for _, f := range g.callable {
		m.add(1, f.result() != wasm.Void && fits(f.result()), func() node { return g.call("", f, depth) })
	}
	m.add(4, t.IsRef(), func() node { return g.passThrough(t, depth-1) })
	m.add(2+4*oneIf(t == wasm.I32), g.has(effects), func() node { return block(g.label(), g.results(t), g.effect(), g.value(t, depth-1)) })
	m.add(1, g.has(effects), func() node { return op("", g.value(t, depth-1), g.effect()) })
	m.add(1, g.has(tails|jumps) && g.nesting > 0 && g.oneIn(2), func() node { return g.control(t) })
	m.add(1, g.has(jumps) && g.nesting > 0 && g.oneIn(3), g.jump)
	return g.pick(m)()
}

// effect returns a short statement whose place among others matters.
func (g *generator) effect() node {
	var m menu
	n, local := g.IntN(len(g.globals)), g.IntN(len(g.locals))
	m.add(3, true, g.mark)
	m.add(6, g.has(effects) && g.has(numbers), func() node {
		return op(fmt.Sprint("global.set ", slices.Index(g.globals, global{wasm.I32, true})), number(g.IntN(100)))
	})
	m.add(2, g.globals[n].mutable, func() node { return op(fmt.Sprint("global.set ", n), g.fresh(g.globals[n].Type, 1)) })
	m.add(2, true, func() node { return op(fmt.Sprint("local.set ", local), g.fresh(g.locals[local], 1)) })
	m.add(2, g.has(tails|jumps), g.mayThrow)
	return g.pick(m)()
}

func (g *generator) passThrough(t wasm.Type, depth int) node {
	var m menu
	label, result, name := g.label(), g.results(t), g.names.Type(t)
	value, wide := func() node { return g.value(t, depth) }, g.above(t)
	cast := " " + label + " " + g.names.Type(wide) + " " + name
	m.add(1, true, func() node { return choice(result, g.condition(), []node{value()}, []node{value()}) })
	m.add(1, true, func() node { return op("select"+result, value(), value(), g.condition()) })
	m.add(1, true, func() node { return block(label, result, op("br_if "+label, value(), g.condition())) })
	m.add(1, true, func() node { return block(label, result, op("br_on_non_null "+label, value()), value()) })
	m.add(1, g.has(legacy), func() node {
		return node{head: "try", tail: result, arms: []node{arm("do", g.pick([]node{value(), op("throw $oops")})), arm("catch_all", value())}}
	})
	m.add(2, g.store.Sub(g.payload, t), func() node {
		throw := op("throw $carry", g.value(g.payload, depth))
		if g.has(legacy) {
			return node{head: "try", tail: result, arms: []node{arm("do", throw), arm("catch $carry")}}
		}
		return block(label, result, node{head: "try_table", tail: result + " (catch $carry " + label + ")", arms: []node{arm("", throw)}})
	})
	m.add(1, g.oneIn(2), func() node { return op("ref.as_non_null", value()) })
	m.add(1, g.has(casts), func() node { return op("ref.cast "+name, value()) })
	m.add(1, g.has(casts) && g.oneIn(3), func() node { return op("ref.cast "+name, g.value(wide, depth)) })
	m.add(3, g.has(casts), func() node {
		return block(label, result, op("drop", op("br_on_cast"+cast, g.value(wide, depth))), value())
	})
	m.add(1, t.NonNull() == wasm.Any, func() node { return op("any.convert_extern", g.value(wasm.Extern.WithNull(t.Nullable()), depth)) })
	if t.HasIndex() && g.module.Types[t.Index()].Descriptor != wasm.Void && g.has(casts) {
		descriptor := g.module.Types[t.Index()].Descriptor.ExactLike(t)
		m.add(1, true, func() node {
			return block(label, result, op("drop", op("br_on_cast_desc_eq"+cast, g.value(wide, depth), g.object(descriptor, depth))), value())
		})
		m.add(1, g.oneIn(3), func() node { return op("ref.cast_desc_eq "+name, value(), g.object(descriptor, depth)) })
	}
	for n, local := range g.locals {
		m.add(1, g.store.Sub(local, t), func() node { return op(fmt.Sprint("local.tee ", n), g.value(local, depth)) })
	}
	return g.pick(m)()
}

func (g *generator) null(t wasm.Type) node {
	if t.IsExact() || g.oneIn(2) {
		t = g.store.Bottom(t)
	}
	return op("ref.null " + g.names.Heap(t.NonNull()))
}

// fresh returns code that makes a new value.
func (g *generator) fresh(t wasm.Type, depth int) node {
	switch {
	case t == wasm.I32:
		return number(g.IntN(100))
	case t == wasm.F32:
		return op("f32.const 0.5")
	case t.Nullable() && (depth <= 0 && (t.HasIndex() || !g.has(solid)) || !g.has(solid) && g.oneIn(6)):
		return g.null(t)
	case t.NonNull() == wasm.Extern && depth <= 0:
		return op("extern.convert_any", g.fresh(wasm.I31, 0))
	case t.NonNull() == wasm.Extern:
		return op("extern.convert_any", g.value(g.pick([]wasm.Type{wasm.Any, g.allocatable()}), depth-1))
	}
	var m menu
	m.add(1, g.store.Sub(wasm.I31, t), func() node { return op("ref.i31", number(g.IntN(100))) })
	for _, f := range g.callees {
		m.add(1, t.NonNull() == wasm.Func || f.sig != wasm.Void && g.store.Sub(f.sig.Exact(), t), func() node { return op("ref.func " + f.name) })
	}
	for i, def := range g.module.Types {
		// At the depth limit only the type itself is sure to end, as its non-null fields name earlier types.
		ref := wasm.RefTo(wasm.Index(i))
		m.add(1, def.Kind != wasm.FuncKind && g.store.Sub(ref.Exact(), t) && (depth > 0 && !g.spare(i) || ref == t.Inexact()), func() node { return g.allocate(wasm.Index(i), depth-1) })
	}
	m.add(1, len(m) == 0 && t.Nullable(), func() node { return g.null(t) })
	m.add(1, len(m) == 0, func() node { return op("ref.as_non_null", g.null(t)) })
	return g.pick(m)()
}

// allocatable returns a struct or array type, if chance finds one.
func (g *generator) allocatable() wasm.Type {
	if i := g.IntN(len(g.module.Types)); g.module.Types[i].Kind != wasm.FuncKind && !g.spare(i) {
		return wasm.RefTo(wasm.Index(i))
	}
	return wasm.I31
}

// interfere makes the first operand of an allocation read a global that the second sets.
func (g *generator) interfere(def *wasm.TypeDef, operands []node) {
	if n := slices.IndexFunc(g.globals, func(v global) bool { return v.mutable && g.store.Sub(v.Type, def.Fields[0].Type) }); n >= 0 {
		quiet := *g
		quiet.constant, quiet.scope = true, scope{} // so that this ends
		operands[0], operands[1] = op(fmt.Sprint("global.get ", n)), op("", operands[1], op(fmt.Sprint("global.set ", n), quiet.fresh(g.globals[n].Type, 1)))
	}
}

func (g *generator) allocate(i wasm.Index, depth int) node {
	def, defaultable := &g.module.Types[i], !g.has(solid)
	var operands, descriptor []node
	for _, field := range def.Fields {
		operands, defaultable = append(operands, g.value(field.Type, depth)), defaultable && field.Type.Defaultable()
	}
	if def.Describes != wasm.Void && len(operands) > 0 && def.Fields[0].Type == wasm.Extern.OrNull() && g.IntN(3) > 0 {
		operands[0] = op("global.get 0")
	}
	if len(operands) > 1 && g.has(effects) && !g.constant && g.oneIn(2) {
		g.interfere(def, operands)
	}
	if len(operands) > 1 && g.has(effects) && !g.constant && g.oneIn(8) {
		operands = slices.Replace(operands, 0, 2, block(g.label(), g.results(def.Fields[0].Type, def.Fields[1].Type), operands[0], operands[1]))
	}
	name := " " + g.names(i)
	if def.Descriptor != wasm.Void {
		name, descriptor = "_desc"+name, []node{g.object(def.Descriptor.Exact(), depth+1)}
	}
	switch roll := g.IntN(16); {
	case def.Kind == wasm.StructKind && defaultable && roll < 2:
		return op("struct.new_default"+name, descriptor...)
	case def.Kind == wasm.StructKind:
		return op("struct.new"+name, append(operands, descriptor...)...)
	case defaultable && roll < 2:
		return op("array.new_default"+name, number(1))
	case roll == 2:
		return op("array.new_fixed" + name + " 0")
	case roll < 7 && g.has(storage) && !g.constant && g.store.Sub(g.element, def.Fields[0].Type):
		return op("array.new_elem"+name+" $stock", number(0), number(1))
	case roll < 10:
		return op("array.new_fixed"+name+" 1", operands...)
	default:
		return op("array.new"+name, operands[0], number(2))
	}
}
