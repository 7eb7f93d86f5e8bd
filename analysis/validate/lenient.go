package validate

import (
	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

// Binaryen infers types on trees, and so accepts code that the standard rejects.
// Under its profile the stack is still the standard's, with Binaryen's view beside
// it. Where only that view holds, the error becomes a warning and a Leniency.

// leniency is Binaryen's view of a frame.
type leniency struct {
	dead       bool // an item of the current arm has the type unreachable
	deadHeight int  // of the stack just after the last such item
	finishes   bool // an earlier arm can, or a branch goes to its end
	entersDead bool // an operand of the block itself is unreachable
}

// Leniency is something that only Binaryen accepts, and what the standard needs there.
type Leniency struct {
	Kind  LeniencyKind
	Instr int32
	Value Value
}

// LeniencyKind says what the standard needs.
type LeniencyKind uint8

// The kinds of leniency.
const (
	NeedsUnreachable  LeniencyKind = iota // before the instruction
	NeedsRemoval                          // of the instruction, which cannot run, for unreachable
	NeedsNarrowing                        // of the value, to its known type
	NeedsSelectType                       // which is the value's
	NeedsCastTypes                        // on a branch: the value's type as its source, and a target under that
	NeedsDeclaration                      // of the function that ref.func names
	NeedsNullable                         // for the local that the instruction reads
	NeedsInitialValue                     // in place of the mutable global that a constant reads
)

// tolerate records a leniency in the trace, or else as a warning. What follows the colon in its message says what the standard wants.
func (c *Checker) tolerate(kind LeniencyKind, value Value, at wasm.Site, format string, args ...any) {
	if c.trace != nil {
		c.trace.Leniencies = append(c.trace.Leniencies, Leniency{kind, c.at, value})
	} else if len(c.problems) < diag.MaxPerFile { // leave room for an error
		c.report(diag.Lenient, at, diag.LenientPrefix+format, args...)
	}
}

func (c *Checker) markDead() {
	f := c.top()
	f.dead, f.deadHeight, c.safe = true, len(c.stack), len(c.stack)
}

// absorbs reports whether Binaryen takes one of the top n operands to be unreachable.
func (c *Checker) absorbs(n int) bool {
	f := c.top()
	return f.dead && n > 0 && len(c.stack)-n < f.deadHeight
}

// excuseDead accepts a wrong stack in code that cannot run, and goes on as if it began with unreachable.
func (c *Checker) excuseDead() {
	c.tolerate(NeedsUnreachable, Value{}, c.here(), "no run gets to %s, yet its operands are checked unless `unreachable` comes first", c.consumer())
	c.unreachable()
}

// infer gives the value at a depth the type that Binaryen finds for it.
func (c *Checker) infer(depth int, t wasm.Type) {
	if at := len(c.stack) - 1 - depth; c.lenient && at >= c.floor && t.IsRef() && t.NonNull() != wasm.BottomRef {
		if value := &c.stack[at]; c.Types.Sub(t, value.Type) && !c.Types.Sub(value.Type, t) {
			value.Known = t
		}
	}
}

func (c *Checker) inferredFits(value Value, want wasm.Type) bool {
	if value.Known == wasm.Void || !c.Types.Sub(value.Known, want) {
		return false
	} else if c.mayBeShared(value) {
		return true
	}
	c.tolerate(NeedsNarrowing, value, c.site(value.From), "%s needs %s, and this is written as %s though it is always %s",
		c.consumer(), c.names.Type(want), c.names.Type(value.Type), c.names.Type(value.Known))
	return true
}

// reliedOn returns a value with the type that makes it fit.
func (c *Checker) reliedOn(value Value, want wasm.Type) Value {
	if value.Known != wasm.Void && !c.Types.Sub(value.Type, want) {
		value.Type, value.Known = value.Known, wasm.Void
	}
	return value
}

// inferField narrows a value that was read through a reference, to that of the reference's own type.
func (c *Checker) inferField(ref Value, field int) {
	switch t, read := ref.Inferred(), c.peek(0).Type; {
	case !read.IsRef() || !t.IsRef():
	case !t.HasIndex():
		c.infer(0, c.Types.Bottom(read))
	case c.Types.Def(t.Index()) != nil && field < len(c.Types.Def(t.Index()).Fields):
		c.infer(0, c.Types.Def(t.Index()).Fields[field].Type)
	}
}

// inferDescribed narrows the result of a cast to the type that its descriptor describes.
func (c *Checker) inferDescribed(descriptor Value, nullable bool) {
	c.infer(0, c.peek(0).Type.WithNull(nullable))
	if t := descriptor.Inferred(); t.HasIndex() && c.Types.Def(t.Index()) != nil {
		c.infer(0, c.Types.Def(t.Index()).Describes.ExactLike(t).WithNull(nullable))
	} else if t.IsRef() && !t.IsMadeUp() && c.Types.IsBottom(t) {
		c.infer(0, t.NonNull())
	}
}

// cannotRead warns of valid text that Binaryen refuses.
func (c *Checker) cannotRead(at wasm.Site, what string) *diag.Problem {
	if !c.lenient {
		return &diag.Problem{}
	}
	return c.report(diag.BinaryenCannotRead, at, "this is valid, but Binaryen cannot read %s", what)
}

// payloadPop checks a pop outside Poppy code, where it only names the payload of a catch.
func (c *Checker) payloadPop(in *wasm.Instr) {
	if c.poppy {
		return
	}
	types := c.Module.Unpacked(wasm.Type(in.A))
	c.need(wasm.PayloadPops, c.here(), "`pop`")
	c.valueType(wasm.Type(in.A), c.here())
	switch held := len(c.stack) - c.floor; {
	case !c.lenient:
		c.giveUp()
	case in.B == 0:
		c.fail(diag.MisplacedPop, c.here(), "`pop` must be the first thing that a `catch` does; anywhere else it needs the profile poppy")
	case held != len(types) && !c.top().unreachable:
		c.fail(diag.TypeMismatch, c.here(), "the payload of this `catch` is %s, and `pop` must name all of it", c.held())
	}
	c.pop(types...)
	c.pushAll(types)
}

// tuple checks the instructions that Binaryen has for several values, which here are simply on the stack.
func (c *Checker) tuple(in *wasm.Instr) {
	size := int(in.A)
	if size < 2 || in.B >= in.A {
		c.fail(diag.UnknownIndex, c.here(), "a tuple has at least two values, and they count from 0")
		return
	}
	if len(c.stack)-c.floor < size && !c.top().unreachable {
		c.missing(diag.Count(size, "value"), size)
	}
	c.elements, c.want = c.elements[:0], c.want[:0]
	for n := range size {
		value := c.peek(size - 1 - n)
		c.elements, c.want = append(c.elements, value), append(c.want, value.Type)
	}
	c.pop(c.want...)
	for n, value := range c.elements {
		if in.Op == wasm.OpTupleMake || in.Op == wasm.OpTupleExtract && n == int(in.B) {
			c.push(value.Type)
			c.infer(0, value.Known)
		}
	}
}
