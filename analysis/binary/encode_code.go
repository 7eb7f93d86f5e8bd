package binary

import (
	"encoding/binary"

	"wattle/analysis/wasm"
)

// codeWriter writes instructions.
type codeWriter struct {
	writer
	strings  map[string]int
	usesData bool
}

// Sizer measures code, reusing its memory.
type Sizer struct{ w codeWriter }

// Size returns how many bytes instructions of a body take. Those that only a dialect has take none.
func (s *Sizer) Size(body *wasm.Body, instrs ...wasm.Instr) int {
	s.w.out = s.w.out[:0]
	for n := range instrs {
		s.w.instr(body, &instrs[n])
	}
	return len(s.w.out)
}

// Function returns how many bytes a body takes with its locals.
func (s *Sizer) Function(body *wasm.Body) int {
	s.Size(body, body.Instrs...)
	s.w.locals(body.Locals)
	return len(s.w.out)
}

func (w *codeWriter) locals(locals []wasm.Type) {
	runs := 0
	for n := range locals {
		if n == 0 || locals[n] != locals[n-1] {
			runs++
		}
	}
	w.count(runs)
	for len(locals) > 0 {
		n := 1
		for n < len(locals) && locals[n] == locals[0] {
			n++
		}
		w.count(n)
		w.valueType(locals[0])
		locals = locals[n:]
	}
}

func (w *codeWriter) instrs(body *wasm.Body, instrs []wasm.Instr) {
	for n := range instrs {
		w.instr(body, &instrs[n])
	}
}

func (w *codeWriter) instr(body *wasm.Body, in *wasm.Instr) {
	info := in.Op.Info()
	code := info.Code
	switch {
	case code == wasm.NoCode:
		return
	case info.Form == wasm.RefForm && wasm.Type(in.A).Nullable():
		code++
	case info.Form == wasm.SelectForm && in.C != 0:
		code = typedSelect
	}
	if code <= 0xFF {
		w.out = append(w.out, byte(code))
	} else {
		w.out = binary.AppendUvarint(append(w.out, byte(code>>16)), uint64(uint16(code)))
	}
	if info.Ordered && info.Form != wasm.MemoryForm {
		w.byte(in.Lane)
	}
	if info.A == wasm.LocalSpace { // a third of all code
		w.uint(uint64(in.A))
	} else if info.Form != wasm.PlainForm {
		w.immediates(body, in, info)
	}
}

func (w *codeWriter) immediates(body *wasm.Body, in *wasm.Instr, info *wasm.Info) {
	switch t := wasm.Type(in.A); info.Form {
	case wasm.IndicesForm, wasm.IndirectForm, wasm.CountForm:
		if w.uint(uint64(in.A)); info.B != wasm.NoSpace || info.Form == wasm.CountForm {
			w.uint(uint64(in.B))
		}
		w.usesData = w.usesData || info.A == wasm.DataSpace || info.B == wasm.DataSpace
	case wasm.I32Form:
		w.int(int64(int32(in.B)))
	case wasm.I64Form:
		w.int(int64(in.Wide()))
	case wasm.F32Form:
		w.out = binary.LittleEndian.AppendUint32(w.out, in.B)
	case wasm.F64Form:
		w.out = binary.LittleEndian.AppendUint64(w.out, in.Wide())
	case wasm.V128Form, wasm.ShuffleForm:
		w.byte(body.Bytes(in)...)
	case wasm.StringForm:
		w.count(w.strings[string(body.Bytes(in))])
	case wasm.LaneForm:
		w.byte(in.Lane)
	case wasm.LabelsForm:
		w.count(int(in.C) - 1)
		for _, label := range body.List(in) {
			w.uint(uint64(label))
		}
	case wasm.MemoryForm:
		w.memoryArgument(in, info)
	case wasm.BlockForm:
		w.valueType(t)
	case wasm.TryTableForm:
		w.valueType(t)
		w.clauses(body, in)
	case wasm.ResumeForm:
		w.uint(uint64(in.A))
		w.clauses(body, in)
	case wasm.HeapForm, wasm.RefForm:
		w.heapType(t)
	case wasm.SelectForm:
		if in.C != 0 {
			w.valueTypes([]wasm.Type{t})
		}
	case wasm.BranchCastForm:
		source, target := wasm.Type(in.B), wasm.Type(in.C)
		w.byte(flag(source.Nullable(), 1) | flag(target.Nullable(), 2))
		w.uint(uint64(in.A))
		w.heapType(source)
		w.heapType(target)
	}
}

func (w *codeWriter) clauses(body *wasm.Body, in *wasm.Instr) {
	rest := *in
	if in.Op == wasm.OpResumeThrow {
		w.uint(uint64(*wasm.Clause(body.List(in)).Tag()))
		rest.B, rest.C = in.B+wasm.ClauseWords, in.C-wasm.ClauseWords
	}
	w.count(int(rest.C) / wasm.ClauseWords)
	for clause := range body.Clauses(&rest) {
		w.byte(byte(clause.Kind() &^ wasm.OnSuspend))
		for _, slot := range []*uint32{clause.Tag(), clause.Label()} {
			if slot != nil {
				w.uint(uint64(*slot))
			}
		}
	}
}

func (w *codeWriter) memoryArgument(in *wasm.Instr, info *wasm.Info) {
	isArray, ordered := info.A == wasm.TypeSpace, info.Ordered && in.Lane != 0
	w.byte(in.Align | flag(isArray, onArray) | flag(!isArray && in.A != 0, hasMemory) | flag(ordered, hasOrder))
	if !isArray && in.A != 0 {
		w.uint(uint64(in.A))
	}
	if ordered {
		w.byte(in.Lane)
	}
	if w.uint(in.Wide()); isArray {
		w.uint(uint64(in.A))
	}
	if info.Lanes > 0 {
		w.byte(in.Lane)
	}
}
