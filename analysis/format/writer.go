package format

import (
	"bytes"
	"cmp"
	"strings"

	"wattle/analysis/config"
	"wattle/analysis/document"
	"wattle/analysis/printer"
	"wattle/analysis/slab"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// writer formats pieces one after another, reusing its memory.
type writer struct {
	reader
	out       []byte
	frames    []frame
	indent    int // of the current line, in levels
	lineStart int // in out
}

// frame is a parenthesis or a flat block that is open.
type frame struct {
	keyword string // empty for a flat block
	indent  int    // of the line that opens it
	start   int    // in out
	split   bool   // each of its parts gets a line
	flat    bool   // its last part is a flat instruction, whose immediates may go on
}

// format returns the new text of a piece, which holds until the next call.
func (w *writer) format(s *style, p *piece, kept []document.Range) []byte {
	w.style, w.piece, w.kept = s, p, kept
	w.read()
	w.out, w.frames, w.indent, w.lineStart = slab.Emptied(w.out, len(p.text)+len(p.text)/4), w.frames[:0], p.depth, 0
	for depth := range p.depth + 1 { // the first stands for the file
		w.frames = append(w.frames, frame{keyword: "module", indent: depth - 1, start: -1})
	}
	for n := range w.atoms {
		w.write(n)
	}
	if w.keeps(len(p.text) - 1) {
		return append(w.out, p.text[w.done:]...)
	}
	if p.last && len(w.out) > 0 {
		return append(w.out, w.newline...)
	}
	return w.out
}

func (w *writer) write(n int) {
	a, top := &w.atoms[n], &w.frames[len(w.frames)-1]
	word, indent, breaks := w.text[a.word:a.end], top.indent+1, int(a.breaks)
	op, isInstr := wasm.Op(0), false
	if a.kind == syntax.Word && word[0] >= 'a' && top.keyword != "on" || a.kind == syntax.Open && (top.flat || top.split) {
		if isInstr = strings.IndexByte(word, '.') > 0; !isInstr { // most have a dot, and are then no part of a block's structure
			op, isInstr = wasm.Lookup(word)
		}
	}
	flat := isInstr && a.kind == syntax.Word
	switch {
	case a.kind == syntax.Close:
		if indent = top.indent; w.Closers == config.OwnLine && w.lineStart > top.start {
			breaks = 1
		}
	case flat && top.keyword == "" && (op.Closes() || op.Continues()):
		indent = top.indent
	case top.flat && !isInstr && a.kind < lineComment:
		indent++
	}
	if breaks == 0 && (n == 0 && !strings.HasPrefix(word, "(@name") || top.split && w.startsPart(n, isInstr)) {
		breaks = 1
	}
	w.separate(n, breaks, indent)

	// What opens late on a line that closed several levels belongs to the level that is left.
	opened := frame{indent: min(w.indent, top.indent+1), start: len(w.out), split: top.split}
	switch {
	case a.kind == syntax.Open:
		opened.keyword, opened.split = cmp.Or(word, "("), w.splits(a)
		top.flat = top.flat && !isInstr
		w.frames = append(w.frames, opened)
	case flat && op.Opens():
		top.flat, w.frames = false, append(w.frames, opened)
	case a.kind == syntax.Close && len(w.frames) > 1, flat && op.Closes() && top.keyword == "":
		w.frames = w.frames[:len(w.frames)-1]
	case flat:
		top.flat = !op.Structural()
	}
	if w.out = append(w.out, w.textOf(a)...); w.holdsBreak(a) {
		w.findLineStart()
	}
}

func (w *writer) findLineStart() { w.lineStart = bytes.LastIndexAny(w.out, "\r\n") + 1 }

// separate writes the gap before an atom.
func (w *writer) separate(n, breaks, indent int) {
	switch a := &w.atoms[n]; {
	case a.gap == asWritten:
		start := int32(0)
		if n > 0 {
			start = w.atoms[n-1].end
		}
		if w.out = append(w.out, w.text[start:a.start]...); a.breaks > 0 {
			w.indent = indent
			w.findLineStart()
		}
	case n == 0 && w.offset == 0:
	case breaks > 0:
		for range breaks {
			w.out = append(slab.Grown(w.out, 2*len(w.margin)), w.newline...)
		}
		w.indent, w.lineStart = max(indent, 0), len(w.out)
		w.out = append(w.out, w.margin[:min(w.indent, printer.MaxIndent)*w.level]...)
	case a.gap == oneSpace:
		w.out = append(w.out, ' ')
	}
}

// splits reports whether the parts of the group that is about to be written get a line each.
func (w *writer) splits(opener *atom) bool {
	word := w.text[opener.word:opener.end]
	if opener.width == severalLines {
		return word == "module" || word == "rec"
	}
	// Deep indentation counts only in part, or it would leave room for nothing.
	margin := min(min(w.indent, printer.MaxIndent)*w.IndentWidth, w.LineWidth/2)
	column := len(w.out) - w.lineStart - min(w.indent, printer.MaxIndent)*w.level
	return margin+column+int(opener.width) > w.LineWidth
}

// startsPart reports whether an atom is an instruction, a field or the like, or the code metadata before one.
func (w *writer) startsPart(n int, isInstr bool) bool {
	a, around := &w.atoms[n], w.frames[len(w.frames)-1].keyword
	if w.isMetadata(&w.atoms[n-1]) {
		return false
	}
	holdsParts := around == "module" || around == "rec" || strings.HasPrefix(around, "assert_")
	switch word := w.text[a.word:a.end]; a.kind {
	case syntax.Open:
		return holdsParts || isInstr && word != "pop" || word == "then" || word == "do" || word == "local" || word == "field" ||
			word == "item" || strings.HasPrefix(word, "catch")
	case syntax.String:
		return holdsParts || around == "data"
	}
	return isInstr || w.isMetadata(a)
}

func (w *writer) isMetadata(a *atom) bool {
	return a.kind == annotation && wasm.IsMetadata(w.text[a.start+2:a.end])
}
