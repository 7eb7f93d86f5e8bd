package render

import (
	"slices"
	"strings"

	"wattle/analysis/document"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// definitions edits the parts of each written type that differ.
func (r *renderer) definitions() {
	for i := range r.before.Types {
		old, def := &r.before.Types[i], &r.Types[i]
		if old.Implicit || def.Merged || def.Removed || old.Equal(def) {
			continue
		}
		chunk := r.chunkOf(wasm.TypeOwner(wasm.Index(i)))
		part := func(part wasm.Part) wasm.Span {
			span, _ := chunk.Find(0, part, 0)
			return span
		}
		switch {
		case slices.Equal(old.Supers, def.Supers):
		case len(def.Supers) == 0:
			r.eraseWithin(chunk, part(wasm.SuperPart))
		default:
			r.retarget(chunk, 0, def.Supers[0])
		}
		r.link(chunk, part(wasm.DescribesPart), "describes", old.Describes, def.Describes)
		r.link(chunk, part(wasm.DescriptorPart), "descriptor", old.Descriptor, def.Descriptor)
		r.fields(chunk, old, def)
	}
}

// eraseWithin removes a span and the space after it, as an edit that moves with its type.
func (r *renderer) eraseWithin(chunk document.Chunk, span wasm.Span) {
	before := strings.TrimRight(chunk.Text[:span.Start], " \t")
	if strings.HasSuffix(before, "\n") || !startsLine(chunk.Text[span.End:]) {
		span.End = uint32(len(chunk.Text) - len(strings.TrimLeft(chunk.Text[span.End:], blanks)))
	} else {
		span.Start = uint32(len(before))
	}
	r.add(chunk, span, "")
}

func (r *renderer) link(chunk document.Chunk, clause wasm.Span, keyword string, old, target wasm.Type) {
	switch {
	case old == target:
	case target == wasm.Void:
		r.eraseWithin(chunk, clause)
	default:
		r.replace(chunk, clause, r.Names.Link(keyword, target))
	}
}

// was returns the position that field n of def has in the source.
func was(def *wasm.TypeDef, n int) int {
	if def.Fields[n].Was != 0 {
		return int(def.Fields[n].Was) - 1
	}
	return n
}

func (r *renderer) fields(chunk document.Chunk, old, def *wasm.TypeDef) {
	types, clauses := make([]wasm.Span, len(old.Fields)), make([]wasm.Span, len(old.Fields))
	for _, mark := range chunk.Marks {
		if mark.Part == wasm.MemberTypePart && def.Kind != wasm.FuncKind {
			types[mark.N] = mark.Span
		} else if mark.Part == wasm.MemberPart && def.Kind != wasm.FuncKind {
			clauses[mark.N] = mark.Span
		}
	}
	inPlace := len(def.Fields) == len(old.Fields)
	for n, field := range def.Fields {
		before, span := old.Fields[was(def, n)], types[was(def, n)]
		if inPlace = inPlace && was(def, n) == n; field.Mutable != before.Mutable {
			r.unwrap(chunk, span)
		}
		if field.Type != before.Type {
			r.replace(chunk, span, r.Names.Type(field.Type))
		}
	}
	switch composite, _ := chunk.Find(0, wasm.CompositePart, 0); {
	case inPlace:
	case slices.ContainsFunc(clauses, wasm.Span.Empty): // some clause has several fields
		r.replace(chunk, composite, r.Names.Composite(def, " "))
	default:
		r.rearrange(chunk, composite, clauses, def)
	}
}

// unwrap removes the (mut ...) around a type.
func (r *renderer) unwrap(chunk document.Chunk, inner wasm.Span) {
	opener := uint32(max(strings.LastIndex(chunk.Text[:inner.Start], "(mut"), 0)) // a guess, which saves reading the whole type
	if token := chunk.TokenAt(opener); token.Kind != syntax.Open || chunk.TokenAt(uint32(token.End)).Start != int(inner.Start) {
		for token := range syntax.Tokens(chunk.Text, wasm.Span{Start: chunk.Span.Start, End: inner.Start}) {
			opener = uint32(token.Start)
		}
	}
	r.unwrapAt(chunk, opener, inner)
}

// unwrapAt removes the clause that opens at a position, and leaves its contents and comments.
func (r *renderer) unwrapAt(chunk document.Chunk, opener uint32, inner wasm.Span) {
	comments := strings.TrimLeft(chunk.Text[chunk.TokenAt(opener).End:inner.Start], blanks)
	r.replace(chunk, wasm.Span{Start: opener, End: inner.Start}, comments)
	r.replace(chunk, wasm.Span{Start: inner.End, End: uint32(chunk.TokenAt(inner.End).End)}, "")
}

// rearrange writes the clauses of the fields that stay in their new order, each with the comments above and after it.
// Those above a field that goes stay, since they may be about more than that field.
func (r *renderer) rearrange(chunk document.Chunk, composite wasm.Span, clauses []wasm.Span, def *wasm.TypeDef) {
	start := uint32(syntax.AfterComments(chunk.Text, chunk.TokenAt(composite.Start).End, len(chunk.Text)))
	units, kept := make([]wasm.Span, len(clauses)), make([]bool, len(clauses))
	pos := start
	for n, clause := range clauses {
		units[n] = wasm.Span{Start: pos, End: uint32(syntax.AfterComments(chunk.Text, int(clause.End), len(chunk.Text)))}
		pos = units[n].End
	}
	var out strings.Builder
	inComment := int(start) > chunk.TokenAt(composite.Start).End
	write := func(text string, endsInComment bool) {
		if inComment && !startsLine(text) {
			margin, _ := indentation(chunk.Text, chunk.Span.Start)
			text = r.newline + margin + "  " + strings.TrimLeft(text, blanks)
		} else if text != "" && !strings.Contains(blanks, text[:1]) {
			text = " " + text
		}
		out.WriteString(text)
		inComment = endsInComment
	}
	for n := range def.Fields {
		kept[was(def, n)] = true
	}
	own := make([]wasm.Span, len(clauses))
	for n, clause := range clauses {
		own[n] = wasm.Span{Start: clause.Start, End: units[n].End}
	}
	texts, orphans := r.cut(chunk, own...), 0
	writeOrphans := func(upTo int) {
		for ; orphans < upTo; orphans++ {
			if above := strings.TrimRight(chunk.Text[units[orphans].Start:clauses[orphans].Start], blanks); !kept[orphans] && above != "" {
				write(above, true)
			}
		}
	}
	for n := range def.Fields {
		k := was(def, n)
		writeOrphans(k)
		write(chunk.Text[units[k].Start:clauses[k].Start]+texts[k], units[k].End > clauses[k].End)
	}
	if writeOrphans(len(clauses)); inComment && !startsLine(chunk.Text[pos:]) {
		write("", false)
	}
	r.add(chunk, wasm.Span{Start: start, End: pos}, out.String())
}
