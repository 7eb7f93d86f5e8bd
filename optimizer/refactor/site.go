package refactor

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"wattle/analysis/document"
	"wattle/analysis/snapshot"
	"wattle/analysis/spell"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/optimizer/render"
)

// field is a chunk as a tree of tokens. Its methods make edits that lose no comment.
type field struct {
	document.Chunk
	doc    *document.Document
	tokens []token
}

type token struct {
	syntax.Token
	partner int // of a parenthesis; any other token is its own
	parent  int
}

const none = -1

func newField(doc *document.Document, chunk document.Chunk) *field {
	f, parent := &field{chunk, doc, make([]token, 0, 3*len(chunk.Body.Instrs))}, none
	for t := range syntax.Tokens(chunk.Text, chunk.Span) {
		n := len(f.tokens)
		f.tokens = append(f.tokens, token{t, n, parent})
		if t.Kind == syntax.Open {
			parent = n
		} else if t.Kind == syntax.Close && parent != none {
			f.tokens[parent].partner, f.tokens[n].partner = n, parent
			parent = f.tokens[parent].parent
		}
	}
	return f
}

// site is the place that actions are listed for.
type site struct {
	*field
	snapshot  *snapshot.Snapshot
	module    *wasm.Module
	names     spell.Names
	selection wasm.Span
	cursor    int // the token at its start
	actions   []Action
}

func newSite(s *snapshot.Snapshot, at document.Range) *site {
	chunk, m := s.Doc.ChunkAt(at.Start), s.Header().Module
	here := &site{field: newField(s.Doc, chunk), snapshot: s, module: m, names: spell.TypesOf(m)}
	start := at.Start - chunk.Offset
	here.selection = span(start, at.End-chunk.Offset)
	n := here.from(uint32(start))
	touchesNext := n < len(here.tokens) && (here.tokens[n].Start < at.End-chunk.Offset || here.tokens[n].Start == start)
	switch {
	case n > 0 && here.tokens[n-1].End > start:
		here.cursor = n - 1
	case n > 0 && here.tokens[n-1].End == start && at.Start == at.End && (!touchesNext || here.tokens[n].Kind == syntax.Close):
		here.cursor = n - 1
	case touchesNext:
		here.cursor = n
	default:
		here.cursor = none
	}
	return here
}

func (s *site) offer(kind Kind, title string, edits func() []document.Edit) {
	s.actions = append(s.actions, Action{title, kind, s.snapshot, edits})
}

// offerEdits is offer for edits that cost nothing to make.
func (s *site) offerEdits(kind Kind, title string, edits ...document.Edit) {
	s.offer(kind, title, func() []document.Edit { return edits })
}

// clause returns the innermost closed parenthesis at the cursor that has one of some keywords.
func (s *site) clause(keywords ...string) int {
	for t := s.cursor; t != none; t = s.tokens[t].parent {
		if s.opens(t, keywords...) {
			return t
		}
	}
	return none
}

func span(start, end int) wasm.Span { return wasm.Span{Start: uint32(start), End: uint32(end)} }

// from returns the first token that starts at pos or later.
func (f *field) from(pos uint32) int {
	n, _ := slices.BinarySearchFunc(f.tokens, int(pos), func(t token, pos int) int { return cmp.Compare(t.Start, pos) })
	return n
}

func (f *field) word(t int) string { return f.tokens[t].Word(f.Text) }

// opens reports whether a token starts a closed clause with one of some keywords.
func (f *field) opens(t int, keywords ...string) bool {
	return t >= 0 && t < len(f.tokens) && f.tokens[t].partner > t && slices.Contains(keywords, f.word(t))
}

// extent returns the span of a token, or of all that it opens.
func (f *field) extent(t int) wasm.Span {
	return span(f.tokens[t].Start, f.tokens[max(t, f.tokens[t].partner)].End)
}

// children lists what stands directly inside a parenthesis.
func (f *field) children(t int) (list []int) {
	for child := t + 1; child < f.tokens[t].partner; child = f.tokens[child].partner + 1 {
		list = append(list, child)
	}
	return list
}

