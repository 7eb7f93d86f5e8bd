// Package symbol says what each name and index in a text stands for, in every
// index space, and whether or not the text around it has errors.
package symbol

import (
	"wattle/analysis/document"
	"wattle/analysis/snapshot"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// Symbol is an entry of an index space.
type Symbol struct {
	Space  wasm.Space
	Within wasm.Index // the type of a field; the chunk of a local or label
	Index  wasm.Index // that of a label is where its block, or its function, starts in the chunk
}

// Of returns the symbol of a type or an item.
func Of(owner wasm.Owner) Symbol { return Symbol{Space: owner.Space, Index: owner.Index} }

// Field returns the symbol of a field.
func Field(owner wasm.Index, n int) Symbol { return Symbol{wasm.FieldSpace, owner, wasm.Index(n)} }

// Known reports whether there is such an entry.
func (s Symbol) Known() bool { return s.Index != wasm.Unresolved }

// Inner reports whether s belongs to one function.
func (s Symbol) Inner() bool { return s.Space == wasm.LocalSpace || s.Space == wasm.LabelSpace }

// Owner returns the type or item that s is, or the type that it is a field of.
func (s Symbol) Owner() wasm.Owner {
	if s.Space == wasm.FieldSpace {
		return wasm.TypeOwner(s.Within)
	}
	return wasm.Owner{Space: s.Space, Index: s.Index}
}

// Role is what a mention does with its symbol.
type Role uint8

// The roles.
const (
	Refers Role = iota
	Declares
	Reads
	Writes
	Calls
	Repeats // the label after an end or an else
)

// Form is how a symbol is written.
type Form uint8

// The forms.
const (
	ByName Form = iota
	ByNumber
	Unwritten // another token stands for it: a keyword, a type, or the name of an inline export
)

// Mention is a place in a chunk that declares or uses a symbol.
type Mention struct {
	Symbol
	Span wasm.Span
	Role Role
	Form Form
}

// Place is a mention, and the chunk that it is in.
type Place struct {
	Mention
	Chunk document.Chunk
}

// Range returns where p is in its module.
func (p Place) Range() document.Range { return p.Chunk.Range(p.Span) }

// Text returns the token at p.
func (p Place) Text() string { return p.Span.In(p.Chunk.Text) }

// Declaration returns where a known symbol that is not Inner is declared.
// An implicit type is declared by its first use.
func Declaration(s *snapshot.Snapshot, symbol Symbol) Place {
	chunk := s.Doc.Chunk(s.Header().Home(symbol.Owner()))
	for _, m := range Declarations(s, chunk) {
		if m.Symbol == symbol {
			return Place{m, chunk}
		}
	}
	return Place{Mention{symbol, keyword(chunk.Field, chunk.Span.Start), Declares, Unwritten}, chunk}
}

// Name returns that of a known symbol which is not Inner, or "".
func Name(m *wasm.Module, symbol Symbol) string {
	switch symbol.Space {
	case wasm.TypeSpace:
		return m.Types[symbol.Index].Name
	case wasm.FieldSpace:
		if fields := m.Types[symbol.Within].Fields; int(symbol.Index) < len(fields) {
			return fields[symbol.Index].Name
		}
		return ""
	}
	return m.Item(symbol.Space, symbol.Index).Name
}

// Signature returns the type of a function or tag, or a function type itself. It is nil if an error hides it.
func Signature(s *snapshot.Snapshot, owner wasm.Owner) *wasm.TypeDef {
	index := owner.Index
	if owner.Space != wasm.TypeSpace {
		item := s.Header().Module.Item(owner.Space, owner.Index)
		if item == nil || owner.Space != wasm.FuncSpace && owner.Space != wasm.TagSpace {
			return nil
		}
		index = item.Sig
	}
	if def := s.Context().Types.Def(index); def != nil && def.Kind == wasm.FuncKind {
		return def
	}
	return nil
}

// ParamNames returns a name, or "", for each parameter in the Signature of owner.
// One that does not write its parameters has those of its type.
func ParamNames(s *snapshot.Snapshot, owner wasm.Owner) []string {
	def, h := Signature(s, owner), s.Header()
	if def == nil {
		return nil
	}
	names, chunk := make([]string, len(def.Params)), s.Doc.Chunk(h.Home(owner))
	if h.UnwrittenParams(chunk.Index, chunk.Field) > 0 && owner.Space == wasm.FuncSpace {
		owner = wasm.TypeOwner(h.Module.Item(owner.Space, owner.Index).Sig)
		chunk = s.Doc.Chunk(h.Home(owner))
	}
	decl, _ := h.Decl(owner)
	for _, mark := range chunk.MarksOf(decl) {
		if mark.Part == wasm.MemberNamePart && int(mark.N) < len(names) {
			names[mark.N] = syntax.NameOf(mark.Span.In(chunk.Text))
		}
	}
	return names
}

// keyword returns the first word from pos on, without its parenthesis.
func keyword(f *syntax.Field, pos uint32) wasm.Span {
	token := f.TokenAt(pos)
	return wasm.Span{Start: token.Gap().End, End: uint32(token.End)}
}
