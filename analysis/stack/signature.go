package stack

import (
	"slices"
	"strings"

	"wattle/analysis/lazy"
	"wattle/analysis/symbol"
	"wattle/analysis/wasm"
)

// Operand is something that an instruction takes.
type Operand struct {
	Name string    // of a parameter or a field, or ""
	Type wasm.Type // wasm.Bottom if it is not known
	Text string    // the type, or else its place in the general signature
}

// Signature is that of one instruction where it stands.
type Signature struct {
	Op       wasm.Op
	Head     wasm.Span
	Operands []Operand
	Results  []string
	Active   int // the operand at the position that was asked about; past the last if there is none
}

var signatureWord = lazy.Pattern(`\((?:[^()]|\([^()]*\))*\)|\S+`)

// General returns the words of an instruction's signature in the table.
func General(op wasm.Op) (operands, results []string) {
	before, after, _ := strings.Cut(op.Info().Signature, "->")
	return signatureWord().FindAllString(before, -1), signatureWord().FindAllString(after, -1)
}

// OperandNames returns those of the parameters of a call or a throw, or of the fields of a new struct.
func (c *Code) OperandNames(instr int32) (names []string) {
	switch in := &c.Instrs[instr]; in.Op {
	case wasm.OpCall, wasm.OpReturnCall, wasm.OpCallRef, wasm.OpReturnCallRef, wasm.OpCallIndirect, wasm.OpReturnCallIndirect, wasm.OpThrow, wasm.OpSuspend:
		return symbol.ParamNames(c.Snapshot, wasm.Owner{Space: in.Op.Info().A, Index: wasm.Index(in.A)})
	case wasm.OpStructNew, wasm.OpStructNewDesc:
		if def := c.Snapshot.Context().Types.Def(wasm.Index(in.A)); def != nil {
			for _, field := range def.Fields {
				names = append(names, field.Name)
			}
		}
	}
	return names
}

// SignatureOf returns that of an instruction. It is the general one where the immediates do not say more.
func (c *Code) SignatureOf(instr int32) Signature {
	op, _ := c.Written(instr)
	sig, names := Signature{Op: op, Head: c.Head(c.Instrs[instr].Origin)}, c.OperandNames(instr)
	for at := instr - 1; at >= 0 && c.Instrs[at].Origin.Start > sig.Head.Start; at-- {
		sig.Head.End = min(sig.Head.End, c.Instrs[at].Origin.Start) // an unknown operand looks like an immediate
	}
	for n, use := range c.Trace.Operands(instr) {
		if sig.Operands = append(sig.Operands, Operand{Type: use.Want, Text: c.Type(use.Want)}); n < len(names) {
			sig.Operands[n].Name = names[n]
		}
	}
	for _, t := range c.Trace.Results(c.Trace.End(instr)) {
		sig.Results = append(sig.Results, c.Type(t))
	}
	operands, results := General(op)
	fixed := len(slices.DeleteFunc(slices.Clone(operands), func(word string) bool { return word == "t*" }))
	if op != c.Instrs[instr].Op || len(sig.Operands) < fixed || slices.ContainsFunc(sig.Operands, func(o Operand) bool { return o.Type.IsMadeUp() }) {
		sig.Operands, sig.Results = nil, results
		for _, word := range operands {
			sig.Operands = append(sig.Operands, Operand{Type: wasm.Bottom, Text: word})
		}
	}
	sig.Active = len(sig.Operands)
	return sig
}

// Actual spells the types that an instruction takes and gives where it stands.
func (c *Code) Actual(instr int32) string {
	var taken, given []string
	for _, use := range c.Trace.Operands(instr) {
		taken = append(taken, c.Type(use.Type))
	}
	for _, t := range c.Trace.Results(c.Trace.End(instr)) {
		given = append(given, c.Type(t))
	}
	return "[" + strings.Join(taken, " ") + "] -> [" + strings.Join(given, " ") + "]"
}

// Consumer returns the signature of the folded instruction that has a position among its operands.
func (c *Code) Consumer(pos uint32) (Signature, bool) {
	next := c.Next(pos)
	for at := next; int(at) < len(c.Instrs); at = c.Trace.End(at) + 1 {
		in := &c.Instrs[at]
		if in.Op.Continues() || in.Op.Closes() {
			break
		}
		if in.Origin.Start >= pos {
			continue
		}
		if _, written := c.Written(at); written {
			if sig := c.SignatureOf(at); len(sig.Operands) > 0 {
				sig.Active = c.given(next, in.Origin.Start)
				return sig, true
			}
		}
		for pos = in.Origin.Start; next > 0 && c.Instrs[c.Trace.Opener(next-1)].Origin.Start > pos; {
			next = c.Trace.Opener(next - 1)
		}
	}
	return Signature{}, false
}

// given counts the values of the folded operands that start after a position, and come before an instruction.
func (c *Code) given(before int32, after uint32) (count int) {
	inner := uint32(len(c.Text)) // what starts from here on is inside an operand that has been counted
	for at := before - 1; at >= 0; at = c.Trace.Opener(at) - 1 {
		in := &c.Instrs[c.Trace.Opener(at)]
		if in.Origin.Start <= after {
			break
		}
		if in.Origin.Start < inner {
			inner, count = in.Origin.Start, count+max(len(c.Trace.Results(at)), 1)
		}
	}
	return count
}

// SignatureAt returns that of the instruction that is being written at a position.
func (c *Code) SignatureAt(pos uint32) (Signature, bool) {
	if sig, ok := c.Consumer(pos); ok {
		return sig, true
	}
	last := len(strings.TrimRight(c.Text[:pos], " \t")) - 1
	if instr, ok := c.InstrAt(uint32(last)); ok && !c.Instrs[instr].Op.Structural() {
		sig := c.SignatureOf(instr)
		return sig, len(sig.Operands) > 0
	}
	return Signature{}, false
}
