package wasm

import (
	"strings"

	"wattle/analysis/words"
)

// Op is an instruction's row in the table.
type Op uint16

// Info is a row of the instruction table. What every loop over code reads comes first, in one cache line.
type Info struct {
	Immediates
	Effects Effects
	// Fixed says that Params and Results, read from Signature, are the whole typing rule.
	Fixed bool
	// Like is the instruction whose typing rule and meaning this one shares, as
	// struct.atomic.get does those of struct.get. It is often the instruction itself.
	Like Op
	// OnArray is the form of a load or store that takes an array for its memory, or 0.
	OnArray         Op
	Code            uint32 // a prefix byte, if any, is in bits 16 to 23
	Feature         Features
	Params, Results []Type

	Name      string
	Signature string // in type keywords, unless the validator has a rule for it
	Doc       string
}

// Immediates describes what follows an instruction's name or opcode.
type Immediates struct {
	Form  Form
	A, B  Space // of the indices in those slots
	Align uint8 // the natural alignment, log2
	Lanes uint8
	// Ordered says that a memory order comes first.
	Ordered bool
}

// Form is a layout of immediates in an Instr.
type Form uint8

// The forms. Those from IndicesForm on may hold an index other than a label.
const (
	PlainForm      Form = iota
	I32Form             // Wide: the bits
	I64Form             // Wide: the bits
	F32Form             // Wide: the bits
	F64Form             // Wide: the bits
	V128Form            // Bytes
	ShuffleForm         // Bytes
	StringForm          // Bytes
	LaneForm            // Lane
	LabelsForm          // List: labels, the default last
	TupleForm           // A: how many values; B: which one, for tuple.extract
	IndicesForm         // A, and perhaps B
	CountForm           // A: type; B: a count
	IndirectForm        // A: type; B: table
	MemoryForm          // A: memory, or array type; Wide: offset; Align; Lane, if it has Lanes
	BlockForm           // A: block type
	TryTableForm        // A: block type; List: clauses
	ResumeForm          // A: type; List: clauses
	HeapForm            // A: a nullable Type
	RefForm             // A: a Type; nullable adds one to the opcode
	SelectForm          // A: a Type or Void; B: how many were given; C: 1 if typed
	PopForm             // A: a Type; B: 1 if it is a catch's payload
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
	plain      = Immediates{}
	block      = Immediates{Form: BlockForm}
	member     = two(TypeSpace, FieldSpace)
	branchCast = Immediates{Form: BranchCastForm, A: LabelSpace}
	resume     = Immediates{Form: ResumeForm, A: TypeSpace}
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

func ordered(imm Immediates) Immediates {
	imm.Ordered = true
	return imm
}

// variant is an instruction that is typed like another.
type variant struct {
	name    string
	code    uint32
	like    Op
	feature Features
	doc     string
}

var (
	table  = buildTable(ruledRows[:], storageRows, numericRows, vectorRows, atomicRows, proposalRows)
	byName = func() *words.Keywords[Op] {
		ops := words.NewKeywords[Op](len(table))
		for op := range Ops {
			ops.Add(op.String(), op)
		}
		return ops
	}()
)

// Named returns the instruction with a name that is known to be in the table.
func Named(name string) Op { return byName.Of(name) }

// Lookup finds an instruction by its name.
func Lookup(name string) (Op, bool) { return byName.Find(name) }

func buildTable(lists ...[]row) []Info {
	const room = 768
	infos, signatures := make([]Info, 0, room), make(map[string][2][]Type, room/8)
	for _, rows := range lists {
		for i := range rows {
			r, op := &rows[i], Op(len(infos))
			infos = append(infos, Info{
				Name: r.name, Code: r.code, Immediates: r.imm, Signature: r.signature,
				Effects: r.effects, Feature: r.feature, Doc: r.doc, Like: op, Fixed: int(op) >= len(ruledRows),
			})
			info := &infos[op]
			if info.Ordered = info.Ordered || r.feature == Threads && !strings.HasPrefix(r.name, "memory."); info.Fixed {
				types, known := signatures[r.signature]
				if params, results, _ := strings.Cut(r.signature, "->"); !known {
					types = [2][]Type{signatureTypes(params), signatureTypes(results)}
					signatures[r.signature] = types
				}
				info.Params, info.Results = types[0], types[1]
			}
		}
	}
	rows := len(infos)
	for _, v := range variants {
		info := infos[v.like]
		info.Name, info.Code, info.Feature, info.Doc = v.name, v.code, info.Feature|v.feature, v.doc
		if strings.Contains(v.name, ".atomic.") {
			info.Ordered, info.Effects = true, info.Effects&^Constant|Writes
		}
		infos = append(infos, info)
	}
	for i := range rows {
		if info := infos[i]; info.Form == MemoryForm && info.Feature != Threads && info.Lanes == 0 {
			info.A, info.Feature, info.Like = TypeSpace, info.Feature|Multibyte, Op(len(infos))
			infos[i].OnArray, infos = info.Like, append(infos, info)
		}
	}
	return infos
}

func signatureTypes(list string) (types []Type) {
	for word := range strings.FieldsSeq(list) {
		t := Address
		word, shared := strings.CutPrefix(word, "shared:")
		word, nullable := strings.CutSuffix(word, "?")
		for _, builtin := range Builtins {
			switch word {
			case builtin.Shorthand:
				t = builtin.Type.OrNull()
			case builtin.Name:
				t = builtin.Type
			}
		}
		if t.IsRef() {
			t = t.WithShared(shared).WithNull(nullable || t.Nullable())
		}
		types = append(types, t)
	}
	return types
}

// Info returns the row of op.
func (op Op) Info() *Info { return &table[op] }

func (op Op) String() string { return table[op].Name }

// Like returns the instruction whose meaning op shares.
func (op Op) Like() Op { return table[op].Like }

// Opens reports whether op starts a block.
func (op Op) Opens() bool { return OpBlock <= op && op <= OpTry }

// Continues reports whether op starts another arm of a block.
func (op Op) Continues() bool { return OpElse <= op && op <= OpCatchAll }

// Closes reports whether op ends a block or an expression.
func (op Op) Closes() bool { return op == OpEnd || op == OpDelegate }

// Structural reports whether op opens, continues or closes a block.
func (op Op) Structural() bool { return OpBlock <= op && op <= OpDelegate }

// Follows reports whether op may come after an arm that was started by arm.
func (op Op) Follows(arm Op) bool {
	switch op {
	case OpElse:
		return arm == OpIf
	case OpCatch, OpCatchAll:
		return arm == OpTry || arm == OpCatch
	case OpDelegate:
		return arm == OpTry
	}
	return op == OpEnd
}

// HasList reports whether op keeps immediates in Extra.
func (op Op) HasList() bool {
	const forms = 1<<V128Form | 1<<ShuffleForm | 1<<StringForm | 1<<LabelsForm | 1<<TryTableForm | 1<<ResumeForm
	return uint32(1)<<table[op].Form&forms != 0
}

// Allocates reports whether op makes a struct or an array.
func (op Op) Allocates() bool {
	return op == OpStructNew || op == OpStructNewDefault || op == OpStructNewDesc || op == OpStructNewDefaultDesc || OpArrayNew <= op && op <= OpArrayNewElem
}

// TakesHint reports whether op can have a branch hint.
func (op Op) TakesHint() bool { return op == OpIf || op == OpBrIf }

// Ops yields every instruction.
func Ops(yield func(Op) bool) {
	for i := range table {
		if !yield(Op(i)) {
			return
		}
	}
}
