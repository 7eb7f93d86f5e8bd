package wasm

// OpSet is a set of instructions, for a loop that looks only at those.
type OpSet [1 << 10]uint8

// OpsWhere returns the set of instructions whose row is wanted.
func OpsWhere(wanted func(Op, *Info) bool) *OpSet {
	var set OpSet
	for i := range table {
		if wanted(Op(i), &table[i]) {
			set[i] = 1
		}
	}
	return &set
}

// Has reports whether op is in the set.
func (set *OpSet) Has(op Op) bool { return set.Count(op) != 0 }

// Count is 1 if op is in the set, and otherwise 0.
func (set *OpSet) Count(op Op) uint8 { return set[op%Op(len(set))] }

// Any reports whether one of some instructions is in the set.
func (set *OpSet) Any(instrs []Instr) bool {
	for n := range instrs {
		if set.Has(instrs[n].Op) {
			return true
		}
	}
	return false
}

// In yields the position of each instruction that is in the set. It takes no branch for the
// others, since a processor cannot predict one, and that would cost more than most loops do.
func (set *OpSet) In(instrs []Instr) func(yield func(int32) bool) {
	return func(yield func(int32) bool) { set.find(instrs, yield) }
}

func (set *OpSet) find(instrs []Instr, yield func(int32) bool) {
	var found [64]uint8
	for first := 0; first < len(instrs); first += len(found) {
		run, n := instrs[first:min(first+len(found), len(instrs))], uint(0)
		for i := range run {
			found[n%uint(len(found))] = uint8(i)
			n += uint(set.Count(run[i].Op))
		}
		for _, i := range found[:n] {
			if !yield(int32(first) + int32(i)) {
				return
			}
		}
	}
}
