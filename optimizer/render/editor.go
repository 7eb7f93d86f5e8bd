package render

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"wattle/analysis/document"
	"wattle/analysis/slab"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// editor collects edits that may lie inside each other, and tidies the space around what is erased.
type editor struct {
	doc     *document.Document
	newline string
	edits   map[int][]edit // by chunk
	erased  []document.Range
	shifts  []shift
	document.Cursor

	// Memory for finishing.
	widened            []edit
	merged, reindented []document.Edit
	lines              []byte
}

type edit struct {
	document.Edit
	firm bool  // it is made even inside another edit, which otherwise rewrites its text
	last int32 // orders insertions at one position: 0 comes first, and then the latest of the others
}

func newEditor(doc *document.Document) editor {
	return editor{doc: doc, newline: doc.LineBreak(), edits: map[int][]edit{}, Cursor: doc.Cursor()}
}

func (e *editor) add(chunk document.Chunk, span wasm.Span, text string) {
	e.edits[chunk.Index] = append(e.edits[chunk.Index], edit{Range: chunk.Range(span), Text: text})
}

// insert adds text as part of what is around it.
func (e *editor) insert(chunk document.Chunk, pos uint32, text string) {
	e.add(chunk, wasm.Span{Start: pos, End: pos}, text)
}

// place adds text that stands on its own.
func (e *editor) place(chunk document.Chunk, pos uint32, text string) {
	e.insert(chunk, pos, text)
	e.edits[chunk.Index][len(e.edits[chunk.Index])-1].firm = true
}

// prepend adds text that must touch what follows, whatever else goes to that position.
func (e *editor) prepend(chunk document.Chunk, pos uint32, text string) {
	e.place(chunk, pos, text)
	e.edits[chunk.Index][len(e.edits[chunk.Index])-1].last = -int32(len(e.edits[chunk.Index]))
}

// replace swaps the tokens in a span for text. Comments among them follow it.
func (e *editor) replace(chunk document.Chunk, span wasm.Span, text string) {
	var comments []byte
	for gap := range gaps(chunk.Text, span) {
		between := gap.In(chunk.Text)
		if len(between) <= 1 {
			continue
		}
		for piece := range syntax.Trivia(chunk.Text, gap) {
			if isAlias(piece.In(chunk.Text)) {
				between = strings.Replace(between, piece.In(chunk.Text), "", 1)
			}
		}
		if strings.TrimSpace(between) != "" {
			if !strings.Contains(between, ";;") {
				between = strings.TrimRight(between, " \t")
			}
			comments = append(comments, between...)
		}
	}
	e.add(chunk, span, text+string(comments))
}

// isAlias reports whether a comment or annotation is a @name, which is a part of what it names.
func isAlias(trivia string) bool { return syntax.AnnotationName(trivia) == "name" }

// gaps yields what lies between the tokens in a span, and between a parenthesis and its keyword.
func gaps(text string, span wasm.Span) func(yield func(wasm.Span) bool) {
	return func(yield func(wasm.Span) bool) {
		pos := span.Start
		for token := range syntax.Tokens(text, span) {
			if !yield(wasm.Span{Start: pos, End: uint32(token.Start)}) || !yield(token.Gap()) {
				return
			}
			pos = uint32(token.End)
		}
	}
}

// erase removes a span, and its line if that is then empty.
func (e *editor) erase(chunk document.Chunk, span wasm.Span) {
	r := chunk.Range(span)
	if n := len(e.erased) - 1; n >= 0 && chunk.Offset <= e.erased[n].Start && e.erased[n].End <= r.Start &&
		syntax.SkipSpace(chunk.Text, e.erased[n].End-chunk.Offset) >= int(span.Start) {
		e.erased[n].End = r.End // code goes token by token
		return
	}
	e.erased = append(e.erased, r)
}

// Erase returns the edit that removes a span of a chunk, and its line if that is then empty.
func Erase(doc *document.Document, chunk document.Chunk, span wasm.Span) []document.Edit {
	e := newEditor(doc)
	e.erase(chunk, span)
	return e.finish()
}

