package refactor

import (
	"slices"
	"strings"

	"wattle/analysis/spell"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// resolve returns the position in Refs of the name or number at a token, and what that means.
func (s *site) resolve(t int) (n int, i wasm.Index, ok bool) {
	n = slices.IndexFunc(s.Refs, func(ref syntax.Ref) bool { return ref.Span == s.tokens[t].Span() && ref.Form <= syntax.ByNumber })
	if n < 0 {
		return n, wasm.Unresolved, false
	}
	i = s.snapshot.Header().Resolve(s.Index, s.Field, n)
	return n, i, i != wasm.Unresolved
}

// reference turns the name of a declaration into its index, and back.
func (s *site) reference() {
	n, i, ok := s.resolve(s.cursor)
	if !ok {
		return
	}
	target, _ := s.Find(0, wasm.TargetPart, 0)
	switch ref := s.Refs[n]; {
	case ref.Space == wasm.FieldSpace:
		s.respell(i, s.module.Types[s.snapshot.Header().Resolve(s.Index, s.Field, n-1)].Fields[i].Name)
	case ref.Span == target && s.tokens[s.cursor].parent == 0 && (s.Kind == syntax.ElemKind || s.Kind == syntax.DataKind):
		s.respell(i, "") // a name here would be the segment's own
	default:
		s.respell(i, s.nameOf(ref.Space, i))
	}
}

// nameOf returns the name that means an entry, or "".
func (s *site) nameOf(space wasm.Space, i wasm.Index) (name string) {
	if space == wasm.TypeSpace {
		name = s.module.Types[i].Name
	} else {
		name = s.module.Item(space, i).Name
	}
	if first, _ := s.snapshot.Header().Lookup(space, name); first != i {
		return ""
	}
	return name
}

// respell offers the other way to write the index at the cursor.
func (s *site) respell(i wasm.Index, name string) {
	if number := spell.NameOr("", i); s.tokens[s.cursor].Kind == syntax.ID {
		s.offerEdits(Rewrite, "Use the index "+number, s.set(s.extent(s.cursor), number))
	} else if name != "" {
		s.offerEdits(Rewrite, "Use the name "+spell.ID(name), s.set(s.extent(s.cursor), spell.ID(name)))
	}
}

// innerIndex is reference for locals and labels.
func (f *function) innerIndex(at int) {
	in := &f.body.Instrs[at]
	head := f.from(in.Origin.Start)
	if in.Op.Info().A == wasm.LocalSpace && f.cursor == head+1 && wasm.Index(in.A) != wasm.Unresolved {
		f.respell(wasm.Index(in.A), f.body.LocalName(wasm.Index(in.A)))
	}
	t, hasClauses := head, in.Op.Info().Form == wasm.TryTableForm || in.Op.Info().Form == wasm.ResumeForm
	for label := range f.body.Labels(in) {
		// In a clause, the label comes last.
		for t++; hasClauses && (f.tokens[t+1].Kind != syntax.Close || f.word(t) == "switch" || !f.opens(f.tokens[t].parent, clauseKeywords...)); {
			t++
		}
		if t == f.cursor {
			f.respell(wasm.Index(*label), f.labelName(at, int(*label)))
		}
	}
}

var clauseKeywords = append([]string{"on"}, wasm.CatchKeywords...)

// labelName returns the name by which an instruction can reach a label, or "".
func (f *function) labelName(at, depth int) string {
	var labels []string
	for _, opener := range slices.Backward(enclosing(f.body, at)) {
		labels = append(labels, f.body.Label(&f.body.Instrs[opener]))
	}
	if f.body.Instrs[at].Op == wasm.OpDelegate {
		labels = labels[1:]
	}
	if depth >= len(labels) || slices.Index(labels, labels[depth]) < depth {
		return ""
	}
	return labels[depth]
}

// omittedIndex writes the table or memory that an instruction leaves out.
func (f *function) omittedIndex(at int) {
	in, space := &f.body.Instrs[at], wasm.NoSpace
	var indices []string
	for _, ref := range f.Refs {
		if ref.Span.Empty() && ref.Span.Start == in.Origin.Start && ref.Space.IsStorage() && f.module.Len(ref.Space) > 0 {
			space, indices = ref.Space, append(indices, spell.NameOr(f.nameOf(ref.Space, 0), 0))
		}
	}
	if indices == nil {
		return
	}
	t := f.from(in.Origin.Start)
	for in.Op.Info().Form != wasm.MemoryForm && slices.Contains(wasm.Orders, strings.Replace(f.word(t+1), "_", "", 1)) {
		t++
	}
	f.offerEdits(Rewrite, "Add the index of the "+space.String(), f.insert(f.tokens[t].End, " "+spell.Join(indices...)))
}
