package validate

import (
	"fmt"
	"slices"
	"strings"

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
	return spell.NameOr(c.body.LocalName(index), index)
}

func typesOf(values []Value) []wasm.Type {
	types := make([]wasm.Type, len(values))
	for n, value := range values {
		types[n] = value.Type
	}
	return types
}

// shown returns the type of a value without an exactness that the author has not asked about.
func (c *Checker) shown(t wasm.Type) wasm.Type {
	if c.Proposals&wasm.CustomDescriptors == 0 {
		return t.Inexact()
	}
	return t
}

const mostShown = 8

// held describes the values in the innermost frame.
func (c *Checker) held() string {
	values := c.stack[c.floor:]
	types := typesOf(values[max(len(values)-mostShown, 0):])
	for n, t := range types {
		types[n] = c.shown(t)
	}
	if len(values) > mostShown {
		return fmt.Sprintf("[%d more, %s]", len(values)-mostShown, c.names.Words(types))
	}
	return c.names.List(types)
}

// sources says where the values in the innermost frame came from, apart from one that the problem is at.
func (c *Checker) sources(but int32) (notes []diag.Note) {
	values := c.stack[c.floor:]
	for n := max(len(values)-mostShown, 0); n < len(values); n++ {
		if value := values[n]; value.From != but && value.From != NoInstr {
			message := fmt.Sprintf("value %d on the stack, %s, comes from here", n+1, c.names.Type(c.shown(value.Type)))
			notes = append(notes, diag.Note{Message: message, At: c.site(value.From)})
		}
	}
	return notes
}

func (c *Checker) closing() bool { return c.instr().Op.Closes() || c.instr().Op.Continues() }

// missing reports that the stack has fewer than count values.
func (c *Checker) missing(want string, count int) {
	if c.absorbs(count) {
		c.excuseDead()
		return
	}
	have, sources, empty := "is empty", c.sources(NoInstr), len(c.stack) == c.floor
	if !empty {
		have = "holds only " + c.held()
	}
	var problem *diag.Problem
	switch {
	case c.poppy && c.closing():
		problem = c.wrongContents(c.here())
	case c.poppy:
		problem = c.fail(diag.PoppyOperand, c.here(), "%s needs a `pop` for each of %s", c.consumer(), want)
	default:
		problem = c.fail(diag.MissingOperand, c.here(), "%s needs %s, but the stack %s", c.consumer(), want, have)
	}
	problem.Notes = sources
	if at, ok := c.demand(0, count); ok && at.Part == wasm.TypePart {
		problem.Note(at, "%s is declared here", want)
	}
	if c.closing() && empty && !c.constant {
		problem.Remedy(diag.AddBefore, c.here(), "unreachable")
	} else if c.floor > 0 {
		problem.Note(c.site(c.top().opener), "values from before this block are out of reach, unless it takes them as parameters")
	}
}

// wrongOperand reports one of count values, at the instruction that gave it.
func (c *Checker) wrongOperand(value Value, want string, count int) *diag.Problem {
	if c.absorbs(count) {
		c.excuseDead()
		return &diag.Problem{}
	}
	if c.poppy && c.closing() {
		return c.wrongContents(c.site(value.From))
	}
	stack, notes := "", []diag.Note{{Message: "the value is used here", At: c.here()}}
	if count > 1 {
		stack, notes = "; the stack is "+c.held(), append(notes, c.sources(value.From)...)
	}
	problem := c.fail(diag.TypeMismatch, c.site(value.From), "%s needs %s, but this gives %s%s", c.consumer(), want, c.names.Type(c.shown(value.Type)), stack)
	problem.Notes = notes
	return problem
}

// mismatch reports operand n of count.
func (c *Checker) mismatch(value Value, want wasm.Type, n, count int) {
	wanted := c.names.Type(want)
	if count > 1 {
		wanted += fmt.Sprintf(" as value %d of %d", n+1, count)
	}
	problem := c.wrongOperand(value, wanted, count)
	if at, ok := c.demand(n, count); ok {
		problem.Note(at, "%s is declared here", c.names.Type(want))
	}
	c.tellApart(problem, value.Type, want)
}

// demand returns the declaration that gives operand n of count its type.
func (c *Checker) demand(n, count int) (at wasm.Site, ok bool) {
	in, last := c.instr(), n == count-1
	named := wasm.Owner{Space: in.Op.Info().A, Index: wasm.Index(in.A)}
	switch in.Op.Like() {
	case wasm.OpCall, wasm.OpReturnCall, wasm.OpThrow, wasm.OpStructNew:
		return named.Nth(wasm.MemberTypePart, n), true
	case wasm.OpCallRef, wasm.OpReturnCallRef, wasm.OpCallIndirect, wasm.OpReturnCallIndirect, wasm.OpStructNewDesc:
		return named.Nth(wasm.MemberTypePart, n), !last && !c.Module.Types[in.A].Implicit
	case wasm.OpArrayNew:
		return named.Nth(wasm.MemberTypePart, 0), !last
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
	f, values := c.top(), c.stack[c.floor:]
	if f.dead && (len(c.stack)-f.deadHeight <= len(results) || c.isUnreachablePoppy(f)) {
		c.expect(results)
		if !c.failed && len(c.stack) > c.floor {
			c.excuseDead()
		}
		return
	}
	count := len(values) - len(results)
	fit := func(values []Value) bool { return c.Types.AllSub(typesOf(values), results) }
	onTop, beneath, first := fit(values[:len(results)]), fit(values[count:]), 0
	if onTop && !beneath {
		first = len(results)
	}
	surplus := values[first]
	if c.poppy {
		c.wrongContents(c.site(surplus.From))
		return
	}
	want, types, sources := "an empty stack", typesOf(values), c.sources(surplus.From)
	if len(results) > 0 {
		want = c.names.List(results)
	}
	problem := c.fail(diag.ExtraValue, c.site(surplus.From), "this %s is left over: %s needs %s, but the stack holds %s",
		c.names.Type(c.shown(surplus.Type)), c.consumer(), want, c.held())
	problem.Notes = sources
	problem.Note(c.here(), "the end is here")
	if c.constant {
		return
	}
	alone := surplus.From != f.opener && !c.body.Instrs[surplus.From].Op.Continues() && (first+1 == len(values) || values[first+1].From != surplus.From)
	if count == 1 && alone && (onTop || beneath) {
		problem.Remedy(diag.AddAfter, c.site(surplus.From), "drop")
	} else if onTop && count <= mostShown {
		problem.Remedy(diag.AddBefore, c.here(), strings.TrimSpace(strings.Repeat("drop ", count)))
	}
	if len(results) == 0 && (f.op != wasm.OpEnd || !c.isStart()) && len(types) <= mostShown && !slices.ContainsFunc(types, wasm.Type.IsMadeUp) {
		for n, t := range types {
			types[n] = c.shown(t)
		}
		problem.Remedy(diag.AddResult, c.typeSite(f), c.names.Words(types))
		f.vague = f.op != wasm.OpEnd // its other arms and its user may well agree with this one
	}
}

func (c *Checker) isStart() bool {
	return slices.ContainsFunc(c.Module.Items[wasm.StartSpace], func(start wasm.Item) bool { return start.Target == c.owner.Index })
}
