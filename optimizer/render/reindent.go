package render

import (
	"slices"
	"strings"

	"wattle/analysis/document"
	"wattle/analysis/printer"
	"wattle/analysis/wasm"
)

// reindent moves the lines of the code that stays in or out. Those with no other edit among them make one edit.
func (p *inPlacer) reindent() {
	if !slices.ContainsFunc(p.shift, func(levels int32) bool { return levels != 0 }) {
		return
	}
	var run wasm.Span
	text, touched, levels := p.indented[:0], p.touched(), 0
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
		gap := p.gap(t)
		for pos := gap.Start + 1; pos <= gap.End && levels != 0; pos++ {
			line := p.Text[pos:]
			if !isBreak(p.Text[pos-1]) || isBreak(line[0]) {
				continue
			}
			if run.End == 0 {
				run = wasm.Span{Start: pos, End: pos}
			}
			text, run.End = append(text, p.Text[run.End:pos]...), pos
			for range min(levels, printer.MaxIndent) {
				text = append(text, p.level...)
			}
			if levels < 0 {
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
