package validate

import (
	"slices"

	"wattle/analysis/diag"
	"wattle/analysis/stacksig"
	"wattle/analysis/wasm"
)

// In Poppy code each operand is a pop, and names the type of a value that an earlier
// item left on the stack. Every body is a block, so any item may leave values.

// takePops gives the values on the stack the types that an instruction's pops name, and counts those.
func (c *Checker) takePops(in *wasm.Instr) (count int) {
	if in.Op == wasm.OpPop {
		return 0
	}
	instrs, first := c.body.Instrs, c.at
	for first > 0 && instrs[first-1].Op == wasm.OpPop {
		first--
	}
	isOperand := func(at int32) bool { return at >= 0 && !in.Op.Continues() && in.Origin.Holds(instrs[at].Origin.Start) }
	switch stray := first < c.at && !isOperand(first); {
	case stray && c.usedLater(first):
		c.giveUp() // its user reports the operand that is no pop
	case stray:
		c.fail(diag.MisplacedPop, c.site(first), "a `pop` is an operand of an instruction, and never an item of a block")
	case !in.Op.Closes() && isOperand(first-1):
		c.refuseOperand(first - 1)
	}
	var types []wasm.Type
	for at := first; at < c.at; at++ {
		c.valueType(wasm.Type(instrs[at].A), c.site(at))
		types = append(types, c.Module.Unpacked(wasm.Type(instrs[at].A))...)
	}
	if !c.absorbs(len(types)) && !c.composes(types) {
		c.fail(diag.PoppySignature, c.here(), "%s takes %s, so it cannot follow the items before it, which are %s",
			c.consumer(), stacksig.Signature{Inputs: types}.Takes(c.names), c.signatureSoFar().Spell(c.names))
	}
	c.expect(types)
	if c.trace != nil {
		for n, t := range types {
			c.relyOn(c.peek(len(types)-1-n).Type, t)
		}
	}
	c.stack = c.stack[:max(len(c.stack)-len(types), c.floor)]
	if f := c.top(); f.dead {
		f.deadHeight = min(f.deadHeight, len(c.stack))
	}
	for at := first; at < c.at; at++ {
		for _, t := range c.Module.Unpacked(wasm.Type(instrs[at].A)) {
			c.stack = append(c.stack, Value{Type: t, From: at})
		}
	}
	c.taken = 0
	return len(types)
}

// usedLater reports whether a pop is written inside an instruction that comes soon after the current one.
func (c *Checker) usedLater(pop int32) bool {
	const lookahead = 100
	later := c.body.Instrs[c.at:]
	return slices.ContainsFunc(later[:min(len(later), lookahead)], func(in wasm.Instr) bool {
		return !in.Op.Continues() && in.Origin.Holds(c.body.Instrs[pop].Origin.Start)
	})
}

func (c *Checker) refuseOperand(operand int32) {
	if c.body.Instrs[operand].Op.Info().Effects&wasm.Diverges != 0 {
		c.fail(diag.PoppyOperand, c.site(operand), "this operand makes %s unreachable, which in Poppy only control instructions are; write it as an item before", c.consumer())
	} else {
		c.fail(diag.PoppyOperand, c.site(operand), "in Poppy every operand is a `pop`; write this as an item before %s", c.consumer())
	}
}

// composes reports whether an item with these inputs can come next in its block.
func (c *Checker) composes(inputs []wasm.Type) bool {
	sofar := stacksig.Signature{Polymorphic: c.top().unreachable}
	for depth := min(len(inputs), len(c.stack)-c.floor) - 1; depth >= 0; depth-- {
		sofar.Outputs = append(sofar.Outputs, c.peek(depth).Inferred())
	}
	whole, ok := stacksig.Compose(c.Types, sofar, stacksig.Signature{Inputs: inputs})
	return ok && len(whole.Inputs) == 0
}

// signatureSoFar returns that of the items in the innermost block up to here.
func (c *Checker) signatureSoFar() stacksig.Signature {
	f := c.top()
	return stacksig.Signature{Inputs: f.params, Outputs: typesOf(c.stack[c.floor:]), Polymorphic: f.unreachable}
}

// countPops checks that an instruction has a pop for each operand.
func (c *Checker) countPops(in *wasm.Instr, pops int) {
	operands := c.taken
	switch {
	case in.Op == wasm.OpPop || in.Op.Closes() || in.Op.Continues():
		return
	case in.Op == wasm.OpIf:
		operands = 1
	case in.Op.Structural():
		operands = 0
	}
	if operands != pops {
		c.fail(diag.PoppyOperand, c.here(), "in Poppy every operand is a `pop`: `%s` takes %s, and has pops for %d", in.Op, diag.Count(operands, "value"), pops)
	}
}

// isUnreachablePoppy reports whether dead code gives a Poppy block the type unreachable, so that any values may be left in it.
func (c *Checker) isUnreachablePoppy(f *frame) bool {
	return len(f.results) == 0 && (f.op != wasm.OpBlock || !f.finishes) && c.ProfileOf(c.owner) == wasm.Poppy
}

// wrongContents reports a block whose items do not add up to its type.
func (c *Checker) wrongContents(at wasm.Site) *diag.Problem {
	f := c.top()
	return c.fail(diag.PoppySignature, at, "the items up to %s are %s, which is not a subtype of %s", c.consumer(),
		c.signatureSoFar().Spell(c.names), stacksig.Signature{Inputs: f.params, Outputs: f.results}.Spell(c.names))
}
