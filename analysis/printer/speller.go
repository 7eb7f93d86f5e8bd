package printer

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"strconv"

	"wattle/analysis/slab"
	"wattle/analysis/source"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
)

// Symbols spells the entries of a module, by name or else by the number that they are written out with.
type Symbols struct {
	*wasm.Module
	Numbers *wasm.Numbering
	Names   spell.Names
}

// SymbolsOf returns the symbols of m.
func SymbolsOf(m *wasm.Module) *Symbols {
	s := &Symbols{Module: m, Numbers: m.Number()}
	s.Names = func(i wasm.Index) string { return s.Index(wasm.TypeSpace, i) }
	return s
}

// spellTypes spells each type's name once, for a caller that will need most of them many times.
func (s *Symbols) spellTypes() {
	var text []byte
	ends := make([]int, 1, len(s.Types)+1)
	for i := range s.Types {
		text = s.append(slab.Grown(text, len(s.Types[i].Name)+16), wasm.TypeSpace, wasm.Index(i))
		ends = append(ends, len(text))
	}
	spelled, other := source.Raw(text), s.Names
	s.Names = func(i wasm.Index) string {
		if int(i) >= len(s.Types) {
			return other(i)
		}
		return spelled[ends[i]:ends[i+1]]
	}
}

// Index spells a reference to an entry.
func (s *Symbols) Index(space wasm.Space, i wasm.Index) string {
	return string(s.append(nil, space, i))
}

func (s *Symbols) append(out []byte, space wasm.Space, i wasm.Index) []byte {
	name := ""
	switch {
	case int(i) >= s.Len(space):
	case space != wasm.TypeSpace:
		name = s.Items[space][i].Name
	case s.Types[i].Kind == wasm.TupleKind:
		return append(out, spell.Clause("tuple", s.Names.Words(s.Types[i].Results))...)
	default:
		name = s.Types[s.Declaration(i)].Name
	}
	return appendName(out, name, uint32(s.Numbers.Of(space, i)))
}

// appendType adds a space and the clause that names a type. An implicit one has none, since its number follows from the text.
func (s *Symbols) appendType(out []byte, i wasm.Index) []byte {
	if int(i) < len(s.Types) && s.Types[s.Declaration(i)].Implicit {
		return out
	}
	return append(append(append(out, " (type "...), s.Names(i)...), ')')
}

func appendName(out []byte, name string, number uint32) []byte {
	if name == "" {
		return appendNumber(out, uint64(number))
	}
	return spell.AppendID(out, name)
}

// appendNumber is quick for the small numbers that most code has.
func appendNumber(out []byte, n uint64) []byte {
	switch {
	case n < 10:
		return append(out, '0'+byte(n))
	case n < 100:
		return append(out, '0'+byte(n/10), '0'+byte(n%10))
	}
	return strconv.AppendUint(out, n, 10)
}

// Speller spells the instructions of a body, which it must be given in order.
type Speller struct {
	*Symbols
	Body *wasm.Body
	// Marked says for which blocks, by their order, a comment stands in for a missing label.
	Marked []bool

	out       []byte
	blocks    []block
	opened    int
	innermost map[string]int // the depth of the block that each label means
}

type block struct {
	label    string
	shadowed int
	marked   bool
}

// Start prepares for a body.
func (s *Speller) Start(symbols *Symbols, body *wasm.Body) {
	if s.Symbols != symbols {
		s.innermost = map[string]int{}
	}
	s.Symbols, s.Body, s.Marked, s.blocks, s.opened = symbols, body, s.Marked[:0], s.blocks[:0], 0
}

// Skip passes over an instruction.
func (s *Speller) Skip(in *wasm.Instr) {
	if last := len(s.blocks) - 1; in.Op.Closes() && last >= 0 {
		if b := s.blocks[last]; b.label != "" {
			s.innermost[b.label] = b.shadowed
		}
		s.blocks = s.blocks[:last]
	} else if in.Op.Opens() {
		b := block{label: s.Body.Label(in), marked: s.opened < len(s.Marked) && s.Marked[s.opened]}
		if b.label != "" {
			b.shadowed, s.innermost[b.label] = s.innermost[b.label], last+2
		}
		s.blocks, s.opened = append(s.blocks, b), s.opened+1
	}
}

