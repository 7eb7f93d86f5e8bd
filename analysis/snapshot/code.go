package snapshot

import (
	"slices"

	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// Code is the wasm.Code of a module with no syntax errors. Poppy code comes without its pops.
func (s *Snapshot) Code(owner wasm.Owner, into *wasm.Body) {
	if s.WrittenInto(owner, into); owner.Space == wasm.DataSpace {
		into.Data = s.Doc.Field(s.Header().Home(owner)).DataBytes()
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

// WrittenInto is Written with the caller's memory.
func (s *Snapshot) WrittenInto(owner wasm.Owner, into *wasm.Body) {
	into.Reset()
	if f, indices := s.Parsed(owner); f != nil {
		s.Header().Lower(into, indices, s.Header().Home(owner), f)
	}
}

// Parsed returns the field that has an item's code, and what its references mean. It is nil if there is no code, or a syntax error.
func (s *Snapshot) Parsed(owner wasm.Owner) (*syntax.Field, []wasm.Index) {
	chunk := s.Header().Home(owner)
	checked := s.result(chunk)
	if holder, hasCode := s.Header().CodeOwner(chunk, checked.field); !checked.bound || !hasCode || holder != owner {
		return nil, nil
	}
	return checked.field, checked.indices
}

// Indices returns what the references of a chunk mean. The chunk must have no syntax error.
func (s *Snapshot) Indices(chunk int) []wasm.Index { return s.result(chunk).indices }
