package facts

// seen remembers the position of each key. Unlike a map, it is emptied at no
// cost, whatever it once held, and bodies are many and mostly small.
type seen struct {
	slots []slot
	round uint32
	count int
}

type slot struct {
	key      [2]uint64
	round    uint32
	position int32
}

func (s *seen) reset() { s.round, s.count = s.round+1, 0 }

// find returns the position of a key, which becomes the one given if the key is new.
func (s *seen) find(key [2]uint64, position int) (int, bool) {
	if 2*s.count >= len(s.slots) {
		old := s.slots
		s.slots, s.count = make([]slot, max(2*len(old), 1<<8)), 0
		for _, each := range old {
			if each.round == s.round {
				s.find(each.key, int(each.position))
			}
		}
	}
	const mix = 0x9E3779B97F4A7C15
	for n := int((key[0]*mix+key[1])*mix>>33) & (len(s.slots) - 1); ; n = (n + 1) & (len(s.slots) - 1) {
		if at := &s.slots[n]; at.round != s.round {
			*at, s.count = slot{key, s.round, int32(position)}, s.count+1
			return position, false
		} else if at.key == key {
			return int(at.position), true
		}
	}
}
