package render

import (
	"slices"

	"wattle/analysis/slab"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// fates relates a changed body to the written one, without looking at the text.
type fates struct {
	old *wasm.Body

	// By written instruction.
	stays, moved []bool
	untouched    []bool   // it stays as it is, and nothing new follows it
	heirs        []uint32 // one more than where the heir starts, or 0

	// By new instruction.
	origins []int32 // the written one that it came from, or none
	same    []bool  // it means what that does

	// These chain the written instructions that start in each stretch of the text, as one more than their numbers.
	latest, earlier []int32

	oldTargets, newTargets targets
}

// compare makes f those of a change, reusing its memory.
func (f *fates) compare(old *wasm.Body, textSize int, change *program.Change) {
	f.old = old
	f.index(textSize)
	f.oldTargets.read(old)
	f.newTargets.read(change.Body)
	count := len(old.Instrs)
	f.stays, f.moved, f.untouched, f.heirs = slab.Zeroed(f.stays, count), slab.Zeroed(f.moved, count), slab.Zeroed(f.untouched, count), slab.Zeroed(f.heirs, count)
	f.origins, f.same = slab.Zeroed(f.origins, len(change.Instrs)), slab.Zeroed(f.same, len(change.Instrs))
	i := none
	for n := range change.Instrs {
		in := &change.Instrs[n]
		i = f.find(in, i+1)
		if f.origins[n] = int32(i); i == none {
			continue
		}
		f.same[n] = old.Same(&old.Instrs[i], change.Body, in)
		if in.Origin.Empty() {
			f.moved[i] = true
		} else {
			f.stays[i], f.untouched[i] = true, f.same[n] && n+1 < len(change.Instrs) && !change.Instrs[n+1].Origin.Empty()
		}
	}
	for n := range wasm.Controlling.In(change.Instrs) {
		if i := f.origins[n]; f.same[n] && !slices.Equal(f.oldTargets.of(i), f.newTargets.of(n)) {
			f.same[n], f.untouched[i] = false, false
		}
	}
	for _, bequest := range change.Heirs {
		for i := range f.startingAt(bequest.From) {
			f.heirs[i] = bequest.To + 1
		}
	}
}

func (f *fates) index(textSize int) {
	f.latest, f.earlier = slab.Zeroed(f.latest, textSize/stretch+1), slab.Zeroed(f.earlier, len(f.old.Instrs))
	for i := range f.old.Instrs {
		latest := &f.latest[f.old.Instrs[i].Origin.Start/stretch]
		f.earlier[i], *latest = *latest, int32(i+1)
	}
}

// startingAt yields the written instructions that start at a position. An end may start where another does.
func (f *fates) startingAt(start uint32) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		if int(start/stretch) >= len(f.latest) {
			return
		}
		for i := f.latest[start/stretch] - 1; i != none; i = f.earlier[i] - 1 {
			if f.old.Instrs[i].Origin.Start == start && !yield(int(i)) {
				return
			}
		}
	}
}

// written returns the instruction that starts at a position, and is an end if op is; or none.
func (f *fates) written(start uint32, op wasm.Op) int {
	for i := range f.startingAt(start) {
		if start != 0 && (f.old.Instrs[i].Op == wasm.OpEnd) == (op == wasm.OpEnd) {
			return i
		}
	}
	return none
}

// find returns the written instruction that another came from, or none. Most are where one would guess.
func (f *fates) find(in *wasm.Instr, guess int) int {
	if old := f.old.Instrs; guess < len(old) && old[guess].Origin.Start == in.Origin.Start && old[guess].Op == in.Op {
		return guess
	}
	return f.written(in.Origin.Start, in.Op)
}

func (f *fates) survives(i int) bool { return f.stays[i] || f.moved[i] }

// heir returns the written instruction that does the work of one now. It is none if the comments are to stay, or nothing does.
func (f *fates) heir(i int) (heir int, bequeathed bool) {
	for i != none && !f.survives(i) {
		if f.heirs[i] == 0 {
			return none, bequeathed
		}
		i, bequeathed = f.written(f.heirs[i]-1, f.old.Instrs[i].Op), true
	}
	return i, bequeathed
}
