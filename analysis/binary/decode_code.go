package binary

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"wattle/analysis/diag"
	"wattle/analysis/slab"
	"wattle/analysis/wasm"
)

// codeReader reads bodies. An instruction's origin is its range in the file.
type codeReader struct {
	reader
	*File
	codeStart uint32
	arms      []wasm.Op // what started the current arm of each open block
}

// opcodes holds one more than each instruction, by its prefix and then its code.
var opcodes = sync.OnceValue(func() *[2 + lastPrefix - firstPrefix][]wasm.Op {
	var tables [2 + lastPrefix - firstPrefix][]wasm.Op
	set := func(code uint32, op wasm.Op) {
		table := &tables[max(int(code>>16)-firstPrefix+1, 0)]
		if *table == nil {
			*table = make([]wasm.Op, 1<<9)
		}
		if slot := &(*table)[uint16(code)]; *slot == 0 {
			*slot = op + 1
		}
	}
	for op := range wasm.Ops {
		if info := op.Info(); info.Code != wasm.NoCode {
			if set(info.Code, op); info.Form == wasm.RefForm {
				set(info.Code+1, op)
			}
		}
	}
	set(typedSelect, wasm.OpSelect)
	return &tables
})

// Code is the wasm.Code of a file that Check found well-formed.
func (f *File) Code(owner wasm.Owner, into *wasm.Body) {
	r := codeReader{File: f}
	r.body(owner, into)
}

func (r *codeReader) body(owner wasm.Owner, into *wasm.Body) {
	into.Reset()
	at := r.entries[owner.Space][owner.Index]
	r.reader.data, r.pos = r.File.data[:at.end], int(at.code)
	switch {
	case at.code == 0:
	case owner.Space == wasm.FuncSpace:
		into.Instrs = slab.Emptied(into.Instrs, int(at.end-at.code)) // growing by steps would copy a large body several times
		r.locals(into)
		if r.expression(into); !r.done() {
			r.failAt(r.pos, "the function goes on after its final `end`")
		}
	case owner.Space == wasm.ElemSpace:
		r.elemSegment(&wasm.Item{}, into)
	case owner.Space == wasm.DataSpace:
		r.dataSegment(&wasm.Item{}, into)
	default:
		r.expression(into)
	}
	if names := r.inner[owner.Index]; names != nil && owner.Space == wasm.FuncSpace {
		names.attach(into)
	}
}

func (r *codeReader) locals(into *wasm.Body) {
	for range r.count() {
		start := r.pos
		count := int(r.u32())
		if len(into.Locals)+count > maxLocals {
			panic(&Diagnostic{Offset: start, Code: diag.TooLarge, Message: fmt.Sprintf("a function can have at most %d locals", maxLocals)})
		}
		into.Locals = slices.Grow(into.Locals, count)
		for t := r.valueType(); count > 0; count-- {
			into.Locals = append(into.Locals, t)
		}
	}
}

func (r *codeReader) placement(segment *wasm.Item, flags uint32, of wasm.Space, into *wasm.Body) {
	switch {
	case flags&notActive == 0:
		if segment.Mode, segment.Of = wasm.Active, of; flags&hasTarget != 0 {
			segment.Target = r.index()
		}
		r.expression(into)
	case flags&hasTarget != 0:
		segment.Mode = wasm.Declarative
	}
}

func (r *codeReader) segmentFlags(most uint32) uint32 {
	start := r.pos
	flags := r.u32()
	if flags > most {
		r.failAt(start, "%d is not a kind of segment", flags)
	}
	return flags
}

func (r *codeReader) dataSegment(segment *wasm.Item, into *wasm.Body) {
	r.placement(segment, r.segmentFlags(hasTarget), wasm.MemorySpace, into)
	into.Data = r.bytes(r.u32())
}

func (r *codeReader) elemSegment(segment *wasm.Item, into *wasm.Body) {
	flags := r.segmentFlags(notActive | hasTarget | expressions)
	r.placement(segment, flags, wasm.TableSpace, into)
	typed := flags&(notActive|hasTarget) != 0
	if flags&expressions != 0 {
		if segment.Type = wasm.Func.OrNull(); typed {
			segment.Type = r.refType()
		}
		for range r.count() {
			r.expression(into)
		}
		return
	}
	if segment.Type = wasm.Func; typed {
		r.flags(0, "a kind of element")
	}
	count := r.count()
	into.Instrs = slices.Grow(into.Instrs, 2*count)
	for range count {
		start := r.pos
		function := r.index()
		origin := wasm.Span{Start: uint32(start), End: uint32(r.pos)}
		into.Instrs = append(into.Instrs, wasm.Instr{Op: wasm.OpRefFunc, A: uint32(function), Origin: origin}, wasm.Instr{Op: wasm.OpEnd, Origin: origin})
	}
}

