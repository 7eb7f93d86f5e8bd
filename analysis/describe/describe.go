// Package describe puts symbols and numbers into words, for hover, completion and outlines.
package describe

import (
	"fmt"
	"strings"

	"wattle/analysis/snapshot"
	"wattle/analysis/spell"
	"wattle/analysis/symbol"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// Declaration spells that of a known symbol which r mentions, without its code, and with its number in a comment.
func Declaration(r *symbol.Reading, of symbol.Symbol) string {
	m := r.Snapshot.Header().Module
	names, id := spell.TypesOf(m), spell.Naming(r.NameOf(of), "")
	number := fmt.Sprintf(" ;; %s %d", of.Space, of.Index)
	switch of.Space {
	case wasm.FieldSpace:
		return names.Field(&m.Types[of.Within], int(of.Index)) + " ;; in " + spell.Owner(m, of.Owner())
	case wasm.LabelSpace:
		block, ok := r.Block(of)
		if !ok {
			return Declaration(r, symbol.Of(r.Owner))
		}
		return spell.Clause(r.Code.Instrs[block.Opener].Op.String(), id, Label(r, block))
	case wasm.LocalSpace:
		keyword := "local"
		if int(of.Index) < r.Params {
			keyword = "param"
		}
		return spell.Clause(keyword, id, Local(r, int(of.Index))) + number
	case wasm.TypeSpace:
		if m.Types[of.Index].Implicit {
			number += ", which is implicit"
		}
		return spell.Clause("type", id, definition(names, m.Types[of.Index])) + number
	}
	imported := ""
	if from := m.Item(of.Space, of.Index).Import; from != nil {
		imported = spell.Clause("import", spell.String(from.Module), spell.String(from.Name))
	}
	return spell.Clause(of.Space.Keyword(), id, imported, Type(r.Snapshot, of)) + number
}

func definition(names spell.Names, def wasm.TypeDef) string {
	const onOneLine, most = 2, 24
	switch more := len(def.Fields) - most; {
	case def.Kind == wasm.BrokenKind:
		return ""
	case len(def.Fields) <= onOneLine:
		return names.Definition(&def, " ")
	case more > 0:
		def.Fields = def.Fields[:most]
		return fmt.Sprintf("%s (; and %d more ;)", names.Definition(&def, "\n  "), more)
	}
	return names.Definition(&def, "\n  ")
}

// Type spells in one line what follows the name of a field or an item, or the kind of a type.
func Type(s *snapshot.Snapshot, of symbol.Symbol) string {
	m := s.Header().Module
	names := spell.TypesOf(m)
	if def := symbol.Signature(s, of.Owner()); def != nil {
		return signature(names, def, symbol.ParamNames(s, of.Owner()))
	}
	switch of.Space {
	case wasm.TypeSpace:
		return m.Types[of.Index].Kind.String()
	case wasm.FieldSpace:
		return names.FieldType(m.Types[of.Within].Fields[of.Index])
	}
	switch item := m.Item(of.Space, of.Index); {
	case item.Broken || of.Space == wasm.FuncSpace || of.Space == wasm.TagSpace || of.Space == wasm.DataSpace:
		return ""
	default:
		return names.ItemType(of.Space, item)
	}
}

func signature(names spell.Names, def *wasm.TypeDef, params []string) string {
	if strings.Join(params, "") == "" {
		return names.Signature(def)
	}
	clauses := make([]string, len(params))
	for n, name := range params {
		clauses[n] = spell.Clause("param", spell.Naming(name, ""), names.Type(def.Params[n]))
	}
	return spell.Join(spell.Join(clauses...), names.Signature(&wasm.TypeDef{Results: def.Results}))
}

// Local spells the type of a parameter or local.
func Local(r *symbol.Reading, n int) string {
	if r.Locals[n].Type == wasm.Bottom {
		return ""
	}
	return spell.TypesOf(r.Snapshot.Header().Module).Type(r.Locals[n].Type)
}

// Label spells the type of a block.
func Label(r *symbol.Reading, block symbol.Block) string {
	names := spell.TypesOf(r.Snapshot.Header().Module)
	switch t := wasm.Type(r.Code.Instrs[block.Opener].A); {
	case t == wasm.Void:
	case !t.IsList():
		return spell.Clause("result", names.Type(t))
	default:
		if def := symbol.Signature(r.Snapshot, wasm.TypeOwner(t.Index())); def != nil {
			return names.Signature(def)
		}
	}
	return ""
}

// Comment returns the comments on the lines right above a declaration. One that is alone on its
// line has the comment at the end of that line too. Those that are meant for tools are left out.
func Comment(at symbol.Place) string {
	const mostLines = 40
	text, start := at.Chunk.Text, at.Chunk.Span.Start
	if at.Inner() || at.Space == wasm.FieldSpace {
		start = uint32(strings.LastIndexAny(text[:at.Span.Start], "\r\n") + 1)
	}
	first, gap := at.Chunk.TokenAt(start), wasm.Span{}
	for token := range syntax.Tokens(text, wasm.Span{End: uint32(first.Start)}) {
		gap.Start = uint32(token.End)
	}
	if first.Start == int(at.Chunk.Span.Start) && (at.Inner() || at.Space == wasm.FieldSpace) {
		return "" // the comment is about what holds it
	}
	gap.End = uint32(first.Start)
	var lines []string
	end := gap.Start
	for span := range syntax.Trivia(text, gap) {
		if strings.Count(text[end:span.Start], "\n") > 1 {
			lines = nil
		}
		if _, startsLine := syntax.Indentation(text, int(span.Start)); startsLine || at.Chunk.Offset+int(span.Start) == 0 {
			lines = appendComment(lines, span.In(text))
		}
		end = span.End
	}
	if strings.Count(text[end:gap.End], "\n") > 1 {
		lines = nil
	}
	lines = appendComment(lines, trailingComment(text, first.Start))
	return strings.Join(lines[:min(len(lines), mostLines)], "\n")
}

// trailingComment returns the line comment after a list that starts at a position and fills its line.
func trailingComment(text string, start int) string {
	line, _, _ := strings.Cut(text[start:], "\n")
	depth, end := 0, 0
	for token := range syntax.Tokens(line, wasm.Span{End: uint32(len(line))}) {
		if depth <= 0 && end > 0 && token.Kind != syntax.Close {
			return ""
		}
		depth, end = depth+token.Nesting(), token.End
	}
	if comment := strings.TrimSpace(line[end:]); strings.HasPrefix(comment, ";;") {
		return comment
	}
	return ""
}

func appendComment(lines []string, comment string) []string {
	words := strings.TrimLeft(comment, "; \t")
	if comment == "" || strings.HasPrefix(comment, "(@") || strings.HasPrefix(comment, ";;@") || strings.HasPrefix(words, syntax.DirectivePrefix) {
		return lines
	}
	return append(lines, strings.Split(strings.ReplaceAll(comment, "\r", ""), "\n")...)
}
