package generate

import (
	"fmt"
	"slices"
	"strings"

	"wattle/analysis/spell"
	"wattle/analysis/wasm"
)

type global struct {
	wasm.Type
	mutable bool
}

type function struct {
	wasm.TypeDef
	name string
	sig  wasm.Type // or Void, if its signature is inline
}

func (f function) result() wasm.Type {
	return append(slices.Clip(f.Results), wasm.Void)[0]
}

func (g *generator) newFunction(name string, sig wasm.Type, params, results []wasm.Type) function {
	g.declare("func", name)
	return function{wasm.TypeDef{Kind: wasm.FuncKind, Params: params, Results: results}, name, sig}
}

func (g *generator) signature(f function) string {
	if f.sig != wasm.Void {
		return spell.Clause("type", g.names.Heap(f.sig))
	}
	return g.names.Signature(&f.TypeDef)
}

func (g *generator) field(head string, code ...node) {
	g.line(1, "("+head)
	for _, n := range code {
		g.code(2, g.oneIn(2), n)
	}
	g.WriteString(")")
}

func (g *generator) importHost() {
	g.field(`import "host" "coin" (func ` + g.declare("func", "$coin") + " (result i32))")
	g.field(`import "host" "object" (global externref)`)
	g.globals = []global{{wasm.Extern.OrNull(), false}}
}

func (g *generator) writeItems() {
	if g.hosted {
		g.importHost()
	}
	var exports []int
	for n := range (1 + g.IntN(2)) * oneIf(g.has(crossings)) {
		t := g.pick([]wasm.Type{g.anyReference(), g.anyReference(), wasm.Any.OrNull(), wasm.Extern.OrNull()})
		if g.boundary = append(g.boundary, t); g.oneIn(2) {
			exports = append(exports, n)
			continue
		}
		f := g.newFunction(fmt.Sprint("$visit", n), wasm.Void, []wasm.Type{t}, []wasm.Type{t})
		g.field(fmt.Sprintf(`import "peer" "visit%d" (func %s %s)`, n, f.name, g.signature(f)))
		g.imports = append(g.imports, f)
	}
	g.payload, g.element = g.anyReference(), g.anyReference()
	g.field("tag " + g.declare("tag", "$oops"))
	g.field("tag " + g.declare("tag", "$carry") + " (param " + g.names.Type(g.payload) + ")")
	g.declareCallees()
	g.constant = true
	for n := range 2 + g.IntN(3) {
		g.writeGlobal("", global{g.anyReference(), n == 0 || g.IntN(4) > 0})
	}
	if g.has(effects) {
		g.writeGlobal("", global{wasm.I32, true})
	}
	g.suspect = g.castTarget(wasm.Index(g.IntN(len(g.module.Types)) / (1 + g.IntN(2))))
	var exported []int
	for _, n := range exports {
		switch export, t := fmt.Sprintf(`(export "visit%d")`, n), g.boundary[n]; {
		case g.has(storage) && n == 0 && g.oneIn(2):
			g.element = t
			g.field(`export "visit0" (table $shelf)`)
		case g.oneIn(2):
			g.writeGlobal(export, global{t, true})
		default:
			exported = append(exported, n)
		}
	}
	if g.has(storage) {
		g.writeStorage()
	}
	g.constant = false
	for _, f := range g.callees {
		g.writeFunction(f, "", g.IntN(2)*oneIf(g.has(calls)))
	}
	g.writeCallers(exported)
}

func (g *generator) writeGlobal(export string, v global) {
	t := g.names.Type(v.Type)
	if v.mutable {
		t = spell.Clause("mut", t)
	}
	g.field(spell.Join("global", export, t), g.value(v.Type, 2))
	g.globals = append(g.globals, v)
}