// Append adds an instruction's name and immediates to out.
func (s *Speller) Append(out []byte, in *wasm.Instr) []byte {
	info := in.Op.Info()
	out = append(out, info.Name...)
	switch { // the commonest, which need none of the speller's state
	case info.Form == wasm.PlainForm && !info.Ordered && !in.Op.Closes():
		return out
	case info.A == wasm.LocalSpace:
		return appendName(append(out, ' '), s.Body.LocalName(wasm.Index(in.A)), in.A)
	case info.Form == wasm.I32Form && int32(in.B) >= 0:
		return appendNumber(append(out, ' '), uint64(in.B))
	}
	if s.out = out; in.Op.Closes() {
		s.Skip(in)
	}
	if info.Form != wasm.MemoryForm && info.Ordered {
		s.order(in)
	}
	if info.Form != wasm.PlainForm {
		s.immediates(in, info)
	}
	if in.Op.Opens() {
		s.Skip(in)
	}
	return s.out
}

func (s *Speller) word(text string) {
	if text != "" {
		s.out = append(append(s.out, ' '), text...)
	}
}

func (s *Speller) number(prefix string, n uint64) {
	s.out = appendNumber(append(s.out, prefix...), n)
}

func (s *Speller) index(space wasm.Space, i uint32) {
	switch s.out = append(s.out, ' '); space {
	case wasm.LabelSpace:
		s.label(i)
	default:
		s.out = s.append(s.out, space, wasm.Index(i))
	}
}

func (s *Speller) label(relative uint32) {
	depth := len(s.blocks) - int(relative)
	switch {
	case depth > 0 && s.blocks[depth-1].label != "" && s.innermost[s.blocks[depth-1].label] == depth:
		s.out = spell.AppendID(s.out, s.blocks[depth-1].label)
	case depth > 0 && s.blocks[depth-1].marked:
		s.number("", uint64(relative))
		s.mark(depth)
	default:
		s.number("", uint64(relative))
	}
}

func (s *Speller) mark(depth int) {
	s.number(" (;@", uint64(depth))
	s.out = append(s.out, ";)"...)
}

func (s *Speller) valueType(t wasm.Type) { s.out = s.Names.AppendType(append(s.out, ' '), t) }

// typeUse spells a function type as a block or an indirect call has it.
func (s *Speller) typeUse(i wasm.Index) {
	if s.out = s.appendType(s.out, i); int(i) < len(s.Types) && s.Types[i].Kind == wasm.FuncKind {
		s.out = s.Names.AppendSignature(s.out, &s.Types[s.Declaration(i)])
	}
}

func (s *Speller) order(in *wasm.Instr) {
	if in.Lane != 0 {
		if s.word(wasm.Orders[in.Lane&0xF]); in.Lane > 0xF && in.Op.Info().Form != wasm.MemoryForm {
			s.word(wasm.Orders[in.Lane>>4])
		}
	}
}

func (s *Speller) immediates(in *wasm.Instr, info *wasm.Info) {
	switch t := wasm.Type(in.A); info.Form {
	case wasm.IndicesForm:
		s.indices(in, info)
	case wasm.I32Form:
		s.out = strconv.AppendInt(append(s.out, ' '), int64(int32(in.B)), 10)
	case wasm.I64Form:
		s.out = strconv.AppendInt(append(s.out, ' '), int64(in.Wide()), 10)
	case wasm.F32Form:
		s.out = appendFloat(append(s.out, ' '), float64(math.Float32frombits(in.B)), uint64(in.B), 32)
	case wasm.F64Form:
		s.out = appendFloat(append(s.out, ' '), math.Float64frombits(in.Wide()), in.Wide(), 64)
	case wasm.V128Form:
		s.word("i32x4")
		for _, word := range s.Body.List(in) {
			s.out = hex.AppendEncode(append(s.out, " 0x"...), binary.BigEndian.AppendUint32(nil, word))
		}
	case wasm.ShuffleForm:
		for _, lane := range s.Body.Bytes(in) {
			s.number(" ", uint64(lane))
		}
	case wasm.StringForm:
		s.word(spell.String(string(s.Body.Bytes(in))))
	case wasm.LaneForm:
		s.number(" ", uint64(in.Lane))
	case wasm.LabelsForm:
		for _, label := range s.Body.List(in) {
			s.index(wasm.LabelSpace, label)
		}
	case wasm.TupleForm:
		if s.number(" ", uint64(in.A)); in.Op == wasm.OpTupleExtract {
			s.number(" ", uint64(in.B))
		}
	case wasm.CountForm:
		s.index(info.A, in.A)
		s.number(" ", uint64(in.B))
	case wasm.IndirectForm:
		s.storage(info.B, in.B)
		s.typeUse(wasm.Index(in.A))
	case wasm.MemoryForm:
		s.memoryArgument(in, info)
	case wasm.BlockForm, wasm.TryTableForm:
		s.block(in)
	case wasm.ResumeForm:
		s.index(info.A, in.A)
		s.clauses(in)
	case wasm.HeapForm:
		s.out = s.Names.AppendHeap(append(s.out, ' '), t)
	case wasm.RefForm, wasm.PopForm:
		s.valueType(t)
	case wasm.SelectForm:
		s.result(t)
	case wasm.BranchCastForm:
		s.index(wasm.LabelSpace, in.A)
		s.valueType(wasm.Type(in.B))
		s.valueType(wasm.Type(in.C))
	}
}

