package facts

import (
	"math/bits"

	"wattle/analysis/slab"
)

// seen numbers keys in the order in which they come. Unlike a map, it is as
// small as the body at hand needs, whatever it once held, and so stays in the cache.
type seen struct {
	slots []int32 // one more than the number of a key
	keys  []key
}

type key struct{ a, b uint64 }

func (s *seen) reset(room int) {
	s.slots, s.keys = slab.Zeroed(s.slots, 32<<bits.Len(uint(room/16))), s.keys[:0]
}

// find returns the number of a key, and whether it had one before.
func (s *seen) find(k key) (int, bool) {
	const mix = 0x9E3779B97F4A7C15
	for at := int((k.a*mix + k.b) * mix >> 33); ; at++ {
		switch slot := &s.slots[at&(len(s.slots)-1)]; {
		case *slot == 0:
			s.keys = slab.Append(s.keys, k)
			if *slot = int32(len(s.keys)); 2*len(s.keys) > len(s.slots) {
				s.grow()
			}
			return len(s.keys) - 1, false
		case s.keys[*slot-1] == k:
			return int(*slot - 1), true
		}
	}
}

func (s *seen) grow() {
	keys := s.keys
	s.reset(len(s.slots))
	for _, k := range keys {
		s.find(k)
	}
}
