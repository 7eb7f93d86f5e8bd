package wasm

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"wattle/analysis/slab"
)

// Body is the code of one item, in stack order. Each expression closes with an
// end. A function, global or table has one. A segment has its offset, if it is
// active, and then one for each element.
type Body struct {
	Instrs []Instr
	Extra  []uint32 // immediates that do not fit in an Instr
	Locals []Type   // declared after the parameters
	Names  []Name   // of parameters and locals, in order
	Notes  []Note   // in the order of At
	Data   string   // of a data segment
}

// Code fills into with the body of an item, reusing its memory. An item with no
// code leaves it empty. It is safe for concurrent use.
type Code func(owner Owner, into *Body)

// Reset empties b, and keeps its memory.
func (b *Body) Reset() {
	*b = Body{Instrs: b.Instrs[:0], Extra: b.Extra[:0], Locals: b.Locals[:0], Names: b.Names[:0], Notes: b.Notes[:0]}
}

// Set makes b a copy of src, reusing its memory.
func (b *Body) Set(src *Body) {
	*b = Body{
		append(slab.Emptied(b.Instrs, len(src.Instrs)), src.Instrs...), append(b.Extra[:0], src.Extra...), append(b.Locals[:0], src.Locals...),
		append(b.Names[:0], src.Names...), append(b.Notes[:0], src.Notes...), src.Data,
	}
}

// Name is the name of a parameter or local.
type Name struct {
	Index       Index
	Text, Alias string
}

// LocalName returns the name of a parameter or local, or "".
func (b *Body) LocalName(i Index) string {
	if len(b.Names) == 0 {
		return ""
	}
	if int(i) < len(b.Names) && b.Names[i].Index == i { // compilers name all or none
		return b.Names[i].Text
	}
	if n, found := slices.BinarySearchFunc(b.Names, i, func(name Name, i Index) int { return cmp.Compare(name.Index, i) }); found {
		return b.Names[n].Text
	}
	return ""
}

// Note is the label of a block, or code metadata such as a branch hint. It is tied
// to the origin of its instruction, and so follows it through any pass.
type Note struct {
	At   uint32 // the start of that origin, or WholeFunction
	Kind string // one of those below, or the name of a custom section
	Text string
}

// The kinds of note that have a meaning here.
const (
	LabelNote  = "$"
	AliasNote  = "@" // a label's name for the name section
	BranchHint = "metadata.code.branch_hint"
	JSCalled   = "binaryen.js.called"
)

// WholeFunction is the place of a note on a function.
const WholeFunction = 0

// IsMetadata reports whether an annotation or custom section with this name holds notes.
func IsMetadata(name string) bool {
	return strings.HasPrefix(name, "metadata.code.") || strings.HasPrefix(name, "binaryen.")
}

// NotesOf returns the notes on an instruction.
func (b *Body) NotesOf(in *Instr) []Note {
	if len(b.Notes) == 0 || in.Origin == (Span{}) || in.Op == OpEnd {
		return nil
	}
	first, _ := slices.BinarySearchFunc(b.Notes, in.Origin.Start, func(note Note, at uint32) int { return cmp.Compare(note.At, at) })
	end := first
	for end < len(b.Notes) && b.Notes[end].At == in.Origin.Start {
		end++
	}
	return b.Notes[first:end]
}

// Label returns the name of a block, or "".
func (b *Body) Label(in *Instr) string {
	for _, note := range b.NotesOf(in) {
		if note.Kind == LabelNote {
			return note.Text
		}
	}
	return ""
}

// Instr is one instruction. The Form of its row says what A, B and C hold.
type Instr struct {
	Op      Op
	Align   uint8 // log2
	Lane    uint8 // or the memory order of an atomic instruction
	A, B, C uint32
	Origin  Span // with its operands if folded; zero if a pass added it, and only its start if a pass moved it
}

// Orders spells the memory orders. Binaryen gives a read-modify-write two, one in each half of the byte.
var Orders = []string{"seqcst", "acqrel", "relaxed"}

// Moved returns in, for use in another place than its origin.
func (in Instr) Moved() Instr {
	in.Origin.End = in.Origin.Start
	return in
}

// Wide returns the 64 bits in B and C.
func (in *Instr) Wide() uint64 { return uint64(in.B) | uint64(in.C)<<32 }

// SetWide stores 64 bits in B and C.
func (in *Instr) SetWide(v uint64) { in.B, in.C = uint32(v), uint32(v>>32) }

// List returns the C words of Extra that start at B.
func (b *Body) List(in *Instr) []uint32 { return b.Extra[in.B : in.B+in.C] }

// Same reports whether an instruction of b and one of another body do the same, wherever they came from.
func (b *Body) Same(in *Instr, other *Body, theirs *Instr) bool {
	switch {
	case in.Op != theirs.Op || in.A != theirs.A || in.Align != theirs.Align || in.Lane != theirs.Lane:
		return false
	case in.Op.HasList():
		return slices.Equal(b.List(in), other.List(theirs))
	}
	return in.Op == OpPop || in.Wide() == theirs.Wide()
}

