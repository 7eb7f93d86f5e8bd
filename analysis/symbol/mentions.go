package symbol

import (
	"cmp"
	"slices"
	"strings"

	"wattle/analysis/document"
	"wattle/analysis/snapshot"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// Mentions returns those in a chunk, other than of locals and labels, in the order of the text.
func Mentions(s *snapshot.Snapshot, chunk document.Chunk) []Mention {
	if chunk.Broken() {
		chunk.Field = chunk.Draft().Field
	}
	return inOrder(appendUses(Declarations(s, chunk), s, chunk))
}

func inOrder(mentions []Mention) []Mention {
	slices.SortStableFunc(mentions, func(a, b Mention) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	return mentions
}

// Declarations returns those of the types, fields and items in a chunk.
func Declarations(s *snapshot.Snapshot, chunk document.Chunk) (mentions []Mention) {
	for decl, owner := range s.Header().Owners(chunk.Index, chunk.Field) {
		if owner.Space == wasm.ExportSpace || owner.Space == wasm.StartSpace {
			continue
		}
		m := Mention{Symbol: Of(owner), Role: Declares, Form: Unwritten}
		if name, marked := chunk.Find(decl, wasm.NamePart, 0); !marked {
			m.Span = declaringKeyword(chunk.Field, decl, owner.Space)
		} else if m.Span = keyword(chunk.Field, name.Start); chunk.Text[name.Start] == '$' {
			m.Form = ByName
		}
		if mentions = append(mentions, m); owner.Space != wasm.TypeSpace {
			continue
		}
		if def := &s.Header().Module.Types[owner.Index]; def.Kind == wasm.StructKind {
			mentions = appendMembers(mentions, chunk.Field, Field(owner.Index, 0))
		}
	}
	return mentions
}

func declaringKeyword(f *syntax.Field, decl int, space wasm.Space) wasm.Span {
	if opener, imported := f.Find(decl, wasm.ImportPart, 0); imported && f.Kind == syntax.ImportKind {
		for token := range syntax.Tokens(f.Text, wasm.Span{Start: opener.End, End: uint32(len(f.Text))}) {
			if token.Kind == syntax.Open && token.Word(f.Text) == space.Keyword() {
				return keyword(f, uint32(token.Start))
			}
		}
	}
	return keyword(f, f.Span.Start)
}

// appendMembers adds the declarations of fields, or of parameters and locals, which are numbered from first.
func appendMembers(mentions []Mention, f *syntax.Field, first Symbol) []Mention {
	named := -1
	for _, mark := range f.Marks {
		m := Mention{Symbol{first.Space, first.Within, first.Index + wasm.Index(mark.N)}, mark.Span, Declares, ByName}
		switch {
		case mark.Part == wasm.MemberNamePart:
			mentions, named = append(mentions, m), int(mark.N)
		case mark.Part == wasm.MemberTypePart && int(mark.N) != named:
			m.Span, m.Form = keyword(f, mark.Span.Start), Unwritten
			mentions = append(mentions, m)
		}
	}
	return mentions
}

func appendUses(mentions []Mention, s *snapshot.Snapshot, chunk document.Chunk) []Mention {
	h, f := s.Header(), chunk.Field
	if !h.Holds(chunk.Index) {
		return nil
	}
	for decl := 1; decl < len(f.Decls); decl++ {
		if name, ok := f.Find(decl, wasm.NamePart, 0); ok && f.Decls[decl].Space == wasm.ExportSpace {
			mentions = append(mentions, Mention{Of(h.Owner(chunk.Index, f, 0)), name, Refers, Unwritten})
		}
	}
	mentions = slices.Grow(mentions, len(f.Refs))
	for n, role := range rolesIn(f) {
		ref := &f.Refs[n]
		if ref.Form == syntax.BySignature || ref.Space == wasm.LocalSpace {
			continue
		}
		m := Mention{Symbol{Space: ref.Space, Index: h.Resolve(chunk.Index, f, n)}, ref.Span, role, formOf(ref)}
		if ref.Space == wasm.FieldSpace {
			m.Within = mentions[len(mentions)-1].Index
		}
		if ref.Span.Empty() {
			m.Span, m.Form = keyword(f, ref.Span.Start), Unwritten
		}
		mentions = append(mentions, m)
	}
	return mentions
}

func formOf(ref *syntax.Ref) Form {
	if ref.Form == syntax.ByNumber {
		return ByNumber
	}
	return ByName
}

// rolesIn returns the role of each reference of f.
func rolesIn(f *syntax.Field) []Role {
	roles := make([]Role, len(f.Refs))
	for i := range f.Body.Instrs {
		in := &f.Body.Instrs[i]
		info := in.Op.Info()
		if n, symbolic := syntax.RefOf(wasm.Index(in.A)); symbolic && info.A != wasm.NoSpace && info.A != wasm.LabelSpace {
			roles[n] = roleOf(in.Op, info.A)
		}
		if n, symbolic := syntax.RefOf(wasm.Index(in.B)); symbolic && info.B != wasm.NoSpace {
			if roles[n] = roleOf(in.Op, info.B); info.A == info.B {
				roles[n] = min(roles[n], Reads) // the source of a copy
			}
		}
	}
	return roles
}

func roleOf(op wasm.Op, space wasm.Space) Role {
	info := op.Like().Info()
	switch {
	case space == wasm.TypeSpace || space == wasm.TagSpace || op == wasm.OpRefFunc:
		return Refers
	case space == wasm.FuncSpace:
		return Calls
	case info.Effects&wasm.Writes == 0 || info.Form == wasm.IndirectForm || strings.Contains(info.Name, ".load"),
		(space == wasm.ElemSpace || space == wasm.DataSpace) && info.B != wasm.NoSpace:
		return Reads
	}
	return Writes
}
