package validate

import (
	"wattle/analysis/slab"
	"wattle/analysis/wasm"
)

// Value is an operand on the stack.
type Value struct {
	Type  wasm.Type
	From  int32     // the instruction that gave it, which for a block's result is the opener; or NoInstr
	Known wasm.Type // what Binaryen infers, where that is narrower; otherwise Void
}

// Inferred returns the type that Binaryen finds for the value. Under the standard it is Type.
func (v Value) Inferred() wasm.Type {
	if v.Known != wasm.Void && (v.Type.HasIndex() || v.Known.HasIndex() || v.Known.IsShared() == v.Type.IsShared()) {
		return v.Known
	}
	return v.Type
}

// NoInstr is the source of a value that unreachable code made up.
const NoInstr = -1

// Use is a value, and the type that its user relied on it having.
type Use struct {
	Value
	Want wasm.Type
}

// Flow is a value that is passed to a block.
type Flow struct {
	Value
	Block, By int32 // the block's opener, or NoInstr for the function; and the instruction that passes the value
	N         int32 // its position among those passed
	ToStart   bool  // it is a parameter of a loop, not a result
}

// Subtyping is one that an instruction relies on, other than for its operands.
type Subtyping struct {
	Sub, Super wasm.Type
	By         int32
}

// Trace is the validator's report on one body. Nothing else computes an instruction's type.
type Trace struct {
	Flows      []Flow
	Subtypings []Subtyping
	Leniencies []Leniency
	// Vague says that an error somewhere hides a type that the body needs.
	Vague bool
	// Watch, unless it is nil, sees the innermost block's values before each instruction.
	Watch func(instr int32, stack []Value, polymorphic bool)

	steps   []step
	uses    []Use
	results []wasm.Type
}

type step struct{ uses, results, partner int32 }

func (t *Trace) reset(instrs int) {
	t.Flows, t.Subtypings, t.Leniencies, t.Vague = t.Flows[:0], t.Subtypings[:0], t.Leniencies[:0], false
	t.steps, t.uses, t.results = slab.Emptied(t.steps, instrs+1), slab.Emptied(t.uses, instrs), slab.Emptied(t.results, instrs)
}

func (t *Trace) begin(instr int32) {
	t.steps = append(t.steps, step{int32(len(t.uses)), int32(len(t.results)), instr})
}

// Len returns how many instructions were checked. That is none if an error hides the body's type.
func (t *Trace) Len() int32 { return int32(len(t.steps) - 1) }

// Operands returns what an instruction took from the stack, deepest first.
func (t *Trace) Operands(instr int32) []Use { return t.uses[t.steps[instr].uses:t.steps[instr+1].uses] }

// Results returns what an instruction left on the stack. Those of a block are its end's.
func (t *Trace) Results(instr int32) []wasm.Type {
	return t.results[t.steps[instr].results:t.steps[instr+1].results]
}

// Growth returns how many more values an instruction left on the stack than it took.
func (t *Trace) Growth(instr int32) int32 {
	from, to := &t.steps[instr], &t.steps[instr+1]
	return to.results - from.results - (to.uses - from.uses)
}

// End returns the instruction that closes a block. Any other instruction is its own end.
func (t *Trace) End(instr int32) int32 { return max(t.steps[instr].partner, instr) }

// Opener returns the instruction that opens the block which an end closes. Any other instruction is its own.
func (t *Trace) Opener(instr int32) int32 { return min(t.steps[instr].partner, instr) }
