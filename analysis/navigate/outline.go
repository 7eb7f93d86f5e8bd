package navigate

import (
	"wattle/analysis/document"
	"wattle/analysis/snapshot"
	"wattle/analysis/spell"
	"wattle/analysis/symbol"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// Entry is a declaration in an outline.
type Entry struct {
	symbol.Symbol
	Title       string
	Whole, Name document.Range
	Members     []Entry // the fields, parameters and locals that have names
}

// EntryOf returns that of a type or an item.
func EntryOf(s *snapshot.Snapshot, of symbol.Symbol) Entry {
	return entry(s, symbol.Declaration(s, of))
}

func entry(s *snapshot.Snapshot, at symbol.Place) Entry {
	whole := wasm.Span{Start: at.Chunk.Span.Start, End: max(at.Chunk.Span.End, at.Span.End)}
	if at.Chunk.Kind == syntax.ImportKind && len(at.Chunk.Decls) > 1 {
		whole = at.Span // the field belongs to all its items
	}
	e := Entry{Symbol: at.Symbol, Title: at.Text(), Whole: at.Chunk.Range(whole), Name: at.Range()}
	if at.Form != symbol.ByName {
		e.Title = at.Space.Keyword() + " " + spell.NameOr("", at.Index)
		if name, exported := s.Header().Module.ExportName(at.Owner()); exported {
			e.Title += " " + spell.String(name)
		}
	}
	return e
}

// Outline yields the declarations of a module, in the order of the text.
func Outline(s *snapshot.Snapshot) func(yield func(Entry) bool) {
	return func(yield func(Entry) bool) {
		for chunk := range s.Doc.Chunks {
			for _, m := range symbol.Declarations(s, chunk) {
				if m.Space == wasm.FieldSpace {
					continue
				}
				e := entry(s, symbol.Place{Mention: m, Chunk: chunk})
				if e.Members = members(s, chunk, m.Symbol); !yield(e) {
					return
				}
			}
		}
	}
}

func members(s *snapshot.Snapshot, chunk document.Chunk, of symbol.Symbol) (entries []Entry) {
	member := symbol.Symbol{Space: wasm.LocalSpace}
	if of.Space == wasm.TypeSpace && s.Header().Module.Types[of.Index].Kind == wasm.StructKind {
		member = symbol.Field(of.Index, 0)
	} else if chunk.Kind != syntax.FuncKind {
		return nil
	}
	for _, mark := range chunk.Marks {
		if member.Index = wasm.Index(mark.N); mark.Part == wasm.MemberNamePart {
			entries = append(entries, Entry{Symbol: member, Title: mark.Span.In(chunk.Text), Whole: chunk.Range(mark.Span), Name: chunk.Range(mark.Span)})
		}
	}
	return entries
}
