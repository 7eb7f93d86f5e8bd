// Package hint finds what is worth showing between the tokens of a text: the names
// behind indices, what operands are for, which block ends, and the stack.
package hint

import (
	"slices"
	"strings"

	"wattle/analysis/config"
	"wattle/analysis/document"
	"wattle/analysis/snapshot"
	"wattle/analysis/spell"
	"wattle/analysis/stack"
	"wattle/analysis/symbol"
	"wattle/analysis/syntax"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// Hint is text that is shown at an offset.
type Hint struct {
	Offset int
	Text   string
	Kind   Kind
}

// Kind says what a hint is about.
type Kind uint8

// The kinds. Only an Operand stands before what it is about.
const (
	Name Kind = iota
	Operand
	Type
)

type finder struct {
	*stack.Code
	within wasm.Span
	hints  []Hint
}

// In returns the hints in a range, in no order.
func In(s *snapshot.Snapshot, within document.Range, shown config.Hints) []Hint {
	var f finder
	for chunk := range s.Doc.Overlapping(within) {
		local := within.Shift(-chunk.Offset)
		f.within = wasm.Span{Start: uint32(max(local.Start, 0)), End: uint32(max(min(local.End, len(chunk.Text)), 0))}
		states := wasm.Span{}
		if shown.Stack {
			states = f.within
		}
		if f.Code = stack.Of(symbol.Read(s, chunk), states); !shown.NoNames {
			f.names()
		}
		for instr := range int32(len(f.Instrs)) {
			if !shown.NoOperands {
				f.operands(instr)
			}
			if !shown.NoEnds {
				f.end(instr)
			}
			if shown.Stack {
				f.stack(instr)
			}
		}
	}
	return f.hints
}

func (f *finder) add(pos uint32, text string, kind Kind) {
	if f.within.Start <= pos && pos <= f.within.End {
		f.hints = append(f.hints, Hint{f.Offset + int(pos), text, kind})
	}
}

func (f *finder) names() {
	for _, m := range f.Mentions {
		if m.Form == symbol.ByNumber && m.Known() && f.NameOf(m.Symbol) != "" {
			f.add(m.Span.End, spell.ID(f.NameOf(m.Symbol)), Name)
		}
	}
}

// operands names the parameter or field that each value is for: before a folded operand, and after a flat one.
func (f *finder) operands(instr int32) {
	uses := f.Trace.Operands(instr)
	if len(uses) == 0 || f.Instrs[instr].Origin.End < f.within.Start {
		return
	}
	names := f.OperandNames(instr)
	for n, use := range uses[:min(len(uses), len(names))] {
		if names[n] == "" || use.From == validate.NoInstr {
			continue
		}
		from, last := &f.Instrs[use.From], f.Trace.End(use.From)
		switch id := spell.ID(names[n]); {
		case len(f.Trace.Results(last)) > 1, slices.Contains(strings.Fields(f.Head(from.Origin).In(f.Text)), id):
		case f.Folded(use.From) && f.Instrs[instr].Origin.Holds(from.Origin.Start):
			f.add(from.Origin.Start, id+":", Operand)
		default:
			f.add(f.Instrs[last].Origin.End, "→ "+id, Name)
		}
	}
}

// end says what an end or a parenthesis closes, if that starts its line and has no label after it.
func (f *finder) end(instr int32) {
	origin := f.Instrs[instr].Origin
	if word := origin.In(f.Text); word != "end" && word != ")" {
		return
	}
	if _, startsLine := syntax.Indentation(f.Text, int(origin.Start)); !startsLine {
		return
	}
	if opener := f.Trace.Opener(instr); opener != instr {
		in := &f.Instrs[opener]
		f.add(origin.End, spell.Join(in.Op.String(), spell.Naming(f.Code.Code.Label(in), "")), Name)
	} else if f.Kind == syntax.FuncKind && f.Name != "" {
		f.add(origin.End, "func "+spell.ID(f.Name), Name)
	}
}

// stack shows what is on it at the end of each line of flat or Poppy code.
func (f *finder) stack(instr int32) {
	state, kept := f.Before(instr + 1)
	origin := f.Instrs[instr].Origin
	if f.Folded(instr) && (f.Snapshot.Context().ProfileOf(f.Owner) != wasm.Poppy || f.Instrs[instr].Op.Structural()) || origin.Empty() || origin.In(f.Text) == ")" {
		return
	}
	next := f.TokenAt(origin.End)
	endsLine := strings.ContainsAny(f.Text[origin.End:next.Start], "\r\n") || next.Kind == syntax.Close && f.Instrs[instr].Op != wasm.OpPop
	if kept && endsLine && f.Kind == syntax.FuncKind {
		f.add(origin.End, f.Spell(state), Type)
	}
}
