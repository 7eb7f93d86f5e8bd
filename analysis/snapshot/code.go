package snapshot

import (
	"slices"

	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// Code is the wasm.Code of a module with no syntax errors. Poppy code comes without its pops.
func (s *Snapshot) Code(owner wasm.Owner, into *wasm.Body) {
	f := s.WrittenInto(owner, into)
	if owner.Space == wasm.DataSpace {
		into.Data = f.DataBytes()
	}
	if s.Context().ProfileOf(owner) == wasm.Poppy {
		into.Instrs = slices.DeleteFunc(into.Instrs, func(in wasm.Instr) bool { return in.Op == wasm.OpPop })
	}
}

// Written returns a new copy of an item's code as it is written, with its indices resolved.
// It is empty if the item has a syntax error.
func (s *Snapshot) Written(owner wasm.Owner) *wasm.Body {
	body := &wasm.Body{}
	s.WrittenInto(owner, body)
	return body
}

// WrittenInto is Written with the caller's memory. It returns the item's field.
func (s *Snapshot) WrittenInto(owner wasm.Owner, into *wasm.Body) *syntax.Field {
	h := s.Header()
	chunk := h.Home(owner)
	checked := s.result(chunk)
	into.Reset()
	if holder, hasCode := h.CodeOwner(chunk, checked.field); checked.bound && hasCode && holder == owner {
		h.Lower(into, checked.indices, chunk, checked.field)
	}
	return checked.field
}

// Indices returns what the references of a chunk mean. The chunk must have no syntax error.
func (s *Snapshot) Indices(chunk int) []wasm.Index { return s.result(chunk).indices }
