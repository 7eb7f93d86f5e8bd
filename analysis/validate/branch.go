package validate

import (
	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

func (c *Checker) branch(in *wasm.Instr) {
	if in.Op == wasm.OpRethrow {
		if f := c.label(in.A); f != nil && f.op != wasm.OpCatch && f.op != wasm.OpCatchAll {
			c.fail(diag.InvalidRethrow, c.here(), "`rethrow` needs the label of a `try` whose `catch` or `catch_all` it is in")
		}
		return
	}
	target := c.target(in.A)
	if target == nil {
		return
	}
	switch types, ref := target.labelTypes(), c.peek(0); in.Op {
	case wasm.OpBr:
		c.passTo(target, types)
	case wasm.OpBrIf:
		c.passAndKeep(target, types, wasm.I32)
	case wasm.OpBrOnNull:
		t := c.topRef()
		c.passAndKeep(target, types, t)
		c.push(t.NonNull())
		c.infer(0, ref.Inferred().NonNull())
	default:
		if rest, last, ok := c.sendsReference(target); ok {
			ref = c.reliedOn(ref, last.OrNull())
			c.flow(target, target.op == wasm.OpLoop, len(rest), Value{Type: ref.Type.NonNull(), From: NoInstr})
			c.passAndKeep(target, rest, last.OrNull())
		}
	}
}

// sendsReference splits the types of a label whose last must be a reference.
func (c *Checker) sendsReference(target *frame) (rest []wasm.Type, last wasm.Type, ok bool) {
	types := target.labelTypes()
	if len(types) == 0 || !types[len(types)-1].IsRef() {
		c.wrongLabel(c.instr().Op.String(), "a reference", target)
		return nil, wasm.Void, false
	}
	return types[:len(types)-1], types[len(types)-1], true
}

// castOutcomes returns the types that a branch on a cast sends and keeps.
func castOutcomes(op wasm.Op, source, cast wasm.Type) (sent, kept wasm.Type) {
	sent, kept = cast, source.WithNull(source.Nullable() && !cast.Nullable())
	if op == wasm.OpBrOnCastFail || op == wasm.OpBrOnCastDescFail {
		return kept, sent
	}
	return sent, kept
}

func (c *Checker) branchOnCast(in *wasm.Instr) {
	target := c.target(in.A)
	if target == nil {
		return
	}
	rest, last, ok := c.sendsReference(target)
	if !ok {
		return
	}
	source, cast := wasm.Type(in.B), wasm.Type(in.C)
	c.valueType(source, c.here())
	c.castTarget(cast)
	operands := []wasm.Type{source}
	if in.Op == wasm.OpBrOnCastDesc || in.Op == wasm.OpBrOnCastDescFail {
		if operands = append(operands, c.descriptorFor(cast)); len(rest) > 0 {
			c.cannotRead(c.here(), "a branch on a descriptor that carries more values")
		}
	}
	sent, kept := castOutcomes(in.Op, source, cast)
	inferredSent, inferredKept, actual := sent, kept, c.peek(len(operands)-1).Inferred()
	if c.lenient && !actual.IsMadeUp() && c.Types.Sub(actual, source) {
		inferredSent, inferredKept = castOutcomes(in.Op, actual, c.Types.Meet(actual, cast))
	} else {
		actual = source
	}
	// Custom descriptors let the target be any type of the source's hierarchy.
	related := c.Types.Sub(cast, c.Types.Top(source).OrNull())
	within := related && c.Proposals&wasm.CustomDescriptors != 0 || c.relyOn(cast, source)
	switch {
	case within && c.relyOn(sent, last):
	case c.absorbs(len(operands)):
		c.tolerate(NeedsRemoval, Value{}, c.here(), "no run gets to %s, yet its types must fit its label", c.consumer())
		c.giveUp()
	case c.lenient && related && c.relyOn(inferredSent, last):
		c.tolerate(NeedsCastTypes, Value{Type: actual, From: c.peek(len(operands) - 1).From}, c.here(),
			"the target of a cast must be a subtype of its source, and the label must take the types as they are written")
		sent, operands[0] = inferredSent, actual
	case within:
		c.wrongLabel(in.Op.String(), c.names.Type(sent), target)
	default:
		problem := c.fail(diag.TypeMismatch, c.here(), "the target %s of a cast must be a subtype of its source %s", c.names.Type(cast), c.names.Type(source))
		if related {
			problem.Message += ", unless the options name the feature custom-descriptors"
		}
	}
	c.flow(target, target.op == wasm.OpLoop, len(rest), Value{Type: sent, From: NoInstr})
	c.passAndKeep(target, rest, operands...)
	c.push(kept)
	c.infer(0, inferredKept)
}

func (c *Checker) branchTable(in *wasm.Instr) {
	labels := c.body.List(in)
	fallback := c.target(labels[len(labels)-1])
	if fallback == nil {
		return
	}
	arity := len(fallback.labelTypes())
	for _, label := range labels[:len(labels)-1] {
		target := c.target(label)
		if target == nil {
			return
		}
		if types := target.labelTypes(); len(types) != arity {
			c.fail(diag.TypeMismatch, c.here(), "the labels of `br_table` must take equally many values, but one takes %s and the default %s",
				c.names.List(types), c.names.List(fallback.labelTypes()))
		} else if c.spend(arity); arity > 0 && c.moved <= diag.MaxMoved {
			c.flows(target, target.op == wasm.OpLoop, types, 1)
			c.want = append(append(c.want[:0], types...), wasm.I32)
			c.expect(c.want)
			for n, t := range types {
				c.relyOn(c.reliedOn(c.peek(arity-n), t).Type, t)
			}
		}
	}
	c.passTo(fallback, fallback.labelTypes(), wasm.I32)
}

func (c *Checker) choice(in *wasm.Instr) {
	t, first, second := wasm.Type(in.A), c.peek(2), c.peek(1)
	typed := in.C != 0
	switch {
	case typed && in.B != 1:
		c.fail(diag.InvalidSignature, c.here(), "`select` has exactly one result type")
		return
	case typed:
		c.need(wasm.ReferenceTypes, c.here(), "`select` with a type")
		c.valueType(t, c.here())
	case len(c.stack)-c.floor < 3 && !c.top().unreachable:
		c.missing("two values and a condition", 3)
		t = wasm.Bottom
	case first.Type == wasm.Bottom:
		t = second.Type
	default:
		t = first.Type
	}
	if c.absorbs(3) {
		c.expect([]wasm.Type{wasm.I32}) // Binaryen checks the condition even then
	}
	related := c.lenient && first.Type.IsRef() && second.Type.IsRef() && c.Types.Top(first.Type) == c.Types.Top(second.Type)
	switch {
	case typed || !t.IsRef():
	case c.absorbs(3):
		c.excuseDead()
		t = wasm.Bottom
	case related:
		t = c.Types.Join(first.Type, second.Type)
		c.tolerate(NeedsSelectType, Value{Type: t}, c.here(), "`select` on references needs a type")
	default:
		typedSelect := "select (result " + c.names.Type(c.shown(t)) + ")"
		c.fail(diag.TypeMismatch, c.here(), "`select` on references needs a type, as in `%s`", typedSelect).Remedy(diag.Rename, c.here(), typedSelect)
	}
	c.pop(t, t, wasm.I32)
	if c.push(t); related {
		joined := c.Types.Join(first.Inferred(), second.Inferred())
		c.relyOn(first.Inferred(), joined)
		c.relyOn(second.Inferred(), joined)
		c.infer(0, joined)
	}
}
