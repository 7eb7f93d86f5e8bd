package wasm

// names finds an instruction's row from a few bytes of its name. Text has millions of
// instructions, and a map would hash every byte of each.
type names [1 << 11]struct {
	name string
	op   Op
}

// slot returns where a name is, or would go.
func (t *names) slot(name string) uint32 {
	n := len(name)
	if n == 0 {
		return 0
	}
	const mix = 0x9E3779B97F4A7C15
	sample := uint64(n) | uint64(name[n/8])<<8 | uint64(name[n/4])<<16 | uint64(name[n/2])<<24 | uint64(name[n*2/3])<<32 | uint64(name[max(n-3, 0)])<<40 | uint64(name[n-1])<<48
	for at := uint32(sample * mix >> 53); ; at = (at + 1) % uint32(len(t)) {
		if known := t[at].name; known == name || known == "" {
			return at
		}
	}
}

// Named returns the instruction with a name that is known to be in the table.
func Named(name string) Op { return byName[byName.slot(name)].op }

// Lookup finds an instruction by its name.
func Lookup(name string) (Op, bool) {
	found := &byName[byName.slot(name)]
	return found.op, name != "" && found.name != ""
}
