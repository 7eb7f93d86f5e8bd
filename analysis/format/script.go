package format

import (
	"slices"

	"wattle/analysis/diag"
	"wattle/analysis/document"
	"wattle/analysis/file"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// commands cuts a script into pieces, and lists the fields in them that have a syntax error.
func commands(f *file.File, within document.Range) (pieces []piece, broken []document.Range) {
	text, starts := f.Doc.Text(), map[int]bool{}
	for _, command := range f.Script.Commands {
		starts[int(command.At.Start)] = true
	}
	start, depth, previous := 0, 0, 0
	cut := func(end int) {
		p := piece{offset: start, text: text[start:end], last: end == len(text)}
		p.broken = depth != 0 || slices.ContainsFunc(f.Script.Problems, func(problem diag.Problem) bool {
			return start <= int(problem.At.Span.Start) && int(problem.At.Span.Start) <= end
		})
		if start <= within.End && end >= within.Start {
			pieces = append(pieces, p)
		}
		start, depth = end, 0
	}
	for token := range syntax.Tokens(text, wasm.Span{End: uint32(len(text))}) {
		if token.Kind == syntax.Open && previous > 0 && (depth <= 0 || starts[token.Start] && isBreak(text[token.Start-1])) {
			cut(syntax.AfterComments(text, previous, token.Start))
		}
		previous, depth = token.End, depth+token.Nesting()
	}
	cut(len(text))

	for _, m := range f.Modules {
		for chunk := range m.Doc.Chunks {
			if !m.Header().WellFormed(chunk.Index, chunk.Field) {
				broken = append(broken, document.Range{Start: chunk.Offset, End: chunk.End()}.Shift(m.Offset))
			}
		}
	}
	return pieces, broken
}
