package file

import (
	"strings"

	"wattle/analysis/config"
	"wattle/analysis/document"
	"wattle/analysis/snapshot"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// The keys in a comment that hold for the text next to it, not for the file.
const (
	NoFormat = "no-format"
	Allow    = "allow" // its value lists lints
)

// exemption is such a key, and where the options of its comment are.
type exemption struct {
	config.Setting
	at document.Range
}

// accept checks a setting from a comment, and keeps it if it is an exemption.
func (f *File) accept(setting config.Setting, at document.Range) (err error) {
	switch {
	case setting.Key == Allow:
		err = config.CheckLints(setting.Value)
	case setting != config.Setting{Key: NoFormat, Value: "true"}:
		return config.Check(setting)
	}
	f.exemptions = append(f.exemptions, exemption{setting, at})
	return err
}

// Exempt yields the range that each comment with a key holds for, and its value. That is the line which
// the comment ends. Below a comment on its own line, it is what is in parentheses, or flat code up to a blank line.
func (f *File) Exempt(key string) func(yield func(document.Range, string) bool) {
	return func(yield func(document.Range, string) bool) {
		covered := map[string]int{} // up to where, for each value; a scope that starts inside another ends there too
		for _, e := range f.exemptions {
			if e.Key != key || e.at.End < covered[e.Value] {
				continue
			}
			scope := f.scope(e.at)
			if covered[e.Value] = scope.End; !yield(scope, e.Value) {
				return
			}
		}
	}
}

func (f *File) scope(options document.Range) document.Range {
	chunk := f.Doc.ChunkAt(options.Start - 1)
	line := document.Range{Start: chunk.Offset + strings.LastIndexAny(chunk.Text[:options.Start-chunk.Offset], "\r\n") + 1, End: options.End}
	if line.Start == chunk.Offset {
		line.Start = f.Doc.LineStart(f.Doc.LineOf(options.Start))
	}
	if !strings.HasPrefix(strings.TrimLeft(f.Doc.Slice(line), " \t"), ";;") {
		return line
	}
	start := options.End - chunk.Offset
	end, depth, folded := start, 0, chunk.TokenAt(uint32(start)).Kind == syntax.Open
	for token := range syntax.Tokens(chunk.Text, wasm.Span{Start: uint32(start), End: uint32(len(chunk.Text))}) {
		if depth == 0 && end > start && (folded || hasBlankLine(chunk.Text[end:token.Start])) {
			break
		}
		if token.Kind == syntax.Open {
			depth++
		} else if token.Kind == syntax.Close {
			if depth--; depth < 0 {
				break
			}
		}
		end = token.End
	}
	scope := document.Range{Start: options.End, End: chunk.Offset + end}
	switch {
	case depth > 0 && chunk.Kind == syntax.ModuleKind:
		scope.End = f.Doc.Size()
	case depth > 0 && chunk.Kind == syntax.RecKind:
		for n := chunk.Index + 1; n < f.Doc.Len() && f.Modules[0].Header().InGroup(n); n++ {
			scope.End = f.Doc.Chunk(n).End()
		}
	}
	return scope
}

var withoutBlanks = strings.NewReplacer(" ", "", "\t", "", "\r\n", "\n", "\r", "\n")

func hasBlankLine(gap string) bool { return strings.Contains(withoutBlanks.Replace(gap), "\n\n") }

// Mistakes returns what is wrong with the comments that set options.
func (f *File) Mistakes() []snapshot.Diagnostic { return f.afterMistakes(nil) }
