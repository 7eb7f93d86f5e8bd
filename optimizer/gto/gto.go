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
	plans       []plan // by canonical type
	descriptors descriptors
	uses        []program.Use
	pins        map[*field]wasm.Site // where a field is seen as a prototype
	orders      slab.Of[int]
}

type plan struct {
	fields     []field
	order      []int // the fields that stay, in their new order
	rearranged bool  // that is not all of them, as they are
	allocated  bool
}

type field struct {
	read, stored use        // through this very type
	readBelow    use        // through it or a subtype
	root         wasm.Index // the topmost type that has the field
	storedAtAll  use        // at the root: through any type that shares the field
	pinned       bool       // at the root: JavaScript may come to see it as a prototype
	kept         bool
}

// use is a position in the uses of the findings. That is small, since a module may have a million fields.
type use int32

const unused use = 0

// Reads are the parts of the summaries that Analyze needs.
const Reads = facts.Basics

// Analyze finds the fields that can go, or become immutable.
func Analyze(_ context.Context, p *program.Program, a program.Assumptions) program.Findings {
	f := &Findings{Program: p, assumptions: a, plans: make([]plan, len(p.Module.Types)), pins: map[*field]wasm.Site{}}
	var fields slab.Of[field]
	count := 0
	f.findDescriptors()
	for i := range p.Types.Distinct {
		f.plans[i].fields = fields.Make(len(p.Module.Types[i].Fields))
		count += len(f.plans[i].fields)
		inherited := f.inherited(i)
		for n := range f.plans[i].fields {
			if f.plans[i].fields[n].root = i; n < len(inherited.fields) {
				f.plans[i].fields[n].root = inherited.fields[n].root
			}
		}
	}
	f.uses = make([]program.Use, 1, 1+2*count)
	for use := range p.TypeUses {
		switch use.Kind {
		case facts.FieldRead, facts.FieldStored:
			f.note(use)
		case facts.Allocated:
			f.plan(use.Type.Index()).allocated = true
			f.keepTrappingOperands(use)
		}
	}
	for again := true; again; again = f.pinPrototypes() {
		for i := range p.Types.Distinct {
			f.layOut(i)
		}
	}
	return f
}

func (f *Findings) plan(i wasm.Index) *plan { return &f.plans[f.Types.Canonical(i)] }

func (f *Findings) inherited(i wasm.Index) *plan {
	if parent, ok := f.Types.Parent(i); ok {
		return f.plan(parent)
	}
	return &noPlan
}

var noPlan plan

func (f *Findings) root(i wasm.Index, n int) *field {
	return &f.plan(f.plan(i).fields[n].root).fields[n]
}

func (f *Findings) note(access program.Use) {
	i, n, next := access.Type.Index(), int(access.Field), use(len(f.uses))
	first := func(slot *use) bool {
		unset := *slot == unused
		if unset {
			*slot, f.uses = next, append(f.uses[:next], access)
		}
		return unset
	}
	if access.Kind == facts.FieldStored {
		first(&f.plan(i).fields[n].stored)
		first(&f.root(i, n).storedAtAll)
		return
	}
	first(&f.plan(i).fields[n].read)
	for ok := true; ok && n < len(f.plan(i).fields) && first(&f.plan(i).fields[n].readBelow); {
		i, ok = f.Types.Parent(i)
	}
}

// keepTrappingOperands counts the fields of an allocation as read if it is in a segment that may trap.
func (f *Findings) keepTrappingOperands(use program.Use) {
	if f.assumptions.TrapsNeverHappen || !f.IsTrappingSegment(use.In) {
		return
	}
	for n := range f.plan(use.Type.Index()).fields {
		read := *use.TypeUse
		read.Field, use.TypeUse = uint32(n), &read
		f.note(use)
	}
}

// layOut keeps a field that is read through the type or a supertype, or that is stored
// through one for a subtype to read. The parent's fields come first, as it has them.
func (f *Findings) layOut(i wasm.Index) {
	own, inherited := &f.plans[i], f.inherited(i)
	whole := f.visibility.Public(i) || f.Module.Types[i].Kind == wasm.ArrayKind || f.isBrand(i)
	own.order = f.orders.Make(len(own.fields))[:0]
	own.order = append(own.order, inherited.order...)
	for n := range own.fields {
		field := &own.fields[n]
		if field.kept = n < len(inherited.fields) && inherited.fields[n].kept; field.kept {
			continue
		}
		field.kept = whole || field.pinned || field.read != unused || field.stored != unused && field.readBelow != unused
		if field.kept {
			own.order = append(own.order, n)
		}
	}
	own.rearranged = len(own.order) != len(own.fields) || !slices.IsSorted(own.order)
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
	return root.storedAtAll == unused && !root.pinned && !f.visibility.Public(root.root)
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
func (f *Findings) pinPrototypes() (pinned bool) {
	if f.Proposals&wasm.CustomDescriptors == 0 {
		return false
	}
	crossings := visibility.Crossings(f.Program)
	for i := range f.Types.Distinct {
		def := &f.Module.Types[i]
		if def.Describes == wasm.Void || len(def.Fields) == 0 || f.root(i, 0).pinned ||
			!visibility.HoldsPrototype(def.Fields) && !visibility.HoldsPrototype(f.fields(i)) {
			continue
		}
		if n := slices.IndexFunc(crossings, func(c visibility.Crossing) bool { return c.Outgoing && f.Types.Sub(def.Describes.Exact(), c.Type) }); n >= 0 {
			f.root(i, 0).pinned, f.pins[f.root(i, 0)], pinned = true, crossings[n].At, true
		}
	}
	return pinned
}

func (f *Findings) rearranges(i wasm.Index) bool { return f.plan(i).rearranged }

// Tally counts the changes.
func (f *Findings) Tally() program.Tally {
	tally := program.Tally{{Format: "removes %s", Noun: "field"}, {Format: "makes %s immutable", Noun: "field"}, {Format: "removes %s", Noun: "descriptor"}}
	for i := range f.Types.Distinct {
		for n := range f.plans[i].fields {
			kept := f.plans[i].fields[n].kept
			tally.Count(!kept, kept && f.freezes(i, n))
		}
		tally.Count(false, false, f.descriptors.lost[i])
	}
	return tally
}

// Touches reports whether a type would change.
func (f *Findings) Touches(owner wasm.Owner) bool {
	if owner.Space != wasm.TypeSpace || !f.Types.Written(owner.Index) {
		return false
	}
	for n := range f.plan(owner.Index).fields {
		if f.freezes(owner.Index, n) {
			return true
		}
	}
	return f.rearranges(owner.Index) || f.descriptors.lost[f.Types.Canonical(owner.Index)]
}
