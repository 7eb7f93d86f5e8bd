// Package stack gives the operand stack at any place in code, and what the instruction there takes.
// The types are the validator's; this only ties them to the text.
package stack

import (
	"slices"

	"wattle/analysis/spell"
	"wattle/analysis/symbol"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// Code is the body of a chunk, and the validator's report on it.
type Code struct {
	*symbol.Reading
	Instrs []wasm.Instr // none if the chunk has no code, or an error hides its type
	Trace  validate.Trace
	Names  spell.Names
	states []State
	first  int32
}

// State is the stack of the innermost block, deepest first.
type State struct {
	Values  []validate.Value // at most the top Depth
	Beneath int              // how many more there are
	Open    bool             // it is polymorphic, after an error or an instruction that never falls through
}

// Depth is how many values a state holds.
const Depth = 16

// Of checks the code of a chunk, and keeps the states from one position in its text to another.
func Of(r *symbol.Reading, within wasm.Span) *Code {
	c := &Code{Reading: r, Instrs: r.Code.Instrs, Names: spell.TypesOf(r.Snapshot.Header().Module)}
	if len(c.Instrs) == 0 {
		return c
	}
	c.first = c.Next(within.Start)
	last := c.Next(within.End) + 1
	c.Trace.Watch = func(instr int32, values []validate.Value, polymorphic bool) {
		if beneath := max(len(values)-Depth, 0); c.first <= instr && instr <= last {
			c.states = append(c.states, State{slices.Clone(values[beneath:]), beneath, polymorphic})
		}
	}
	new(validate.Checker).Code(r.Snapshot.Context(), r.Owner, r.Code, &c.Trace)
	c.Instrs = c.Instrs[:c.Trace.Len()]
	return c
}

// Around is Of for one position. It keeps the states around the instruction there too.
func Around(r *symbol.Reading, pos uint32) *Code {
	within, code := wasm.Span{Start: pos, End: pos}, Code{Reading: r, Instrs: r.Code.Instrs}
	if instr, ok := code.InstrAt(pos); ok {
		within = wasm.Span{Start: min(pos, code.moment(instr)), End: max(pos, code.moment(instr))}
	}
	return Of(r, within)
}

// Before returns the state before an instruction, if that was kept.
func (c *Code) Before(instr int32) (State, bool) {
	if n := int(instr - c.first); 0 <= n && n < len(c.states) {
		return c.states[n], true
	}
	return State{}, false
}

// Folded reports whether an instruction is written in parentheses.
func (c *Code) Folded(instr int32) bool {
	origin := c.Instrs[instr].Origin
	return !origin.Empty() && c.Text[origin.Start] == '('
}

// moment returns the position at which an instruction runs. A folded one runs after its operands.
func (c *Code) moment(instr int32) uint32 {
	switch in := &c.Instrs[instr]; {
	case !c.Folded(instr) || in.Op.Structural() && in.Op != wasm.OpIf:
		return in.Origin.Start
	case in.Op == wasm.OpIf:
		end := c.Head(in.Origin).End
		if instr > 0 {
			end = max(end, c.Instrs[instr-1].Origin.End)
		}
		return uint32(c.TokenAt(end).Start)
	case c.Text[in.Origin.End-1] == ')' && (instr == 0 || c.Instrs[instr-1].Origin.End != in.Origin.End):
		return in.Origin.End - 1
	default: // it has not been closed yet
		return in.Origin.End
	}
}

// Next returns the instruction that runs next at a position, or the count of them if none does.
func (c *Code) Next(pos uint32) int32 {
	low, high := int32(0), int32(len(c.Instrs))
	for low < high {
		if mid := (low + high) / 2; c.moment(mid) < pos {
			low = mid + 1
		} else {
			high = mid
		}
	}
	return low
}

// Start returns where the code starts in the text.
func (c *Code) Start() uint32 {
	start := uint32(len(c.Text))
	for _, in := range c.Instrs {
		start = min(start, in.Origin.Start)
	}
	return start
}

// InstrAt returns the instruction whose name or immediates hold a position.
func (c *Code) InstrAt(pos uint32) (int32, bool) {
	found := -1
	for n, in := range c.Instrs {
		if in.Origin.Holds(pos) && (found < 0 || in.Origin.Start > c.Instrs[found].Origin.Start) {
			found = n
		}
	}
	if found < 0 {
		return 0, false
	}
	_, written := c.Written(int32(found))
	return int32(found), written && c.Head(c.Instrs[found].Origin).Holds(pos)
}

// Written returns the instruction that the text names there, which for a hole is not the one in the body.
// It is false for an unknown word, and for what only a parenthesis or an abbreviation implies.
func (c *Code) Written(instr int32) (wasm.Op, bool) {
	in := &c.Instrs[instr]
	word := c.TokenAt(in.Origin.Start).Word(c.Text)
	op, named := wasm.Lookup(word)
	switch {
	case in.Origin.Empty():
		return 0, false
	case in.Op == wasm.OpUnreachable:
		return op, named
	}
	return in.Op, named || in.Op != wasm.OpEnd && len(word) > len("data") && word[0] >= 'a' // an old spelling
}

// Type spells that of a value as the module would write it.
func (c *Code) Type(t wasm.Type) string {
	switch {
	case t == wasm.Bottom:
		return "?"
	case c.Snapshot.Context().Proposals&wasm.CustomDescriptors == 0:
		t = t.Inexact()
	}
	return c.Names.Type(t)
}

// Spell writes a state, as in "[… i32 f64]".
func (c *Code) Spell(state State) string {
	var words []string
	if state.Open || state.Beneath > 0 {
		words = append(words, "…")
	}
	for _, value := range state.Values {
		words = append(words, c.Type(value.Type))
	}
	return "[" + spell.Join(words...) + "]"
}

// Source returns the instruction that a value came from.
func (c *Code) Source(value validate.Value) (wasm.Span, bool) {
	if value.From == validate.NoInstr {
		return wasm.Span{}, false
	}
	return c.Head(c.Instrs[value.From].Origin), true
}
