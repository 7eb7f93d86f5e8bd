// Package fix turns the remedies of problems into edits of the text.
package fix

import (
	"cmp"
	"slices"
	"strings"

	"wattle/analysis/diag"
	"wattle/analysis/document"
	"wattle/analysis/snapshot"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/optimizer/render"
)

// Fix is a way to mend one problem. Its edits are in order and do not overlap.
type Fix struct {
	Title string
	Code  diag.Code
	Range document.Range // of the problem
	Edits []document.Edit
}

// problemsIn yields the problems that touch a range, with their chunks.
func problemsIn(s *snapshot.Snapshot, at document.Range) func(yield func(document.Chunk, diag.Problem) bool) {
	return func(yield func(document.Chunk, diag.Problem) bool) {
		for chunk := range s.Doc.From(s.Doc.ChunkAt(max(at.Start-1, 0))) {
			if chunk.Offset > at.End {
				return
			}
			for _, problem := range s.Problems(chunk.Index) {
				if where := s.LocateFrom(chunk, problem.At); where.End >= at.Start && where.Start <= at.End && !yield(chunk, problem) {
					return
				}
			}
		}
	}
}

// In returns the fixes for the problems that touch a range.
func In(s *snapshot.Snapshot, at document.Range) (fixes []Fix) {
	const most = 32 // more than a menu can show
	for chunk, problem := range problemsIn(s, at) {
		for _, remedy := range problem.Remedies {
			if title, edits := newFixer(s, chunk, remedy).fix(); len(edits) > 0 {
				fixes = append(fixes, Fix{title, problem.Code, s.LocateFrom(chunk, problem.At), edits})
			}
		}
		if len(fixes) >= most {
			break
		}
	}
	return fixes
}

// Leniency returns the item whose code only Binaryen's typing accepts in a range. A pass repairs that.
func Leniency(s *snapshot.Snapshot, at document.Range) (wasm.Owner, bool) {
	for _, problem := range problemsIn(s, at) {
		if problem.Code == diag.Lenient && problem.Remedies == nil && problem.At.Space != wasm.TagSpace {
			return problem.At.Owner, true
		}
	}
	return wasm.Owner{}, false
}

// Dialect reports whether a range touches the notice that the text is in a dialect.
func Dialect(s *snapshot.Snapshot, at document.Range) bool {
	return slices.ContainsFunc(s.DialectNotice(), func(d snapshot.Diagnostic) bool { return d.End >= at.Start && d.Start <= at.End })
}

// OldSpellings returns the edits that bring every old name in the text up to date.
func OldSpellings(s *snapshot.Snapshot) (edits []document.Edit) {
	for chunk := range s.Doc.Chunks {
		for _, flaw := range chunk.Flaws {
			if flaw.Code == diag.OldSpelling {
				_, mended := newFixer(s, chunk, flaw.Remedies[0]).fix()
				edits = append(edits, mended...)
			}
		}
	}
	slices.SortFunc(edits, byStart)
	return slices.Compact(edits)
}

func byStart(a, b document.Edit) int { return cmp.Compare(a.Start, b.Start) }

type fixer struct {
	*snapshot.Snapshot
	chunk document.Chunk
	diag.Remedy
	site document.Range
}

func newFixer(s *snapshot.Snapshot, chunk document.Chunk, remedy diag.Remedy) fixer {
	return fixer{s, chunk, remedy, s.LocateFrom(chunk, remedy.At)}
}

func insertion(offset int, text string) document.Edit {
	return document.Edit{Start: offset, End: offset, Text: text}
}

func wrapped(r document.Range, keyword string) []document.Edit {
	return []document.Edit{insertion(r.Start, "("+keyword+" "), insertion(r.End, ")")}
}

func (f fixer) fix() (title string, edits []document.Edit) {
	switch f.Kind {
	case diag.Replace:
		if f.Text == "" {
			return "Remove this", render.Erase(f.Doc, f.chunk, f.At.Span)
		}
		return replacementTitle(f.Text), []document.Edit{{Range: f.site, Text: f.Text}}
	case diag.Rename:
		name := f.chunk.TokenAt(uint32(f.site.Start - f.chunk.Offset))
		return replacementTitle(f.Text), []document.Edit{{Range: f.chunk.Range(name.Span()), Text: f.Text}}
	case diag.Wrap:
		return "Wrap in (" + f.Text + " ...)", wrapped(f.site, f.Text)
	case diag.CloseEarly:
		return "Close the clause before the struct", []document.Edit{insertion(f.site.Start, ")"), {Start: f.site.End - 1, End: f.site.End}}
	case diag.MakeMutable:
		if f.At.Space != wasm.TypeSpace {
			return "Make the global mutable", wrapped(f.site, "mut")
		} else if f.Context().Types.Def(f.At.Index).Kind == wasm.ArrayKind {
			return "Make the elements mutable", f.makeMutable()
		}
		return "Make the field mutable", f.makeMutable()
	case diag.SpellElements:
		return "Write the elements as expressions", f.spellElements()
	case diag.AddBefore, diag.AddAfter:
		return "Add `" + f.Text + "`", f.addInstructions()
	case diag.AddResult:
		return "Add (result " + f.Text + ")", f.addResult()
	case diag.AddSegment:
		return "Add " + f.Text, []document.Edit{f.addSegment()}
	case diag.DeclareLocal:
		return f.declareLocal()
	default:
		return "Move the import above the definitions", f.moveImport()
	}
}

