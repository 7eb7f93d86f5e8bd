// Package visibility finds the types that a host can observe. Passes change only the others.
//
// A type is public if an import or export mentions it, directly, through other
// types, or as part of a rec group. In an open world a value can also cross the
// boundary as a supertype, or as an externref, and be cast back on the other
// side. Such types are exposed, which makes them public and exposes their members.
package visibility

import (
	"slices"

	"wattle/analysis/facts"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// Visibility is immutable.
type Visibility struct {
	program *program.Program
	public  []*cause // by canonical type
}

// cause is a link in the chain from a type back to an import or export.
type cause struct {
	how     relation
	subject wasm.Type // a heap type
	from    *cause
	at      wasm.Site
}

type relation uint8

const (
	atBoundary relation = iota
	sharedWithStrings
	mentioned
	neighbour
	subtype
	realType
	externalized
	internalized
)

// Public reports whether a host can observe type i.
func (v *Visibility) Public(i wasm.Index) bool { return v.public[v.program.Types.Canonical(i)] != nil }

// ReadsAllParts reports whether it takes more than the basics of the summaries to tell what a module's host sees.
func ReadsAllParts(m *wasm.Module) bool { return importsConfigureAll(m) || importsOpenType(m) }

// Of finds the public types of p.
func Of(p *program.Program, closedWorld bool) *Visibility {
	v := &Visibility{p, make([]*cause, len(p.Module.Types))}
	causes := roots(p)
	if closedWorld {
		causes = append(causes, importedSubtypes(p)...)
	} else {
		causes = expose(p, causes)
	}
	for i := range p.Types.Distinct {
		if isStringArray(p, i) {
			causes = append(causes, &cause{how: sharedWithStrings, subject: wasm.RefTo(i)})
		}
	}
	v.publish(causes)
	return v
}

// roots lists the types of imports and exports.
func roots(p *program.Program) (causes []*cause) {
	add := func(space wasm.Space, item *wasm.Item, at wasm.Site) {
		t := item.Type
		if space == wasm.FuncSpace || space == wasm.TagSpace {
			t = wasm.RefTo(item.Sig)
		}
		if t.IsRef() {
			if space == wasm.TagSpace || space == wasm.FuncSpace && (item.Import == nil || item.Exact) {
				t = t.Exact()
			}
			causes = append(causes, &cause{how: atBoundary, subject: t.NonNull(), at: at})
		}
	}
	for i, export := range p.Module.Items[wasm.ExportSpace] {
		add(export.Of, p.Module.Item(export.Of, export.Target), wasm.Owner{Space: wasm.ExportSpace, Index: wasm.Index(i)}.Part(wasm.NamePart))
	}
	for space := wasm.FuncSpace; space.External(); space++ {
		for i := range p.Module.Items[space] {
			if item := &p.Module.Items[space][i]; item.Import != nil && !item.Removed && !item.Import.IsCallWithoutEffects() {
				add(space, item, wasm.Owner{Space: space, Index: wasm.Index(i)}.Part(wasm.ImportPart))
			}
		}
	}
	return causes
}

func importsOpenType(m *wasm.Module) bool {
	return slices.ContainsFunc(m.Imports, func(owner wasm.Owner) bool {
		return owner.Space == wasm.FuncSpace && m.Types[m.Item(owner.Space, owner.Index).Sig].Open
	})
}

// importedSubtypes lists the subtypes that an imported function may really have, if a reference to it lets a cast see that.
func importedSubtypes(p *program.Program) (causes []*cause) {
	if !importsOpenType(p.Module) {
		return nil
	}
	under := map[wasm.Index]*cause{} // by canonical type
	for _, code := range p.Summaries {
		for n := range code.Summary.Refs {
			ref := &code.Summary.Refs[n]
			if ref.Op != wasm.OpRefFunc {
				continue
			}
			if item := p.Module.Item(ref.Space, ref.Index); item.Import != nil && !item.Exact {
				under[p.Types.Canonical(item.Sig)] = &cause{how: atBoundary, subject: wasm.RefTo(item.Sig), at: ref.Part(wasm.ImportPart)}
			}
		}
	}
	for i := range p.Types.Distinct {
		if parent, ok := p.Types.Parent(i); ok && under[parent] != nil {
			under[i] = &cause{how: realType, subject: wasm.RefTo(i), from: under[parent]}
			causes = append(causes, under[i])
		}
	}
	return causes
}

// isStringArray reports whether i is one of the arrays that string builtins take.
func isStringArray(p *program.Program, i wasm.Index) bool {
	def := &p.Module.Types[i]
	group, _ := p.Types.Group(i)
	return def.Kind == wasm.ArrayKind && def.Fields[0].Mutable && def.Fields[0].Type.IsPacked() &&
		!def.Open && len(def.Supers) == 0 && len(p.Module.Groups[group]) == 1
}

// publish closes the causes under mentions and rec groups. Breadth first keeps the chains short.
func (v *Visibility) publish(causes []*cause) {
	var queue []*cause
	reach := func(c *cause) {
		if !c.subject.HasIndex() {
			return
		}
		if known := &v.public[v.program.Types.Canonical(c.subject.Index())]; *known == nil {
			*known, queue = c, append(queue, c)
		}
	}
	for _, c := range causes {
		reach(c)
	}
	m, store := v.program.Module, v.program.Types
	seenGroups := make([]bool, len(m.Groups))
	for ; len(queue) > 0; queue = queue[1:] {
		c := queue[0]
		for i := range m.Types[c.subject.Index()].Mentions {
			if !v.Public(i) {
				reach(&cause{how: mentioned, subject: wasm.RefTo(i), from: c})
			}
		}
		if group, _ := store.Group(c.subject.Index()); !seenGroups[group] {
			seenGroups[group] = true
			for _, i := range m.Groups[group] {
				reach(&cause{how: neighbour, subject: wasm.RefTo(i), from: c})
			}
		}
	}
}

// exposure finds the heap types of the values that can cross the boundary.
type exposure struct {
	*program.Program
	below    map[wasm.Type][]wasm.Type // the direct subtypes that a value of each may have
	converts []*cause                  // what crosses as soon as extern does
}

func expose(p *program.Program, roots []*cause) []*cause {
	e := exposure{Program: p, below: map[wasm.Type][]wasm.Type{}}
	for _, heap := range []wasm.Type{wasm.Eq, wasm.Struct, wasm.Array} {
		for _, heap := range []wasm.Type{heap, heap.WithShared(true)} {
			e.below[p.Types.ParentHeap(heap)] = append(e.below[p.Types.ParentHeap(heap)], heap)
		}
	}
	e.collect()
	var queue []*cause
	seen := map[wasm.Type]bool{}
	reach := func(c cause) {
		if heap := e.Types.Canon(c.subject); !seen[heap] {
			seen[heap], queue = true, append(queue, new(c))
		}
	}
	for _, root := range roots {
		reach(*root)
	}
	for n := 0; n < len(queue); n++ {
		c := queue[n]
		for _, sub := range e.below[e.Types.Canon(c.subject)] {
			reach(cause{how: subtype, subject: sub, from: c})
		}
		if c.subject.WithShared(false) == wasm.Extern {
			for _, convert := range e.converts {
				reach(cause{convert.how, convert.subject, c, convert.at})
			}
		}
		if !c.subject.HasIndex() {
			continue
		}
		def := &p.Module.Types[c.subject.Index()]
		if def.Kind == wasm.ContKind {
			def = p.Types.Signature(def)
		}
		for t := range def.Members {
			if t.IsRef() {
				reach(cause{how: mentioned, subject: t.NonNull(), from: c})
			}
		}
		if def.Descriptor != wasm.Void {
			reach(cause{how: mentioned, subject: def.Descriptor.ExactLike(c.subject), from: c})
		}
	}
	return queue
}

func (e *exposure) collect() {
	for i := range e.Types.Distinct {
		// A function type that no value has, and no cast tests for, cannot cross as a funcref.
		if above := e.Types.ParentHeap(wasm.RefTo(i)); above.WithShared(false) != wasm.Func {
			e.below[above] = append(e.below[above], wasm.RefTo(i))
		}
	}
	for _, code := range e.Summaries {
		for _, use := range code.Summary.Uses {
			switch {
			case use.Kind == facts.Externalized:
				e.converts = append(e.converts, &cause{how: externalized, subject: use.Type, at: code.Instr(use.Origin)})
			case use.Kind == facts.Internalized:
				e.converts = append(e.converts, &cause{how: internalized, subject: use.Type, at: code.Instr(use.Origin)})
			case use.Kind != facts.Referenced && use.Kind != facts.Tested && use.Kind != facts.Asserted:
			case use.Type.HasIndex() && e.Types.Top(use.Type).WithShared(false) == wasm.Func:
				e.below[e.Types.Top(use.Type)] = append(e.below[e.Types.Top(use.Type)], use.Type.Inexact())
			}
		}
	}
}
