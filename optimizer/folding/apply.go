package folding

import (
	"cmp"
	"maps"
	"slices"

	"wattle/analysis/slab"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// labelled is an instruction, and the label that it declares if it opens a block.
type labelled struct {
	wasm.Instr
	label uint32
}

// assembly collects the changes of one round.
type assembly struct {
	*folder
	before  map[int32][]labelled
	deleted []bool
	labels  uint32 // the last one that was given out
}

// apply assembles the body with some folds made.
func (f *folder) apply(folds []fold) {
	a := assembly{f, map[int32][]labelled{}, make([]bool, len(f.code)), uint32(len(f.code))}
	// Inner joins go first: their copies stand before whatever an outer one puts at the same place.
	slices.SortStableFunc(folds, func(x, y fold) int { return cmp.Compare(x.end, y.end) })
	for rest := folds; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].join == rest[0].join {
			n++
		}
		if rest[0].whole {
			a.whole(rest[0])
		} else {
			a.partial(rest[:n])
		}
		rest = rest[n:]
	}
	a.assemble()
}

// oneCopy removes the tails of a fold, and returns the code that stands for them all.
func (a *assembly) oneCopy(fold fold) (code []labelled) {
	first := fold.tails[0]
	code = make([]labelled, 0, first.end-first.cut)
	for at := first.cut; at < first.end; at++ {
		code = append(code, labelled{a.code[at].Moved(), uint32(at + 1)})
	}
	for n, t := range fold.tails {
		for at := t.cut; at < t.end; at++ {
			if a.deleted[at] = true; n > 0 && a.code[at].Origin.Start != 0 {
				a.heirs = append(a.heirs, program.Bequest{From: a.code[at].Origin.Start, To: code[at-t.cut].Origin.Start})
			}
		}
	}
	return code
}

// whole puts the copy after the block, which then gives what that takes.
func (a *assembly) whole(fold fold) {
	code := a.oneCopy(fold)
	a.code[fold.opener].A = uint32(fold.input)
	if a.code[fold.opener].Op == wasm.OpIf && fold.input == wasm.Void {
		kept := slices.DeleteFunc(a.between(fold.opener+1, fold.end), func(at int32) bool { return a.deleted[at] })
		if last := kept[len(kept)-1]; a.code[last].Op == wasm.OpElse && a.places[last].parent == fold.opener {
			a.dissolve(last)
		}
		if len(kept) == 1 {
			a.dissolve(fold.opener)
			a.dissolve(fold.end)
			code = slices.Insert(code, 0, labelled{Instr: wasm.Instr{Op: wasm.OpDrop}})
		}
	}
	a.before[fold.end+1] = append(code, a.before[fold.end+1]...)
}

// between lists the items of a block's arms, and the instructions that part those.
func (a *assembly) between(first, end int32) (items []int32) {
	for at := first; at < end; at = a.trace.End(at) + 1 {
		items = append(items, at)
	}
	return items
}

func (a *assembly) dissolve(at int32) {
	if a.deleted[at] = true; a.code[at].Origin.Start != 0 {
		a.heirs = append(a.heirs, program.Bequest{From: a.code[at].Origin.Start})
	}
}

// partial gives each fold a new block inside the join, with its copy after it. Code that is not in a fold goes past the copies.
func (a *assembly) partial(folds []fold) {
	j, start := folds[0].join, folds[0].end
	inner := slices.IndexFunc(folds, func(fold fold) bool {
		return slices.ContainsFunc(fold.tails, func(t tail) bool { return a.reachesEnd(j, &t) })
	})
	past := labelled{Instr: wasm.Instr{Op: wasm.OpBr, A: uint32(j.opener + 1)}}
	if j.opener == function {
		past.Op, past.A = wasm.OpReturn, 0
	}
	var openers, closing []labelled
	switch {
	case inner >= 0:
		folds[0], folds[inner] = folds[inner], folds[0]
	case slices.ContainsFunc(j.tails, func(t *tail) bool { return t.kind == falls }):
		closing = append(closing, past)
	case j.junk:
		closing = append(closing, labelled{Instr: wasm.Instr{Op: wasm.OpUnreachable}})
	}
	for n, fold := range folds {
		a.labels++
		openers = slices.Insert(openers, 0, labelled{wasm.Instr{Op: wasm.OpBlock, A: uint32(fold.input)}, a.labels})
		closing = append(append(closing, labelled{Instr: wasm.Instr{Op: wasm.OpEnd}}), a.oneCopy(fold)...)
		if n < len(folds)-1 && fold.tails[0].kind != diverges {
			closing = append(closing, past)
		}
		for _, t := range fold.tails {
			start = min(start, t.cut)
			switch branch := (wasm.Instr{Op: wasm.OpBr, A: a.labels}); {
			case t.kind == branches:
				branch.Origin = a.code[t.end].Origin
				a.code[t.end] = branch
			case n > 0 || !a.reachesEnd(j, &t):
				a.before[t.end] = slices.Insert(a.before[t.end], 0, labelled{Instr: branch})
			}
		}
	}
	for a.places[start].parent != j.opener {
		start = a.places[start].parent
	}
	for a.places[start].height > 0 {
		start = a.trace.Opener(start - 1)
	}
	if j.junk { // unreachable code takes operands that no height shows
		start = j.opener + 1
	}
	a.before[start] = append(a.before[start], openers...)
	a.before[j.end] = append(a.before[j.end], closing...)
}

// assemble makes the new body, with its labels relative again.
func (a *assembly) assemble() {
	body, depths, depth := &a.assembled, make([]uint32, a.labels+1), uint32(0)
	rest := a.body
	rest.Instrs = nil
	body.Set(&rest)
	body.Instrs = slab.Emptied(body.Instrs, 2*len(a.code))
	emit := func(in wasm.Instr, declared uint32) {
		if body.Instrs = append(body.Instrs, in); !wasm.Controlling.Has(in.Op) {
			return
		}
		if in.Op.Closes() && depth > 0 {
			depth--
		}
		for label := range body.Labels(&body.Instrs[len(body.Instrs)-1]) {
			*label = depth - depths[*label]
		}
		if in.Op.Opens() {
			depth++
			depths[declared] = depth
		}
	}
	places := slices.Sorted(maps.Keys(a.before))
	for at, in := range a.code {
		if len(places) > 0 && places[0] == int32(at) {
			for _, added := range a.before[places[0]] {
				emit(added.Instr, added.label)
			}
			places = places[1:]
		}
		if !a.deleted[at] {
			emit(in, uint32(at+1))
		}
	}
}