func (s *Speller) isFirst(space wasm.Space, i uint32) bool {
	return s.Numbers.Of(space, wasm.Index(i)) == 0
}

// storage spells a table or memory, unless it is the one that may be left out.
func (s *Speller) storage(space wasm.Space, i uint32) {
	if !s.isFirst(space, i) || space == wasm.TableSpace && s.Len(space) > 1 {
		s.index(space, i)
	}
}

func (s *Speller) indices(in *wasm.Instr, info *wasm.Info) {
	switch {
	case info.A.IsStorage() && info.B == wasm.NoSpace:
		s.storage(info.A, in.A)
	case info.A.IsStorage() && s.isFirst(info.A, in.A) && s.isFirst(info.B, in.B):
	case info.B.IsStorage() && !info.A.IsStorage():
		s.storage(info.B, in.B)
		s.index(info.A, in.A)
	case info.B == wasm.FieldSpace:
		s.index(info.A, in.A)
		name := ""
		if int(in.A) < len(s.Types) {
			if fields := s.Types[s.Declaration(wasm.Index(in.A))].Fields; int(in.B) < len(fields) {
				name = fields[in.B].Name
			}
		}
		s.out = appendName(append(s.out, ' '), name, in.B)
	default:
		if s.index(info.A, in.A); info.B != wasm.NoSpace {
			s.index(info.B, in.B)
		}
	}
}

func (s *Speller) memoryArgument(in *wasm.Instr, info *wasm.Info) {
	if info.A == wasm.TypeSpace {
		s.out = s.appendType(s.out, wasm.Index(in.A))
	} else {
		s.storage(info.A, in.A)
	}
	if info.Ordered {
		s.order(in)
	}
	if in.Wide() != 0 {
		s.number(" offset=", in.Wide())
	}
	if in.Align != info.Align {
		s.number(" align=", 1<<in.Align)
	}
	if info.Lanes > 0 {
		s.number(" ", uint64(in.Lane))
	}
}

func (s *Speller) result(t wasm.Type) {
	if t != wasm.Void {
		s.out = s.Names.AppendClause(s.out, "result", []wasm.Type{t})
	}
}

func (s *Speller) block(in *wasm.Instr) {
	if label := s.Body.Label(in); label != "" {
		s.out = spell.AppendID(append(s.out, ' '), label)
	} else if s.opened < len(s.Marked) && s.Marked[s.opened] {
		s.mark(len(s.blocks) + 1)
	}
	for _, note := range s.Body.NotesOf(in) {
		if note.Kind == wasm.AliasNote {
			s.word(spell.Naming("", note.Text))
		}
	}
	if t := wasm.Type(in.A); t.IsList() {
		s.typeUse(t.Index())
	} else {
		s.result(t)
	}
	if in.Op == wasm.OpTryTable {
		s.clauses(in)
	}
}

func (s *Speller) clauses(in *wasm.Instr) {
	for clause := range s.Body.Clauses(in) {
		switch kind := clause.Kind(); {
		case kind == wasm.ThrownHere:
			s.index(wasm.TagSpace, *clause.Tag())
			continue
		case kind < wasm.OnSuspend:
			s.word("(" + wasm.CatchKeywords[kind])
		default:
			s.word("(on")
		}
		if tag := clause.Tag(); tag != nil {
			s.index(wasm.TagSpace, *tag)
		}
		if label := clause.Label(); label != nil {
			s.index(wasm.LabelSpace, *label)
		} else {
			s.word("switch")
		}
		s.out = append(s.out, ')')
	}
}

// appendFloat writes the shortest decimal that reads back as the same bits.
func appendFloat(out []byte, value float64, bits uint64, size int) []byte {
	fraction := 52
	if size == 32 {
		fraction = 23
	}
	if bits>>(size-1) != 0 {
		out = append(out, '-')
	}
	switch payload, magnitude := bits&(1<<fraction-1), math.Abs(value); {
	case math.IsInf(value, 0):
		return append(out, "inf"...)
	case math.IsNaN(value) && payload == 1<<(fraction-1):
		return append(out, "nan"...)
	case math.IsNaN(value):
		return strconv.AppendUint(append(out, "nan:0x"...), payload, 16)
	case magnitude == 0 || 1e-4 <= magnitude && magnitude < 1e16:
		return strconv.AppendFloat(out, magnitude, 'f', -1, size)
	default:
		return strconv.AppendFloat(out, magnitude, 'e', -1, size)
	}
}
