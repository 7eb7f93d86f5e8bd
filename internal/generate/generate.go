// Package generate makes random, valid, runnable GC modules for property tests.
//
// A module imports "host" "log", which takes an i32, and exports functions with no
// parameters. What they log shows the types and contents of the objects they make.
package generate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"wattle/analysis/spell"
	"wattle/analysis/types"
	"wattle/analysis/wasm"
)

type generator struct {
	*rand.Rand
	module   wasm.Module
	store    *types.Store
	names    spell.Names
	numeric  bool
	globals  []wasm.Type
	callees  []wasm.Index // the type of each function that ref.func may name
	labels   int
	constant bool
}

// Module returns the module for a seed, and how many comments "noteN" it has, counted from 1.
func Module(seed uint64) (text string, comments int) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.numeric = g.IntN(3) == 0
	g.names = spell.TypesOf(&g.module)
	g.defineTypes()
	p := &printer{Rand: g.Rand, oneLine: g.IntN(8) == 0, newline: pick(g, []string{"\n", "\n", "\r\n"})}
	p.WriteString("(module")
	g.writeTypes(p)
	g.writeItems(p)
	p.WriteString(")" + p.newline)
	return p.String(), p.comments
}

func pick[T any](g *generator, list []T) T { return list[g.IntN(len(list))] }

func (g *generator) defineTypes() {
	m := &g.module
	for range 3 + g.IntN(6) {
		first := wasm.Index(len(m.Types))
		if len(m.Groups) > 0 && g.IntN(5) == 0 {
			g.copyGroup(pick(g, m.Groups))
		} else {
			for end := first + wasm.Index(1+g.IntN(3)*g.IntN(2)); wasm.Index(len(m.Types)) < end; {
				m.Types = append(m.Types, g.typeDef(int(first), int(end)))
			}
		}
		var group []wasm.Index
		for i := first; int(i) < len(m.Types); i++ {
			if group = append(group, i); !g.numeric {
				m.Types[i].Name = fmt.Sprint("t", i)
			}
		}
		m.Groups = append(m.Groups, group)
	}
	g.store = types.NewStore(m)
}

// copyGroup declares the same types again.
func (g *generator) copyGroup(group []wasm.Index) {
	shift := wasm.Index(len(g.module.Types)) - group[0]
	for _, member := range group {
		g.module.Types = append(g.module.Types, wasm.Mapper(func(_ wasm.Space, i wasm.Index) wasm.Index {
			if i >= group[0] {
				return i + shift
			}
			return i
		}).TypeDef(g.module.Types[member]))
	}
}

func (g *generator) typeDef(groupStart, groupEnd int) wasm.TypeDef {
	m := &g.module
	def := wasm.TypeDef{Kind: pick(g, []wasm.Kind{wasm.StructKind, wasm.StructKind, wasm.StructKind, wasm.ArrayKind, wasm.FuncKind}), Open: g.IntN(3) > 0}
	if parent := g.IntN(2*len(m.Types) + 1); parent < len(m.Types) && m.Types[parent].Open {
		super := m.Types[parent]
		def.Kind, def.Supers, def.Fields, def.Params = super.Kind, []wasm.Index{wasm.Index(parent)}, slices.Clone(super.Fields), super.Params
		if def.Kind != wasm.StructKind {
			return def
		}
	}
	if def.Kind == wasm.FuncKind {
		def.Params = []wasm.Type{g.referenceType(groupEnd).OrNull()}
		return def
	}
	for range map[wasm.Kind]int{wasm.StructKind: g.IntN(3), wasm.ArrayKind: 1}[def.Kind] {
		field := wasm.Field{Type: g.referenceType(groupEnd).OrNull(), Mutable: g.IntN(2) == 0}
		switch roll := g.IntN(6); {
		case roll == 0:
			field.Type = wasm.I32
		case roll == 1 && field.Type.HasIndex() && int(field.Type.Index()) < groupStart:
			field.Type = field.Type.NonNull()
		}
		if def.Kind == wasm.StructKind && !g.numeric {
			field.Name = fmt.Sprintf("f%d_%d", len(m.Types), len(def.Fields))
		}
		def.Fields = append(def.Fields, field)
	}
	return def
}

func (g *generator) referenceType(visible int) wasm.Type {
	if g.IntN(3) == 0 {
		return wasm.RefTo(wasm.Index(g.IntN(visible)))
	}
	return pick(g, []wasm.Type{wasm.Any, wasm.Any, wasm.Eq, wasm.Struct, wasm.Func, wasm.Extern})
}

func (g *generator) writeTypes(p *printer) {
	for n, group := range g.module.Groups {
		if n == 2 {
			p.line(1, `(import "host" "log" (func $log (param i32)))`)
		}
		bracketed := len(group) > 1 || g.IntN(5) == 0
		if bracketed {
			p.line(1, "(rec")
		}
		for _, i := range group {
			p.line(1+oneIf(bracketed), g.names.TypeDef(&g.module.Types[i]))
		}
		if bracketed && g.IntN(2) == 0 {
			p.line(1, ")")
		} else if bracketed {
			p.WriteString(")")
		}
	}
}

func (g *generator) anyReference() wasm.Type { return g.referenceType(len(g.module.Types)).OrNull() }

func (g *generator) writeItems(p *printer) {
	p.line(1, "(tag $oops)")
	callee := func(signature string) {
		p.line(1, fmt.Sprintf("(func $callee%d %s (call $log (i32.const %[1]d))) (elem declare func $callee%[1]d)", len(g.callees), signature))
	}
	for i, def := range g.module.Types {
		if def.Kind == wasm.FuncKind {
			callee(spell.Clause("type", g.names(wasm.Index(i))))
			g.callees = append(g.callees, wasm.Index(i))
		}
	}
	for range g.IntN(3) {
		callee(spell.Clause("param", g.names.Type(g.anyReference()), "f32"))
		g.callees = append(g.callees, wasm.Unresolved)
	}
	g.constant = true
	for n := range 2 + g.IntN(3) {
		t, export := g.anyReference(), ""
		if g.IntN(12) == 0 {
			export = fmt.Sprintf(`(export "global%d")`, n)
		}
		p.line(1, fmt.Sprintf("(global %s (mut %s)", export, g.names.Type(t)))
		p.code(2, g.IntN(2) == 0, g.value(t, 2))
		p.WriteString(")")
		g.globals = append(g.globals, t)
	}
	g.constant = false
	for n := range 2 + g.IntN(5) {
		p.line(1, fmt.Sprintf(`(func (export "run%d") (local anyref)`, n))
		for range 1 + g.IntN(4) {
			p.code(2, g.IntN(2) == 0, g.statement())
		}
		p.WriteString(")")
	}
}

// member is a field, as an instruction names it.
type member struct {
	wasm.Field
	owner      wasm.Type
	kind       string
	immediates string
}

func (g *generator) members(keep func(wasm.Field) bool) (members []member) {
	for i, def := range g.module.Types {
		for n, field := range def.Fields {
			m := member{field, wasm.RefTo(wasm.Index(i)), def.Kind.String(), g.names(wasm.Index(i))}
			if def.Kind == wasm.StructKind {
				m.immediates += " " + spell.NameOr(field.Name, wasm.Index(n))
			}
			if keep(field) {
				members = append(members, m)
			}
		}
	}
	return members
}

func number(n int) node { return op("i32.const " + strconv.Itoa(n)) }
