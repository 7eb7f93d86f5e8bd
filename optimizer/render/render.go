// Package render turns a changed program into small edits of the text that it came from.
//
// Untouched text stays byte for byte. Changed text keeps its names, its flat or
// folded style and its indentation. Numeric indices are renumbered here and nowhere else.
package render

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"wattle/analysis/bind"
	"wattle/analysis/document"
	"wattle/analysis/snapshot"
	"wattle/analysis/spell"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

type renderer struct {
	snapshot      *snapshot.Snapshot
	header        *bind.Header
	before, after *wasm.Module
	positions     []wasm.Index // where each type will be written
	names         spell.Names
	newline       string
	edits         map[int][]edit // by chunk
}

// edit replaces a span of a chunk.
type edit struct {
	wasm.Span
	text string
}

// Edits returns the edits that make a snapshot's text into p. They are in order and do not overlap.
func Edits(s *snapshot.Snapshot, p *program.Program) []document.Edit {
	r := &renderer{
		snapshot: s, header: s.Header(), before: s.Header().Module, after: p.Module,
		positions: p.Module.Positions(), newline: s.Doc.LineBreak(), edits: map[int][]edit{},
	}
	r.names = func(i wasm.Index) string {
		return spell.NameOr(r.after.Types[r.after.Declaration(i)].Name, r.positions[i])
	}
	r.fieldTypes()
	for owner, body := range p.Changed {
		r.code(s.Doc.Chunk(r.header.Home(owner)), s.Body(owner), body)
	}
	if !slices.EqualFunc(r.before.Groups, r.after.Groups, slices.Equal) || r.declaresImplicitType() {
		r.references(p)
		r.layout()
	}

	var edits []document.Edit
	for _, index := range slices.Sorted(maps.Keys(r.edits)) {
		chunk := s.Doc.Chunk(index)
		for _, e := range r.take(index) {
			// Only now may an edit that changes nothing go: it has kept others out of its span.
			if e.In(chunk.Text) == e.text {
				continue
			}
			if n := len(edits); n > 0 && edits[n-1].End == chunk.Range(e.Span).Start {
				edits[n-1].End, edits[n-1].Text = chunk.Range(e.Span).End, edits[n-1].Text+e.text
			} else {
				edits = append(edits, document.Edit{Range: chunk.Range(e.Span), Text: e.text})
			}
		}
	}
	return edits
}

func (r *renderer) declaresImplicitType() bool {
	for i, def := range r.before.Types {
		if def.Implicit != r.after.Types[i].Implicit {
			return true
		}
	}
	return false
}

func (r *renderer) add(chunk int, span wasm.Span, text string) {
	r.edits[chunk] = append(r.edits[chunk], edit{span, text})
}

func (r *renderer) insert(chunk int, pos uint32, text string) {
	r.add(chunk, wasm.Span{Start: pos, End: pos}, text)
}

// replace swaps the tokens in a span for text. Comments among them follow it.
func (r *renderer) replace(chunk document.Chunk, span wasm.Span, text string) {
	var kept strings.Builder
	keep := func(start, end int) {
		if gap := chunk.Text[start:end]; strings.TrimSpace(gap) != "" {
			kept.WriteString(gap)
		}
	}
	pos := int(span.Start)
	for token := range syntax.Tokens(chunk.Text, span) {
		if keep(pos, token.Start); token.Kind == syntax.Open {
			keep(token.Start+1, token.End-len(token.Word(chunk.Text)))
		}
		pos = token.End
	}
	r.add(chunk.Index, span, text+kept.String())
}

// take removes and returns the edits of a chunk, in order. One that lies inside
// another is dropped, since the outer one rewrites its text.
func (r *renderer) take(chunk int) (edits []edit) {
	all := r.edits[chunk]
	delete(r.edits, chunk)
	slices.SortStableFunc(all, func(a, b edit) int {
		if a.Start != b.Start || a.Empty() || b.Empty() {
			return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
		}
		return cmp.Compare(b.End, a.End)
	})
	for _, e := range all {
		if n := len(edits); n == 0 || e.Start >= edits[n-1].End {
			edits = append(edits, e)
		}
	}
	return edits
}

func (r *renderer) fieldTypes() {
	for i, def := range r.before.Types {
		for n, field := range def.Fields {
			if t := r.after.Types[i].Fields[n].Type; t != field.Type {
				chunk := r.snapshot.Doc.Chunk(r.header.Home(wasm.TypeOwner(wasm.Index(i))))
				span, _ := chunk.Find(0, wasm.MemberTypePart, uint32(n))
				r.replace(chunk, span, r.names.Type(t))
			}
		}
	}
}

// references keeps every mention of a type meaning that type, after types moved or merged.
func (r *renderer) references(p *program.Program) {
	for chunk := range r.snapshot.Doc.Chunks {
		for n, ref := range chunk.Refs {
			if ref.Space != wasm.TypeSpace {
				continue
			}
			switch i := r.header.Resolve(chunk.Index, chunk.Field, n); {
			case ref.Form == syntax.BySignature:
				if group, _ := p.Types.Group(i); chunk.Signatures[ref.Value].Index == 0 && len(r.after.Groups[group]) > 1 {
					r.nameSignature(chunk, ref.Span, i)
				}
			case r.after.Types[i].Merged:
				r.retarget(chunk, n, i)
			case ref.Form == syntax.ByNumber && r.positions[i] != i:
				r.add(chunk.Index, ref.Span, spell.NameOr("", r.positions[i]))
			}
		}
	}
}

// nameSignature adds the type to an inline signature, which alone means a type outside any group.
func (r *renderer) nameSignature(chunk document.Chunk, signature wasm.Span, i wasm.Index) {
	if use := spell.Clause("type", r.names(i)); signature.Empty() {
		r.insert(chunk.Index, signature.Start, " "+use)
	} else {
		r.insert(chunk.Index, signature.Start, use+" ")
	}
}

// retarget makes reference n mean another type. A field that follows it takes its name there.
func (r *renderer) retarget(chunk document.Chunk, n int, to wasm.Index) {
	r.replace(chunk, chunk.Refs[n].Span, r.names(to))
	if n++; n < len(chunk.Refs) && chunk.Refs[n].Space == wasm.FieldSpace && chunk.Refs[n].Form == syntax.ByName {
		field := r.header.Resolve(chunk.Index, chunk.Field, n)
		r.replace(chunk, chunk.Refs[n].Span, spell.NameOr(r.after.Types[r.after.Declaration(to)].Fields[field].Name, field))
	}
}