// eraseButComments removes a span but for its remarks. The number that a printer gave a declaration is none.
func (e *editor) eraseButComments(chunk document.Chunk, span wasm.Span) {
	for token := range syntax.Tokens(chunk.Text, span) {
		e.erase(chunk, token.Span())
	}
	for gap := range gaps(chunk.Text, span) {
		for piece := range syntax.Trivia(chunk.Text, gap) {
			if text := piece.In(chunk.Text); syntax.AnnotationName(text) != "" || strings.TrimLeft(strings.TrimPrefix(text, "(;"), "0123456789") == ";)" {
				e.erase(chunk, piece)
			}
		}
	}
}

// eraseLine is erase for a declaration. If that starts a line, the comments which finish its last go too.
func (e *editor) eraseLine(chunk document.Chunk, span wasm.Span) {
	if _, first := syntax.Indentation(chunk.Text, int(span.Start)); first {
		span.End = uint32(syntax.AfterComments(chunk.Text, int(span.End), len(chunk.Text)))
	}
	e.erase(chunk, span)
}

// cut returns the text of each of some spans with the edits inside it, and drops those. The spans are in order.
func (e *editor) cut(chunk document.Chunk, spans ...wasm.Span) []string {
	inside, texts := make([][]edit, len(spans)), make([]string, len(spans))
	e.edits[chunk.Index] = slices.DeleteFunc(e.edits[chunk.Index], func(each edit) bool {
		start := uint32(each.Start - chunk.Offset)
		n, _ := slices.BinarySearchFunc(spans, start, func(span wasm.Span, start uint32) int { return cmp.Compare(span.Start, start) })
		if n == 0 || start >= spans[n-1].End {
			return false
		}
		inside[n-1] = append(inside[n-1], each)
		return true
	})
	for n, span := range spans {
		var out strings.Builder
		rest := chunk.Range(span)
		for _, each := range e.merge(inside[n], nil) {
			out.WriteString(e.Slice(document.Range{Start: rest.Start, End: each.Start}) + each.Text)
			rest.Start = each.End
		}
		texts[n] = out.String() + e.Slice(rest)
	}
	return texts
}

// finish returns all the edits.
func (e *editor) finish() []document.Edit {
	var all []edit
	for _, chunk := range slices.Sorted(maps.Keys(e.edits)) {
		all = append(all, e.edits[chunk]...)
	}
	return e.merge(all, e.erasures())
}

// merge returns edits in order, without those that change nothing or lie inside another. They hold until the next call.
func (e *editor) merge(all, erasures []edit) []document.Edit {
	sortEdits(all)
	sortEdits(erasures)
	edits, done := slab.Emptied(e.merged, len(all)+len(erasures)), 0
	for len(all)+len(erasures) > 0 {
		from := &all
		if len(all) == 0 || len(erasures) > 0 && inOrder(erasures[0], all[0]) <= 0 {
			from = &erasures
		}
		each := (*from)[0]
		if *from = (*from)[1:]; from == &all && len(all) > 0 && all[0].Range == each.Range && each.Start < each.End {
			continue // a later edit of the same text wins
		}
		if each.Start < done && each.End <= done && !each.firm { // an erasure may take just the blanks at another edit's edge
			continue
		}
		each.Start, each.End = max(each.Start, done), max(each.End, done)
		done = each.End
		if each.End-each.Start != len(each.Text) || e.Slice(each.Range) != each.Text {
			edits = append(edits, each.Edit)
		}
	}
	e.merged, edits = edits, e.reindent(edits)
	e.doc.Separate(edits)
	return e.joinAdjacent(edits)
}

// joinAdjacent makes one edit of those that touch, and keeps code out of a line comment that an edit leaves open.
func (e *editor) joinAdjacent(edits []document.Edit) []document.Edit {
	joined := edits[:0]
	for _, each := range edits {
		if len(joined) == 0 || joined[len(joined)-1].End != each.Start {
			joined = append(joined, each)
			continue
		}
		last := &joined[len(joined)-1]
		if strings.Trim(each.Text, " \t") != "" && !startsLine(each.Text) && (hasLineComment(last.Text) || last.Text == "" && e.mayEndInComment(last.Start)) {
			last.Text += e.newline
		}
		last.End, last.Text = each.End, last.Text+each.Text
	}
	for n, each := range joined {
		if hasLineComment(each.Text) && !e.atLineEnd(each.End) {
			joined[n].Text += e.newline
		}
	}
	return joined
}

