package validate

import "wattle/analysis/wasm"

// Value is an operand on the stack.
type Value struct {
	Type wasm.Type
	From int32 // the instruction that gave it, which for a block's result is the opener; or NoInstr
}

// NoInstr is the source of a value that unreachable code made up.
const NoInstr = -1

// Use is a value, and the type that its user relied on it having.
type Use struct {
	Value
	Want wasm.Type
}

// Flow is a value that becomes the only result of a block.
type Flow struct {
	Value
	Block, By int32 // the block's opener, and the instruction that passes the value
}

// Trace is the validator's report on one body. Nothing else computes an instruction's type.
type Trace struct {
	Flows   []Flow
	steps   []step
	uses    []Use
	results []wasm.Type
}

type step struct{ uses, results, end int32 }

func (t *Trace) reset() {
	t.Flows, t.steps, t.uses, t.results = t.Flows[:0], t.steps[:0], t.uses[:0], t.results[:0]
}

func (t *Trace) begin(instr int32) {
	t.steps = append(t.steps, step{int32(len(t.uses)), int32(len(t.results)), instr})
}

// Operands returns what an instruction took from the stack, deepest first.
func (t *Trace) Operands(instr int32) []Use { return t.uses[t.steps[instr].uses:t.steps[instr+1].uses] }

// Results returns what an instruction left on the stack.
func (t *Trace) Results(instr int32) []wasm.Type {
	return t.results[t.steps[instr].results:t.steps[instr+1].results]
}

// End returns the instruction that closes a block. Any other instruction is its own end.
func (t *Trace) End(instr int32) int32 { return t.steps[instr].end }