func (g *generator) declareCallees() {
	add := func(sig wasm.Type, params, results []wasm.Type) {
		f := g.newFunction(fmt.Sprint("$callee", len(g.callees)), sig, params, results)
		g.callees = append(g.callees, f)
		g.field(g.spelled("elem declare func " + f.name))
	}
	for i, def := range g.module.Types {
		if def.Kind == wasm.FuncKind && !g.spare(i) {
			add(wasm.RefTo(wasm.Index(i)), def.Params, def.Results)
		}
	}
	for range 1 + g.IntN(2) {
		add(wasm.Void, []wasm.Type{g.anyReference(), wasm.F32}, nil)
	}
}

// writeStorage adds tables and a memory. A segment rarely overflows, which traps at instantiation.
func (g *generator) writeStorage() {
	var callees []string
	for _, f := range g.callees {
		callees = append(callees, f.name)
	}
	element := g.names.Type(g.element)
	g.field(fmt.Sprint("table ", g.declare("table", "$functions"), " ", len(callees), " funcref"))
	g.field(g.spelled(fmt.Sprintf("elem (table $functions) (i32.const %d) func %s", oneIf(g.oneIn(60)), strings.Join(callees, " "))))
	globals := g.globals
	g.globals = globals[:1] // a table can read only an imported one
	g.field("table "+g.declare("table", "$shelf")+" 2 "+element, []node{g.value(g.element, 2)}[:g.IntN(2)]...)
	g.globals, g.inSegment = globals, true
	for _, head := range []string{"elem $stock ", g.spelled("elem (table $shelf) (i32.const 1) ")} {
		g.line(1, "("+head+element)
		if value := g.value(g.element, 2); g.oneIn(2) {
			g.field("item", value)
		} else {
			g.code(2, true, value)
		}
		g.WriteString(")")
	}
	g.inSegment = false
	g.field("memory 1")
	g.field(fmt.Sprintf(`data (i32.const %d) "ab"`, 65535*oneIf(g.oneIn(60))))
}

// writeCallers adds functions that call only those before them, so that every run ends.
func (g *generator) writeCallers(exported []int) {
	g.callable = slices.Clone(g.imports)
	if g.has(calls) {
		g.callable = append(g.callable, g.callees...)
		for n := range 1 + g.IntN(4) {
			f := g.newFunction(fmt.Sprint("$helper", n), wasm.Void, []wasm.Type{g.anyReference()}, []wasm.Type{g.pick([]wasm.Type{wasm.I32, g.anyReference()})}[:g.IntN(2)])
			g.writeFunction(f, "", 1+g.IntN(2))
			g.callable = append(g.callable, f)
		}
	}
	for _, n := range exported {
		t := []wasm.Type{g.boundary[n]}
		g.writeFunction(g.newFunction(fmt.Sprint("$visited", n), wasm.Void, t, t), fmt.Sprintf(`(export "visit%d")`, n), 2)
	}
	for n := range 2 + g.IntN(4) {
		g.writeFunction(g.newFunction(fmt.Sprint("$run", n), wasm.Void, nil, nil), fmt.Sprintf(`(export "run%d")`, n), 1+g.IntN(4))
	}
	if g.has(storage) && g.oneIn(3) {
		g.traits &^= jumps | tails // which would often end the instantiation
		g.writeFunction(g.newFunction("$start", wasm.Void, nil, nil), "", g.IntN(2))
		g.field(g.spelled("start $start"))
	}
}

func (g *generator) writeFunction(f function, export string, statements int) {
	locals := []wasm.Type{g.anyReference(), g.anyReference().NonNull()}
	g.scope = scope{result: f.result(), locals: slices.Concat(f.Params, locals), nesting: 2}
	var code []node
	if export == "" && statements+g.IntN(2) > 0 || f.sig != wasm.Void {
		code = append(code, g.mark())
	}
	for n, t := range f.Params {
		if t.IsRef() && g.has(calls|crossings) && g.oneIn(2) {
			code = append(code, g.observe(t, op(fmt.Sprint("local.get ", n))))
		}
	}
	code = append(code, g.sequence(statements, f.result())...)
	g.field(spell.Join("func", f.name, export, g.signature(f), spell.Clause("local", g.names.Words(locals))), code...)
	g.scope = scope{}
}
