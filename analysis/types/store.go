// Package types decides identity and subtyping among the types of one module.
//
// Identity is iso-recursive: two types are the same when they hold the same
// position in rec groups of the same shape. The canonical index of a type is that
// of its first declaration, so a store needs no identifiers of its own.
package types

import (
	"encoding/binary"
	"slices"

	"wattle/analysis/wasm"
)

// Store is immutable. It accepts any module, valid or not.
type Store struct {
	module *wasm.Module
	info   []info
}

type info struct {
	canonical wasm.Index
	parent    wasm.Index // canonical, or Unresolved
	group     int32
	position  int32 // in its group
	depth     int32
	// A canonical type's subtypes are those whose order lies in [order, order+size).
	order, size int32
	vague       bool // it or an ancestor has an error, so its supertypes are not all known
}

const noGroup = -1

// NewStore canonicalizes the types of m.
func NewStore(m *wasm.Module) *Store {
	s := &Store{m, make([]info, len(m.Types))}
	for i := range s.info {
		s.info[i] = info{canonical: wasm.Index(i), parent: wasm.Unresolved, group: noGroup, order: -1}
	}
	for g, group := range m.Groups {
		for position, i := range group {
			s.info[i] = info{canonical: i, parent: wasm.Unresolved, group: int32(g), position: int32(position)}
		}
	}
	seen := make(map[string][]wasm.Index, len(m.Groups))
	canonical := make([]wasm.Index, 0, len(m.Types))
	var key []byte
	for _, group := range m.Groups {
		key = s.appendKey(key[:0], group)
		first, repeated := seen[string(key)]
		if !repeated {
			seen[string(key)] = group
			canonical = append(canonical, group...)
		}
		for position, i := range group {
			if repeated {
				s.info[i].canonical = first[position]
			} else {
				s.link(i)
			}
		}
	}
	s.number(canonical)
	for i := range m.Types {
		if m.Types[i].Merged {
			s.info[i] = s.info[m.Types[i].Into]
		}
	}
	return s
}

// declared returns what is known of the declaration that i stands for.
func (s *Store) declared(i wasm.Index) *info { return &s.info[s.module.Declaration(i)] }

func (s *Store) appendKey(key []byte, group []wasm.Index) []byte {
	for _, member := range group {
		key = AppendShape(key, &s.module.Types[member], func(i wasm.Index) (wasm.Index, bool) {
			if !s.exists(i) {
				return i, false
			}
			if target := s.declared(i); target.group != s.info[member].group {
				return target.canonical, false
			}
			return wasm.Index(s.declared(i).position), true
		})
		if s.module.Types[member].Kind == wasm.BrokenKind {
			key = binary.AppendUvarint(key, uint64(member))
		}
	}
	return key
}

// AppendShape adds def to the key of its rec group. Groups with equal keys are the same.
// identify gives a type's position, if it is in that group, and otherwise its identity.
func AppendShape(key []byte, def *wasm.TypeDef, identify func(wasm.Index) (id wasm.Index, inGroup bool)) []byte {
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

func (s *Store) link(i wasm.Index) {
	def, own := &s.module.Types[i], &s.info[i]
	own.vague = def.Kind == wasm.BrokenKind || len(def.Supers) > 1
	if len(def.Supers) == 0 {
		return
	}
	if super := def.Supers[0]; s.exists(super) && s.Precedes(super, i) {
		own.parent = s.declared(super).canonical
		own.depth = s.info[own.parent].depth + 1
		own.vague = own.vague || s.info[own.parent].vague
	} else {
		own.vague = true
	}
}

// number lays the subtype forest out in preorder. Parents come before their children.
func (s *Store) number(canonical []wasm.Index) {
	for _, c := range slices.Backward(canonical) {
		own := &s.info[c]
		if own.size++; own.parent != wasm.Unresolved {
			s.info[own.parent].size += own.size
		}
	}
	var nextRoot int32
	nextChild := make([]int32, len(s.info))
	for _, i := range canonical {
		own, next := &s.info[i], &nextRoot
		if own.parent != wasm.Unresolved {
			next = &nextChild[own.parent]
		}
		own.order, nextChild[i] = *next, *next+1
		*next += own.size
	}
}

func (s *Store) exists(i wasm.Index) bool { return int(i) < len(s.info) }

// Def returns the definition of type i, or nil if it does not exist or is broken.
func (s *Store) Def(i wasm.Index) *wasm.TypeDef {
	if !s.exists(i) || s.module.Types[i].Kind == wasm.BrokenKind {
		return nil
	}
	return &s.module.Types[i]
}

// Written reports whether type i is in a rec group, or stands for one that is.
func (s *Store) Written(i wasm.Index) bool { return s.info[i].group != noGroup }

// Signature returns the function type of a continuation type, or nil if an error hides it.
func (s *Store) Signature(cont *wasm.TypeDef) *wasm.TypeDef {
	if def := s.Def(cont.Function.Index()); def != nil && def.Kind == wasm.FuncKind {
		return def
	}
	return nil
}

// Canon returns t naming the first declaration of its type.
func (s *Store) Canon(t wasm.Type) wasm.Type {
	if t.HasIndex() {
		return t.WithIndex(s.Canonical(t.Index()))
	}
	return t
}

// Canonical returns the first declaration of the type that i declares.
func (s *Store) Canonical(i wasm.Index) wasm.Index { return s.info[i].canonical }

// Parent returns the canonical supertype of i, if it has one.
func (s *Store) Parent(i wasm.Index) (wasm.Index, bool) {
	parent := s.info[s.Canonical(i)].parent
	return parent, parent != wasm.Unresolved
}

// Depth returns how many supertypes i has.
func (s *Store) Depth(i wasm.Index) int { return int(s.info[s.Canonical(i)].depth) }

// Group returns the number of i's rec group, and its position there.
func (s *Store) Group(i wasm.Index) (group, position int) {
	return int(s.info[i].group), int(s.info[i].position)
}

// Precedes reports whether a is declared before b.
func (s *Store) Precedes(a, b wasm.Index) bool {
	x, y := s.declared(a), s.declared(b)
	return x.group < y.group || x.group == y.group && x.position < y.position
}

// Distinct yields each canonical type, supertypes first.
func (s *Store) Distinct(yield func(wasm.Index) bool) {
	for _, group := range s.module.Groups {
		for _, i := range group {
			if s.Canonical(i) == i && !yield(i) {
				return
			}
		}
	}
}

// Root returns the topmost type that has field n of type i. All that are below it share the field.
func (s *Store) Root(i wasm.Index, n int) wasm.Index {
	for parent, ok := s.Parent(i); ok && s.Def(parent) != nil && n < len(s.Def(parent).Fields); parent, ok = s.Parent(i) {
		i = parent
	}
	return s.Canonical(i)
}