// expression reads instructions through the end that closes them.
func (r *codeReader) expression(into *wasm.Body) {
	tables := opcodes()
	for r.arms = append(r.arms[:0], wasm.OpEnd); len(r.arms) > 0; {
		r.shortInstrs(into)
		start, table := r.pos, tables[0]
		code := uint32(r.byte())
		if firstPrefix <= code && code <= lastPrefix {
			table, code = tables[code-firstPrefix+1], r.u32()
		}
		if int(code) >= len(table) || table[code] == 0 {
			r.failAt(start, "unknown opcode % X", r.reader.data[start:r.pos])
		}
		into.Instrs = append(into.Instrs, wasm.Instr{})
		in := &into.Instrs[len(into.Instrs)-1]
		in.Op = table[code] - 1
		info := in.Op.Info()
		if r.uses |= info.Feature; info.Form != wasm.PlainForm || info.Ordered {
			r.immediates(into, in, info, code)
		}
		if in.Origin = (wasm.Span{Start: uint32(start), End: uint32(r.pos)}); in.Op.Structural() {
			r.nest(in)
		}
	}
}

// short describes an instruction of Wasm 1.0 that has a one-byte opcode and at most one number.
type short struct {
	op   wasm.Op
	size uint8 // 0 if there is none such; 2 if it has a number
	i32  bool
}

var shorts = func() (byCode [256]short) {
	for op := range wasm.Ops {
		switch info := op.Info(); {
		case info.Code >= firstPrefix || info.Feature != 0 || op.Structural():
		case info.Form == wasm.PlainForm:
			byCode[info.Code] = short{op: op, size: 1}
		case info.Form == wasm.I32Form, info.Form == wasm.IndicesForm && info.B == wasm.NoSpace:
			byCode[info.Code] = short{op, 2, info.Form == wasm.I32Form}
		}
	}
	return byCode
}()

// shortInstrs reads a run of those whose number takes one byte. They are most of all code.
func (r *codeReader) shortInstrs(into *wasm.Body) {
	data, pos, instrs := r.reader.data, r.pos, into.Instrs
	for pos+1 < len(data) && len(instrs) < cap(instrs) {
		s, number := shorts[data[pos]], uint32(data[pos+1])
		if number *= uint32(s.size >> 1); s.size == 0 || number >= 0x80 {
			break
		}
		instrs = instrs[:len(instrs)+1]
		in := &instrs[len(instrs)-1]
		in.Op, in.Align, in.Lane, in.A, in.B, in.C = s.op, 0, 0, number, 0, 0
		if s.i32 {
			in.A, in.B = 0, uint32(int32(number<<25)>>25)
		}
		in.Origin.Start = uint32(pos)
		pos += int(s.size)
		in.Origin.End = uint32(pos)
	}
	r.pos, into.Instrs = pos, into.Instrs[:len(instrs)]
}

func (r *codeReader) nest(in *wasm.Instr) {
	switch last := len(r.arms) - 1; {
	case in.Op.Opens() && last == diag.MaxNesting:
		panic(&Diagnostic{Offset: int(in.Origin.Start), Code: diag.TooLarge, Message: diag.TooDeepMessage})
	case in.Op.Opens():
		r.arms = append(r.arms, in.Op)
	case !in.Op.Follows(r.arms[last]):
		r.failAt(int(in.Origin.Start), "no open block can take this `%s`", in.Op)
	case in.Op.Closes():
		r.arms = r.arms[:last]
	default:
		r.arms[last] = in.Op
	}
}

