package navigate

import (
	"slices"

	"wattle/analysis/snapshot"
	"wattle/analysis/symbol"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// TypeOf returns the defined type that a symbol has, refers to, or is.
func TypeOf(r *symbol.Reading, of symbol.Symbol) (symbol.Symbol, bool) {
	m, t := r.Snapshot.Header().Module, wasm.Void
	switch of.Space {
	case wasm.TypeSpace:
		t = wasm.RefTo(of.Index)
	case wasm.FuncSpace, wasm.TagSpace:
		t = wasm.RefTo(m.Item(of.Space, of.Index).Sig)
	case wasm.FieldSpace:
		t = m.Types[of.Within].Fields[of.Index].Type
	case wasm.LocalSpace:
		t = r.Locals[of.Index].Type
	case wasm.LabelSpace:
		if block, ok := r.Block(of); ok {
			t = wasm.Type(r.Code.Instrs[block.Opener].A)
		}
	default:
		t = m.Item(of.Space, of.Index).Type
	}
	return symbol.Of(wasm.TypeOwner(t.Index())), t.HasIndex() && int(t.Index()) < len(m.Types)
}

type children map[wasm.Index][]wasm.Index

// Subtypes returns the types that name a type, or one identical to it, as their supertype.
func Subtypes(s *snapshot.Snapshot, of wasm.Index) []wasm.Index {
	store := s.Context().Types
	return s.PerHeader(func() children {
		below := children{}
		for i := range wasm.Index(len(s.Header().Module.Types)) {
			for _, super := range Supertypes(s, i) {
				below[store.Canonical(super)] = append(below[store.Canonical(super)], i)
			}
		}
		return below
	})[store.Canonical(of)]
}

// Supertypes returns those that a type declares. Each comes before it, so there is no cycle.
func Supertypes(s *snapshot.Snapshot, of wasm.Index) []wasm.Index {
	return slices.DeleteFunc(slices.Clone(s.Header().Module.Types[of].Supers), func(super wasm.Index) bool { return super >= of })
}

func descendants(s *snapshot.Snapshot, of wasm.Index) []wasm.Index {
	found, seen := slices.Clone(Subtypes(s, of)), map[wasm.Index]bool{}
	for n := 0; n < len(found); n++ {
		if canonical := s.Context().Types.Canonical(found[n]); !seen[canonical] {
			found, seen[canonical] = append(found, Subtypes(s, found[n])...), true
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// Implementations returns, for the thing at an offset: the functions that an indirect call can reach;
// the subtypes of a type, and the functions that have it; or the same field in each subtype.
func Implementations(s *snapshot.Snapshot, offset int) (found []symbol.Symbol) {
	r, place, ok := symbol.Find(s, offset)
	m := s.Header().Module
	for _, in := range r.Code.Instrs {
		indirect := in.Op.Info().Form == wasm.IndirectForm
		if (indirect || in.Op == wasm.OpCallRef || in.Op == wasm.OpReturnCallRef) && in.Origin.Holds(r.Pos(offset)) && r.Head(in.Origin).Holds(r.Pos(offset)) {
			reachable := s.Header().Referenced
			if indirect {
				reachable = tableContents(s, wasm.Index(in.B))
			}
			return functionsOf(s, wasm.Index(in.A), reachable)
		}
	}
	if !ok || place.Owner().Space != wasm.TypeSpace {
		return nil
	}
	for _, sub := range descendants(s, place.Owner().Index) {
		if place.Space == wasm.TypeSpace {
			found = append(found, symbol.Of(wasm.TypeOwner(sub)))
		} else if int(place.Index) < len(m.Types[sub].Fields) {
			found = append(found, symbol.Field(sub, int(place.Index)))
		}
	}
	return append(found, functionsOf(s, place.Owner().Index, nil)...)
}

// functionsOf returns the functions that fit a type, among those that are marked. Nil marks all.
func functionsOf(s *snapshot.Snapshot, sig wasm.Index, marked []bool) (found []symbol.Symbol) {
	if symbol.Signature(s, wasm.TypeOwner(sig)) == nil {
		return nil
	}
	for owner, item := range s.Header().Module.Owners(wasm.FuncSpace) {
		if (marked == nil || marked[owner.Index]) && symbol.Signature(s, owner) != nil && s.Context().Types.Sub(wasm.RefTo(item.Sig), wasm.RefTo(sig)) {
			found = append(found, symbol.Of(owner))
		}
	}
	return found
}

// tableContents marks the functions that a table can hold. If only its segments fill it,
// those are theirs. Otherwise they are all whose reference is taken.
func tableContents(s *snapshot.Snapshot, table wasm.Index) []bool {
	h := s.Header()
	if item := h.Module.Item(wasm.TableSpace, table); item == nil || item.Import != nil {
		return h.Referenced
	}
	held := make([]bool, h.Module.Len(wasm.FuncSpace))
	for _, place := range references(s, symbol.Of(wasm.Owner{Space: wasm.TableSpace, Index: table})) {
		switch kind := place.Chunk.Kind; {
		case place.Role == symbol.Reads:
			continue
		case kind != syntax.ElemKind && place.Role != symbol.Declares:
			return h.Referenced
		}
		for _, m := range symbol.Mentions(s, place.Chunk) {
			if m.Known() && m.Space == wasm.GlobalSpace && h.Module.Item(m.Space, m.Index).Type.IsRef() {
				return h.Referenced
			}
			if m.Known() && m.Space == wasm.FuncSpace {
				held[m.Index] = true
			}
		}
	}
	return held
}

// Calls are those between two functions.
type Calls struct {
	Other symbol.Symbol
	Sites []symbol.Place
}

// Callers returns the direct calls to a function, by caller.
func Callers(s *snapshot.Snapshot, callee symbol.Symbol) []Calls {
	return groupCalls(references(s, callee), func(site symbol.Place) symbol.Symbol {
		return symbol.Of(s.Header().Owner(site.Chunk.Index, site.Chunk.Field, 0))
	})
}

// Callees returns the direct calls in a function, by callee.
func Callees(s *snapshot.Snapshot, caller symbol.Symbol) []Calls {
	var sites []symbol.Place
	chunk := s.Doc.Chunk(s.Header().Home(caller.Owner()))
	for _, m := range symbol.Mentions(s, chunk) {
		sites = append(sites, symbol.Place{Mention: m, Chunk: chunk})
	}
	return groupCalls(sites, func(site symbol.Place) symbol.Symbol { return site.Symbol })
}

func groupCalls(places []symbol.Place, other func(symbol.Place) symbol.Symbol) (groups []Calls) {
	positions := map[symbol.Symbol]int{}
	for _, site := range places {
		if site.Role != symbol.Calls || !site.Known() || site.Chunk.Kind != syntax.FuncKind {
			continue
		}
		n, seen := positions[other(site)]
		if !seen {
			n, groups = len(groups), append(groups, Calls{Other: other(site)})
			positions[other(site)] = n
		}
		groups[n].Sites = append(groups[n].Sites, site)
	}
	return groups
}
