package binary

import (
	"encoding/binary"

	"wattle/analysis/slab"
	"wattle/analysis/wasm"
)

// writer appends values to a buffer.
type writer struct{ out []byte }

func (w *writer) byte(bytes ...byte) { w.out = append(w.out, bytes...) }

func (w *writer) uint(n uint64) { w.out = binary.AppendUvarint(w.out, n) }

func (w *writer) count(n int) { w.uint(uint64(n)) }

func (w *writer) index(i wasm.Index) { w.uint(uint64(i)) }

func (w *writer) int(n int64) {
	for ; n < -0x40 || n >= 0x40; n >>= 7 {
		w.out = append(w.out, byte(n)|0x80)
	}
	w.out = append(w.out, byte(n)&0x7F)
}

func (w *writer) name(s string) {
	w.count(len(s))
	w.out = append(w.out, s...)
}

func (w *writer) sized(contents []byte) {
	w.count(len(contents))
	w.out = append(w.out, contents...)
}

func (w *writer) heapType(t wasm.Type) {
	switch {
	case t.IsExact():
		w.byte(exactCode)
		w.index(t.Index())
	case t.HasIndex():
		w.int(int64(t.Index()))
	case t.IsShared():
		w.byte(sharedCode, t.Builtin().Code)
	default:
		w.byte(t.Builtin().Code)
	}
}

// valueType writes a value, storage or block type.
func (w *writer) valueType(t wasm.Type) {
	switch {
	case t == wasm.Void:
		w.byte(emptyBlock)
		return
	case !t.Defaultable():
		w.byte(refCode)
	case t.IsRef() && t.HasIndex():
		w.byte(refNullCode)
	}
	w.heapType(t)
}

func (w *writer) valueTypes(types []wasm.Type) {
	w.count(len(types))
	for _, t := range types {
		w.valueType(t)
	}
}

// vector collects the entries of a section or subsection.
type vector struct {
	writer
	entries int
}

// next counts an entry, and returns where to write it.
func (v *vector) next() *writer {
	if v.entries++; len(v.out) == 0 {
		v.out = append(v.out, make([]byte, binary.MaxVarintLen32)...) // room for the count
	}
	const room = 64
	v.out = slab.Grown(v.out, room)
	return &v.writer
}

func (v *vector) reset() { v.out, v.entries = v.out[:0], 0 }

// contents returns the vector's bytes, or nothing if it is empty.
func (v *vector) contents() []byte {
	if v.entries == 0 {
		return nil
	}
	count := binary.AppendUvarint(make([]byte, 0, binary.MaxVarintLen32), uint64(v.entries))
	contents := v.out[binary.MaxVarintLen32-len(count):]
	copy(contents, count)
	return contents
}

func (w *writer) section(id byte, contents []byte) {
	if contents != nil {
		w.byte(id)
		w.sized(contents)
	}
}

func (w *writer) custom(name, data string) {
	var contents writer
	contents.name(name)
	w.byte(0)
	w.count(len(contents.out) + len(data))
	w.out = append(append(w.out, contents.out...), data...)
}