// sortEdits is quick for those that are in order already, as most are.
func sortEdits(edits []edit) {
	for n := 1; n < len(edits); n++ {
		if edits[n-1].Start >= edits[n].Start && inOrder(edits[n-1], edits[n]) > 0 {
			slices.SortStableFunc(edits, inOrder)
			return
		}
	}
}

func inOrder(a, b edit) int {
	switch {
	case a.Start != b.Start:
		return a.Start - b.Start
	case a.Start == a.End || b.Start == b.End:
		return cmp.Or(cmp.Compare(a.End, b.End), cmp.Compare(uint32(a.last), uint32(b.last)))
	}
	return b.End - a.End
}

const blanks = " \t\r\n"

// erasures joins the erased ranges that only space separates, and takes from each the space that would be left over.
func (e *editor) erasures() []edit {
	edits := slab.Emptied(e.widened, len(e.erased))
	sortRanges(e.erased)
	for rest := e.erased; len(rest) > 0; {
		r := rest[0]
		for rest = rest[1:]; len(rest) > 0 && rest[0].Start <= e.skipBlanks(r.End, 1); rest = rest[1:] {
			r.End = max(r.End, rest[0].End)
		}
		from, to := e.skipBlanks(r.Start, -1), e.skipBlanks(r.End, 1)
		before, after := e.Slice(document.Range{Start: from, End: r.Start}), e.Slice(document.Range{Start: r.End, End: to})
		if at := strings.IndexAny(before, "\r\n"); at > 0 { // those blanks may be part of a comment
			from, before = from+at, before[at:]
		}
		closes := e.ByteAt(to) == ')' && !hasBreak(after)
		switch {
		case closes && (!hasBreak(before) || !e.mayEndInComment(from)):
			r = document.Range{Start: from, End: to}
		case closes || from == 0 || !hasBreak(after) && to < e.doc.Size():
			r.End = to
		case strings.Count(before, "\n") > strings.Count(after, "\n") && e.ByteAt(to) != ')' && to < e.doc.Size():
			// The blank line above stays, and the next line keeps its own indentation.
			r = document.Range{Start: from + strings.LastIndexAny(before, "\r\n") + 1, End: r.End + strings.LastIndexAny(after, "\r\n") + 1}
		default:
			r.Start = from
		}
		edits = append(edits, edit{Range: r})
	}
	e.widened = edits
	return edits
}

func sortRanges(ranges []document.Range) {
	slices.SortFunc(ranges, func(a, b document.Range) int { return a.Start - b.Start })
}

func hasBreak(text string) bool { return syntax.LineEnd(text, 0) < len(text) }

// skipBlanks returns where the space that lies in a direction from an offset ends.
func (e *editor) skipBlanks(offset, direction int) int {
	for {
		chunk := e.ChunkAt(max(offset+min(direction, 0), 0))
		at := offset - chunk.Offset
		var end int
		if direction < 0 {
			end = len(strings.TrimRight(chunk.Text[:at], blanks))
		} else {
			end = syntax.SkipSpace(chunk.Text, at)
		}
		if offset = chunk.Offset + end; end == at || end > 0 && end < len(chunk.Text) {
			return offset
		}
	}
}

// mayEndInComment reports whether a line ends at an offset, and has the opener of a line comment.
func (e *editor) mayEndInComment(offset int) bool {
	chunk := e.ChunkAt(max(offset-1, 0))
	return e.atLineEnd(offset) && hasLineComment(chunk.Text[:offset-chunk.Offset])
}

// hasLineComment looks at the last line of a text.
func hasLineComment(text string) bool {
	for n := len(text) - 1; n > 0 && !isBreak(text[n]); n-- {
		if text[n] == ';' && text[n-1] == ';' {
			return true
		}
	}
	return false
}

func (e *editor) atLineEnd(offset int) bool {
	to := e.skipBlanks(offset, 1)
	return to == e.doc.Size() || hasBreak(e.Slice(document.Range{Start: offset, End: to}))
}

// indentation returns the blanks before pos, if they start a line.
func indentation(text string, pos uint32) (string, bool) {
	width, first := syntax.Indentation(text, int(pos))
	return text[int(pos)-width : pos], first
}
