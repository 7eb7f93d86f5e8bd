package navigate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wattle/analysis/document"
	"wattle/analysis/spell"
	"wattle/analysis/symbol"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// Renamable reports whether the text has a place for the name of a symbol that r mentions.
func Renamable(r *symbol.Reading, of symbol.Symbol) bool {
	return naming(r, r.Declaration(of), "$") != nil
}

// Rename returns the edits, in order, that give a symbol a name, with or without its dollar sign.
// Uses by number stay numbers, unless the symbol had no name.
func Rename(r *symbol.Reading, of symbol.Symbol, to string) ([]document.Edit, error) {
	name, err := newName(to)
	if err != nil {
		return nil, err
	}
	id, declaration := spell.ID(name), r.Declaration(of)
	edits := naming(r, declaration, id)
	if edits == nil {
		return nil, fmt.Errorf("the text has no place for a name for this %s", of.Space)
	}
	if err := cmp.Or(clash(r, of, name), hiddenUse(r, declaration)); err != nil {
		return nil, err
	}
	for _, use := range References(r, of) {
		if use.Role != symbol.Declares && (use.Form == symbol.ByName || use.Form == symbol.ByNumber && declaration.Form != symbol.ByName) {
			edits = append(edits, document.Edit{Range: use.Range(), Text: id})
		}
	}
	slices.SortStableFunc(edits, func(a, b document.Edit) int { return cmp.Compare(a.Start, b.Start) })
	if of.Space == wasm.LabelSpace && captures(r, edits) {
		return nil, fmt.Errorf("with the label %s here, a branch would go to another block", id)
	}
	return edits, nil
}

func newName(typed string) (string, error) {
	if name := NameIn(strings.TrimSpace(typed)); name != "" {
		return name, nil
	}
	return "", errors.New("a name cannot be empty")
}

// NameIn returns the name in an identifier, or in what a user has typed for one.
func NameIn(text string) string {
	if token := syntax.Unparsed(text).TokenAt(0); token.Kind == syntax.ID && token.Start == 0 && token.End == len(text) && text != `$""` {
		return syntax.NameOf(text)
	}
	return strings.TrimPrefix(text, "$")
}

func insertion(chunk document.Chunk, pos uint32, text string) document.Edit {
	return document.Edit{Range: chunk.Range(wasm.Span{Start: pos, End: pos}), Text: text}
}

// naming returns the edits that put an identifier in a declaration, or nil if it cannot have one.
func naming(r *symbol.Reading, at symbol.Place, id string) []document.Edit {
	_, isBlock := r.Block(at.Symbol)
	switch chunk := at.Chunk; {
	case at.Form == symbol.ByName:
		return []document.Edit{{Range: at.Range(), Text: id}}
	case at.Space == wasm.LocalSpace && at.Span.End == chunk.Keyword().End:
		return namingUnwritten(r, int(at.Index), id)
	case at.Space == wasm.LocalSpace || at.Space == wasm.FieldSpace:
		return namingMember(at, id)
	case at.Space == wasm.LabelSpace && isBlock, at.Space == chunk.Kind.Space() && (at.Space != wasm.TypeSpace || !r.Snapshot.Header().Module.Types[at.Index].Implicit),
		at.Space.External() && at.Text() == at.Space.Keyword():
		return []document.Edit{insertion(chunk, at.Span.End, " "+id)}
	}
	return nil
}

// namingUnwritten writes out the signature of a function that has only a type index.
func namingUnwritten(r *symbol.Reading, param int, id string) []document.Edit {
	use, written := r.Find(0, wasm.TypePart, 0)
	if !written || r.Kind != syntax.FuncKind && r.Kind != syntax.ImportKind {
		return nil
	}
	h := r.Snapshot.Header()
	def, names := symbol.Signature(r.Snapshot, h.Owner(r.Index, r.Field, 0)), spell.TypesOf(h.Module)
	signature := spell.Join(names.Signature(&wasm.TypeDef{Params: def.Params[:param]}), spell.Clause("param", id, names.Type(def.Params[param])),
		names.Signature(&wasm.TypeDef{Params: def.Params[param+1:], Results: def.Results}))
	return []document.Edit{insertion(r.Chunk, use.End, " "+signature)}
}

