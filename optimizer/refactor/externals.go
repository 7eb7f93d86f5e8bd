package refactor

import (
	"cmp"
	"strings"

	"wattle/analysis/document"
	"wattle/analysis/spell"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// exports adds an export, or moves one between its own field and that of what it exports.
func (s *site) exports() {
	if s.Kind == syntax.ExportKind {
		s.inlineExport()
	}
	if !s.Kind.Space().External() {
		return
	}
	owner := s.snapshot.Header().Owner(s.Index, s.Field, 0)
	if t := s.clause("export"); t != none {
		target := spell.Clause(s.Kind.String(), spell.NameOr(s.nameOf(owner.Space, owner.Index), owner.Index))
		export := s.separator(int(s.Span.Start)) + spell.Clause("export", s.word(t+1), target)
		s.offerEdits(Extract, "Move the export to a field of its own", s.erase(s.extent(t)), s.below(int(s.Span.End), export))
	} else if s.tokens[s.cursor].End <= s.afterName(0) && !s.Decls[0].Type.IsList() && (len(s.Decls) == 1 || s.Decls[1].Space != wasm.ExportSpace) {
		name := spell.String(fresh(cmp.Or(s.Name, s.Kind.String()), func(name string) bool { return s.snapshot.Context().Export(name) != nil }))
		s.offerEdits(Rewrite, "Export as "+name, s.insert(s.afterName(0), " "+spell.Clause("export", name)))
	}
}

func (s *site) inlineExport() {
	header := s.snapshot.Header()
	export := s.module.Item(wasm.ExportSpace, header.Owner(s.Index, s.Field, 0).Index)
	if export.Target == wasm.Unresolved {
		return
	}
	target := wasm.Owner{Space: export.Of, Index: export.Target}
	if home := s.doc.Chunk(header.Home(target)); home.Kind != syntax.ImportKind && !home.Broken() {
		s.offer(Inline, "Move the export into the "+export.Of.String(), func() []document.Edit {
			f := newField(s.doc, home)
			return []document.Edit{s.erase(s.Span), f.insert(f.afterName(0), " "+spell.Clause("export", s.word(1)))}
		})
	}
}

// imports moves an import between its own field and that of what it imports, or expands a compact one.
func (s *site) imports() {
	const moduleName, itemName, description = 1, 2, 3
	switch inline := s.clause("import"); {
	case len(s.Decls) == 0: // a compact import may have no items
	case s.Kind == syntax.ImportKind && s.opens(itemName, "item"):
		s.offer(Rewrite, "Expand the compact import", s.expandImport)
	case s.Kind == syntax.ImportKind && s.tokens[description].Kind == syntax.Open:
		last, from := len(s.tokens)-1, spell.Clause("import", s.word(moduleName), s.word(itemName))
		s.offerEdits(Inline, "Write the import inline",
			s.replace(span(s.tokens[0].Start, s.tokens[description].End), "("+s.word(description)),
			s.insert(s.afterName(description), " "+from),
			s.replace(span(s.tokens[last-1].End, s.tokens[last].End), ""))
	case inline > 0 && len(s.Decls) == 1:
		s.offerEdits(Extract, "Write the import around the "+s.Decls[0].Space.String(),
			s.insert(s.tokens[0].Start, "(import "+s.word(inline+moduleName)+" "+s.word(inline+itemName)+" "),
			s.erase(s.extent(inline)), s.insert(int(s.Span.End), ")"))
	}
}

func (s *site) expandImport() (edits []document.Edit) {
	items, shared := s.children(0)[1:], none
	if last := items[len(items)-1]; !s.opens(last, "item") {
		items, shared = items[:len(items)-1], last
	}
	start := s.tokens[0].Start
	for n, item := range items {
		description, end := shared, int(s.Span.End)
		if shared == none {
			description = item + 2
		}
		if n+1 < len(items) {
			end = s.tokens[items[n+1]].Start
		}
		edit := s.replace(span(start, end), spell.Clause("import", s.word(1), s.word(item+1), s.withoutComments(s.extent(description))))
		if n+1 < len(items) {
			edit.Text = strings.TrimRight(edit.Text, " \t\r\n") + s.newLine(s.tokens[0].Start)
		}
		edits, start = append(edits, edit), end
	}
	return edits
}

func (f *field) withoutComments(at wasm.Span) (text string) {
	for piece := range f.trivia(at) {
		if !f.isAnnotation(piece) {
			text, at.Start = text+strings.TrimRight(f.Text[at.Start:piece.Start], " "), piece.End
			if at.Start < at.End && f.Text[at.Start] > ' ' {
				text += " "
			}
		}
	}
	return text + at.In(f.Text)
}
