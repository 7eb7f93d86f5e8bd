package syntax

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

func (p *Parser) immediates(info *wasm.Info, in *wasm.Instr) {
	if info.Ordered && info.Form != wasm.MemoryForm {
		p.order(info, in)
	}
	switch info.Form {
	case wasm.IndicesForm:
		p.indices(info, in)
	case wasm.I32Form:
		in.SetWide(p.number(parseInteger, 32, "an integer"))
	case wasm.I64Form:
		in.SetWide(p.number(parseInteger, 64, "an integer"))
	case wasm.F32Form:
		in.SetWide(p.number(parseFloat, 32, "a float"))
	case wasm.F64Form:
		in.SetWide(p.number(parseFloat, 64, "a float"))
	case wasm.V128Form:
		p.vectorConstant(in)
	case wasm.ShuffleForm:
		p.lanes(in, parseUnsigned, 8, "a lane index")
	case wasm.LaneForm:
		in.Lane = p.lane()
	case wasm.LabelsForm:
		p.list(in, func() {
			for p.extra(p.label()); p.atIndex(); {
				p.extra(p.label())
			}
		})
	case wasm.CountForm:
		in.A, in.B = uint32(p.index(info.A)), uint32(p.number(parseUnsigned, 32, "a count"))
	case wasm.IndirectForm:
		in.B = p.storage(info.B, p.atIndex(), in)
		in.A = uint32(p.useType(p.typeUse(false)))
	case wasm.MemoryForm:
		p.memoryArgument(info, in)
	case wasm.BlockForm:
		in.A = uint32(p.blockType())
	case wasm.TryTableForm:
		in.A = uint32(p.blockType())
		p.list(in, p.catchClauses)
	case wasm.HeapForm:
		in.A = uint32(p.heapType().OrNull())
	case wasm.RefForm:
		in.A = uint32(p.refType())
	case wasm.SelectForm:
		p.selectType(in)
	case wasm.BranchCastForm:
		in.A, in.B, in.C = p.label(), uint32(p.refType()), uint32(p.refType())
	case wasm.ResumeForm:
		in.A = uint32(p.index(info.A))
		p.list(in, func() { p.handlers(in.Op) })
	case wasm.StringForm:
		if p.tok.Kind != String {
			p.expected("a string")
		}
		p.f.Body.SetBytes(in, []byte(Unquote(p.word())))
		p.next()
	case wasm.TupleForm:
		if in.A = uint32(p.number(parseUnsigned, 16, "the size of the tuple")); in.Op == wasm.OpTupleExtract {
			in.B = uint32(p.number(parseUnsigned, 16, "an index"))
		}
	}
}

// noteExactCasts tells exact types that test something from those that Binaryen may have inferred.
// It also infers the cast of a new object to its own type, which so speaks for neither.
func (p *Parser) noteExactCasts() {
	name := func(index wasm.Index) string {
		n, _ := RefOf(index)
		return p.f.Refs[n].Span.In(p.text)
	}
	code, casts := p.f.Body.Instrs, 0
	for n, in := range code {
		target := wasm.Type(in.A)
		if form := in.Op.Info().Form; form == wasm.BranchCastForm {
			target = wasm.Type(in.C)
		} else if form != wasm.RefForm {
			continue
		}
		if !target.IsExact() {
			continue
		}
		casts++
		operand := code[max(n-1, 0)]
		if operand.Op == wasm.OpPop {
			operand = code[max(n-2, 0)]
		}
		if !operand.Op.Allocates() || name(wasm.Index(operand.A)) != name(target.Index()) {
			p.f.Uses |= wasm.CustomDescriptors
		}
	}
	if p.exacts > casts {
		p.f.Uses |= wasm.InferredTypes
	}
}

// order reads a memory order, if one is next.
func (p *Parser) order(info *wasm.Info, in *wasm.Instr) {
	n := slices.Index(wasm.Orders, strings.Replace(p.word(), "_", "", 1)) // the proposal's text has seq_cst and acq_rel
	if p.tok.Kind != Word || n < 0 {
		return
	}
	p.next()
	if in.Lane = uint8(n); strings.Contains(info.Name, ".rmw") && (p.keyword(wasm.Orders[n]) || info.Form == wasm.MemoryForm) {
		in.Lane |= in.Lane << 4
	}
	if n > 0 && info.Feature == wasm.Threads {
		p.f.Uses |= wasm.AcquireRelease
	}
}

