// Package effects is the one model of what code may do besides giving values. Passes
// ask it whether code can be removed or moved.
package effects

import (
	"wattle/analysis/slab"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// Of returns the effects of one instruction. One that traps only on null cannot if its operand is never that.
func Of(body *wasm.Body, trace *validate.Trace, at int32, trapsNeverHappen bool) wasm.Effects {
	in := &body.Instrs[at]
	info := in.Op.Info()
	effects := info.Effects &^ wasm.Constant
	if info.Ordered { // even a load keeps its place among the accesses around it
		effects |= wasm.Writes
	}
	switch operands := trace.Operands(at); {
	case in.Op == wasm.OpPop:
		return wasm.Writes // it must stay where it is
	case effects&wasm.Traps == 0 || in.Op == wasm.OpUnreachable:
	case trapsNeverHappen && effects&wasm.Throws == 0:
		effects &^= wasm.Traps
	case trapsOnlyOnNull(info.Like) && !operands[len(operands)-1].Type.Nullable():
		effects &^= wasm.Traps
	}
	return effects
}

func trapsOnlyOnNull(op wasm.Op) bool {
	switch op {
	case wasm.OpStructGet, wasm.OpStructGetS, wasm.OpStructGetU, wasm.OpRefAsNonNull, wasm.OpRefGetDesc, wasm.OpStructNewDesc, wasm.OpStructNewDefaultDesc:
		return true
	}
	return false
}

// Ranges answers questions about runs of a body in constant time.
type Ranges struct{ counts []counts }

type counts struct{ acts, reads, writes, throws int32 }

// Read prepares for a traced body, reusing the memory of any other.
func (r *Ranges) Read(body *wasm.Body, trace *validate.Trace, trapsNeverHappen bool) {
	var sum counts
	r.counts = append(slab.Emptied(r.counts, len(body.Instrs)+1), sum)
	count := func(n *int32, has bool) {
		if has {
			*n++
		}
	}
	for at := range int32(len(body.Instrs)) {
		effects := Of(body, trace, at, trapsNeverHappen)
		count(&sum.acts, effects&^wasm.Reads != 0)
		count(&sum.reads, effects&wasm.Reads != 0)
		count(&sum.writes, effects&wasm.Writes != 0)
		// A tail call leaves every handler before its callee runs.
		count(&sum.throws, effects&wasm.Throws != 0 && body.Instrs[at].Op.Info().Feature&wasm.TailCall == 0)
		r.counts = append(r.counts, sum)
	}
}

// Removable reports whether the instructions from first through last do nothing but give values.
func (r *Ranges) Removable(first, last int32) bool {
	return r.counts[last+1].acts == r.counts[first].acts
}

// Postponable reports whether they give the same values, and nothing else changes, if they run just before a later instruction.
func (r *Ranges) Postponable(first, last, until int32) bool {
	return r.Removable(first, last) && (r.counts[last+1].reads == r.counts[first].reads || r.counts[until].writes == r.counts[last+1].writes)
}

// MayThrow reports whether a handler around them may see an exception.
func (r *Ranges) MayThrow(first, last int32) bool {
	return r.counts[last+1].throws != r.counts[first].throws
}
