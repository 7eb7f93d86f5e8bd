package types

import "wattle/analysis/wasm"

// Sub reports whether a value of type a may stand where b is expected. A type
// whose definition has an error matches anything that it might.
func (s *Store) Sub(a, b wasm.Type) bool { return a == b || s.sub(a, b) }

func (s *Store) sub(a, b wasm.Type) bool {
	if a == wasm.Bottom {
		return true
	}
	if !a.IsRef() || !b.IsRef() || a.Nullable() && !b.Nullable() {
		return false
	}
	a, b = a.NonNull(), b.NonNull()
	switch {
	case a == b || a == wasm.BottomRef || s.unknown(a) || s.unknown(b):
		return true
	case b.IsExact() && a.HasIndex():
		return a.IsExact() && s.Canonical(a.Index()) == s.Canonical(b.Index())
	case a.HasIndex() && b.HasIndex():
		x, y := &s.info[a.Index()], &s.info[b.Index()]
		return y.order <= x.order && x.order < y.order+y.size || x.vague
	case a.HasIndex() && s.info[a.Index()].above == b, !a.HasIndex() && a == s.Bottom(b):
		return true
	}
	for a != wasm.Void && a != b {
		a = s.abstractParent(a)
	}
	return a == b
}

func (s *Store) unknown(t wasm.Type) bool { return t.HasIndex() && s.Def(t.Index()) == nil }

// Shared reports whether values of type t may cross threads.
func (s *Store) Shared(t wasm.Type) bool {
	if t.HasIndex() {
		return s.unknown(t) || s.module.Types[t.Index()].Shared
	}
	return !t.IsRef() || t.IsShared()
}

// Same reports whether a and b are one type.
func (s *Store) Same(a, b wasm.Type) bool { return s.Sub(a, b) && s.Sub(b, a) }

// AllSub reports whether two lists match, element by element.
func (s *Store) AllSub(a, b []wasm.Type) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range a {
		if !s.Sub(a[i], b[i]) {
			return false
		}
	}
	return true
}

// abstractParent returns the nearest abstract heap type above heap, or Void.
func (s *Store) abstractParent(heap wasm.Type) wasm.Type {
	if heap.HasIndex() {
		return s.info[heap.Index()].above
	}
	switch heap.WithShared(false) {
	case wasm.I31, wasm.Struct, wasm.Array:
		return wasm.Eq.WithShared(heap.IsShared())
	case wasm.Eq:
		return wasm.Any.WithShared(heap.IsShared())
	case wasm.String:
		return wasm.Extern.WithShared(heap.IsShared())
	}
	return wasm.Void
}

var kindHeaps = [wasm.TupleKind + 1]wasm.Type{
	wasm.FuncKind: wasm.Func, wasm.StructKind: wasm.Struct, wasm.ArrayKind: wasm.Array, wasm.ContKind: wasm.Cont,
}

var hierarchies = [...]struct{ top, bottom wasm.Type }{
	{wasm.Any, wasm.None}, {wasm.Func, wasm.NoFunc}, {wasm.Extern, wasm.NoExtern}, {wasm.Exn, wasm.NoExn},
	{wasm.Cont, wasm.NoCont}, {wasm.Waitqueue, wasm.NoWaitqueue},
}

func (s *Store) hierarchy(t wasm.Type) (top, bottom wasm.Type) {
	heap := t.NonNull()
	if s.unknown(heap) {
		return heap, heap
	}
	for above := s.abstractParent(heap); above != wasm.Void; above = s.abstractParent(heap) {
		heap = above
	}
	for _, h := range hierarchies {
		if plain := heap.WithShared(false); plain == h.top || plain == h.bottom {
			return h.top.WithShared(heap.IsShared()), h.bottom.WithShared(heap.IsShared())
		}
	}
	return heap, heap
}

// Castable reports whether a cast can test for the reference t.
func (s *Store) Castable(t wasm.Type) bool { return s.Top(t).WithShared(false) != wasm.Cont }

// Top returns the heap type above all those related to the reference t.
func (s *Store) Top(t wasm.Type) wasm.Type {
	top, _ := s.hierarchy(t)
	return top
}

// Bottom returns the heap type below all those related to the reference t.
func (s *Store) Bottom(t wasm.Type) wasm.Type {
	_, bottom := s.hierarchy(t)
	return bottom
}

// IsBottom reports whether the reference t can only be null, or nothing at all.
func (s *Store) IsBottom(t wasm.Type) bool { return t.NonNull() == s.Bottom(t) }

// Join returns the least upper bound of two references in one hierarchy. Either may be wasm.Bottom.
func (s *Store) Join(a, b wasm.Type) wasm.Type {
	if s.Sub(b, a) {
		return a
	}
	if s.Sub(a, b) {
		return b
	}
	heap := a.NonNull()
	if s.IsBottom(a) {
		heap = b.NonNull()
	}
	for heap != wasm.Void && !s.Sub(b.NonNull(), heap) {
		heap = s.ParentHeap(heap)
	}
	return heap.WithNull(a.Nullable() || b.Nullable())
}

// ParentHeap returns the heap type directly above one that is not a bottom, or wasm.Void.
func (s *Store) ParentHeap(heap wasm.Type) wasm.Type {
	if heap.IsExact() {
		return heap.Inexact()
	}
	if heap.HasIndex() {
		if parent, ok := s.Parent(heap.Index()); ok {
			return wasm.RefTo(parent)
		}
	}
	return s.abstractParent(heap)
}

// Meet returns the greatest lower bound of two references in one hierarchy. Either may be wasm.Bottom.
func (s *Store) Meet(a, b wasm.Type) wasm.Type {
	var heap wasm.Type
	switch {
	case a == wasm.Bottom || b == wasm.Bottom:
		return wasm.Bottom
	case s.Sub(a.NonNull(), b):
		heap = a
	case s.Sub(b.NonNull(), a):
		heap = b
	default:
		heap = s.Bottom(a)
	}
	return heap.WithNull(a.Nullable() && b.Nullable())
}
