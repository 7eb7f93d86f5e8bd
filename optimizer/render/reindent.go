package render

import (
	"slices"
	"strings"

	"wattle/analysis/document"
	"wattle/analysis/printer"
	"wattle/analysis/slab"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// reindent moves the lines of the code that stays in or out. Those with no other edit among them make one edit.
func (p *inPlacer) reindent() {
	if !slices.ContainsFunc(p.shift, func(levels int32) bool { return levels != 0 }) {
		return
	}
	var run wasm.Span
	text, touched, levels := slab.Emptied(p.indented, 2*len(p.Text)), p.touched(), 0
	deepest := p.levels(printer.MaxIndent)
	flush := func() {
		if run.End != 0 {
			p.add(p.Chunk, run, string(text))
		}
		run, text = wasm.Span{}, text[:0]
	}
	for t := 1; t < len(p.tokens); t++ {
		alone := touched[t-1] || touched[t]
		if levels += int(p.shift[t]); alone || levels == 0 {
			flush()
		}
		if levels == 0 {
			continue
		}
		gap := p.gap(t)
		for pos := nextLine(p.Text, gap.Start, gap.End); pos <= gap.End; pos = nextLine(p.Text, pos, gap.End) {
			if run.End == 0 {
				run = wasm.Span{Start: pos, End: pos}
			}
			text, run.End = append(text, p.Text[run.End:pos]...), pos
			if line := p.Text[pos:]; levels > 0 {
				text = append(text, deepest[:min(levels, printer.MaxIndent)*len(p.level)]...)
			} else {
				run.End += uint32(min(len(line)-len(strings.TrimLeft(line, " \t")), -levels*len(p.level)))
			}
			if alone {
				flush()
			}
		}
	}
	flush()
	p.indented = text
}

// nextLine returns the start of the next line that is not empty, or more than end if none starts up to there.
func nextLine(text string, pos, end uint32) uint32 {
	for pos = uint32(syntax.LineEnd(text[:end], int(pos))) + 1; pos <= end && isBreak(text[pos]); {
		pos++
	}
	return pos
}

// touched marks the tokens that an edit or an erasure lies in or next to.
func (p *inPlacer) touched() []bool {
	touched := make([]bool, len(p.tokens)+1)
	mark := func(r document.Range) {
		for t := max(p.tokenAt(uint32(r.Start-p.Offset))-1, 0); t <= p.tokenAt(uint32(r.End-p.Offset)); t++ {
			touched[t] = true
		}
	}
	for _, each := range p.edits[p.Chunk.Index] {
		mark(each.Range)
	}
	for _, r := range p.erased {
		mark(r)
	}
	return touched
}
