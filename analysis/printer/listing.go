package printer

import (
	"bytes"
	"slices"
	"strings"

	"wattle/analysis/slab"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// MaxIndent is the level of nesting at which indentation stops growing, so that text stays linear in size.
const MaxIndent = 40

// spaces is the deepest indentation.
const spaces = "                                                                                "

// lineWidth is the most that a folded expression may take to stay on one line.
const lineWidth = 100

// Listing lays out a run of instructions in which every block is whole, flat or folded.
type Listing struct {
	Instrs  []wasm.Instr
	Remarks map[int]*Remarks
	// Margin starts each line, and includes the line break. Level is one level of indentation.
	Margin, Level string

	heads   []byte
	offsets []int32
	trees   []tree
	pending []int32 // the finished trees in the open blocks

	out      []byte
	depth    int
	trailing string // comments for the end of the current line
	fresh    bool   // the current line needs no break before it
}

// Remarks are the comments and annotations of an instruction.
type Remarks struct {
	Lead   []string // like Above, but for the outermost expression that starts with it
	Above  []string // on lines of their own; an empty one is a blank line
	Prefix string   // right before it
	After  string   // at the end of its line, with a space before it
}

// tree is what folding knows of an instruction.
type tree struct {
	first     int32 // of its expression
	outermost int32 // one more than the largest expression that starts here, with operands
	inner     int32 // one more than the next largest, if that starts where this one does
	results   int32
	plain     bool // it has no block or remark inside
}

// Reset empties the listing, and keeps its memory and its style.
func (l *Listing) Reset() {
	l.Instrs, l.heads, l.offsets = l.Instrs[:0], l.heads[:0], append(l.offsets[:0], 0)
	clear(l.Remarks)
}

// Add appends an instruction with the text of its name and immediates.
func (l *Listing) Add(in wasm.Instr, head string) {
	l.heads = append(l.heads, head...)
	l.Instrs, l.offsets = append(l.Instrs, in), append(l.offsets, int32(len(l.heads)))
}

// Spell appends an instruction, with its annotations.
func (l *Listing) Spell(s *Speller, in *wasm.Instr) {
	for _, note := range s.Body.NotesOf(in) {
		if wasm.IsMetadata(note.Kind) {
			l.RemarksOf(len(l.Instrs)).Prefix += annotation(note) + " "
		}
	}
	l.heads = s.Append(l.heads, in)
	l.Instrs, l.offsets = append(l.Instrs, *in), append(l.offsets, int32(len(l.heads)))
}

// RemarksOf returns the remarks of instruction n, to be added to.
func (l *Listing) RemarksOf(n int) *Remarks {
	if l.Remarks == nil {
		l.Remarks = map[int]*Remarks{}
	}
	if l.Remarks[n] == nil {
		l.Remarks[n] = &Remarks{}
	}
	return l.Remarks[n]
}

// Arity says how many values instruction n of a listing takes and gives. Those that a block gives are its end's.
type Arity func(n int) (operands, results int)

// Traced returns the arity of a run that starts at an instruction of a traced body.
func Traced(trace *validate.Trace, first int) Arity {
	return func(n int) (int, int) {
		return len(trace.Operands(int32(first + n))), len(trace.Results(int32(first + n)))
	}
}

// Append writes the listing, each line after a Margin. It is folded, unless arity is nil.
// Comments that must end the last line are returned apart, so that a parenthesis can come first.
func (l *Listing) Append(out []byte, arity Arity) (text []byte, trailing string) {
	l.out, l.depth, l.trailing = out, 0, ""
	if arity == nil {
		l.flat()
	} else {
		l.fold(arity)
		l.folded()
	}
	l.fresh = false
	return l.out, l.trailing
}

// Continue makes the next listing start on the current line.
func (l *Listing) Continue() { l.fresh = true }

func (l *Listing) newLine() {
	if l.fresh {
		l.fresh = false
		return
	}
	if l.trailing != "" {
		l.out, l.trailing = append(l.out, l.trailing...), ""
	}
	l.out = append(l.out, l.Margin...)
	if depth := min(l.depth, MaxIndent); l.Level == "  " {
		l.out = append(l.out, spaces[:2*depth]...)
	} else {
		l.out = append(l.out, strings.Repeat(l.Level, depth)...)
	}
}

// line starts that of instruction n, after the remarks above it.
func (l *Listing) line(n int) {
	remarks := l.remarks(n)
	if remarks == nil {
		l.newLine()
		return
	}
	l.above(remarks)
	l.newLine()
	l.out, l.trailing = append(l.out, remarks.Prefix...), remarks.After
}

func (l *Listing) remarks(n int) *Remarks {
	if len(l.Remarks) == 0 {
		return nil
	}
	return l.Remarks[n]
}

func (l *Listing) above(remarks *Remarks) {
	for _, comment := range slices.Concat(remarks.Lead, remarks.Above) {
		if l.newLine(); comment == "" {
			l.out = bytes.TrimRight(l.out, " \t")
		}
		l.trailing = comment
	}
	remarks.Lead, remarks.Above = nil, nil
}

func (l *Listing) head(n int) []byte { return l.heads[l.offsets[n]:l.offsets[n+1]] }

func (l *Listing) flat() {
	for n := range l.Instrs {
		op := l.Instrs[n].Op
		if remarks := l.remarks(n); remarks != nil && (op.Closes() || op.Continues()) {
			l.above(remarks)
		}
		if op.Closes() || op.Continues() {
			l.depth--
		}
		l.line(n)
		if l.out = append(l.out, l.head(n)...); op.Opens() || op.Continues() {
			l.depth++
		}
	}
}

// fold gives each instruction the expressions before it whose values it takes.
func (l *Listing) fold(arity Arity) {
	l.trees = slab.Zeroed(l.trees, len(l.Instrs))
	const barrier = -1
	var openers []int32
	l.pending = append(l.pending[:0], barrier)
	for n := range l.Instrs {
		op, t := l.Instrs[n].Op, &l.trees[n]
		operands, results := arity(n)
		t.first, t.results, t.plain = int32(n), int32(results), !op.Structural()
		if op.Closes() || op.Continues() {
			for l.pending[len(l.pending)-1] != barrier {
				l.pending = l.pending[:len(l.pending)-1]
			}
			if op.Closes() {
				t.first, openers = l.trees[openers[len(openers)-1]].first, openers[:len(openers)-1]
				l.pending[len(l.pending)-1] = int32(n)
			}
			continue
		}
		if op == wasm.OpIf || !op.Opens() {
			l.takeOperands(n, int32(operands))
		}
		if op.Opens() {
			openers, l.pending = append(openers, int32(n)), append(l.pending, barrier)
		} else {
			l.pending = append(l.pending, int32(n))
		}
	}
}

func (l *Listing) takeOperands(n int, wanted int32) {
	t, deepest := &l.trees[n], -1
	for last := l.pending[len(l.pending)-1]; last >= 0; last = l.pending[len(l.pending)-1] {
		operand := &l.trees[last]
		if operand.results == 0 || operand.results > wanted {
			break
		}
		wanted, t.first, t.plain = wanted-operand.results, operand.first, t.plain && operand.plain && l.remarks(deepest) == nil
		l.pending, deepest = l.pending[:len(l.pending)-1], int(last)
	}
	if l.remarks(deepest) != nil {
		l.hoist(deepest, n)
		t.plain = t.plain && l.remarks(deepest) == nil
	}
	if first := &l.trees[t.first]; int(t.first) != n {
		t.inner, first.outermost = first.outermost, int32(n)+1
	}
}

// hoist moves what leads an instruction's first operand up to the instruction. That of a block's end is inside the block.
func (l *Listing) hoist(operand, n int) {
	from := l.Remarks[operand]
	if len(from.Lead) == 0 || l.Instrs[operand].Op.Closes() {
		return
	}
	to := l.RemarksOf(n)
	to.Lead, from.Lead = slices.Concat(from.Lead, to.Lead), nil
	if len(from.Above) == 0 && from.Prefix+from.After == "" {
		delete(l.Remarks, operand)
	}
}

// folded writes the trees. An instruction with operands is opened where its expression starts, and closed in its own place.
func (l *Listing) folded() {
	const none = -1
	inline := none // the last instruction of the expression that is being kept on one line
	open := func(n int) {
		if t := l.trees[n]; inline != none || l.isCondition(n) {
			l.out = append(l.out, ' ')
		} else if l.line(n); t.plain && l.fits(int(t.first), n) {
			inline = n
		}
		l.out = append(append(l.out, '('), l.head(n)...)
		l.depth++
	}
	var armed []bool // for each open block, whether its arms have parentheses of their own
	for n := range l.Instrs {
		for outer := l.trees[n].outermost; outer != 0; outer = l.trees[outer-1].inner {
			open(int(outer - 1))
		}
		switch op := l.Instrs[n].Op; {
		case op.Continues() || op.Closes():
			l.endArm(n, armed[len(armed)-1])
			if op.Closes() {
				armed = armed[:len(armed)-1]
			}
			continue
		case int(l.trees[n].first) == n:
			open(n)
		}
		switch op := l.Instrs[n].Op; {
		case op == wasm.OpIf || op == wasm.OpTry:
			if l.newLine(); op == wasm.OpIf {
				l.out = append(l.out, "(then"...)
			} else {
				l.out = append(l.out, "(do"...)
			}
			l.depth, armed = l.depth+1, append(armed, true)
		case op.Opens():
			armed = append(armed, false)
		default:
			if l.close(); inline == n {
				inline = none
			}
		}
	}
}

// isCondition reports whether instruction n is the pop of an if, which stays on its line.
func (l *Listing) isCondition(n int) bool {
	return l.Instrs[n].Op == wasm.OpPop && int(l.trees[n].outermost) == n+2 && l.Instrs[n+1].Op == wasm.OpIf && l.remarks(n) == nil
}

func (l *Listing) fits(first, last int) bool {
	const parenthesesAndSpace = 3
	width := int(l.offsets[last+1]-l.offsets[first]) + parenthesesAndSpace*(last+1-first)
	return width+len(l.Margin)+min(l.depth, MaxIndent/2)*len(l.Level) <= lineWidth
}

func (l *Listing) close() { l.out, l.depth = append(l.out, ')'), l.depth-1 }

// endArm writes what stands for an instruction that ends an arm of a block.
func (l *Listing) endArm(n int, armed bool) {
	op, remarks := l.Instrs[n].Op, l.remarks(n)
	if remarks != nil && len(remarks.Lead)+len(remarks.Above) > 0 {
		// A parenthesis goes before the comment on its line, so the last one needs a line after it.
		l.above(remarks)
		l.depth--
		l.newLine()
		l.depth++
	}
	if l.close(); op != wasm.OpEnd {
		l.line(n)
		l.out, l.depth = append(append(l.out, '('), l.head(n)...), l.depth+1
	} else if remarks != nil {
		if strings.Contains(l.trailing, ";;") && strings.ContainsAny(remarks.After, "\r\n") {
			l.trailing += l.Margin // a line comment would take only its first line
		}
		l.trailing += remarks.After
	}
	if op == wasm.OpDelegate {
		l.close()
	}
	if op.Closes() && armed {
		l.close()
	}
}
