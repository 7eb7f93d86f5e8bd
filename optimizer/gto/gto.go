// Package gto is the global type optimization. It makes fields and arrays that are never
// stored to immutable, removes fields that are never read, and removes unused descriptors.
//
//	(type $point (struct (field $x (mut i32)) (field $unused i64)))
//	(type $point (struct (field $x i32)))
//
// It is sound because every access to a private type is in the module. The operands of a
// field that goes are still evaluated, in their order, and a store to it still traps on null.
package gto

import (
	"context"
	"slices"
	"sync"

	"wattle/analysis/facts"
	"wattle/analysis/slab"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/repair"
	"wattle/optimizer/visibility"
)

// Findings say what becomes of each field.
type Findings struct {
	*program.Program
	assumptions program.Assumptions
	visibility  *visibility.Visibility
	plans       []plan       // by canonical type
	marks       []mark       // by slot
	roots       []wasm.Index // by slot: the topmost type that has the field
	transfers   []transfer   // that count as reads
	descriptors descriptors
	pins        map[slot]wasm.Site // where a field is seen as a prototype
	conclusive  bool               // only a read that goes, or a field that moves to subtypes, can lead to more
	firstUses   func() map[marked]program.Use
}

// slot numbers the fields of the canonical types. Little is kept for each, since a module may have a million.
type slot int32

type plan struct {
	order          []int // the fields that stay, in their new order
	first          slot
	fields, frozen int32 // how many it has, and how many of those that stay become immutable
	rearranged     bool  // the order is not all of them, as they are
	allocated      bool
}

// mark is a set of facts about a field.
type mark uint8

const (
	read        mark = 1 << iota // through this very type
	stored                       // likewise
	readBelow                    // through it or a subtype
	storedAtAll                  // at the root: through any type that shares the field
	pinned                       // at the root: JavaScript may come to see it as a prototype
	kept
	transferred // at the root: it is read, but only to fill fields that go
)

type marked struct {
	slot
	mark
}

// Reads are the parts of the summaries that Analyze needs.
const Reads = facts.Basics

// Analyze finds the fields that can go, or become immutable.
func Analyze(_ context.Context, p *program.Program, a program.Assumptions) program.Findings {
	f := &Findings{Program: p, assumptions: a, plans: make([]plan, len(p.Module.Types)), pins: map[slot]wasm.Site{}}
	f.firstUses = sync.OnceValue(f.findFirstUses)
	f.findDescriptors()
	f.laySlots()
	for use := range p.TypeUses {
		if use.Count > 0 {
			f.note(use, f.marks, nil)
		}
		if use.Kind == facts.Allocated {
			f.plan(use.Type.Index()).allocated = true
		}
	}
	// Code that goes may have been all that let the host see a type, except in the plainest closed world.
	f.conclusive = f.followTransfers() && a.ClosedWorld && !visibility.ReadsAllParts(p.Module)
	return f
}

func (f *Findings) laySlots() {
	count := slot(0)
	for i := range f.Types.Distinct {
		f.plans[i].first, f.plans[i].fields = count, int32(len(f.Module.Types[i].Fields))
		count += slot(f.plans[i].fields)
	}
	f.marks, f.roots = slab.Table[mark](int(count)), make([]wasm.Index, 0, count)
	for i := range f.Types.Distinct {
		inherited := f.inherited(i)
		f.roots = append(f.roots, f.roots[inherited.first:][:inherited.fields]...)
		for range f.plans[i].fields - inherited.fields {
			f.roots = append(f.roots, i)
		}
	}
}

func (f *Findings) plan(i wasm.Index) *plan { return &f.plans[f.Types.Canonical(i)] }

func (f *Findings) inherited(i wasm.Index) *plan {
	if parent, ok := f.Types.Parent(i); ok {
		return &f.plans[parent]
	}
	return &noPlan
}

var noPlan plan

func (f *Findings) slot(i wasm.Index, n int) slot { return f.plan(i).first + slot(n) }

// root returns the slot that a field has in the topmost type.
func (f *Findings) root(i wasm.Index, n int) slot { return f.slot(f.roots[f.slot(i, n)], n) }

func (f *Findings) is(field slot, all mark) bool { return f.marks[field]&all == all }

// note marks the fields that a use bears on. Unless firsts is nil, it gets the use for each mark that is new.
func (f *Findings) note(use program.Use, marks []mark, firsts map[marked]program.Use) {
	add := func(field slot, m mark) bool {
		if marks[field]&m != 0 {
			return false
		}
		if marks[field] |= m; firsts != nil {
			firsts[marked{field, m}] = use
		}
		return true
	}
	i, n, end := use.Type.Index(), int(use.Field), 0
	switch {
	case use.Kind == facts.FieldStored:
		add(f.slot(i, n), stored)
		add(f.root(i, n), storedAtAll)
	case use.Kind == facts.FieldRead:
		end = n + 1
	case use.Kind == facts.Allocated && !f.assumptions.TrapsNeverHappen && f.IsTrappingSegment(use.In):
		end = int(f.plan(i).fields) // its operands must stay
	}
	for ; n < end; n++ {
		for i, ok := i, add(f.slot(i, n), read); ok && n < int(f.plan(i).fields) && add(f.slot(i, n), readBelow); {
			i, ok = f.Types.Parent(i)
		}
	}
}

