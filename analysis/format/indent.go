package format

import (
	"strings"

	"wattle/analysis/config"
	"wattle/analysis/document"
	"wattle/analysis/file"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// NewLine indents a line that the user has just started, even in broken text. It also tidies the
// line that they have left, if that is blank or starts with a word such as end.
func NewLine(f *file.File, line int, fallback config.Format) (edits []document.Edit) {
	if line < 1 || line > f.Doc.LineOf(f.Doc.Size()) {
		return nil
	}
	s := styleOf(f, fallback)
	for _, n := range []int{line - 1, line} {
		text := f.Doc.Slice(f.Doc.Line(n))
		margin := document.Range{Start: f.Doc.LineStart(n), End: f.Doc.LineStart(n) + len(marginOf(text))}
		wanted, closes, ok := s.indentation(f, margin.End)
		switch {
		case !ok:
			continue
		case n < line && strings.Trim(text, blanks) == "":
			wanted = ""
		case n < line && !closes:
			continue
		}
		if wanted != marginOf(text) {
			edits = append(edits, document.Edit{Range: margin, Text: wanted})
		}
	}
	return edits
}

func marginOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// indentation returns that of a line whose text starts at an offset, and whether its first word ends an
// arm of a flat block. It follows the line that opens the place, so it suits text that is not formatted.
// There is none inside a comment or an annotation.
func (s *style) indentation(f *file.File, at int) (margin string, closes, ok bool) {
	type opener struct {
		at   int
		flat bool
	}
	p := pieceAt(f, at)
	var open []opener
	gap := wasm.Span{End: uint32(len(p.text))}
	for token := range syntax.Tokens(p.text, gap) {
		var op wasm.Op
		if token.Kind == syntax.Word {
			op, _ = wasm.Lookup(token.Word(p.text))
		}
		start, inBlock := p.offset+token.Start, len(open) > 0 && open[len(open)-1].flat
		if start >= at {
			gap.End, closes = uint32(token.Start), start == at && inBlock && (op.Closes() || op.Continues())
			break
		}
		switch gap.Start = uint32(token.End); {
		case token.Kind == syntax.Open, op.Opens():
			open = append(open, opener{start, op.Opens()})
		case op.Closes() && inBlock:
			open = open[:len(open)-1]
		case token.Kind == syntax.Close:
			for len(open) > 0 && open[len(open)-1].flat { // a block that has no end yet
				open = open[:len(open)-1]
			}
			if len(open) == 0 {
				p.depth--
			}
			open = open[:max(len(open)-1, 0)]
		}
	}
	for trivia := range syntax.Trivia(p.text, gap) {
		if p.offset+int(trivia.Start) < at && at < p.offset+int(trivia.End) {
			return "", false, false
		}
	}
	if len(open) == 0 {
		return s.margin[:max(p.depth, 0)*s.level], false, true
	}
	if margin = marginOf(f.Doc.Slice(f.Doc.Line(f.Doc.LineOf(open[len(open)-1].at)))); !closes {
		margin += s.margin[:s.level]
	}
	return margin, closes, true
}

// pieceAt returns the piece that holds the byte before an offset.
func pieceAt(f *file.File, at int) piece {
	at = max(at-1, 0)
	if f.Script != nil {
		pieces, _ := commands(f, document.Range{Start: at, End: at})
		return pieces[len(pieces)-1]
	}
	return chunks(f, document.Range{Start: at, End: at})[0]
}
