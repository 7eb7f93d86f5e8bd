package snapshot

import (
	"reflect"
	"sync"
)

// PerHeader returns the one value of type T that belongs to a header, and so outlives edits to code.
func (s *Snapshot) PerHeader[T any](compute func() T) T { return once(&s.bound().derived, compute) }

// PerVersion returns the one value of type T that belongs to a snapshot.
func (s *Snapshot) PerVersion[T any](compute func() T) T { return once(&s.derived, compute) }

func once[T any](values *sync.Map, compute func() T) T {
	get, _ := values.LoadOrStore(reflect.TypeFor[T](), sync.OnceValue(compute))
	return get.(func() T)()
}
