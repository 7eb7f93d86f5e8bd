package render

import (
	"math"

	"wattle/analysis/wasm"
)

// targets gives, for each instruction with labels, where their blocks are written. A label
// that keeps its depth may still mean another block, and then needs another name.
type targets struct {
	starts []int32 // in blocks, by instruction
	blocks []uint32
}

// read makes t those of a body, reusing its memory.
func (t *targets) read(body *wasm.Body) {
	t.starts, t.blocks = append(t.starts[:0], 0), t.blocks[:0]
	open := []uint32{math.MaxUint32}
	for n := range body.Instrs {
		in := &body.Instrs[n]
		if in.Op.Closes() && len(open) > 1 { // a segment has an end for each expression
			open = open[:len(open)-1]
		}
		for label := range body.Labels(in) {
			t.blocks = append(t.blocks, open[len(open)-1-int(*label)])
		}
		if t.starts = append(t.starts, int32(len(t.blocks))); in.Op.Opens() {
			open = append(open, in.Origin.Start)
		}
	}
}

func (t *targets) of(instr int) []uint32 { return t.blocks[t.starts[instr]:t.starts[instr+1]] }
