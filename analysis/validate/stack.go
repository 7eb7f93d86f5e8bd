package validate

import (
	"slices"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

// frame is a control frame.
type frame struct {
	params, results []wasm.Type
	height          int
	setHeight       int
	opener          int32
	op              wasm.Op // what started the current arm; OpEnd for a whole expression
	unreachable     bool
	vague           bool // an error hides its type
	leniency
}

func (f *frame) labelTypes() []wasm.Type {
	if f.op == wasm.OpLoop {
		return f.params
	}
	return f.results
}

func (c *Checker) top() *frame { return &c.frames[len(c.frames)-1] }

func (c *Checker) instr() *wasm.Instr { return &c.body.Instrs[c.at] }

func (c *Checker) site(instr int32) wasm.Site { return c.owner.Instr(c.body.Instrs[instr].Origin) }

func (c *Checker) here() wasm.Site { return c.site(c.at) }

func (c *Checker) push(t wasm.Type) { c.pushFrom(c.at, t) }

func (c *Checker) pushFrom(instr int32, t wasm.Type) {
	c.stack = append(c.stack, Value{Type: t, From: instr})
	if c.trace != nil {
		c.trace.results = append(c.trace.results, t)
	}
}

// spend counts the values of a wide type, which few bytes of code can move again and again.
func (c *Checker) spend(values int) {
	const wide = 16
	if values > wide {
		c.moved += values
	}
}

func (c *Checker) pushAll(types []wasm.Type) {
	c.spend(len(types))
	for _, t := range types {
		c.push(t)
	}
}

// peek returns the value at a depth, where 0 is the top.
func (c *Checker) peek(depth int) Value {
	if at := len(c.stack) - 1 - depth; at >= c.floor {
		return c.stack[at]
	}
	return Value{Type: wasm.Bottom, From: NoInstr}
}

// pop takes operands of the given types, deepest first.
func (c *Checker) pop(want ...wasm.Type) {
	c.spend(len(want))
	base := len(c.stack) - len(want)
	if c.taken += len(want); base >= c.safe && c.fit(c.stack[base:], want) {
		if c.trace != nil {
			for n, value := range c.stack[base:] {
				c.trace.uses = append(c.trace.uses, Use{value, want[n]})
			}
		}
		c.stack = c.stack[:base]
		return
	}
	c.spreads = c.spreads || c.absorbs(len(want))
	c.expect(want)
	if c.trace != nil {
		for n, t := range want {
			c.trace.uses = append(c.trace.uses, Use{c.reliedOn(c.peek(len(want)-1-n), t), t})
		}
	}
	c.stack = c.stack[:max(len(c.stack)-len(want), c.floor)]
}

// popOne and popTwo are pop, without its loops for operands that have the very types.
func (c *Checker) popOne(want wasm.Type) {
	if top := len(c.stack) - 1; top >= c.safe && c.stack[top].Type == want {
		if c.trace != nil {
			c.trace.uses = append(c.trace.uses, Use{c.stack[top], want})
		}
		c.stack, c.taken = c.stack[:top], c.taken+1
	} else {
		c.pop(want)
	}
}

func (c *Checker) popTwo(first, second wasm.Type) {
	if base := len(c.stack) - 2; base >= c.safe && c.stack[base].Type == first && c.stack[base+1].Type == second {
		if c.trace != nil {
			c.trace.uses = append(c.trace.uses, Use{c.stack[base], first}, Use{c.stack[base+1], second})
		}
		c.stack, c.taken = c.stack[:base], c.taken+2
	} else {
		c.pop(first, second)
	}
}

func (c *Checker) fit(values []Value, types []wasm.Type) bool {
	for n, t := range types {
		if !c.Types.Sub(values[n].Type, t) {
			return false
		}
	}
	return true
}

// popWith takes a list of operands, and more on top of them.
func (c *Checker) popWith(list []wasm.Type, more ...wasm.Type) {
	if len(list) > 0 {
		c.want = append(append(c.want[:0], list...), more...)
		c.pop(c.want...)
	} else {
		c.pop(more...)
	}
}

// expect checks the top of the stack, and leaves it there.
func (c *Checker) expect(want []wasm.Type) {
	if len(c.stack)-len(want) < c.floor && !c.top().unreachable {
		c.missing(c.names.List(want), len(want))
		return
	}
	for n, t := range want {
		if value := c.peek(len(want) - 1 - n); !c.Types.Sub(value.Type, t) && !c.inferredFits(value, t) {
			c.mismatch(value, t, n, len(want))
			return
		}
	}
}

// topType returns the type of the top value, for an instruction that takes any.
func (c *Checker) topType(what string) wasm.Type {
	if len(c.stack) == c.floor && !c.top().unreachable {
		c.missing(what, 1)
	}
	return c.peek(0).Type
}

// topRef returns the nullable form of the reference on top of the stack.
func (c *Checker) topRef() wasm.Type {
	t := c.topType("a reference")
	if t.IsRef() {
		return t.OrNull()
	}
	if t != wasm.Bottom {
		c.wrongOperand(c.peek(0), "a reference", 1)
	}
	return wasm.BottomRef.OrNull()
}

// unreachable makes the rest of the frame's stack polymorphic.
func (c *Checker) unreachable() {
	c.stack, c.top().unreachable = c.stack[:c.floor], true
	if c.safe = c.floor; c.lenient {
		c.markDead()
	}
}

// giveUp ends the checking of an instruction that depends on an error reported elsewhere.
func (c *Checker) giveUp() {
	if c.failed = true; c.trace != nil {
		c.trace.Vague = true
	}
	c.unreachable()
}

// fail reports an instruction's first error, after which its operands and results are unknown.
func (c *Checker) fail(code diag.Code, at wasm.Site, format string, args ...any) *diag.Problem {
	problem := &diag.Problem{}
	if !c.failed {
		problem = c.report(code, at, format, args...)
	}
	c.giveUp()
	return problem
}

// relyOn reports whether a is a subtype of b, where no value on the stack shows that this matters.
func (c *Checker) relyOn(a, b wasm.Type) bool {
	if c.trace != nil && a != b {
		c.trace.Subtypings = append(c.trace.Subtypings, Subtyping{a, b, c.at})
	}
	return c.Types.Sub(a, b)
}

// relyOnAll is relyOn for two lists.
func (c *Checker) relyOnAll(a, b []wasm.Type) bool { return slices.EqualFunc(a, b, c.relyOn) }
