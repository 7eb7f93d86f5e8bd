package generate

import (
	"fmt"
	"slices"

	"wattle/analysis/spell"
	"wattle/analysis/types"
	"wattle/analysis/wasm"
)

func (g *generator) defineTypes() {
	m := g.module
	for range 3 + g.IntN(6) {
		first := wasm.Index(len(m.Types))
		if len(m.Groups) > 0 && g.oneIn(5) {
			g.copyGroup(g.pick(m.Groups))
		} else {
			for end := int(first) + 1 + g.IntN(3)*g.IntN(2); len(m.Types) < end; {
				g.defineChain(int(first), end)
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

// defineChain adds a type, and then its descriptor and that one's, if it has them.
func (g *generator) defineChain(groupStart, groupEnd int) {
	m := g.module
	def := wasm.TypeDef{Kind: g.pick([]wasm.Kind{wasm.StructKind, wasm.StructKind, wasm.StructKind, wasm.ArrayKind, wasm.FuncKind}), Open: g.IntN(3) > 0 || g.has(deep)}
	parent := g.IntN(2*len(m.Types) + 1)
	if g.has(deep) && len(m.Types) > 0 && !g.oneIn(4) {
		parent = max(0, len(m.Types)-1-g.IntN(3))
	}
	for parent < len(m.Types) && m.Types[parent].Describes != wasm.Void {
		parent--
	}
	inherits := parent < len(m.Types) && m.Types[parent].Open
	for links := 1; ; links++ {
		own := wasm.Index(len(m.Types))
		described := g.has(descriptors) && def.Kind == wasm.StructKind && g.oneIn(links*links+1)
		if inherits {
			g.inherit(&def, wasm.Index(parent))
			described = m.Types[parent].Descriptor != wasm.Void
		}
		if !inherits || def.Kind == wasm.StructKind && g.IntN(3) > 0 {
			g.addMembers(&def, groupStart, groupEnd)
		}
		if m.Types = append(m.Types, def); !described {
			return
		}
		m.Types[own].Descriptor = wasm.RefTo(own + 1)
		def, parent = wasm.TypeDef{Kind: wasm.StructKind, Open: def.Open, Describes: wasm.RefTo(own)}, parent+1
	}
}

func (g *generator) inherit(def *wasm.TypeDef, parent wasm.Index) {
	super := g.module.Types[parent]
	def.Kind, def.Supers = super.Kind, []wasm.Index{parent}
	def.Fields, def.Params, def.Results = slices.Clone(super.Fields), super.Params, slices.Clone(super.Results)
	for n, field := range def.Fields {
		if !field.Mutable {
			def.Fields[n].Type = g.narrowed(field.Type)
		}
	}
	for n, t := range def.Results {
		def.Results[n] = g.narrowed(t)
	}
}

// narrowed returns a type, or one of those under it so far.
func (g *generator) narrowed(t wasm.Type) wasm.Type {
	i := wasm.Index(g.IntN(len(g.module.Types)))
	def := &g.module.Types[i]
	if t.Nullable() && !t.IsExact() && (t == wasm.Any.OrNull() && def.Kind != wasm.FuncKind && g.oneIn(3) || t.HasIndex() && slices.Contains(def.Supers, t.Index())) {
		return wasm.RefTo(i).OrNull()
	}
	return t
}

func (g *generator) addMembers(def *wasm.TypeDef, groupStart, groupEnd int) {
	if def.Kind == wasm.FuncKind {
		def.Params = []wasm.Type{g.referenceType(groupEnd)}
		if g.has(calls) && g.oneIn(2) {
			def.Results = []wasm.Type{g.referenceType(groupEnd)}
		}
		return
	}
	for range map[wasm.Kind]int{wasm.StructKind: g.IntN(4), wasm.ArrayKind: 1}[def.Kind] {
		field := wasm.Field{Type: g.referenceType(groupEnd), Mutable: g.oneIn(2)}
		switch roll := g.IntN(7); {
		case def.Describes != wasm.Void && len(def.Fields) == 0 && g.oneIn(2):
			field = wasm.Field{Type: wasm.Extern.OrNull(), Mutable: g.oneIn(4)} // which may hold a prototype
		case roll < 2 || g.has(numbers) && roll > 3:
			field.Type = wasm.I32
		case roll == 2 && field.Type.HasIndex() && int(field.Type.Index()) < groupStart:
			field.Type = field.Type.NonNull()
		}
		if def.Kind == wasm.StructKind && !g.numeric {
			field.Name = fmt.Sprintf("f%d_%d", len(g.module.Types), len(def.Fields))
		}
		def.Fields = append(def.Fields, field)
	}
}

// referenceType returns a nullable one.
func (g *generator) referenceType(visible int) wasm.Type {
	i := g.IntN(visible)
	switch t := wasm.RefTo(wasm.Index(i - oneIf(g.spare(i)))).OrNull(); {
	case g.has(descriptors) && g.oneIn(8):
		return t.Exact()
	case g.oneIn(3) || !g.has(casts) && g.oneIn(2):
		return t
	}
	return g.pick([]wasm.Type{wasm.Any, wasm.Any, wasm.Eq, wasm.Struct, wasm.Func, wasm.Extern}).OrNull()
}

func (g *generator) spare(i int) bool { return g.has(spares) && i%2 == 1 }

func (g *generator) anyReference() wasm.Type { return g.referenceType(len(g.module.Types)) }

// above returns a nullable supertype of a reference.
func (g *generator) above(t wasm.Type) wasm.Type {
	heap := t.NonNull().Inexact()
	for g.IntN(4) > 0 && g.store.ParentHeap(heap) != wasm.Void {
		heap = g.store.ParentHeap(heap)
	}
	return heap.OrNull()
}

func (g *generator) typesWhere(keep func(wasm.Type, *wasm.TypeDef) bool) (found []wasm.Index) {
	for i := range wasm.Index(len(g.module.Types)) {
		if !g.spare(int(i)) && keep(wasm.RefTo(i), &g.module.Types[i]) {
			found = append(found, i)
		}
	}
	return found
}

func (g *generator) writeTypes() {
	for n, group := range g.module.Groups {
		if n == 2 {
			g.line(1, `(import "host" "log" (func `+g.declare("func", "$log")+` (param i32)))`)
		}
		bracketed := len(group) > 1 || g.oneIn(5)
		if bracketed {
			g.line(1, "(rec")
		}
		for _, i := range group {
			g.line(1+oneIf(bracketed), g.names.TypeDef(&g.module.Types[i]))
		}
		if bracketed && g.oneIn(2) {
			g.line(1, ")")
		} else if bracketed {
			g.WriteString(")")
		}
	}
}

// member is a field, as an instruction names it.
type member struct {
	wasm.Field
	owner      wasm.Type
	position   int
	kind       string
	immediates string
}

func (g *generator) members(keep func(member) bool) (members []member) {
	for i, def := range g.module.Types {
		for n, field := range def.Fields {
			m := member{field, wasm.RefTo(wasm.Index(i)), n, def.Kind.String(), g.names(wasm.Index(i))}
			if def.Kind == wasm.StructKind {
				m.immediates += " " + spell.NameOr(field.Name, wasm.Index(n))
			}
			if !g.spare(i) && keep(m) {
				members = append(members, m)
			}
		}
	}
	return members
}

// access gets or sets a field, or the first element.
func (m member) access(verb string, object node, value ...node) node {
	operands := []node{object}
	if m.kind == "array" {
		operands = append(operands, number(0))
	}
	return op(m.kind+"."+verb+" "+m.immediates, append(operands, value...)...)
}
