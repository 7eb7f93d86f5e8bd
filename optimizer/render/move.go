package render

import (
	"cmp"
	"strings"

	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// margin returns the indentation of fields around an element, and one level of indentation.
func (r *renderer) margin(e *element) (margin, level string) {
	chunk := e.chunk
	if r.header.InGroup(chunk.Index) {
		group, _ := r.snapshot.Context().Types.Group(r.header.Owner(chunk.Index, chunk.Field, 0).Index)
		chunk = r.doc.Chunk(r.header.Home(wasm.TypeOwner(r.before.Groups[group][0])) - 1)
	}
	if width, first := syntax.Indentation(chunk.Text, int(chunk.Span.Start)); first {
		margin = chunk.Text[int(chunk.Span.Start)-width : chunk.Span.Start]
	}
	if margin == "" && strings.Contains(e.chunk.Text, "\n\t") {
		return "", "\t"
	}
	return margin, cmp.Or(margin, "  ")
}

// indent moves the lines of a written element one level in.
func (r *renderer) indent(e *element) {
	_, level := r.margin(e)
	for pos := e.span.Start + 1; pos < e.span.End; pos++ {
		if isBreak(e.chunk.Text[pos-1]) && !isBreak(e.chunk.Text[pos]) {
			r.insert(e.chunk, pos, level)
		}
	}
}

// writeAt writes elements at a position in the chunk of an anchor that stays.
func (r *renderer) writeAt(anchor *element, pos uint32, elements []*element) {
	margin, level := r.margin(anchor)
	var out strings.Builder
	var previous *element
	for _, e := range elements {
		text, inner := r.text(e), margin
		if e.kind == typeElement && (e.indented || r.header.InGroup(homeOf(e))) {
			inner += level
		}
		follows := previous != nil && previous.written != nil && e.written != nil && e.order == previous.order+1
		if !startsLine(text) && (!follows || e.group != previous.group) {
			text = r.newline + inner + strings.TrimLeft(text, " \t")
		}
		out.WriteString(text)
		previous = e
	}
	text := out.String()
	if offset := anchor.chunk.Offset + int(pos); offset == 0 {
		if text = strings.TrimLeft(text, "\r\n") + r.newline; anchor.indented {
			text += level
		}
	} else if endsInComment := previous.written != nil && previous.span.End > previous.core.End; endsInComment && !r.atLineEnd(offset) {
		text += r.newline + margin
	}
	r.place(anchor.chunk, pos, text)
}

// writeFirst writes elements before the module's first field, where no type stays for them to stand next to.
func (r *renderer) writeFirst(elements []*element) {
	chunk := r.doc.Chunk(0)
	if chunk.Kind == syntax.ModuleKind {
		chunk = r.doc.Chunk(1)
	}
	r.writeAt(&element{written: &written{chunk: chunk}}, 0, elements)
}

func homeOf(e *element) int {
	if e.written == nil {
		return 0
	}
	return e.chunk.Index
}

// text returns an element's text, with its edits, and takes it from where it was written.
func (r *renderer) text(e *element) string {
	if e.written == nil {
		if e.kind == typeElement {
			return r.Names.TypeDef(&r.Types[e.index])
		}
		return map[elementKind]string{openBracket: "(rec", closeBracket: ")"}[e.kind]
	}
	if e.indented {
		r.indent(e)
	}
	text := r.cut(e.chunk, e.span)[0]
	r.remove(e.written, e.span)
	return text
}

// remove deletes a span. What followed it on its line must not join a comment on the line before.
func (r *renderer) remove(w *written, span wasm.Span) {
	text := ""
	if strings.ContainsAny(span.In(w.chunk.Text), "\r\n") && !r.atLineEnd(w.chunk.Range(span).End) {
		text = r.newline
	}
	r.add(w.chunk, span, text)
}

func isBreak(c byte) bool { return c == '\n' || c == '\r' }

func startsLine(text string) bool {
	text = strings.TrimLeft(text, " \t")
	return text != "" && isBreak(text[0])
}
