package wasm

// Body is the code of one item, in stack order. Each expression closes with an
// end. A function, global or table has one. A segment has its offset, if it is
// active, and then one for each element.
type Body struct {
	Instrs []Instr
	Extra  []uint32 // immediates that do not fit in an Instr
	Locals []Type   // declared after the parameters
	Names  []Name   // of parameters and locals, in order
}

// Name is the name of a parameter or local.
type Name struct {
	Index Index
	Text  string
}

// Instr is one instruction. The Form of its row says what A, B and C hold.
type Instr struct {
	Op      Op
	Align   uint8 // log2
	Lane    uint8
	A, B, C uint32
	Origin  Span // with its operands if folded; empty if a pass added it
}

// Wide returns the 64 bits in B and C.
func (in *Instr) Wide() uint64 { return uint64(in.B) | uint64(in.C)<<32 }

// SetWide stores 64 bits in B and C.
func (in *Instr) SetWide(v uint64) { in.B, in.C = uint32(v), uint32(v>>32) }

// List returns the C words of Extra that start at B.
func (b *Body) List(in *Instr) []uint32 { return b.Extra[in.B : in.B+in.C] }

// A try_table clause takes three words of Extra: these flags, a tag and a label.
// The flags are also the clause's binary code.
const (
	CatchRef   = 1
	CatchAll   = 2
	CatchWords = 3
)

// CatchKeywords spells the clauses of try_table, by their flags.
var CatchKeywords = []string{"catch", "catch_ref", "catch_all", "catch_all_ref"}
