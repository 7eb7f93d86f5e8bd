package bind

import (
	"slices"

	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// Admits reports whether the header still holds after the field in a chunk changed.
func (h *Header) Admits(chunk int, old, edited *syntax.Field) bool {
	return old.SameCustoms(edited) && h.declaresAlike(chunk, old, edited)
}

func (h *Header) declaresAlike(chunk int, old, edited *syntax.Field) bool {
	if chunk >= h.layout.end || !old.SameHeader(edited) || !sameLayout(old, edited, chunk >= h.layout.decided) || hidesReferences(old) != hidesReferences(edited) {
		return false
	}
	implied := h.Implied(chunk, edited)
	return !slices.Contains(implied, wasm.Unresolved) && slices.Equal(h.Implied(chunk, old), implied) &&
		slices.Equal(slices.Collect(h.referenced(chunk, old)), slices.Collect(h.referenced(chunk, edited)))
}

// After returns the header of edited fields, if each that is unchanged has the same problems under it. Otherwise it
// returns nil. Custom sections may differ, since a pass on code drops those that point into it.
func (h *Header) After(old, edited []*syntax.Field) *Header {
	if len(old) != len(edited) {
		return nil
	}
	for chunk, f := range edited {
		if f != old[chunk] && !h.declaresAlike(chunk, old[chunk], f) {
			return nil
		}
	}
	next := *h
	next.Module, next.producers = h.Module.Fork(), nil
	next.Module.Customs = nil
	for chunk, f := range edited[:h.layout.end] {
		next.addCustoms(chunk, f)
	}
	if !slices.Equal(next.producers, h.producers) {
		return nil
	}
	return &next
}