// SameCode reports whether two bodies have the same locals and instructions.
func (b *Body) SameCode(other *Body) bool {
	if !slices.Equal(b.Locals, other.Locals) || len(b.Instrs) != len(other.Instrs) {
		return false
	}
	for n := range b.Instrs {
		if !b.Same(&b.Instrs[n], other, &other.Instrs[n]) {
			return false
		}
	}
	return true
}

// SetList adds words to Extra, as the list of in.
func (b *Body) SetList(in *Instr, words ...uint32) {
	in.B, in.C = uint32(len(b.Extra)), uint32(len(words))
	b.Extra = append(b.Extra, words...)
}

// Bytes returns the immediate of a vector constant, a shuffle or a string.
func (b *Body) Bytes(in *Instr) []byte {
	bytes, _ := binary.Append(nil, binary.LittleEndian, b.List(in))
	return bytes[:in.A]
}

// SetBytes adds bytes to Extra, as the immediate of in.
func (b *Body) SetBytes(in *Instr, bytes []byte) {
	in.A, in.B = uint32(len(bytes)), uint32(len(b.Extra))
	for chunk := range slices.Chunk(bytes, 4) {
		var word [4]byte
		copy(word[:], chunk)
		b.Extra = append(b.Extra, binary.LittleEndian.Uint32(word[:]))
	}
	in.C = uint32(len(b.Extra)) - in.B
}

// ClauseWords is how much of Extra a clause of try_table or resume takes: its kind, a tag and a label.
const ClauseWords = 3

// The kinds of clause. Those of try_table are made of two flags, and are its binary code.
const (
	CatchRef = 1 << iota
	CatchAll
	OnSuspend
	OnSwitch   = OnSuspend + 1
	ThrownHere = OnSuspend + 2 // the tag of resume_throw, as its first clause
)

// CatchKeywords spells the clauses of try_table, by their kind.
var CatchKeywords = []string{"catch", "catch_ref", "catch_all", "catch_all_ref"}

// Clause is a handler of try_table or resume. It is a view of Extra.
type Clause []uint32

// Kind returns what the clause handles.
func (c Clause) Kind() uint32 { return c[0] }

// Tag returns the slot of the clause's tag, or nil.
func (c Clause) Tag() *uint32 {
	if c[0]&(CatchAll|OnSuspend) == CatchAll {
		return nil
	}
	return &c[1]
}

// Label returns the slot of the clause's label, or nil.
func (c Clause) Label() *uint32 {
	if c[0] > OnSuspend {
		return nil
	}
	return &c[2]
}

// Clauses yields the handlers of an instruction that has them.
func (b *Body) Clauses(in *Instr) func(yield func(Clause) bool) {
	return slices.Chunk(Clause(b.List(in)), ClauseWords)
}

// Controlling holds the instructions that are part of a block's structure, may have a label, or never fall through.
var Controlling = OpsWhere(func(op Op, info *Info) bool {
	return op.Structural() || info.A == LabelSpace || info.Form == ResumeForm || info.Effects&Diverges != 0
})

// Labels yields the slot of each label in an instruction. A block's are relative to what is outside it.
func (b *Body) Labels(in *Instr) func(yield func(*uint32) bool) {
	return func(yield func(*uint32) bool) {
		switch info := in.Op.Info(); {
		case info.A == LabelSpace:
			yield(&in.A)
		case info.Form == LabelsForm:
			for n := in.B; n < in.B+in.C && yield(&b.Extra[n]); {
				n++
			}
		case info.Form == TryTableForm || info.Form == ResumeForm:
			for clause := range b.Clauses(in) {
				if label := clause.Label(); label != nil && !yield(label) {
					return
				}
			}
		}
	}
}

// FunctionNotes returns the notes on the function as a whole.
func (b *Body) FunctionNotes() []Note {
	n := 0
	for n < len(b.Notes) && b.Notes[n].At == WholeFunction {
		n++
	}
	return b.Notes[:n]
}

// IsHint reports whether text is the value of a branch hint.
func IsHint(text string) bool { return text == "\x00" || text == "\x01" }

// CutExpression splits instructions after the end that closes the first expression.
func CutExpression(instrs []Instr) (first, rest []Instr) {
	n := 0
	for depth := 1; depth > 0; n++ {
		if op := instrs[n].Op; op.Opens() {
			depth++
		} else if op.Closes() {
			depth--
		}
	}
	return instrs[:n], instrs[n:]
}

// CountExpressions returns how many expressions instrs holds.
func CountExpressions(instrs []Instr) (count int) {
	for ; len(instrs) > 0; count++ {
		_, instrs = CutExpression(instrs)
	}
	return count
}

// ListsFunctions reports whether an element segment with this body can be written as function indices.
func (segment *Item) ListsFunctions(body *Body) bool {
	elements := body.Instrs
	if segment.Mode == Active {
		_, elements = CutExpression(elements)
	}
	for n, in := range elements {
		if in.Op != [...]Op{OpRefFunc, OpEnd}[n%2] {
			return false
		}
	}
	return segment.Type == Func
}
