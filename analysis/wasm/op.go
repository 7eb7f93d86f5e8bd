package wasm

import (
	"slices"
	"strings"
)

// Op is an instruction's row in the table.
type Op uint16

// Info is a row of the instruction table.
type Info struct {
	Name string
	Code uint32 // a prefix byte, if any, is in bits 16 to 23
	Immediates
	Signature string // in type keywords, unless the validator has a rule for it
	Effects   Effects
	Feature   Features
	Doc       string

	// Fixed says that Params and Results, read from Signature, are the whole typing rule.
	Fixed           bool
	Params, Results []Type
}

// Immediates describes what follows an instruction's name or opcode.
type Immediates struct {
	Form  Form
	A, B  Space // of the indices in those slots
	Align uint8 // the natural alignment, log2
	Lanes uint8
}

// Form is a layout of immediates in an Instr.
type Form uint8

// The forms. Those from IndicesForm on may hold an index other than a label.
const (
	PlainForm      Form = iota
	FenceForm           // a zero byte in the binary format
	I32Form             // Wide: the bits
	I64Form             // Wide: the bits
	F32Form             // Wide: the bits
	F64Form             // Wide: the bits
	V128Form            // List: four words
	ShuffleForm         // List: sixteen lanes in four words
	LaneForm            // Lane
	LabelsForm          // List: labels, the default last
	IndicesForm         // A, and perhaps B
	CountForm           // A: type; B: a count
	IndirectForm        // A: type; B: table
	MemoryForm          // A: memory; Wide: offset; Align; Lane, if it has Lanes
	BlockForm           // A: block type
	TryTableForm        // A: block type; List: clauses
	HeapForm            // A: a nullable Type
	RefForm             // A: a Type; nullable adds one to the opcode
	SelectForm          // A: a Type or Void; B: how many were given; C: 1 if typed
	BranchCastForm      // A: label; B, C: source and target Type
)

// Effects is what an instruction may do besides computing its results.
type Effects uint8

// The effects.
const (
	Traps Effects = 1 << iota
	Throws
	Branches
	Reads
	Writes
	Diverges // never falls through
	Constant // allowed in constant expressions

	calls = Traps | Throws | Reads | Writes
)

type row struct {
	name      string
	code      uint32
	imm       Immediates
	signature string
	effects   Effects
	feature   Features
	doc       string
}

var (
	plain  = Immediates{}
	block  = Immediates{Form: BlockForm}
	member = two(TypeSpace, FieldSpace)
)

func form(f Form) Immediates     { return Immediates{Form: f} }
func one(a Space) Immediates     { return two(a, NoSpace) }
func two(a, b Space) Immediates  { return Immediates{Form: IndicesForm, A: a, B: b} }
func lane(n uint8) Immediates    { return Immediates{Form: LaneForm, Lanes: n} }
func mem(align uint8) Immediates { return Immediates{Form: MemoryForm, A: MemorySpace, Align: align} }

func memLane(align uint8) Immediates {
	imm := mem(align)
	imm.Lanes = 16 >> align
	return imm
}

var table, byName = buildTable(slices.Concat(ruledRows[:], storageRows, numericRows, vectorRows, atomicRows))

func buildTable(rows []row) ([]Info, map[string]Op) {
	infos, ops := make([]Info, len(rows)), make(map[string]Op, len(rows))
	for i, r := range rows {
		infos[i] = Info{
			Name: r.name, Code: r.code, Immediates: r.imm, Signature: r.signature,
			Effects: r.effects, Feature: r.feature, Doc: r.doc, Fixed: i >= len(ruledRows),
		}
		if infos[i].Fixed {
			params, results, _ := strings.Cut(r.signature, "->")
			infos[i].Params, infos[i].Results = signatureTypes(params), signatureTypes(results)
		}
		ops[r.name] = Op(i)
	}
	return infos, ops
}

func signatureTypes(list string) (types []Type) {
	for word := range strings.FieldsSeq(list) {
		t := Address
		for _, builtin := range Builtins {
			switch word {
			case builtin.Shorthand:
				t = builtin.Type.OrNull()
			case builtin.Name:
				t = builtin.Type
			}
		}
		types = append(types, t)
	}
	return types
}

// Info returns the row of op.
func (op Op) Info() *Info { return &table[op] }

func (op Op) String() string { return table[op].Name }

// Lookup finds an instruction by its name.
func Lookup(name string) (Op, bool) {
	op, ok := byName[name]
	return op, ok
}

// Ops yields every instruction.
func Ops(yield func(Op) bool) {
	for i := range table {
		if !yield(Op(i)) {
			return
		}
	}
}
