// Package refine is the type-refining pass. It narrows each reference field of a
// private struct, and the element of a private array, to the least upper bound of
// what is written to it.
//
//	(type $list (struct (field $next anyref)))  ;; only ever a $list or null
//	(type $list (struct (field $next (ref null $list))))
//
// It is sound because every write to a private type is in the module, and the
// bound admits them all. Reads impose nothing. The bounds are a least fixed point:
// each field starts empty and grows, so a value that is copied between fields,
// in a chain or a cycle, widens nothing.
package refine

import (
	"context"
	"slices"
	"sync"

	"wattle/analysis/facts"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/visibility"
)

// Findings say what each field can be refined to. They are immutable.
type Findings struct {
	*program.Program
	visibility *visibility.Visibility
	slots      []slot    // the fields of the canonical types
	firstSlot  []int32   // by canonical type
	firstNode  []int32   // by body: the cell of its first node
	cells      []cell    // the slots, then the nodes
	flows      *arrivals // if the slots were decided by following values through the whole program
	conclusive bool      // the bounds hold for any narrowing of fields and blocks
	writes     struct {
		sync.Once
		byRoot map[int32][]writeAt
	}
}

type slot struct {
	owner    wasm.Index
	declared wasm.Type
	refined  wasm.Type
	fallback wasm.Type // its type if it is frozen or never written
	parent   int32     // the slot that it inherits, or noSlot
	holder   int32     // where its contents are kept: mutable fields share their parent's
	frozen   bool
}

const noSlot = -1

// Reads are the parts of the summaries that Analyze needs.
const Reads = facts.Basics | facts.Writes

// Analyze finds the refined type of every field.
func Analyze(_ context.Context, p *program.Program, assumptions program.Assumptions) program.Findings {
	f := &Findings{Program: p, visibility: visibility.Of(p, assumptions.ClosedWorld)}
	f.laySlots()
	widened := f.solve(newSolver(f))
	// In an open world, narrower types may also expose less to the host.
	f.conclusive = !widened && assumptions.ClosedWorld &&
		!slices.ContainsFunc(p.Summaries, func(code facts.Code) bool { return code.Summary.Tentative })
	return f
}

func (f *Findings) solve(s *solver) (widened bool) {
	for ; ; widened = true {
		s.run()
		if f.decide(); !f.widenCopyTargets(s) {
			return widened
		}
	}
}

func (f *Findings) laySlots() {
	count := 0
	for i := range f.Types.Distinct {
		count += len(f.Module.Types[i].Fields)
	}
	f.slots, f.firstSlot = make([]slot, 0, count), make([]int32, len(f.Module.Types))
	for i := range f.Types.Distinct {
		f.firstSlot[i] = int32(len(f.slots))
		parent, hasParent := f.Types.Parent(i)
		for n, field := range f.Module.Types[i].Fields {
			s := slot{owner: i, declared: field.Type, fallback: field.Type, parent: noSlot, holder: int32(len(f.slots))}
			s.frozen = !field.Type.IsRef() || f.visibility.Public(i) || f.Writable(field.Type) != field.Type
			if hasParent && n < len(f.Module.Types[parent].Fields) {
				if s.parent = f.slot(parent, uint32(n)); field.Mutable {
					s.holder, s.frozen = f.slots[s.parent].holder, f.slots[s.parent].frozen
				}
			}
			f.slots = append(f.slots, s)
		}
	}
}

func (f *Findings) slot(owner wasm.Index, field uint32) int32 {
	return f.firstSlot[f.Types.Canonical(owner)] + int32(field)
}

func (f *Findings) holder(owner wasm.Index, field uint32) int32 {
	return f.slots[f.slot(owner, field)].holder
}

func (f *Findings) refined(owner wasm.Index, field uint32) wasm.Type {
	return f.slots[f.slot(owner, field)].refined
}

// decide gives each field its type, supertypes first. One that is never written
// keeps its type, as far as its parent's allows.
func (f *Findings) decide() {
	for n := range f.slots {
		s := &f.slots[n]
		switch contents := f.cells[s.holder].value; {
		case s.frozen:
			s.refined = s.fallback
		case contents != wasm.Bottom:
			s.refined = f.Writable(contents)
		case s.parent != noSlot:
			s.refined = f.Types.Meet(s.fallback, f.slots[s.parent].refined)
		default:
			s.refined = s.fallback
		}
	}
}

// widenCopyTargets makes room for array.copy from an array that is never written.
// That keeps its type, and no cast can come between the two.
func (f *Findings) widenCopyTargets(s *solver) (widened bool) {
	for body, code := range f.Summaries {
		for _, write := range code.Summary.Writes {
			if write.Kind != facts.Copy {
				continue
			}
			if source := f.written(body, write); !f.Types.Sub(source, f.refined(write.Type, 0)) {
				s.raise(f.holder(write.Type, 0), source, noCause)
				widened = true
			}
		}
	}
	return widened
}

func (f *Findings) narrows(s slot) bool { return !f.Types.Sub(s.declared, s.refined) }

// Tally counts the fields that can be refined.
func (f *Findings) Tally() program.Tally {
	tally := program.Tally{{Format: "refines %s", Noun: "field"}, {}}
	for _, s := range f.slots {
		if f.narrows(s) {
			tally[0].N++
			tally[1].N += int(f.Types.Canon(s.refined))
		}
	}
	return tally
}

// Touches reports whether the pass would change a type, or repair an item's code.
func (f *Findings) Touches(owner wasm.Owner) bool {
	if owner.Space == wasm.TypeSpace {
		for n := range f.Module.Types[owner.Index].Fields {
			if f.Types.Written(owner.Index) && f.narrows(f.slots[f.slot(owner.Index, uint32(n))]) {
				return true
			}
		}
		return false
	}
	n, hasCode := f.SummaryOf(owner)
	return hasCode && len(f.repairs(n)) > 0
}