// pop reads a pop, under any of its spellings, and tells a catch's payload from a Poppy operand.
func (p *Parser) pop(in *wasm.Instr) {
	old, isOld := strings.CutSuffix(p.word(), ".pop")
	switch p.next(); {
	case isOld:
		in.A = uint32(valueTypes.Of(old))
	case p.tok.Kind == Word && p.word() == "unreachable":
		p.fail(diag.MisplacedPop, p.tok.Span(), "a `pop` names the type of a value, and is never unreachable")
	default:
		in.A = uint32(p.variableType())
	}
	in.Origin.End = uint32(p.prevEnd)
	if code := p.f.Body.Instrs; len(code) > 0 && code[len(code)-1].Op == wasm.OpCatch {
		in.B, p.f.Uses = 1, p.f.Uses|wasm.PayloadPops
	} else {
		p.f.Uses |= wasm.StackPops
	}
}

func (p *Parser) handlers(op wasm.Op) {
	if op == wasm.OpResumeThrow {
		p.extra(wasm.ThrownHere, uint32(p.index(wasm.TagSpace)), 0)
	}
	for p.open("on") {
		if tag := uint32(p.index(wasm.TagSpace)); p.keyword("switch") {
			p.extra(wasm.OnSwitch, tag, 0)
		} else {
			p.extra(wasm.OnSuspend, tag, p.label())
		}
		p.close()
	}
}

// indices reads one or two indices. That of a table or memory comes first, and may be left out.
func (p *Parser) indices(info *wasm.Info, in *wasm.Instr) {
	switch {
	case info.A == wasm.LocalSpace:
		p.note(wasm.LocalSpace, in.Op)
		in.A = p.local()
	case info.A == wasm.LabelSpace:
		in.A = p.label()
	case info.A.IsStorage():
		present := p.atIndex()
		if in.A = p.storage(info.A, present, in); info.B != wasm.NoSpace {
			in.B = p.storage(info.B, present, in)
		}
	case info.B.IsStorage():
		ahead := Parser{lexer: p.lexer}
		ahead.next()
		in.B = p.storage(info.B, p.atIndex() && ahead.atIndex(), in)
		in.A = uint32(p.index(info.A))
	default:
		if in.A = uint32(p.index(info.A)); info.B != wasm.NoSpace {
			in.B = uint32(p.index(info.B))
		}
	}
}

func (p *Parser) storage(space wasm.Space, present bool, in *wasm.Instr) uint32 {
	return uint32(p.optionalIndex(space, present, int(in.Origin.Start)))
}

func (p *Parser) local() uint32 {
	if p.tok.Kind != ID {
		at := p.tok.Span()
		n := uint32(p.number(parseUnsigned, 32, "a local"))
		if n >= uint32(wasm.Unresolved) {
			p.fail(diag.UnknownIndex, at, "there is no local %d", n)
		}
		return n
	}
	n, ok := p.members.Of(NameOf(p.word()))
	if p.f.LocalRefs = p.f.LocalRefs || !ok || p.params < 0; !ok {
		return uint32(p.index(wasm.LocalSpace)) // reported with the other undefined names
	}
	at := p.tok.Span()
	if p.next(); p.params < 0 {
		return uint32(p.refer(Ref{Span: at, Value: uint32(n), Space: wasm.LocalSpace, Form: AfterParams}))
	}
	return uint32(n)
}

func (p *Parser) label() uint32 {
	if p.note(wasm.LabelSpace, 0); p.tok.Kind != ID {
		return uint32(p.number(parseUnsigned, 32, "a label"))
	}
	depth, ok := p.depthOf(NameOf(p.word()))
	if !ok && p.draft != nil {
		p.next()
		return uint32(wasm.Unresolved)
	}
	if !ok {
		problem := p.report(diag.UndefinedName, p.tok.Span(), "no enclosing block has the label %s", excerpt(p.word()))
		if meant := diag.Nearest(NameOf(p.word()), p.openLabels); len(meant) > 2 && IsPlainName(meant) {
			problem.Suggest("$" + meant)
		}
		panic(bailout{})
	}
	p.next()
	return uint32(p.depth) - uint32(depth)
}

