// Package slab cuts many small slices that live equally long from a few large ones.
package slab

import "unsafe"

// Of hands out slices of T. The zero value is ready, and wastes nothing if it is used only once.
type Of[T any] struct {
	free  []T
	given int
}

// Clone returns a copy of a list, or nil for an empty one.
func (s *Of[T]) Clone(list []T) []T {
	const mostBytes = 64 << 10
	n := len(list)
	if n == 0 {
		return nil
	}
	if n > len(s.free) {
		size := min(s.given, mostBytes/int(unsafe.Sizeof(list[0])))
		if s.given += n; n > size/8 {
			return append([]T(nil), list...)[:n:n]
		}
		s.free, s.given = make([]T, size), s.given+size
	}
	copied := s.free[:n:n]
	s.free = s.free[n:]
	copy(copied, list)
	return copied
}

// New returns a pointer to a copy of a value.
func (s *Of[T]) New(value *T) *T { return &s.Clone(unsafe.Slice(value, 1))[0] }
