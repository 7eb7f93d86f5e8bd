package facts

import "wattle/analysis/slab"

// seen remembers the position of each key. Unlike a map, it is emptied at no
// cost, whatever it once held, and bodies are many and mostly small.
type seen struct {
	slots []slot
	round uint32
	count int
}

type slot struct {
	key      uint64
	rest     uint32 // of the key
	round    uint32
	position int32
}

func (s *seen) reset() { s.round, s.count = s.round+1, 0 }

// find returns the position of a key, which becomes the one given if the key is new.
func (s *seen) find(key uint64, rest uint32, position int) (int, bool) {
	if 2*s.count >= len(s.slots) {
		s.grow()
	}
	const mix = 0x9E3779B97F4A7C15
	for n := int((key*mix+uint64(rest))*mix>>33) & (len(s.slots) - 1); ; n = (n + 1) & (len(s.slots) - 1) {
		if at := &s.slots[n]; at.round != s.round {
			at.key, at.rest, at.round, at.position = key, rest, s.round, int32(position)
			s.count++
			return position, false
		} else if at.key == key && at.rest == rest {
			return int(at.position), true
		}
	}
}

func (s *seen) grow() {
	old := s.slots
	s.slots, s.count = slab.Table[slot](max(2*len(old), 1<<8)), 0
	for _, each := range old {
		if each.round == s.round {
			s.find(each.key, each.rest, int(each.position))
		}
	}
}
