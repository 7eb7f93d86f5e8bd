package binary

import (
	"fmt"
	"unicode/utf8"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

// reader reads values from a range of a file. An error unwinds it, as a *Diagnostic.
type reader struct {
	data string // the file up to the end of the range
	pos  int
	uses wasm.Features
}

// attempt runs read, and returns its error.
func attempt(read func()) (failure *Diagnostic) {
	defer func() {
		if cause := recover(); cause != nil {
			var ok bool
			if failure, ok = cause.(*Diagnostic); !ok {
				panic(cause)
			}
		}
	}()
	read()
	return nil
}

func (r *reader) failAt(pos int, format string, args ...any) {
	panic(&Diagnostic{Offset: pos, Code: diag.MalformedBinary, Message: fmt.Sprintf(format, args...)})
}

// failOn fails at the byte that was just read.
func (r *reader) failOn(what string) {
	r.failAt(r.pos-1, "0x%02X is not %s", r.data[r.pos-1], what)
}

func (r *reader) done() bool { return r.pos == len(r.data) }

func (r *reader) byte() byte {
	if r.pos >= len(r.data) {
		panic(&Diagnostic{Offset: len(r.data), Code: diag.MalformedBinary, Message: "unexpected end: more bytes were needed here"})
	}
	r.pos++
	return r.data[r.pos-1]
}

// skip passes over a byte, if it is next.
func (r *reader) skip(b byte) bool {
	found := !r.done() && r.data[r.pos] == b
	if found {
		r.pos++
	}
	return found
}

func (r *reader) flags(allowed byte, what string) byte {
	flags := r.byte()
	if flags&^allowed != 0 {
		r.failOn(what)
	}
	return flags
}

func (r *reader) bytes(n uint32) string {
	if left := len(r.data) - r.pos; int(n) > left {
		r.failAt(r.pos, "unexpected end: %s should follow, but only %d do", diag.Count(int(n), "byte"), left)
	}
	r.pos += int(n)
	return r.data[r.pos-int(n) : r.pos]
}

func (r *reader) name() string {
	name := r.bytes(r.u32())
	if !utf8.ValidString(name) {
		panic(&Diagnostic{Offset: r.pos - len(name), Code: diag.InvalidEncoding, Message: "a name must be valid UTF-8"})
	}
	return name
}

// sized returns a reader for the bytes that a size introduces, and passes over them.
func (r *reader) sized() reader {
	contents := r.bytes(r.u32())
	return reader{data: r.data[:r.pos], pos: r.pos - len(contents)}
}

func (r *reader) u32() uint32 {
	if r.pos < len(r.data) && r.data[r.pos] < 0x80 {
		r.pos++
		return uint32(r.data[r.pos-1])
	}
	return uint32(r.leb(32, false))
}

// leb reads an integer of at most size bits. A signed one is extended to 64.
func (r *reader) leb(size uint, signed bool) (value uint64) {
	for start, shift := r.pos, uint(0); ; shift += 7 {
		b := r.byte()
		if value |= uint64(b&0x7F) << shift; shift+7 >= size {
			r.checkLast(start, b, size-shift, size, signed)
		}
		if b < 0x80 {
			if signed && b&0x40 != 0 {
				value |= ^uint64(0) << (shift + 7)
			}
			return value
		}
	}
}

// checkLast checks the last byte that an integer may have, of which some bits count.
func (r *reader) checkLast(start int, b byte, bits, size uint, signed bool) {
	if signed {
		bits--
	}
	if rest := b >> bits; b >= 0x80 {
		r.failAt(start, "this integer has too many bytes for %d bits", size)
	} else if rest != 0 && (!signed || rest != 0x7F>>bits) {
		r.failAt(start, "this integer is too large for %d bits", size)
	}
}

// count reads the length of a vector. Each entry takes a byte, which bounds what is allocated for them.
func (r *reader) count() int {
	start := r.pos
	n := r.u32()
	if left := len(r.data) - r.pos; int(n) > left {
		r.failAt(start, "unexpected end: %d entries are declared, but only %s left", n, diag.Count(left, "byte"))
	}
	return int(n)
}

// countUpTo is count for a list that has a limit.
func (r *reader) countUpTo(limit int, message string) int {
	start := r.pos
	n := r.count()
	if n > limit {
		panic(&Diagnostic{Offset: start, Code: diag.TooLarge, Message: message})
	}
	return n
}

// index reads an index. One too large for a module is still out of range afterwards.
func (r *reader) index() wasm.Index { return bounded(uint64(r.u32())) }

func bounded(index uint64) wasm.Index { return wasm.Index(min(index, uint64(wasm.Unresolved-1))) }

var builtins = func() (byCode [256]wasm.Type) {
	for _, builtin := range wasm.Builtins {
		byCode[builtin.Code] = builtin.Type
	}
	return byCode
}()

// atIndex reports whether the signed integer that comes next is not a type's code.
func (r *reader) atIndex() bool { return r.done() || r.data[r.pos]&0xC0 != 0x40 }

func (r *reader) typeIndex() wasm.Index {
	start := r.pos
	index := int64(r.leb(33, true))
	if index < 0 {
		r.failAt(start, "a type index cannot be negative")
	}
	return bounded(uint64(index))
}

func (r *reader) heapType() wasm.Type {
	if r.atIndex() {
		return wasm.RefTo(r.typeIndex())
	}
	if r.skip(exactCode) {
		r.uses |= wasm.CustomDescriptors
		return wasm.RefTo(r.index()).Exact()
	}
	shared := r.skip(sharedCode)
	heap := builtins[r.byte()]
	if !heap.IsRef() {
		r.failOn("a heap type")
	}
	r.uses |= heap.WithShared(shared).OrNull().Features()
	return heap.WithShared(shared)
}

func (r *reader) storageType() wasm.Type {
	switch code := r.byte(); {
	case code == refCode || code == refNullCode:
		return r.heapType().WithNull(code == refNullCode)
	case code == sharedCode || builtins[code].IsRef():
		r.pos--
		return r.heapType().OrNull()
	case builtins[code] == wasm.Void:
		r.failOn("a type")
	}
	return builtins[r.data[r.pos-1]]
}

func (r *reader) valueType() wasm.Type {
	t := r.storageType()
	if t.IsPacked() {
		r.failOn("a value type")
	}
	return t
}

func (r *reader) refType() wasm.Type {
	t := r.storageType()
	if !t.IsRef() {
		r.failOn("a reference type")
	}
	return t
}

func (r *reader) valueTypes() []wasm.Type {
	types := make([]wasm.Type, r.countUpTo(diag.MaxValues, diag.TooManyValuesMessage))
	for n := range types {
		types[n] = r.valueType()
	}
	return types
}