func replacementTitle(text string) string {
	const longest = 40
	if len(text) > longest {
		return "Use the standard spelling"
	}
	return "Write `" + text + "`"
}

// above returns the edit that puts a field before that of a chunk, and before its comments.
func (f fixer) above(chunk document.Chunk, field string) document.Edit {
	width, first := syntax.Indentation(chunk.Text, int(chunk.Span.Start))
	switch {
	case chunk.Offset == 0:
		return insertion(int(chunk.Span.Start), field+f.Doc.LineBreak())
	case first:
		return insertion(chunk.Offset, f.Doc.LineBreak()+chunk.Text[int(chunk.Span.Start)-width:chunk.Span.Start]+field)
	}
	return insertion(chunk.Offset+int(chunk.Span.Start), field+" ")
}

// addSegment keeps the numbers of the other element segments, by coming after them.
func (f fixer) addSegment() document.Edit {
	if count := f.Context().Module.Len(wasm.ElemSpace); count > 0 {
		if last := f.Doc.Chunk(f.Header().Home(wasm.Owner{Space: wasm.ElemSpace, Index: wasm.Index(count - 1)})); last.Index > f.chunk.Index {
			return f.below(last, f.Text)
		}
	}
	return f.above(f.chunk, f.Text)
}

// below returns the edit that puts a field after that of a chunk, and after the comments that finish its line.
func (f fixer) below(chunk document.Chunk, field string) document.Edit {
	width, first := syntax.Indentation(chunk.Text, int(chunk.Span.Start))
	if !first {
		return insertion(chunk.Offset+int(chunk.Span.End), " "+field)
	}
	end := int(chunk.Span.End)
	if chunk.Closers == 0 {
		end = len(strings.TrimRight(chunk.Text, "\r\n"))
	}
	return insertion(chunk.Offset+end, f.Doc.LineBreak()+chunk.Text[int(chunk.Span.Start)-width:chunk.Span.Start]+field)
}

// makeMutable changes a field in every type that shares it, since they must agree.
func (f fixer) makeMutable() (edits []document.Edit) {
	m, store, root, n := f.Context().Module, f.Context().Types, f.At.Index, int(f.At.N)
	root = store.Root(root, n)
	for i := range wasm.Index(len(m.Types)) {
		if def := store.Def(i); def == nil || n >= len(def.Fields) || def.Fields[n].Mutable || !store.Sub(wasm.RefTo(i), wasm.RefTo(root)) {
			continue
		}
		if !store.Same(m.Types[i].Fields[n].Type, m.Types[root].Fields[n].Type) {
			return nil
		}
		edits = append(edits, wrapped(f.Locate(wasm.TypeOwner(i).Nth(wasm.MemberTypePart, n)), "mut")...)
	}
	return edits
}

func (f fixer) spellElements() (edits []document.Edit) {
	_, elements := wasm.CutExpression(f.chunk.Body.Instrs)
	end := f.chunk.Span.End - 1
	if len(elements) > 0 {
		end = elements[0].Origin.Start
	}
	var last syntax.Token
	for last = range syntax.Tokens(f.chunk.Text, wasm.Span{Start: f.chunk.Span.Start, End: end}) {
		continue
	}
	if edits = []document.Edit{insertion(f.chunk.Offset+last.End, " (ref func)")}; last.Word(f.chunk.Text) == "func" {
		edits[0] = document.Edit{Range: f.chunk.Range(last.Span()), Text: "(ref func)"}
	}
	for element := range slices.Chunk(elements, 2) {
		edits = append(edits, wrapped(f.chunk.Range(element[0].Origin), "ref.func")...)
	}
	return edits
}

func (f fixer) moveImport() []document.Edit {
	field := f.chunk.Span
	field.End = uint32(syntax.AfterComments(f.chunk.Text, int(field.End), len(f.chunk.Text)))
	moved := strings.TrimLeft(f.chunk.Text[:field.End], " \t\r\n")
	target := f.Doc.Chunk(f.Header().FirstDefinition())
	if _, first := syntax.Indentation(target.Text, int(target.Span.Start)); !first && field.End > f.chunk.Span.End {
		moved += f.Doc.LineBreak()
	}
	return append([]document.Edit{f.above(target, moved)}, render.Erase(f.Doc, f.chunk, wasm.Span{Start: uint32(strings.Index(f.chunk.Text, moved[:1])), End: field.End})...)
}
