// Package types decides identity and subtyping among the types of one module.
//
// Identity is iso-recursive: two types are the same when they hold the same
// position in rec groups of the same shape. The canonical index of a type is that
// of its first declaration, so a store needs no identifiers of its own.
package types

import (
	"slices"

	"wattle/analysis/wasm"
)

// Store is immutable. It accepts any module, valid or not.
type Store struct {
	module    *wasm.Module
	canonical []wasm.Index // apart from the rest, since it is read most
	info      []info
}

type info struct {
	group    int32
	position int32 // in its group
	merged   bool
	lineage  // that of the canonical type
}

type lineage struct {
	parent wasm.Index // canonical, or Unresolved
	depth  int32
	// A type's subtypes are those whose order lies in [order, order+size).
	order, size int32
	above       wasm.Type // the nearest abstract heap type
	broken      bool
	vague       bool // it or an ancestor has an error, so its supertypes are not all known
}

const noGroup = -1

// NewStore canonicalizes the types of m.
func NewStore(m *wasm.Module) *Store {
	s := &Store{module: m, info: make([]info, len(m.Types))}
	for i := range s.info {
		def := &m.Types[i]
		s.info[i] = info{noGroup, 0, def.Merged, lineage{parent: wasm.Unresolved, order: -1, above: kindHeaps[def.Kind].WithShared(def.Shared), broken: def.Kind == wasm.BrokenKind}}
	}
	for g, group := range m.Groups {
		for position, i := range group {
			s.info[i].group, s.info[i].position = int32(g), int32(position)
		}
	}
	s.canonical = s.identify(newShapes(m), m.Groups, 0)
	canonical := make([]wasm.Index, 0, len(m.Types))
	for i := range s.Distinct {
		canonical = append(canonical, i)
		s.link(i)
	}
	s.number(canonical)
	for i, first := range s.canonical {
		if first != wasm.Index(i) {
			s.info[i].lineage = s.info[first].lineage
		}
		if s.info[i].merged {
			s.info[i].group, s.info[i].position = s.declared(wasm.Index(i)).group, s.declared(wasm.Index(i)).position
		}
	}
	return s
}

// declared returns what is known of the declaration that i stands for.
func (s *Store) declared(i wasm.Index) *info { return &s.info[s.module.Declaration(i)] }

func (s *Store) link(i wasm.Index) {
	def, own := &s.module.Types[i], &s.info[i]
	own.vague = def.Kind == wasm.BrokenKind || len(def.Supers) > 1
	if len(def.Supers) == 0 {
		return
	}
	if super := def.Supers[0]; s.exists(super) && s.Precedes(super, i) {
		own.parent = s.canonical[s.module.Declaration(super)]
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
	if !s.exists(i) || s.info[i].broken {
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
func (s *Store) Canonical(i wasm.Index) wasm.Index { return s.canonical[i] }

// Parent returns the canonical supertype of i, if it has one.
func (s *Store) Parent(i wasm.Index) (wasm.Index, bool) {
	parent := s.info[i].parent
	return parent, parent != wasm.Unresolved
}

// Depth returns how many supertypes i has.
func (s *Store) Depth(i wasm.Index) int { return int(s.info[i].depth) }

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
