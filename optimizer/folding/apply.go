package folding

import (
	"cmp"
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

// insertion is code that goes before an instruction.
type insertion struct {
	at, order int32
	code      []labelled
}

// assembly collects the changes of one round. Its memory lasts for the next.
type assembly struct {
	*folder
	insertions []insertion
	deleted    []bool
	labels     uint32 // the last one that was given out
	space      slab.Arena[labelled]

	assembled wasm.Body
	depth     uint32
	depths    []uint32 // by label
}

// apply assembles the body of a folder with some folds made, and returns how many bytes that saves.
func (a *assembly) apply(f *folder, folds []fold) (saved int) {
	a.folder, a.insertions, a.deleted, a.labels = f, a.insertions[:0], slab.Zeroed(a.deleted, len(f.code)), uint32(len(f.code))
	a.space.Reset()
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
	return a.assemble()
}

// append puts code before an instruction, after what is there already.
func (a *assembly) append(at int32, code []labelled) {
	a.insertions = append(a.insertions, insertion{at, int32(len(a.insertions)), code})
}

// prepend puts code before an instruction, and before what is there already.
func (a *assembly) prepend(at int32, code []labelled) {
	a.insertions = append(a.insertions, insertion{at, -int32(len(a.insertions)), code})
}

func (a *assembly) one(op wasm.Op, immediate uint32) []labelled {
	code := a.space.Make(1)
	code[0].Op, code[0].A = op, immediate
	return code
}

// oneCopy removes the tails of a fold, and returns the code that stands for them all.
func (a *assembly) oneCopy(fold fold) (code []labelled) {
	first := fold.tails[0]
	code = a.space.Make(int(first.end - first.cut))[:0]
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
	a.prepend(fold.end+1, a.oneCopy(fold))
	a.code[fold.opener].A = uint32(fold.input)
	if a.code[fold.opener].Op == wasm.OpIf && fold.input == wasm.Void {
		kept := slices.DeleteFunc(a.between(fold.opener+1, fold.end), func(at int32) bool { return a.deleted[at] })
		if last := kept[len(kept)-1]; a.code[last].Op == wasm.OpElse && a.places[last].parent == fold.opener {
			a.dissolve(last)
		}
		if len(kept) == 1 {
			a.dissolve(fold.opener)
			a.dissolve(fold.end)
			a.prepend(fold.end+1, a.one(wasm.OpDrop, 0))
		}
	}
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
	past := a.one(wasm.OpBr, uint32(j.opener+1))
	if j.opener == function {
		past = a.one(wasm.OpReturn, 0)
	}
	switch {
	case inner >= 0:
		folds[0], folds[inner] = folds[inner], folds[0]
	case slices.ContainsFunc(j.tails, func(t *tail) bool { return t.kind == falls }):
		a.append(j.end, past)
	case j.junk:
		a.append(j.end, a.one(wasm.OpUnreachable, 0))
	}
	openers := a.space.Make(len(folds))
	for n, fold := range folds {
		a.labels++
		openers[len(folds)-1-n] = labelled{wasm.Instr{Op: wasm.OpBlock, A: uint32(fold.input)}, a.labels}
		a.append(j.end, a.one(wasm.OpEnd, 0))
		if a.append(j.end, a.oneCopy(fold)); n < len(folds)-1 && fold.tails[0].kind != diverges {
			a.append(j.end, past)
		}
		branch := a.one(wasm.OpBr, a.labels)
		for _, t := range fold.tails {
			switch start = min(start, t.cut); {
			case t.kind == branches:
				a.code[t.end] = wasm.Instr{Op: wasm.OpBr, A: a.labels, Origin: a.code[t.end].Origin}
			case n > 0 || !a.reachesEnd(j, &t):
				a.prepend(t.end, branch)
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
	a.append(start, openers)
}

// assemble makes the new body, and returns how many bytes less it takes. Only what differs is measured.
func (a *assembly) assemble() (saved int) {
	body, rest := &a.assembled, a.body
	rest.Instrs = nil
	body.Set(&rest)
	body.Instrs, a.depth, a.depths = slab.Emptied(body.Instrs, 2*len(a.code)), 0, slab.Zeroed(a.depths, int(a.labels)+1)
	slices.SortFunc(a.insertions, func(x, y insertion) int { return int(cmp.Or(x.at-y.at, x.order-y.order)) })
	done := int32(0)
	for _, inserted := range a.insertions {
		saved, done = saved+a.keep(done, inserted.at), inserted.at
		first := len(body.Instrs)
		for _, added := range inserted.code {
			body.Instrs = append(body.Instrs, added.Instr)
			a.relabel(&body.Instrs[len(body.Instrs)-1], added.label)
		}
		saved -= a.sizer.Size(body, body.Instrs[first:]...)
	}
	return saved + a.keep(done, int32(len(a.code)))
}

// keep adds the instructions in a range that are not deleted, and returns how many bytes less they take.
func (a *assembly) keep(first, end int32) (saved int) {
	for body := &a.assembled; first < end; {
		deleted, count := a.deleted[first], slices.Index(a.deleted[first:end], !a.deleted[first])
		if count < 0 {
			count = int(end - first)
		}
		next := first + int32(count)
		if deleted {
			saved, first = saved+a.bytes(first, next), next
			continue
		}
		body.Instrs = append(body.Instrs, a.code[first:next]...)
		kept := body.Instrs[len(body.Instrs)-count:]
		for n := range wasm.Controlling.In(kept) {
			if a.relabel(&kept[n], uint32(first+n+1)); !a.Body.Same(&a.Body.Instrs[first+n], body, &kept[n]) {
				saved += a.bytes(first+n, first+n+1) - a.sizer.Size(body, kept[n:n+1]...)
			}
		}
		first = next
	}
	return saved
}

// relabel makes the labels of the next instruction of the new body relative again.
func (a *assembly) relabel(in *wasm.Instr, declared uint32) {
	if in.Op.Closes() && a.depth > 0 {
		a.depth--
	}
	for label := range a.assembled.Labels(in) {
		*label = a.depth - a.depths[*label]
	}
	if in.Op.Opens() {
		a.depth++
		a.depths[declared] = a.depth
	}
}
