package refactor

import (
	"slices"

	"wattle/analysis/document"
	"wattle/analysis/spell"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// referenceType turns anyref into (ref null any), and back.
func (s *site) referenceType() {
	long := s.clause("ref")
	isNullable := long != none && s.tokens[long].partner == long+3 && s.word(long+1) == "null"
	for _, builtin := range wasm.Builtins {
		switch expanded := spell.Clause("ref", "null", builtin.Name); {
		case builtin.Shorthand == "":
		case s.word(s.cursor) == builtin.Shorthand && s.tokens[s.cursor].Kind == syntax.Word && !s.opens(s.tokens[s.cursor].parent, "shared"):
			s.offerEdits(Rewrite, "Expand to "+expanded, s.set(s.extent(s.cursor), expanded))
		case isNullable && s.word(long+2) == builtin.Name:
			s.offerEdits(Rewrite, "Shorten to "+builtin.Shorthand, s.replace(s.extent(long), builtin.Shorthand))
		}
	}
}

var memberNouns = map[string]string{"param": "parameters", "result": "results", "local": "locals", "field": "fields"}

// memberLists removes, splits and joins the clauses that list types.
func (s *site) memberLists() {
	t := s.clause("param", "result", "local", "field")
	if t == none {
		return
	}
	keyword := s.word(t)
	if len(s.children(t)) == 0 {
		s.offerEdits(Rewrite, "Remove the empty ("+keyword+")", s.erase(s.extent(t)))
	}
	isList := func(t int) bool {
		return s.opens(t, keyword) && s.tokens[t].partner > t+1 && s.tokens[t+1].Kind != syntax.ID && !s.hasAnnotation(s.extent(t))
	}
	if !isList(t) {
		return
	}
	var split, join []document.Edit
	for _, member := range s.children(t)[1:] {
		split = append(split, s.insert(s.tokens[member-1].End, ")"), s.insert(s.tokens[member].Start, "("+keyword+" "))
	}
	for s.selection.Empty() && t > 0 && s.tokens[t-1].Kind == syntax.Close && isList(s.tokens[t-1].partner) {
		t = s.tokens[t-1].partner
	}
	for next := s.tokens[t].partner + 1; isList(next) && (s.selection.Empty() || s.tokens[next].Start < int(s.selection.End)); next = s.tokens[next].partner + 1 {
		join = append(join, s.replace(span(s.tokens[next-2].End, s.tokens[next].End), ""))
	}
	if split != nil {
		s.offerEdits(Rewrite, "Split the "+memberNouns[keyword], split...)
	}
	if join != nil {
		s.offerEdits(Rewrite, "Join the "+memberNouns[keyword], join...)
	}
}

// typeUse writes the signature of a function type where its index is.
func (s *site) typeUse() {
	t := s.clause("type")
	if t <= 0 {
		return
	}
	_, i, ok := s.resolve(t + 1)
	def := s.snapshot.Context().Types.Def(i)
	if !ok || def == nil || def.Kind != wasm.FuncKind {
		return
	}
	signature := s.names.Signature(def)
	if s.opens(s.tokens[t].partner+1, "param", "result") {
		signature = ""
	}
	switch {
	case !s.isOnlyItsSignature(i, def):
		if signature != "" {
			s.offerEdits(Inline, "Write out the signature", s.insert(int(s.extent(t).End), " "+signature))
		}
	case signature != "":
		s.offerEdits(Inline, "Inline the function type", s.replace(s.extent(t), signature))
	case s.writesAll(s.tokens[t].partner+1, def):
		s.offerEdits(Inline, "Inline the function type", s.erase(s.extent(t)))
	}
}

// isOnlyItsSignature reports whether an inline signature means the very same type.
func (s *site) isOnlyItsSignature(i wasm.Index, def *wasm.TypeDef) bool {
	group, _ := s.snapshot.Context().Types.Group(i)
	namesFunctionType := slices.ContainsFunc(slices.Collect(def.Mentions), func(other wasm.Index) bool {
		return other == wasm.Unresolved || s.module.Types[other].Kind == wasm.FuncKind // which may be recursive, and have the same signature
	})
	return def.Inlinable() && !def.Implicit && len(s.module.Groups[group]) == 1 && !namesFunctionType
}

// writesAll reports whether the clauses from a token on are not empty ones that leave a signature to its index.
func (s *site) writesAll(t int, def *wasm.TypeDef) bool {
	for ; s.opens(t, "param", "result"); t = s.tokens[t].partner + 1 {
		if len(s.children(t)) > 0 {
			return true
		}
	}
	return len(def.Params)+len(def.Results) == 0
}

// removeMut is for a global or field that is known never to be set. Types that share a field must agree on it.
func (s *site) removeMut() {
	t := s.clause("mut")
	if t == none || s.Broken() {
		return
	}
	member, _, isMember := s.snapshot.MemberAt(s.Offset + s.tokens[t+1].Start)
	s.offer(Fix, "Remove `mut`", func() (edits []document.Edit) {
		if !isMember {
			return s.unwrap(t)
		}
		store := s.snapshot.Context().Types
		root := store.Root(member.Type, member.Field)
		for i := range wasm.Index(len(s.module.Types)) {
			if def := store.Def(i); def != nil && store.Sub(wasm.RefTo(i), wasm.RefTo(root)) {
				at := s.snapshot.Locate(wasm.TypeOwner(i).Nth(wasm.MemberTypePart, member.Field))
				f := newField(s.doc, s.doc.ChunkAt(at.Start))
				if clause := f.from(uint32(at.Start-f.Offset)) - 1; f.opens(clause, "mut") {
					edits = append(edits, f.unwrap(clause)...)
				}
			}
		}
		return edits
	})
}

// unwrap leaves only what is inside a clause.
func (f *field) unwrap(t int) []document.Edit {
	whole, inner := f.extent(t), f.extent(t+1)
	return []document.Edit{f.replace(wasm.Span{Start: whole.Start, End: inner.Start}, ""), f.replace(wasm.Span{Start: inner.End, End: whole.End}, "")}
}
