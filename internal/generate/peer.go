package generate

import (
	"fmt"

	"wattle/analysis/wasm"
)

// writePeer adds the items of a module that knows all the program's types, and keeps no promise about them.
func (g *generator) writePeer() {
	g.traits, g.callees, g.callable, g.constant = g.traits&descriptors|casts, nil, nil, true
	g.importHost()
	g.declareCallees()
	for _, f := range g.callees {
		code := []node{g.mark()}
		if f.result() != wasm.Void {
			code = append(code, g.fresh(f.result(), 2))
		}
		g.field("func "+f.name+" "+g.signature(f), code...)
	}
	for _, top := range []wasm.Type{wasm.Any, wasm.Func} {
		g.field(fmt.Sprintf("func $probe_%s (param %s i32)", g.names.Heap(top), g.names.Type(top.OrNull())), g.probes(top)...)
	}
	for n, t := range g.boundary {
		given, name := op("local.get 0"), g.names.Type(t)
		g.field(fmt.Sprintf(`func (export "visit%d") (param %s) (result %[2]s)`, n, name), g.probe(t, given, number(3)),
			op("select (result "+name+")", given, op("select (result "+name+")", g.fresh(t, 2), g.fresh(t, 2), coin), coin))
	}
}

func (g *generator) probe(t wasm.Type, value, depth node) node {
	switch {
	case !t.IsRef():
		return log(value)
	case g.store.Top(t) == wasm.Extern:
		t, value = wasm.Any, op("any.convert_extern", value)
	}
	return op("call $probe_"+g.names.Heap(g.store.Top(t)), value, depth)
}

// probes tries every type on a reference, and uses it as each that it has.
func (g *generator) probes(top wasm.Type) []node {
	given, deeper := op("local.get 0"), op("i32.sub", op("local.get 1"), number(1))
	code := []node{op("br_if 0", op("i32.eqz", op("local.get 1")))}
	for _, i := range g.typesWhere(func(t wasm.Type, _ *wasm.TypeDef) bool { return g.store.Top(t) == top }) {
		def, t := &g.module.Types[i], wasm.RefTo(i)
		object, uses := op("ref.cast "+g.names.Type(t), given), []node{log(number(int(i)))}
		for _, m := range g.members(func(m member) bool { return m.owner == t }) {
			if uses = append(uses, g.probe(m.Type, m.access("get", object), deeper)); m.Mutable {
				uses = append(uses, when(coin, m.access("set", object, g.fresh(m.Type, 2))))
			}
		}
		if def.Descriptor != wasm.Void {
			uses = append(uses, g.probe(def.Descriptor, op("ref.get_desc "+g.names(i), object), deeper))
		}
		if def.Kind == wasm.FuncKind {
			call := op("call_ref "+g.names(i), g.fresh(def.Params[0], 2), object)
			for _, t := range def.Results {
				call = g.probe(t, call, deeper)
			}
			uses = append(uses, call)
		}
		code = append(code, when(op("ref.test "+g.names.Type(t), given), uses...))
	}
	return code
}
