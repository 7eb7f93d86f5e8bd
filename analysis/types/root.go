package types

import "wattle/analysis/wasm"

// Root returns the topmost type that has field n of type i. All that are below it share the field.
func (s *Store) Root(i wasm.Index, n int) wasm.Index {
	for parent, ok := s.Parent(i); ok && s.Def(parent) != nil && n < len(s.Def(parent).Fields); parent, ok = s.Parent(i) {
		i = parent
	}
	return s.Canonical(i)
}
