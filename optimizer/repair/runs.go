package repair

import (
	"math"
	"slices"

	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// runs are the operands that have left their place. An outer one neither visits nor copies
// those within it, so that nested ones take linear time.
type runs struct {
	emptied map[int32]int32 // the first instruction of each, by its last
	deleted []int32         // the last instructions of those that go nowhere
	taken   [][]wasm.Instr  // the code of the others, backwards
}

// standIn is in the place of the taken run that A counts, until that is expanded.
const standIn wasm.Op = math.MaxUint16

// empty visits the instructions that are left in a run, backwards, and deletes each afterwards.
func (o *Operands) empty(first, last int32, visit func(at int32)) {
	for at := last; at >= first; at-- {
		if inner, gone := o.emptied[at]; gone {
			at = inner
			continue
		}
		visit(at)
		o.Delete(at, at)
	}
	o.emptied[last] = first
}

func (o *Operands) deleteRun(first, last int32) {
	o.empty(first, last, func(int32) {})
	o.deleted = append(o.deleted, last)
}

// takeRun removes a run, and returns code that stands for it and its changes in another place.
func (o *Operands) takeRun(first, last int32) []wasm.Instr {
	var code []wasm.Instr
	o.empty(first, last, func(at int32) {
		start := len(code)
		code = o.appendPatched(code, at)
		slices.Reverse(code[start:])
	})
	for n := range code {
		code[n] = code[n].Moved()
	}
	o.taken = append(o.taken, code)
	return []wasm.Instr{{Op: standIn, A: uint32(len(o.taken) - 1)}}
}

// expand returns code with the taken runs in the places of their stand-ins. It reuses the memory.
func (o *Operands) expand(code []wasm.Instr) []wasm.Instr {
	pending := slices.Clone(code)
	slices.Reverse(pending)
	for code = code[:0]; len(pending) > 0; {
		in := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; in.Op == standIn {
			pending = append(pending, o.taken[in.A]...)
		} else {
			code = append(code, in)
		}
	}
	return code
}

// Change is that of the patch, with the operands that moved in their new places.
func (o *Operands) Change() *program.Change {
	change := o.Patch.Change()
	if len(o.taken) > 0 {
		change.Instrs = o.expand(change.Instrs)
	}
	return change
}

// Discards reports whether an instruction that matters has gone with an operand.
func (o *Operands) Discards(matters func(wasm.Instr) bool) bool {
	slices.Sort(o.deleted)
	first := int32(math.MaxInt32)
	for _, last := range slices.Backward(o.deleted) {
		if last >= first { // it lies in the one before
			continue
		}
		if first = o.emptied[last]; slices.ContainsFunc(o.Body.Instrs[first:last+1], matters) {
			return true
		}
	}
	return false
}
