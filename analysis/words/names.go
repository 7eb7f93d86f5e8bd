package words

import (
	"hash/maphash"
	"unsafe"

	"wattle/analysis/slab"
)

// Hash stands for a name in any Names. A parser can compute it while the name is in the processor's cache.
type Hash uint32

var seed = maphash.MakeSeed()

// HashOf returns the hash of a name.
func HashOf(name string) Hash { return Hash(maphash.String(seed, name)) | 1 }

// Names gives each name a number. The zero value is empty.
type Names struct {
	slots []slot
	count int
}

type slot struct {
	name   string
	hash   Hash // 0 if the slot is free
	number int32
}

// NewNames returns one with room for some names.
func NewNames(room int) Names { return Names{slots: slab.Table[slot](room + room/2 + 1)} }

// Len returns how many names there are.
func (t *Names) Len() int { return t.count }

// Reset empties t. It drops a large table, because clearing costs its size each time.
func (t *Names) Reset() {
	if len(t.slots) > 256 {
		t.slots = nil
	} else if t.count > 0 {
		clear(t.slots)
	}
	t.count = 0
}

// probe returns the slot that has a name, or would get it.
func (t *Names) probe(name string, hash Hash) *slot {
	for at := int(uint64(hash) * uint64(len(t.slots)) >> 32); ; at++ {
		if at == len(t.slots) {
			at = 0
		}
		if s := &t.slots[at]; s.hash == 0 || s.hash == hash && s.name == name {
			return s
		}
	}
}

// Find returns the number of a name.
func (t *Names) Find(name string, hash Hash) (number int32, ok bool) {
	if t.count == 0 {
		return 0, false
	}
	s := t.probe(name, hash)
	return s.number, s.hash != 0
}

// Of is Find for a name whose hash is not at hand.
func (t *Names) Of(name string) (number int32, ok bool) { return t.Find(name, HashOf(name)) }

// Add returns where the number of a name is kept, until the next call. A new name gets the one that is given.
func (t *Names) Add(name string, hash Hash, number int32) *int32 {
	if old := t.slots; t.count+t.count/2+1 >= len(old) {
		t.slots = slab.Table[slot](max(2*len(old), 32))
		for _, s := range old {
			if s.hash != 0 {
				*t.probe(s.name, s.hash) = s
			}
		}
	}
	s := t.probe(name, hash)
	if s.hash == 0 {
		s.name, s.hash, s.number = name, hash, number
		t.count++
	}
	return &s.number
}

// Intern is Add for a name in a buffer, which it copies if that is new.
func (t *Names) Intern(name []byte, number int32) int32 {
	view := unsafe.String(unsafe.SliceData(name), len(name))
	hash := HashOf(view)
	if known, ok := t.Find(view, hash); ok {
		return known
	}
	return *t.Add(string(name), hash, number)
}

// All yields the names, in no order.
func (t *Names) All(yield func(string) bool) {
	for _, s := range t.slots {
		if s.hash != 0 && !yield(s.name) {
			return
		}
	}
}
