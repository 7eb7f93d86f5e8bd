// Package words looks up the keywords and names of a text. A dump has millions, and maps took a fifth of the time to check one.
package words

import (
	"encoding/binary"
	"math/bits"
)

// Keywords is a fixed vocabulary of at most a thousand words.
type Keywords[V any] struct {
	slots   [1 << slotBits]uint16 // one more than a position in entries
	entries []keyword[V]
}

const slotBits = 12

type keyword[V any] struct {
	head, tail uint64
	text       string
	value      V
}

// NewKeywords returns one with room for some words.
func NewKeywords[V any](room int) *Keywords[V] {
	return &Keywords[V]{entries: make([]keyword[V], 0, room)}
}

// Add gives a word its value, unless it has one.
func (k *Keywords[V]) Add(word string, value V) {
	if _, known := k.Find(word); known {
		return
	}
	head, tail := ends(word)
	at := home(head, tail)
	for k.slots[at] != 0 {
		at = (at + 1) % (1 << slotBits)
	}
	k.entries = append(k.entries, keyword[V]{head, tail, word, value})
	k.slots[at] = uint16(len(k.entries))
}

// Find returns the value of a word.
func (k *Keywords[V]) Find(word string) (value V, ok bool) {
	head, tail := ends(word)
	for at := home(head, tail); k.slots[at] != 0; at = (at + 1) % (1 << slotBits) {
		if e := &k.entries[k.slots[at]-1]; e.head == head && e.tail == tail && len(e.text) == len(word) && (len(word) <= 16 || e.text == word) {
			return e.value, true
		}
	}
	return value, false
}

// Of returns the value of a word, or else the zero value.
func (k *Keywords[V]) Of(word string) V {
	value, _ := k.Find(word)
	return value
}

func home(head, tail uint64) uint64 {
	const mix = 0x9E3779B97F4A7C15
	return (head ^ bits.RotateLeft64(tail, 29)) * mix >> (64 - slotBits)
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
