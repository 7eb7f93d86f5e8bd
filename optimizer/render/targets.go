package render

import (
	"math"

	"wattle/analysis/slab"
	"wattle/analysis/wasm"
)

// targets gives, for each instruction with labels, where their blocks are written. A label
// that keeps its depth may still mean another block, and then needs another name.
type targets struct {
	spans  [][2]int32 // in blocks, by instruction; only those of controlling ones are set
	blocks []uint32
	open   []uint32
}

// read makes t those of a body, reusing its memory.
func (t *targets) read(body *wasm.Body) {
	t.spans, t.blocks, t.open = slab.Emptied(t.spans, len(body.Instrs))[:len(body.Instrs)], t.blocks[:0], append(t.open[:0], math.MaxUint32)
	for n := range wasm.Controlling.In(body.Instrs) {
		in, first := &body.Instrs[n], len(t.blocks)
		if in.Op.Closes() && len(t.open) > 1 { // a segment has an end for each expression
			t.open = t.open[:len(t.open)-1]
		}
		for label := range body.Labels(in) {
			t.blocks = append(t.blocks, t.open[len(t.open)-1-int(*label)])
		}
		if t.spans[n] = [2]int32{int32(first), int32(len(t.blocks))}; in.Op.Opens() {
			t.open = append(t.open, in.Origin.Start)
		}
	}
}

func (t *targets) of(instr int32) []uint32 { return t.blocks[t.spans[instr][0]:t.spans[instr][1]] }
