package types

import (
	"encoding/binary"
	"slices"

	"wattle/analysis/slab"
	"wattle/analysis/wasm"
	"wattle/analysis/words"
)

// shapes remembers the rec groups that have been seen.
type shapes struct {
	alike  map[int]int // the lengths of the groups; one that is alone in its length needs no key
	keys   words.Names
	firsts []first // by the number of a key
}

// first is the first group of a shape, whose types are known by their indices plus an offset.
type first struct {
	group  []wasm.Index
	offset wasm.Index
}

// GroupLengths counts the rec groups of each length above one.
func GroupLengths(modules ...*wasm.Module) map[int]int {
	counts := map[int]int{}
	for _, m := range modules {
		for _, group := range m.Groups {
			if len(group) > 1 {
				counts[len(group)]++
			}
		}
	}
	return counts
}

func newShapes(modules ...*wasm.Module) *shapes {
	count := len(modules[0].Groups)
	return &shapes{GroupLengths(modules...), words.NewNames(count), make([]first, 0, count)}
}

// identify gives each type the identity of the first that is the same, or else its own index plus an offset.
func (s *Store) identify(seen *shapes, groups [][]wasm.Index, offset wasm.Index) []wasm.Index {
	m, ids := s.module, make([]wasm.Index, len(s.info))
	for i := range ids {
		ids[i] = wasm.Index(i) + offset
	}
	var key []byte
	var own int32
	relative := func(i wasm.Index) (wasm.Index, bool) {
		if !s.exists(i) {
			return i, false
		}
		if s.info[i].merged {
			i = m.Declaration(i)
		}
		if target := &s.info[i]; target.group == own && own != noGroup {
			return wasm.Index(target.position), true
		}
		return ids[i], false
	}
	for _, group := range groups {
		if len(group) == 0 || len(group) > 1 && seen.alike[len(group)] == 1 || slices.ContainsFunc(group, func(i wasm.Index) bool { return s.info[i].broken }) {
			continue
		}
		key, own = key[:0], s.info[group[0]].group
		for _, member := range group {
			key = AppendShape(key, &m.Types[member], relative)
		}
		n := int(seen.keys.Intern(key, int32(len(seen.firsts))))
		if n == len(seen.firsts) {
			seen.firsts = append(seen.firsts, first{group, offset})
		}
		for position, i := range group {
			ids[i] = seen.firsts[n].group[position] + seen.firsts[n].offset
		}
	}
	for i := range ids {
		if s.info[i].merged {
			ids[i] = ids[m.Declaration(wasm.Index(i))]
		}
	}
	return ids
}

// Identities numbers the types of two valid modules, tuples too, so that two have one number exactly if they are the same.
func Identities(a, b *Store) (ofA, ofB []wasm.Index) {
	withTuples := func(m *wasm.Module) [][]wasm.Index {
		groups := slices.Clip(m.Groups)
		for i := range m.Types {
			if m.Types[i].Kind == wasm.TupleKind {
				groups = append(groups, []wasm.Index{wasm.Index(i)})
			}
		}
		return groups
	}
	seen := newShapes(a.module, b.module)
	ofA = a.identify(seen, withTuples(a.module), 0)
	return ofA, b.identify(seen, withTuples(b.module), wasm.Index(len(ofA)))
}

// AppendShape adds def to the key of its rec group. Groups with equal keys are the same.
// identify gives a type's position, if it is in that group, and otherwise its identity.
func AppendShape(key []byte, def *wasm.TypeDef, identify func(wasm.Index) (id wasm.Index, inGroup bool)) []byte {
	const bytesEach = 5
	key = slab.Grown(key, bytesEach*(8+len(def.Supers)+len(def.Params)+len(def.Results)+len(def.Fields)))
	add := func(t wasm.Type, flag bool) {
		inGroup := false
		if t.HasIndex() {
			var id wasm.Index
			id, inGroup = identify(t.Index())
			t = t.WithIndex(id)
		}
		key = append(binary.LittleEndian.AppendUint32(key, uint32(t)), bit(flag)<<1|bit(inGroup))
	}
	key = append(key, byte(def.Kind), bit(def.Open)<<1|bit(def.Shared))
	for _, n := range []int{len(def.Supers), len(def.Params), len(def.Results), len(def.Fields)} {
		key = binary.AppendUvarint(key, uint64(n))
	}
	for _, super := range def.Supers {
		add(wasm.RefTo(super), false)
	}
	for _, t := range [...]wasm.Type{def.Describes, def.Descriptor, def.Function} {
		add(t, false)
	}
	for _, t := range def.Params {
		add(t, false)
	}
	for _, t := range def.Results {
		add(t, false)
	}
	for _, field := range def.Fields {
		add(field.Type, field.Mutable)
	}
	return key
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}
