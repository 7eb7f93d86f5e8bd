// Package slab cuts many small slices that live equally long from a few large ones.
package slab

import "unsafe"

// Of hands out slices of T. The zero value is ready, and wastes nothing if it is used only once.
type Of[T any] struct {
	free  []T
	given int
}

// Make returns n zero values, or nil for none.
func (s *Of[T]) Make(n int) []T {
	if n == 0 {
		return nil
	}
	if n > len(s.free) && !s.refill(n) {
		return make([]T, n)
	}
	made := s.free[:n:n]
	s.free = s.free[n:]
	return made
}

// refill reports false if n values are better off on their own.
func (s *Of[T]) refill(n int) bool {
	const mostBytes = 32 << 10
	size := min(s.given, mostBytes/int(unsafe.Sizeof(s.free[0])))
	if s.given += n; n > size/8 {
		return false
	}
	s.free, s.given = make([]T, size), s.given+size
	return true
}

// Clone returns a copy of a list, or nil for an empty one.
func (s *Of[T]) Clone(list []T) []T {
	n := len(list)
	if n == 0 {
		return nil
	}
	if n > len(s.free) && !s.refill(n) {
		return append([]T(nil), list...)[:n:n]
	}
	copied := s.Make(n)
	copy(copied, list)
	return copied
}

// New returns a pointer to a copy of a value.
func (s *Of[T]) New(value *T) *T { return &s.Clone(unsafe.Slice(value, 1))[0] }

// Arena hands out slices of T that all end their lives at the next Reset.
type Arena[T any] struct{ memory []T }

// Make returns n zero values.
func (a *Arena[T]) Make(n int) []T {
	if n > cap(a.memory)-len(a.memory) {
		a.memory = make([]T, 0, max(2*cap(a.memory), n, 16))
	}
	start := len(a.memory)
	a.memory = a.memory[:start+n]
	made := a.memory[start : start+n : start+n]
	clear(made)
	return made
}

// Reset makes the memory free for use again.
func (a *Arena[T]) Reset() { a.memory = a.memory[:0] }

// Emptied returns an empty list with room for n values, in the memory of an old one if that will do.
// Unlike slices.Grow it leaves new memory untouched, so a generous guess costs nothing.
func Emptied[T any](old []T, n int) []T {
	if n <= cap(old) {
		return old[:0]
	}
	return make([]T, 0, max(n, 2*cap(old)))
}

// Zeroed returns n zero values, in the memory of an old list if that will do.
func Zeroed[T any](old []T, n int) []T { return append(Emptied(old, n), make([]T, n)...) }

// Grown returns a list with room for n more values. It doubles, where append would copy a long list ever more often.
func Grown[T any](list []T, n int) []T {
	if n <= cap(list)-len(list) {
		return list
	}
	return append(Emptied(list, len(list)+n), list...)
}

// Append is append for a list that may get very long.
func Append[T any](list []T, value T) []T { return append(Grown(list, 1), value) }

// Table returns n zero values that will be read before they are written. It writes them once, since
// a fresh page that is read first faults twice, and the second time stops every core.
func Table[T any](n int) []T {
	table := make([]T, n)
	clear(table)
	return table
}