func (f *Findings) layOutAll() {
	var orders orders
	for again := true; again; again = f.pinPrototypes() {
		for i := range f.Types.Distinct {
			f.layOut(i, &orders)
		}
	}
}

// orders is the memory for those of the plans.
type orders struct {
	next, unchanged []int
	kept            slab.Of[int]
}

// layOut keeps a field that is read through the type or a supertype, or that is stored
// through one for a subtype to read. The parent's fields come first, as it has them.
func (f *Findings) layOut(i wasm.Index, o *orders) {
	own, inherited := &f.plans[i], f.inherited(i)
	whole := f.visibility.Public(i) || f.Module.Types[i].Kind == wasm.ArrayKind || f.isBrand(i)
	o.next, own.frozen = append(o.next[:0], inherited.order...), 0
	for n := range int(own.fields) {
		switch field := own.first + slot(n); {
		case n < int(inherited.fields) && f.is(inherited.first+slot(n), kept):
			f.marks[field] |= kept
		case whole || f.is(field, read) || f.is(field, stored|readBelow) || f.is(field, pinned):
			f.marks[field], o.next = f.marks[field]|kept, append(o.next, n)
		default:
			continue
		}
		if f.freezes(i, n) {
			own.frozen++
		}
	}
	if own.rearranged = len(o.next) != int(own.fields) || !slices.IsSorted(o.next); own.rearranged {
		own.order = o.kept.Clone(o.next)
		return
	}
	if len(o.next) > len(o.unchanged) {
		o.unchanged = slices.Clone(o.next)
	}
	own.order = o.unchanged[:len(o.next)]
}

// isBrand reports whether a type's fields only tell its rec group from another. Without them it would need a new brand.
func (f *Findings) isBrand(i wasm.Index) bool {
	return !f.plan(i).allocated && repair.HasBrandShape(f.Context, i)
}

// freezes reports whether a field becomes immutable.
func (f *Findings) freezes(i wasm.Index, n int) bool {
	if !f.Module.Types[i].Fields[n].Mutable {
		return false
	}
	root := f.root(i, n)
	return f.marks[root]&(storedAtAll|pinned) == 0 && !f.visibility.Public(f.roots[root])
}

// fields returns the new ones of a declaration.
func (f *Findings) fields(i wasm.Index) (fields []wasm.Field) {
	fields = slices.Grow(fields, len(f.plan(i).order))
	for _, n := range f.plan(i).order {
		field := f.Module.Types[i].Fields[n]
		if field.Mutable = field.Mutable && !f.freezes(i, n); field.Was == 0 {
			field.Was = uint16(n + 1)
		}
		fields = append(fields, field)
	}
	return fields
}

// pinPrototypes leaves a descriptor's first field as it is, where a change would give an object a prototype or take one away.
func (f *Findings) pinPrototypes() (more bool) {
	if f.Proposals&wasm.CustomDescriptors == 0 {
		return false
	}
	crossings := visibility.Crossings(f.Program)
	for i := range f.Types.Distinct {
		def := &f.Module.Types[i]
		if def.Describes == wasm.Void || len(def.Fields) == 0 || f.is(f.root(i, 0), pinned) ||
			!visibility.HoldsPrototype(def.Fields) && !visibility.HoldsPrototype(f.fields(i)) {
			continue
		}
		if n := slices.IndexFunc(crossings, func(c visibility.Crossing) bool { return c.Outgoing && f.Types.Sub(def.Describes.Exact(), c.Type) }); n >= 0 {
			f.marks[f.root(i, 0)] |= pinned
			f.pins[f.root(i, 0)], more = crossings[n].At, true
		}
	}
	return more
}

func (f *Findings) rearranges(i wasm.Index) bool { return f.plan(i).rearranged }

// Tally counts the changes.
func (f *Findings) Tally() program.Tally {
	tally := program.Tally{{Format: "removes %s", Noun: "field"}, {Format: "makes %s immutable", Noun: "field"}, {Format: "removes %s", Noun: "descriptor"}}
	for i := range f.Types.Distinct {
		tally[0].N += int(f.plans[i].fields) - len(f.plans[i].order)
		tally[1].N += int(f.plans[i].frozen)
		tally.Count(false, false, f.descriptors.lost[i])
	}
	return tally
}

// Touches reports whether a type would change.
func (f *Findings) Touches(owner wasm.Owner) bool {
	if owner.Space != wasm.TypeSpace || !f.Types.Written(owner.Index) {
		return false
	}
	return f.plan(owner.Index).frozen > 0 || f.rearranges(owner.Index) || f.loses(owner.Index)
}
