// Package format lays out text. It changes nothing but blanks and line breaks.
//
// The author's line breaks stay, and decide the rest: what is inside a parenthesis or a
// block is indented one level more than the line which opens that. Breaks are added only
// before a field, and inside an expression that is on one line and too long for it.
package format

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"wattle/analysis/config"
	"wattle/analysis/document"
	"wattle/analysis/file"
	"wattle/analysis/parallel"
	"wattle/analysis/printer"
	"wattle/analysis/syntax"
)

// Result is the formatted text of some pieces of a file.
type Result struct {
	// Incomplete says that a field or command was left alone because of a syntax error.
	Incomplete bool

	within document.Range
	pieces []piece
}

// piece is a chunk, or a command of a script. It starts with the line break above it.
type piece struct {
	offset          int
	text, formatted string
	depth           int // of the module and the rec group around it
	last, broken    bool
}

func (p *piece) end() int { return p.offset + len(p.text) }

// style is the options with their defaults, and what else holds for a whole file.
type style struct {
	config.Format
	newline string
	margin  string // the deepest indentation
	level   int    // the bytes in one level of it
}

func styleOf(f *file.File, fallback config.Format) *style {
	own := f.Config.Format
	s := &style{
		newline: f.Doc.LineBreak(),
		Indent:  cmp.Or(own.Indent, fallback.Indent), IndentWidth: cmp.Or(own.IndentWidth, fallback.IndentWidth, 2),
		LineWidth: cmp.Or(own.LineWidth, 100), BlankLines: cmp.Or(own.BlankLines, 1), Closers: cmp.Or(own.Closers, config.Keep),
	}
	level := strings.Repeat(" ", s.IndentWidth)
	if s.Indent == config.Tabs {
		level = "\t"
	}
	s.margin, s.level = strings.Repeat(level, printer.MaxIndent), len(level)
	return s
}

// File formats all of a file.
func File(ctx context.Context, f *file.File) (*Result, error) {
	return Range(ctx, f, document.Range{End: f.Doc.Size()}, config.Format{})
}

// Range formats the lines that a range touches. The fallback gives the indentation where the file's options do not.
func Range(ctx context.Context, f *file.File, within document.Range, fallback config.Format) (*Result, error) {
	within.Start = f.Doc.LineStart(f.Doc.LineOf(within.Start))
	if within.End < f.Doc.Size() {
		within.End = f.Doc.Line(f.Doc.LineOf(max(within.End-1, within.Start))).End
	}
	r := &Result{within: within}
	var kept []document.Range
	if f.Script != nil {
		r.pieces, kept = commands(f, within)
	} else {
		r.pieces = chunks(f, within)
	}
	r.Incomplete = len(kept) > 0 || slices.ContainsFunc(r.pieces, func(p piece) bool { return p.broken })
	for scope := range f.Exempt(file.NoFormat) {
		kept = append(kept, scope)
	}
	s, kept := styleOf(f, fallback), merged(kept)
	return r, parallel.For(ctx, len(r.pieces), func(w *writer, n int) {
		p := &r.pieces[n]
		if p.formatted = p.text; !p.broken {
			first, _ := slices.BinarySearchFunc(kept, p.offset, func(r document.Range, offset int) int { return cmp.Compare(r.End, offset) })
			if out := w.format(s, p, kept[first:]); string(out) != p.text {
				p.formatted = string(out)
			}
		}
	})
}

// merged puts ranges in order, and joins those that overlap.
func merged(ranges []document.Range) (joined []document.Range) {
	slices.SortFunc(ranges, func(a, b document.Range) int { return cmp.Compare(a.Start, b.Start) })
	for _, r := range ranges {
		if last := len(joined) - 1; last >= 0 && r.Start <= joined[last].End {
			joined[last].End = max(joined[last].End, r.End)
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

func chunks(f *file.File, within document.Range) (pieces []piece) {
	header, wrapped := f.Modules[0].Header(), f.Doc.Chunk(0).Kind == syntax.ModuleKind
	for chunk := range f.Doc.From(f.Doc.ChunkAt(within.Start)) {
		if chunk.Offset > within.End {
			break
		}
		p := piece{offset: chunk.Offset, text: chunk.Text, last: chunk.End() == f.Doc.Size(), broken: !header.WellFormed(chunk.Index, chunk.Field)}
		if wrapped && chunk.Index > 0 {
			p.depth++
		}
		if header.InGroup(chunk.Index) {
			p.depth++
		}
		pieces = append(pieces, p)
	}
	return pieces
}

// Changed reports whether formatting makes a difference.
func (r *Result) Changed() bool {
	return slices.ContainsFunc(r.pieces, func(p piece) bool { return p.formatted != p.text })
}

// Text returns that of a file which was formatted whole.
func (r *Result) Text() string {
	texts := make([]string, len(r.pieces))
	for n := range r.pieces {
		texts[n] = r.pieces[n].formatted
	}
	return strings.Join(texts, "")
}