// trivia yields the comments and annotations in a span.
func (f *field) trivia(within wasm.Span) func(yield func(wasm.Span) bool) {
	return func(yield func(wasm.Span) bool) {
		var gaps []wasm.Span
		for t := f.from(within.Start); t < len(f.tokens) && f.tokens[t].End <= int(within.End); t++ {
			gaps = append(gaps, span(int(within.Start), f.tokens[t].Start), f.tokens[t].Gap())
			within.Start = uint32(f.tokens[t].End)
		}
		for _, gap := range append(gaps, within) {
			for piece := range syntax.Trivia(f.Text, gap) {
				if !yield(piece) {
					return
				}
			}
		}
	}
}

func (f *field) isAnnotation(piece wasm.Span) bool { return f.Text[piece.Start+1] == '@' }

func (f *field) hasAnnotation(within wasm.Span) bool {
	return slices.ContainsFunc(slices.Collect(f.trivia(within)), f.isAnnotation)
}

// annotated returns where a token starts, or the code metadata before it.
func (f *field) annotated(t int) int {
	for piece := range f.trivia(span(f.tokens[t-1].End, f.tokens[t].Start)) {
		if f.isAnnotation(piece) && wasm.IsMetadata(f.Text[piece.Start+2:]) {
			return int(piece.Start)
		}
	}
	return f.tokens[t].Start
}

// afterName returns the end of a declaration's keyword, identifier and @name.
func (f *field) afterName(t int) int {
	if f.tokens[t+1].Kind == syntax.ID {
		t++
	}
	for piece := range f.trivia(span(f.tokens[t].End, f.tokens[t+1].Start)) {
		if strings.HasPrefix(piece.In(f.Text), "(@name") {
			return int(piece.End)
		}
	}
	return f.tokens[t].End
}

// indent returns the indentation of the line that holds a position.
func (f *field) indent(pos int) string {
	line := f.Text[strings.LastIndexAny(f.Text[:pos], "\r\n")+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// newLine starts a line that is indented like the one at a position.
func (f *field) newLine(pos int) string { return f.doc.LineBreak() + f.indent(pos) }

// separator is what goes between that which starts at a position and a new neighbour.
func (f *field) separator(pos int) string {
	if _, first := syntax.Indentation(f.Text, pos); first || f.Offset+pos == 0 {
		return f.newLine(pos)
	}
	return " "
}

// level returns one level of the field's indentation.
func (f *field) level() string {
	own := f.indent(f.tokens[0].Start)
	for _, t := range f.tokens[1:] {
		if width, first := syntax.Indentation(f.Text, t.Start); first && width > len(own) {
			return f.Text[t.Start-width+len(own) : t.Start]
		}
	}
	return cmp.Or(own, "  ")
}

// set puts text in the place of a span, and of any comments there.
func (f *field) set(at wasm.Span, text string) document.Edit {
	return document.Edit{Range: f.Range(at), Text: text}
}

func (f *field) insert(pos int, text string) document.Edit { return f.set(span(pos, pos), text) }

// below adds text after a position, and after the comments that finish its line if the text starts another.
func (f *field) below(pos int, text string) document.Edit {
	if strings.IndexAny(text, "\r\n") == 0 {
		pos = syntax.AfterComments(f.Text, pos, len(f.Text))
	}
	return f.insert(pos, text)
}

// replace puts text in the place of a span. The comments there follow it.
func (f *field) replace(at wasm.Span, text string) document.Edit {
	endsLine := false
	for piece := range f.trivia(at) {
		if f.isAnnotation(piece) {
			continue
		}
		if endsLine {
			text += f.newLine(int(piece.Start))
		} else {
			text += " "
		}
		text, endsLine = text+piece.In(f.Text), f.Text[piece.Start] == ';'
	}
	if rest := f.doc.Slice(document.Range{Start: f.Range(at).End, End: min(f.Range(at).End+1, f.doc.Size())}); endsLine && !strings.ContainsAny(rest, "\r\n") {
		text += f.newLine(int(at.Start))
	}
	return f.set(at, text)
}

// erase removes a span, and the space that would be left over.
func (f *field) erase(at wasm.Span) document.Edit {
	if edit := f.replace(at, ""); edit.Text != "" {
		return edit
	}
	return render.Erase(f.doc, f.Chunk, at)[0]
}

// fresh returns a name that is not taken.
func fresh(base string, taken func(string) bool) string {
	name := base
	for n := 2; taken(name); n++ {
		name = base + strconv.Itoa(n)
	}
	return name
}