func (r *codeReader) immediates(body *wasm.Body, in *wasm.Instr, info *wasm.Info, code uint32) {
	if info.Ordered && info.Form != wasm.MemoryForm {
		r.order(in, info)
	}
	switch info.Form {
	case wasm.IndicesForm, wasm.IndirectForm:
		if in.A = uint32(r.index()); info.B != wasm.NoSpace {
			in.B = uint32(r.index())
		}
		if !r.hasCount && r.codeStart == 0 && (info.A == wasm.DataSpace || info.B == wasm.DataSpace) {
			r.failAt(r.pos-1, "`%s` needs the module to have a data count section", in.Op)
		}
	case wasm.I32Form:
		in.B = uint32(r.leb(32, true))
	case wasm.I64Form:
		in.SetWide(r.leb(64, true))
	case wasm.F32Form:
		in.B = binary.LittleEndian.Uint32([]byte(r.bytes(4)))
	case wasm.F64Form:
		in.SetWide(binary.LittleEndian.Uint64([]byte(r.bytes(8))))
	case wasm.V128Form, wasm.ShuffleForm:
		body.SetBytes(in, []byte(r.bytes(16)))
	case wasm.StringForm:
		start := r.pos
		n := int(r.u32())
		if n >= len(r.strings) {
			r.failAt(start, "there is no string %d", n)
		}
		body.SetBytes(in, []byte(r.strings[n]))
	case wasm.LaneForm:
		in.Lane = r.byte()
	case wasm.CountForm:
		in.A, in.B = uint32(r.index()), r.u32()
	case wasm.MemoryForm:
		r.memoryArgument(in, info)
	case wasm.BlockForm:
		in.A = uint32(r.blockType())
	case wasm.HeapForm:
		in.A = uint32(r.heapType().OrNull())
	case wasm.RefForm:
		in.A = uint32(r.heapType().WithNull(code != info.Code&0xFFFF))
	case wasm.SelectForm:
		r.selectType(in, code == typedSelect)
	case wasm.BranchCastForm:
		flags := r.flags(3, "the flags of a cast")
		in.A, in.B, in.C = r.u32(), uint32(r.heapType().WithNull(flags&1 != 0)), uint32(r.heapType().WithNull(flags&2 != 0))
	case wasm.LabelsForm, wasm.TryTableForm, wasm.ResumeForm:
		in.B = uint32(len(body.Extra))
		r.list(body, in)
		in.C = uint32(len(body.Extra)) - in.B
	}
}

func (r *codeReader) list(body *wasm.Body, in *wasm.Instr) {
	switch in.Op {
	case wasm.OpBrTable:
		for range r.count() + 1 {
			body.Extra = append(body.Extra, r.u32())
		}
	case wasm.OpTryTable:
		in.A = uint32(r.blockType())
		for range r.count() {
			r.clause(body, uint32(r.flags(wasm.CatchRef|wasm.CatchAll, "a kind of catch")))
		}
	default:
		if in.A = uint32(r.index()); in.Op == wasm.OpResumeThrow {
			r.clause(body, wasm.ThrownHere)
		}
		for range r.count() {
			r.clause(body, wasm.OnSuspend+uint32(r.flags(1, "a kind of handler")))
		}
	}
}

func (r *codeReader) clause(body *wasm.Body, kind uint32) {
	clause := wasm.Clause{kind, 0, 0}
	for _, slot := range []*uint32{clause.Tag(), clause.Label()} {
		if slot != nil {
			*slot = uint32(r.index())
		}
	}
	body.Extra = append(body.Extra, clause...)
}

func (r *codeReader) order(in *wasm.Instr, info *wasm.Info) {
	in.Lane = r.byte()
	if order := in.Lane & 0xF; int(order) >= len(wasm.Orders) || in.Lane>>4 != 0 && in.Lane>>4 != order {
		r.failOn("a memory order")
	}
	if in.Lane != 0 && info.Feature == wasm.Threads {
		r.uses |= wasm.AcquireRelease
	}
}

func (r *codeReader) memoryArgument(in *wasm.Instr, info *wasm.Info) {
	start := r.pos
	flags := r.u32()
	if flags >= 2*hasMemory {
		r.failAt(start, "%d is too large for the flags of a memory access", flags)
	}
	if flags&hasMemory != 0 {
		in.A = uint32(r.index())
	}
	// Any other flag is taken for an alignment, which is then too large.
	const alignments = 0xF
	switch in.Align = uint8(flags &^ hasMemory); {
	case in.Align&^alignments == hasOrder && info.Ordered:
		in.Align &= alignments
		r.order(in, info)
	case in.Align&^alignments == onArray && info.OnArray != 0 && r.Uses&wasm.GC != 0:
		in.Op, in.Align, r.uses = info.OnArray, in.Align&alignments, r.uses|wasm.Multibyte
	}
	if in.SetWide(r.leb(64, false)); in.Op.Info().A == wasm.TypeSpace {
		in.A = uint32(r.index())
	}
	if info.Lanes > 0 {
		in.Lane = r.byte()
	}
}

func (r *codeReader) blockType() wasm.Type {
	switch {
	case r.skip(emptyBlock):
		return wasm.Void
	case r.atIndex():
		return wasm.ListOf(r.typeIndex())
	}
	return r.valueType()
}

func (r *codeReader) selectType(in *wasm.Instr, typed bool) {
	if !typed {
		return
	}
	types := r.valueTypes()
	if in.B, in.C = uint32(len(types)), 1; len(types) > 0 {
		in.A = uint32(types[0])
	}
}
