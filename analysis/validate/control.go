package validate

import (
	"slices"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

func (c *Checker) open(in *wasm.Instr) {
	f := frame{op: in.Op, opener: c.at, setHeight: len(c.set)}
	if t := wasm.Type(in.A); t.HasIndex() && !t.IsRef() {
		c.need(wasm.MultiValue, c.here(), "a block with parameters or several results")
		if def := c.defined(wasm.FuncKind, uint32(t.Index())); def != nil {
			f.params, f.results = def.Params, def.Results
		} else {
			f.vague = true
		}
	} else if t != wasm.Void {
		c.valueType(t, c.here())
		f.results = []wasm.Type{t}
	}
	if in.Op == wasm.OpIf {
		c.popWith(f.params, wasm.I32)
	} else {
		c.pop(f.params...)
	}
	if in.Op == wasm.OpTryTable {
		for clause := range slices.Chunk(c.body.List(in), wasm.CatchWords) {
			c.catchClause(clause[0], clause[1], clause[2])
		}
	}
	f.height, f.unreachable = len(c.stack), f.vague
	c.frames, c.floor = append(c.frames, f), f.height
	c.pushAll(f.params)
}

// payload returns the parameters of a tag, or gives up.
func (c *Checker) payload(tag uint32) []wasm.Type {
	def := c.signature(c.item(wasm.TagSpace, tag))
	if def == nil {
		c.giveUp()
		return nil
	}
	return def.Params
}

func (c *Checker) catchClause(flags, tag, label uint32) {
	var sent []wasm.Type
	if flags&wasm.CatchAll == 0 {
		sent = c.payload(tag)
	}
	if flags&wasm.CatchRef != 0 {
		sent = append(slices.Clip(sent), wasm.Exn)
	}
	target := c.label(label)
	if target == nil {
		return
	}
	if !c.Types.AllSub(sent, target.labelTypes()) {
		c.fail(diag.TypeMismatch, c.here(), "`%s` sends %s, but its label takes %s",
			wasm.CatchKeywords[flags], c.names.List(sent), c.names.List(target.labelTypes())).
			Note(c.typeSite(target), "the label is declared here")
	} else if len(sent) == 1 {
		c.branchFlow(target, Value{sent[0], NoInstr})
	}
}

// flow records that a value becomes the result of a block.
func (c *Checker) flow(target *frame, value Value) {
	if c.trace != nil && len(target.results) == 1 && target.opener != NoInstr {
		c.trace.Flows = append(c.trace.Flows, Flow{value, target.opener, c.at})
	}
}

func (c *Checker) branchFlow(target *frame, value Value) {
	if target.op != wasm.OpLoop {
		c.flow(target, value)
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
	default:
		c.flow(f, c.peek(0))
		c.pop(f.results...)
	}
	for _, local := range c.set[f.setHeight:] {
		c.unset[local] = true
	}
	c.stack, c.set = c.stack[:c.floor], c.set[:f.setHeight]
}

func (c *Checker) nextArm(in *wasm.Instr) {
	c.closeArm()
	f := c.top()
	f.op, f.unreachable, c.failed = in.Op, f.vague, false
	switch in.Op {
	case wasm.OpElse:
		c.pushAll(f.params)
	case wasm.OpCatch:
		c.pushAll(c.payload(in.A))
	}
}

func (c *Checker) end(in *wasm.Instr) {
	c.closeArm()
	f := *c.top()
	if f.op == wasm.OpIf && !c.Types.AllSub(f.params, f.results) {
		c.fail(diag.TypeMismatch, c.site(f.opener), "this `if` needs an `else`, which must give %s too", c.names.List(f.results))
	}
	if c.frames = c.frames[:len(c.frames)-1]; len(c.frames) == 0 {
		return
	}
	c.floor = c.top().height
	if in.Op == wasm.OpDelegate {
		c.label(in.A)
	}
	for _, t := range f.results {
		c.pushFrom(f.opener, t)
	}
	if c.trace != nil {
		c.trace.steps[f.opener].end = c.at
	}
}

// label returns the frame that a branch goes to, or gives up.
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

func (c *Checker) branch(in *wasm.Instr) {
	target := c.label(in.A)
	if target == nil {
		return
	}
	switch types := target.labelTypes(); in.Op {
	case wasm.OpBr:
		c.branchFlow(target, c.peek(0))
		c.pop(types...)
	case wasm.OpBrIf:
		c.branchFlow(target, c.peek(1))
		c.popWith(types, wasm.I32)
		c.pushAll(types)
	case wasm.OpBrOnNull:
		c.branchFlow(target, c.peek(1))
		ref := c.topRef()
		c.popWith(types, ref)
		c.pushAll(types)
		c.push(ref.NonNull())
	case wasm.OpRethrow:
		if target.op != wasm.OpCatch && target.op != wasm.OpCatchAll {
			c.fail(diag.InvalidRethrow, c.here(), "`rethrow` needs the label of a `try` whose `catch` or `catch_all` it is in")
		}
	default:
		c.branchWithRef(in, target)
	}
}

// branchWithRef checks a branch that tests a reference, and sends it to its label.
func (c *Checker) branchWithRef(in *wasm.Instr, target *frame) {
	types := target.labelTypes()
	if len(types) == 0 || !types[len(types)-1].IsRef() {
		c.fail(diag.TypeMismatch, c.here(), "`%s` sends a reference, but its label takes %s", in.Op, c.names.List(types)).
			Note(c.typeSite(target), "the label is declared here")
		return
	}
	rest, last := types[:len(types)-1], types[len(types)-1]
	if in.Op == wasm.OpBrOnNonNull {
		c.branchFlow(target, Value{c.peek(0).Type.NonNull(), NoInstr})
		c.popWith(rest, last.OrNull())
		c.pushAll(rest)
		return
	}
	source, cast := wasm.Type(in.B), wasm.Type(in.C)
	c.valueType(source, c.here())
	c.valueType(cast, c.here())
	sent, kept := cast, source.WithNull(source.Nullable() && !cast.Nullable())
	if in.Op == wasm.OpBrOnCastFail {
		sent, kept = kept, sent
	}
	if !c.Types.Sub(cast, source) {
		c.fail(diag.TypeMismatch, c.here(), "the target %s of a cast must be a subtype of its source %s", c.names.Type(cast), c.names.Type(source))
	} else if !c.Types.Sub(sent, last) {
		c.fail(diag.TypeMismatch, c.here(), "`%s` sends %s, but its label takes %s", in.Op, c.names.Type(sent), c.names.Type(last)).
			Note(c.typeSite(target), "the label is declared here")
	}
	c.branchFlow(target, Value{sent, NoInstr})
	c.popWith(rest, source)
	c.pushAll(rest)
	c.push(kept)
}

func (c *Checker) branchTable(in *wasm.Instr) {
	labels := c.body.List(in)
	fallback := c.label(labels[len(labels)-1])
	if fallback == nil {
		return
	}
	arity := len(fallback.labelTypes())
	for _, label := range labels {
		target := c.label(label)
		if target == nil {
			return
		}
		if types := target.labelTypes(); len(types) != arity {
			c.fail(diag.TypeMismatch, c.here(), "the labels of `br_table` must take equally many values, but one takes %s and the default %s",
				c.names.List(types), c.names.List(fallback.labelTypes()))
		} else if arity > 0 {
			c.branchFlow(target, c.peek(1))
			c.want = append(append(c.want[:0], types...), wasm.I32)
			c.expect(c.want)
		}
	}
	c.popWith(fallback.labelTypes(), wasm.I32)
}

// call takes the operands of any call, and returns the callee's results.
func (c *Checker) call(in *wasm.Instr) []wasm.Type {
	info := in.Op.Info()
	if info.A == wasm.FuncSpace {
		sig := c.signature(c.item(wasm.FuncSpace, in.A))
		if sig == nil {
			c.giveUp()
			return nil
		}
		c.pop(sig.Params...)
		return sig.Results
	}
	sig, callee := c.defined(wasm.FuncKind, in.A), wasm.RefTo(wasm.Index(in.A)).OrNull()
	if sig == nil {
		return nil
	}
	if info.Form == wasm.IndirectForm {
		table := c.item(wasm.TableSpace, in.B)
		if table == nil {
			return nil
		}
		if callee = table.Limits.Address(); !c.Types.Sub(table.Type, wasm.Func.OrNull()) {
			c.fail(diag.TypeMismatch, c.here(), "`%s` needs a table of functions, but this one holds %s", in.Op, c.names.Type(table.Type))
		}
	}
	c.popWith(sig.Params, callee)
	return sig.Results
}

func (c *Checker) tailCall(results []wasm.Type) {
	if own := c.frames[0].results; !c.Types.AllSub(results, own) {
		c.fail(diag.TypeMismatch, c.here(), "a tail call must give this function's results %s, but the callee gives %s",
			c.names.List(own), c.names.List(results))
	}
}

func (c *Checker) choice(in *wasm.Instr) {
	t := wasm.Type(in.A)
	if typed := in.C != 0; typed && in.B != 1 {
		c.fail(diag.InvalidSignature, c.here(), "`select` has exactly one result type")
		return
	} else if typed {
		c.need(wasm.ReferenceTypes, c.here(), "`select` with a type")
		c.valueType(t, c.here())
	} else if t = c.peek(2).Type; t == wasm.Bottom {
		t = c.peek(1).Type
	}
	switch {
	case in.C == 0 && len(c.stack)-c.floor < 3 && !c.top().unreachable:
		c.missing("two values and a condition")
	case in.C == 0 && t.IsRef():
		c.fail(diag.TypeMismatch, c.here(), "`select` on references needs a type, as in `select (result %s)`", c.names.Type(t))
	}
	c.pop(t, t, wasm.I32)
	c.push(t)
}
