// Package words looks up the keywords and names of a text. A dump has millions, and maps took a fifth of the time to check one.
package words

import (
	"encoding/binary"
	"math/bits"

	"wattle/analysis/slab"
)

// Keywords is a fixed vocabulary.
type Keywords[V any] struct {
	slots   []uint16 // one more than a position in entries
	entries []keyword[V]
}

type keyword[V any] struct {
	head, tail uint64
	text       string
	value      V
}

// NewKeywords returns one that can hold some words.
func NewKeywords[V any](most int) *Keywords[V] {
	return &Keywords[V]{slab.Table[uint16](4 << bits.Len(uint(most))), make([]keyword[V], 0, most)}
}

// Add gives a word its value, unless it has one.
func (k *Keywords[V]) Add(word string, value V) {
	head, tail := ends(word)
	if slot := k.slot(word, head, tail); *slot == 0 {
		k.entries = append(k.entries, keyword[V]{head, tail, word, value})
		*slot = uint16(len(k.entries))
	}
}

// Find returns the value of a word.
func (k *Keywords[V]) Find(word string) (value V, ok bool) {
	head, tail := ends(word)
	if n := *k.slot(word, head, tail); n != 0 {
		return k.entries[n-1].value, true
	}
	return value, false
}

// slot returns where a word is, or would go.
func (k *Keywords[V]) slot(word string, head, tail uint64) *uint16 {
	const mix = 0x9E3779B97F4A7C15
	for at := int((head ^ bits.RotateLeft64(tail, 29)) * mix >> 48); ; at++ {
		slot := &k.slots[at&(len(k.slots)-1)]
		if *slot == 0 {
			return slot
		}
		if e := &k.entries[*slot-1]; e.head == head && e.tail == tail && len(e.text) == len(word) && (len(word) <= 16 || e.text == word) {
			return slot
		}
	}
}

// Of returns the value of a word, or else the zero value.
func (k *Keywords[V]) Of(word string) V {
	value, _ := k.Find(word)
	return value
}

// ends returns the first and the last bytes of a word. With its length, they tell apart all words of up to 16 bytes.
func ends(word string) (head, tail uint64) {
	switch n := len(word); {
	case n >= 8:
		return Load(word, 0), Load(word, n-8)
	case n >= 4:
		return load32(word), load32(word[n-4:])
	case n > 0:
		return uint64(word[0]) | uint64(word[n/2])<<8, uint64(word[n-1])
	}
	return 0, 0
}

// Load returns the eight bytes at pos, the first lowest. It compiles to one instruction.
func Load(text string, pos int) uint64 { return binary.LittleEndian.Uint64([]byte(text[pos : pos+8])) }

func load32(text string) uint64 { return uint64(binary.LittleEndian.Uint32([]byte(text[:4]))) }
