package validate

import (
	"slices"
	"unsafe"

	"wattle/analysis/diag"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
)

func (c *Checker) open(in *wasm.Instr) {
	var params, results []wasm.Type
	vague := false
	if t := wasm.Type(in.A); t.IsList() {
		c.need(wasm.MultiValue, c.here(), "a block with parameters or several results")
		if def := c.defined(wasm.FuncKind, uint32(t.Index())); def != nil {
			params, results = def.Params, def.Results
		} else {
			vague = true
		}
	} else if t != wasm.Void {
		c.valueType(t, c.here())
		results = unsafe.Slice((*wasm.Type)(&in.A), 1) // a view, since blocks are many
	}
	if in.Op == wasm.OpIf {
		c.popWith(params, wasm.I32)
	} else if len(params) > 0 {
		c.pop(params...)
	}
	if in.Op == wasm.OpTryTable {
		for clause := range c.body.Clauses(in) {
			c.catchClause(clause)
		}
	}
	c.frames, c.floor, c.safe = append(c.frames, frame{}), len(c.stack), len(c.stack)
	f := c.top()
	f.op, f.opener, f.params, f.results, f.height, f.setHeight = in.Op, c.at, params, results, c.floor, len(c.set)
	f.vague, f.unreachable, f.entersDead, c.spreads = vague, vague, c.spreads, false
	c.pushAll(params)
}

// tagType returns the type of a tag, or gives up.
func (c *Checker) tagType(tag uint32) *wasm.TypeDef {
	def := c.signature(c.item(wasm.TagSpace, tag))
	if def == nil {
		c.giveUp()
		return &wasm.TypeDef{}
	}
	return def
}

// payload returns the parameters of a tag that is thrown or caught.
func (c *Checker) payload(tag uint32) []wasm.Type {
	def := c.tagType(tag)
	if len(def.Results) > 0 && c.allowed&wasm.StackSwitching != 0 {
		c.fail(diag.InvalidSignature, c.here(), "an exception's tag cannot have results, and %s has %s",
			spell.Index(c.Module, wasm.TagSpace, wasm.Index(tag)), c.names.List(def.Results))
	}
	return def.Params
}

func (c *Checker) catchClause(clause wasm.Clause) {
	var sent []wasm.Type
	if tag := clause.Tag(); tag != nil {
		sent = c.payload(*tag)
	}
	if clause.Kind()&wasm.CatchRef != 0 {
		sent = append(slices.Clip(sent), wasm.Exn)
	}
	if target := c.target(*clause.Label()); target != nil {
		c.send(wasm.CatchKeywords[clause.Kind()], sent, target)
	}
}

// send checks that a label takes values which are never on this frame's stack.
func (c *Checker) send(sender string, sent []wasm.Type, target *frame) {
	if !c.relyOnAll(sent, target.labelTypes()) {
		c.wrongLabel(sender, c.names.List(sent), target)
	}
	for n, t := range sent {
		c.flow(target, target.op == wasm.OpLoop, n, Value{Type: t, From: NoInstr})
	}
}

func (c *Checker) wrongLabel(sender, sent string, target *frame) {
	c.fail(diag.TypeMismatch, c.here(), "`%s` sends %s, but its label takes %s", sender, sent, c.names.List(target.labelTypes())).
		Note(c.typeSite(target), "the label is declared here")
}

// flow records that a value is passed to a block.
func (c *Checker) flow(target *frame, toStart bool, n int, value Value) {
	if c.trace != nil {
		c.trace.Flows = append(c.trace.Flows, Flow{value, target.opener, c.at, int32(n), toStart})
	}
}

// flows records that the values beneath some others are passed to a block.
func (c *Checker) flows(target *frame, toStart bool, types []wasm.Type, above int) {
	for n := 0; c.trace != nil && n < len(types); n++ {
		c.flow(target, toStart, n, c.reliedOn(c.peek(above+len(types)-1-n), types[n]))
	}
}

// passTo takes the values of a branch, and the operands above them.
func (c *Checker) passTo(target *frame, types []wasm.Type, above ...wasm.Type) {
	c.flows(target, target.op == wasm.OpLoop, types, len(above))
	c.popWith(types, above...)
}

// passAndKeep is passTo for a branch that leaves its values when it is not taken.
func (c *Checker) passAndKeep(target *frame, types []wasm.Type, above ...wasm.Type) {
	var inferred []wasm.Type
	for n := 0; c.lenient && c.instr().Op == wasm.OpBrIf && n < len(types); n++ {
		inferred = append(inferred, c.peek(len(above)+n).Inferred())
	}
	c.passTo(target, types, above...)
	c.pushAll(types)
	for depth, t := range inferred {
		c.infer(depth, t)
	}
}

// closeArm checks that the innermost frame holds its results, and empties it.
func (c *Checker) closeArm() {
	f := c.top()
	switch {
	case f.vague:
		c.giveUp()
	case len(c.stack)-c.floor > len(f.results):
		c.extra(f.results)
	case len(f.results) > 0:
		c.flows(f, false, f.results, 0)
		c.pop(f.results...)
	}
	if len(c.set) > f.setHeight {
		c.forgetLocals(f)
	}
	f.finishes = f.finishes || !f.dead
	c.stack, c.safe, f.dead, c.spreads = c.stack[:c.floor], c.floor, false, false
}

func (c *Checker) nextArm(in *wasm.Instr) {
	c.closeArm()
	f := c.top()
	f.op, f.unreachable, f.deadHeight, c.failed = in.Op, f.vague, 0, false
	switch in.Op {
	case wasm.OpElse:
		c.pushAll(f.params)
	case wasm.OpCatch:
		c.pushAll(c.payload(in.A))
	}
}

func (c *Checker) end(in *wasm.Instr) {
	c.closeArm()
	f := c.top() // which stays as it is once it is off the list
	if f.op == wasm.OpIf && !c.relyOnAll(f.params, f.results) {
		c.fail(diag.TypeMismatch, c.site(f.opener), "this `if` needs an `else`, which must give %s too", c.names.List(f.results))
	}
	if c.frames = c.frames[:len(c.frames)-1]; len(c.frames) == 0 {
		return
	}
	outer := c.top()
	c.floor, c.safe = outer.height, max(outer.height, outer.deadHeight)
	c.spreads = c.lenient && (f.entersDead || len(f.results) == 0 && !f.finishes && f.op != wasm.OpIf)
	if in.Op == wasm.OpDelegate {
		c.label(in.A)
	}
	c.failed = c.failed || f.vague
	for _, t := range f.results {
		c.pushFrom(f.opener, t)
	}
	if c.trace != nil {
		c.trace.steps[f.opener].partner, c.trace.steps[c.at].partner = c.at, f.opener
	}
}

// target returns the frame that a branch goes to, or gives up.
func (c *Checker) target(depth uint32) *frame {
	f := c.label(depth)
	if f != nil && f.op != wasm.OpLoop {
		f.finishes = true
	}
	return f
}

// label returns the frame that a label names, or gives up.
func (c *Checker) label(depth uint32) *frame {
	if int(depth) >= len(c.frames) {
		c.fail(diag.UnknownIndex, c.here(), "there is no label %d; the outermost here is %d", depth, len(c.frames)-1)
		return nil
	}
	f := &c.frames[len(c.frames)-1-int(depth)]
	if f.vague {
		c.giveUp()
		return nil
	}
	return f
}