// namingMember names a field, a parameter or a local, which then needs a clause to itself.
func namingMember(at symbol.Place, id string) []document.Edit {
	text := at.Chunk.Text
	tokens := slices.Collect(syntax.Tokens(text, wasm.Span{End: at.Span.End}))
	first := len(tokens) - 1
	if before := tokens[first-1].Word(text); before == "mut" {
		first--
	}
	opener := first - 1
	for depth := 0; opener > 0 && (depth > 0 || tokens[opener].Kind != syntax.Open); opener-- {
		depth -= tokens[opener].Nesting()
	}
	keyword := tokens[opener].Word(text)
	if keyword != "field" && keyword != "param" && keyword != "local" {
		return nil
	}
	before := " " + id
	if opener < first-1 {
		before = ") (" + keyword + before
	}
	edits := []document.Edit{insertion(at.Chunk, uint32(tokens[first-1].End), before)}
	if end := at.Chunk.Extent(uint32(tokens[first].Start)).End; at.Chunk.TokenAt(end).Kind != syntax.Close {
		edits = append(edits, insertion(at.Chunk, end, ") ("+keyword))
	}
	return edits
}

// clash says what else in the symbol's scope has a name. Labels may shadow each other.
func clash(r *symbol.Reading, of symbol.Symbol, name string) error {
	s, other := r.Snapshot, of
	switch of.Space {
	case wasm.LabelSpace:
	case wasm.LocalSpace:
		other.Index = wasm.Index(slices.IndexFunc(r.Locals, func(local symbol.Local) bool { return local.Name == name }))
	case wasm.FieldSpace:
		other.Index = wasm.Index(slices.IndexFunc(s.Header().Module.Types[of.Within].Fields, func(field wasm.Field) bool { return field.Name == name }))
	default:
		other.Index = s.Header().Named(of.Space, name)
		// Binaryen's text may call an item that has no name by one that it makes up.
		if _, declared := s.Header().Lookup(of.Space, name); !declared && other.Known() &&
			!slices.ContainsFunc(references(s, other), func(use symbol.Place) bool { return use.Form == symbol.ByName }) {
			return nil
		}
	}
	if other == of || other.Index >= wasm.Unresolved {
		return nil
	}
	return fmt.Errorf("%s already means %s %d", spell.ID(name), of.Space, other.Index)
}

// hiddenUse finds the old name in text that a syntax error keeps from being read, and that a rename would leave behind.
func hiddenUse(r *symbol.Reading, declaration symbol.Place) error {
	if declaration.Form != symbol.ByName {
		return nil
	}
	s, old := r.Snapshot, syntax.NameOf(declaration.Text())
	suspects := []int32{int32(r.Index)}
	if !declaration.Inner() {
		x, edited := indexOf(s)
		suspects = slices.Concat(x.broken, edited)
	}
	for _, n := range suspects {
		chunk := s.Doc.Chunk(int(n))
		if !chunk.Broken() || !s.Header().Holds(chunk.Index) {
			continue
		}
		reading := symbol.Read(s, chunk)
		for token := range syntax.Tokens(chunk.Text, wasm.Span{End: uint32(len(chunk.Text))}) {
			if token.Kind != syntax.ID || syntax.NameOf(token.Word(chunk.Text)) != old {
				continue
			}
			if _, read := reading.MentionAt(chunk.Offset + token.Start); !read {
				return fmt.Errorf("a syntax error hides what %s means there; fix the field that has it first", spell.ID(old))
			}
		}
	}
	return nil
}

// captures reports whether edits to a chunk change where any of its branches goes.
func captures(r *symbol.Reading, edits []document.Edit) bool {
	moved := slices.Clone(edits)
	for n := range moved {
		moved[n].Range = moved[n].Shift(-r.Offset)
	}
	return !slices.EqualFunc(r.Draft().Inner, syntax.ReadDraft(document.Plain(r.Text).Applied(moved)).Inner, func(before, after syntax.InnerRef) bool {
		return before.Value == after.Value || before.Value == uint32(wasm.Unresolved)
	})
}
