package format

import (
	"strings"

	"wattle/analysis/config"
	"wattle/analysis/document"
	"wattle/analysis/slab"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// atom is a token, a comment or an annotation, and what is to come before it.
type atom struct {
	start, end int32
	word       int32 // where the keyword of a parenthesis starts
	width      int32 // of what a parenthesis opens, if that is all on one line; otherwise severalLines
	kind       syntax.TokenKind
	breaks     uint8
	gap        gapKind
}

// The kinds of atom that are no token.
const (
	lineComment = syntax.Bad + 1 + iota
	blockComment
	annotation
)

const severalLines = -1

type gapKind uint8

const (
	oneSpace gapKind = iota
	noSpace
	asWritten
)

// reader cuts a piece into atoms.
type reader struct {
	*style
	*piece
	atoms []atom

	kept  []document.Range // those that end after the last atom
	done  int              // the end of that atom
	width int32            // of the atoms so far, were they on one line
	line  int              // the last atom that starts or holds a new line
	open  []int
}

func (r *reader) read() {
	const bytesPerAtom = 4
	r.atoms, r.open, r.done, r.width, r.line = slab.Emptied(r.atoms, len(r.text)/bytesPerAtom), r.open[:0], 0, 0, 0
	for token := range syntax.Tokens(r.text, wasm.Span{End: uint32(len(r.text))}) {
		r.readUpTo(token.Start)
		r.add(token.Kind, token.Start, int(token.Gap().End), token.End)
	}
	r.readUpTo(len(r.text))
	for _, unclosed := range r.open {
		r.atoms[unclosed].width = severalLines
	}
}

// readUpTo adds the comments and annotations before a position.
func (r *reader) readUpTo(pos int) {
	if pos-r.done <= 1 || r.isOneBreak(r.text[r.done:pos]) {
		return
	}
	for trivia := range syntax.Trivia(r.text, wasm.Span{Start: uint32(r.done), End: uint32(pos)}) {
		kind, text := annotation, trivia.In(r.text)
		if text[0] == ';' {
			kind, text = lineComment, strings.TrimRight(text, " \t")
		} else if text[1] == ';' {
			kind = blockComment
		}
		r.add(kind, int(trivia.Start), int(trivia.Start), int(trivia.Start)+len(text))
	}
}

func (r *reader) add(kind syntax.TokenKind, start, word, end int) {
	a, gap := atom{start: int32(start), word: int32(word), end: int32(end), kind: kind}, r.text[r.done:start]
	if r.isOneBreak(gap) {
		a.breaks = 1
	} else if gap != " " && gap != "" {
		a.breaks = uint8(min(max(strings.Count(gap, "\n"), strings.Count(gap, "\r")), r.BlankLines+1))
	}
	switch {
	case r.keeps(start):
		a.gap, r.width = asWritten, r.width+int32(len(gap))
	case kind == syntax.Close:
		if a.gap, a.breaks = noSpace, min(a.breaks, 1); r.Closers != config.Keep && !r.followsComment() {
			a.breaks = 0
		}
	case kind == lineComment && a.breaks == 0 && gap != "": // such comments are often lined up
		a.gap = asWritten
	default:
		r.width++
	}
	text := r.textOf(&a)
	if n := len(r.atoms); a.breaks > 0 || n > 0 && r.holdsBreak(&r.atoms[n-1]) {
		r.line = n
	}
	if kind == syntax.Open {
		a.width, r.open = r.width, append(r.open, len(r.atoms))
	}
	r.atoms, r.done, r.width = append(r.atoms, a), end, r.width+int32(len(text))
	if last := len(r.open) - 1; kind == syntax.Close && last >= 0 {
		opener := &r.atoms[r.open[last]]
		if opener.width = r.width - opener.width; r.line > r.open[last] {
			opener.width = severalLines
		}
		r.open = r.open[:last]
	}
}

// isOneBreak is a quick test for the commonest gap that is not a space: a line break and indentation.
func (r *reader) isOneBreak(gap string) bool {
	return len(gap) > 0 && gap[0] == '\n' && strings.HasPrefix(r.margin, gap[1:])
}

// keeps reports whether the gap before a position is to stay as it is.
func (r *reader) keeps(pos int) bool {
	for len(r.kept) > 0 && r.kept[0].End <= r.offset+pos {
		r.kept = r.kept[1:]
	}
	return len(r.kept) > 0 && r.kept[0].Start <= r.offset+pos
}

// followsComment reports whether the next atom cannot join the last, or would make that look like part of the code.
func (r *reader) followsComment() bool {
	if len(r.atoms) == 0 {
		return true
	}
	last := &r.atoms[len(r.atoms)-1]
	return last.kind == lineComment || last.kind == blockComment && last.breaks > 0
}

// textOf returns an atom's text, without any blanks between a parenthesis and its keyword.
func (r *reader) textOf(a *atom) string {
	if a.word > a.start+1 && a.gap != asWritten && strings.Trim(r.text[a.start+1:a.word], blanks) == "" {
		return "(" + r.text[a.word:a.end]
	}
	return r.text[a.start:a.end]
}

func (r *reader) holdsBreak(a *atom) bool {
	return (a.kind >= blockComment || a.word > a.start+1) && strings.ContainsAny(r.textOf(a), "\r\n")
}

func isBreak(c byte) bool { return c == '\n' || c == '\r' }