func (p *Parser) depthOf(label string) (depth int32, open bool) {
	depth, _ = p.labels.Of(label)
	return depth, depth > 0
}

func (p *Parser) openLabels(yield func(string) bool) {
	for label := range p.labels.All {
		if _, open := p.depthOf(label); open && !yield(label) {
			return
		}
	}
}

func (p *Parser) extra(list ...uint32) { p.f.Body.Extra = append(p.f.Body.Extra, list...) }

// list makes what read adds to Extra the list of in.
func (p *Parser) list(in *wasm.Instr, read func()) {
	in.B = uint32(len(p.f.Body.Extra))
	read()
	in.C = uint32(len(p.f.Body.Extra)) - in.B
}

func (p *Parser) catchClauses() {
	for p.tok.Kind == Open {
		flags := slices.Index(wasm.CatchKeywords, p.word())
		if flags < 0 {
			return
		}
		p.next()
		var tag wasm.Index
		if flags&wasm.CatchAll == 0 {
			tag = p.index(wasm.TagSpace)
		}
		p.extra(uint32(flags), uint32(tag), p.label())
		p.close()
	}
}

func (p *Parser) selectType(in *wasm.Instr) {
	if !p.atOpen("result") {
		return
	}
	p.types = p.types[:0]
	p.typeLists("result")
	if in.B, in.C = uint32(len(p.types)), 1; in.B > 0 {
		in.A = uint32(p.types[0])
	}
}

func (p *Parser) lane() uint8 { return uint8(p.number(parseUnsigned, 8, "a lane index")) }

func (p *Parser) memoryArgument(info *wasm.Info, in *wasm.Instr) {
	hasMemory := p.atIndex()
	if info.Lanes > 0 && p.atNumber() { // a lone number is the lane
		ahead := Parser{lexer: p.lexer}
		ahead.next()
		hasMemory = ahead.atNumber() || ahead.atSetting("offset=") || ahead.atSetting("align=")
	}
	if in.Align = info.Align; info.OnArray != 0 && p.open("type") {
		in.Op, in.A, p.f.Uses = info.OnArray, uint32(p.index(wasm.TypeSpace)), p.f.Uses|wasm.Multibyte
		p.close()
	} else {
		in.A = p.storage(info.A, hasMemory, in)
	}
	if info.Ordered {
		p.order(info, in)
	}
	if p.atSetting("offset=") {
		in.SetWide(p.setting("offset="))
	}
	if at := p.tok.Span(); p.atSetting("align=") {
		align := p.setting("align=")
		if bits.OnesCount64(align) != 1 {
			p.fail(diag.LiteralRange, at, "an alignment must be a power of two")
		}
		in.Align = uint8(bits.TrailingZeros64(align))
	}
	if info.Lanes > 0 {
		in.Lane = p.lane()
	}
}

func (p *Parser) atSetting(key string) bool {
	return p.tok.Kind == Word && strings.HasPrefix(p.word(), key)
}

func (p *Parser) setting(key string) uint64 {
	p.tok.word += len(key)
	return p.number(parseUnsigned, 64, "an unsigned integer")
}

func (p *Parser) vectorConstant(in *wasm.Instr) {
	for i, shape := range []string{"i8x16", "i16x8", "i32x4", "i64x2", "f32x4", "f64x2"} {
		if !p.keyword(shape) {
			continue
		}
		if shape[0] == 'i' {
			p.lanes(in, parseInteger, 8<<i, "an integer")
		} else {
			p.lanes(in, parseFloat, 2<<i, "a float")
		}
		return
	}
	p.expected("a shape, such as `i32x4`")
}

// lanes reads 128 bits, in lanes of the given size.
func (p *Parser) lanes(in *wasm.Instr, parse func(string, int) (uint64, numberStatus), size int, what string) {
	var vector [16 + 8]byte
	for at := 0; at < 16; at += size / 8 {
		binary.LittleEndian.PutUint64(vector[at:], p.number(parse, size, what))
	}
	p.f.Body.SetBytes(in, vector[:16])
}
