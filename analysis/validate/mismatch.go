package validate

import (
	"fmt"

	"wattle/analysis/diag"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
)

// consumer names what wants the operands of the current instruction.
func (c *Checker) consumer() string {
	switch in := c.instr(); in.Op {
	case wasm.OpEnd, wasm.OpElse, wasm.OpCatch, wasm.OpCatchAll, wasm.OpDelegate:
		if c.top().op == wasm.OpEnd {
			return "the end of this " + c.owner.Space.String()
		}
		return "the end of this `" + c.top().op.String() + "`"
	default:
		if info := in.Op.Info(); info.A == wasm.FuncSpace || info.A == wasm.GlobalSpace || info.A == wasm.TypeSpace && info.Form != wasm.IndirectForm {
			return fmt.Sprintf("`%s %s`", in.Op, spell.Index(c.Module, info.A, wasm.Index(in.A)))
		} else if info.A == wasm.LocalSpace {
			return fmt.Sprintf("`%s %s`", in.Op, c.localName(wasm.Index(in.A)))
		}
		return "`" + in.Op.String() + "`"
	}
}

func (c *Checker) localName(index wasm.Index) string {
	for _, name := range c.body.Names {
		if name.Index == index {
			return spell.ID(name.Text)
		}
	}
	return spell.NameOr("", index)
}

// held describes the values in the innermost frame.
func (c *Checker) held() string {
	const mostShown = 12
	values := c.stack[c.floor:]
	if len(values) > mostShown {
		return diag.Count(len(values), "value")
	}
	types := make([]wasm.Type, len(values))
	for n, value := range values {
		types[n] = value.Type
	}
	return c.names.List(types)
}

func (c *Checker) missing(want string) {
	have := "is empty"
	if len(c.stack) > c.floor {
		have = "holds only " + c.held()
	}
	hidden := c.floor > 0 && c.instr().Op != wasm.OpEnd
	problem := c.fail(diag.MissingOperand, c.here(), "%s needs %s, but the stack %s", c.consumer(), want, have)
	if hidden {
		problem.Note(c.site(c.top().opener), "values from before this block are out of reach, unless it takes them as parameters")
	}
}

// wrongOperand reports a value, at the instruction that gave it.
func (c *Checker) wrongOperand(value Value, want string) *diag.Problem {
	return c.fail(diag.TypeMismatch, c.site(value.From), "%s needs %s, but this gives %s", c.consumer(), want, c.names.Type(value.Type)).
		Note(c.here(), "the value is used here")
}

// mismatch reports operand n of count.
func (c *Checker) mismatch(value Value, want wasm.Type, n, count int) {
	wanted := c.names.Type(want)
	if count > 1 {
		wanted += fmt.Sprintf(" as value %d of %d", n+1, count)
	}
	problem := c.wrongOperand(value, wanted)
	if at, ok := c.demand(n, count); ok {
		problem.Note(at, "%s is declared here", c.names.Type(want))
	}
}

// demand returns the declaration that gives operand n of count its type.
func (c *Checker) demand(n, count int) (at wasm.Site, ok bool) {
	in, last := c.instr(), n == count-1
	named := wasm.Owner{Space: in.Op.Info().A, Index: wasm.Index(in.A)}
	switch in.Op {
	case wasm.OpCall, wasm.OpReturnCall, wasm.OpThrow, wasm.OpStructNew:
		return named.Nth(wasm.MemberTypePart, n), true
	case wasm.OpStructSet:
		return named.Nth(wasm.MemberTypePart, int(in.B)), last
	case wasm.OpArrayNewFixed, wasm.OpArraySet:
		return named.Nth(wasm.MemberTypePart, 0), last || in.Op == wasm.OpArrayNewFixed
	case wasm.OpGlobalSet, wasm.OpTableSet:
		return named.Part(wasm.TypePart), last
	case wasm.OpLocalSet, wasm.OpLocalTee:
		return c.owner.Nth(wasm.MemberTypePart, int(in.A)), true
	case wasm.OpReturn:
		return c.owner.Part(wasm.TypePart), true
	case wasm.OpEnd, wasm.OpElse:
		return c.typeSite(c.top()), c.top().op != wasm.OpEnd || c.owner.Space != wasm.DataSpace
	case wasm.OpBr, wasm.OpBrIf:
		return c.typeSite(c.label(in.A)), in.Op == wasm.OpBr || !last
	}
	return at, false
}

func (c *Checker) typeSite(f *frame) wasm.Site {
	if f.op == wasm.OpEnd {
		return c.owner.Part(wasm.TypePart)
	}
	return c.site(f.opener)
}

// extra reports values that are left at the end of a frame, beyond its results.
func (c *Checker) extra(results []wasm.Type) {
	values := c.stack[c.floor:]
	surplus := values[0]
	if !identical(values[len(values)-len(results):], results) && identical(values, results) {
		surplus = values[len(results)]
	}
	want := "an empty stack"
	if len(results) > 0 {
		want = c.names.List(results)
	}
	c.fail(diag.ExtraValue, c.site(surplus.From), "this %s is left over: %s needs %s, but the stack holds %s",
		c.names.Type(surplus.Type), c.consumer(), want, c.held()).Note(c.here(), "the end is here")
}
