package render

import (
	"slices"
	"strings"

	"wattle/analysis/document"
	"wattle/analysis/printer"
	"wattle/analysis/syntax"
)

// shift moves the lines after an offset in or out. Those of a chunk add up to nothing.
type shift struct {
	offset, levels int
	level          string
}

// reindent adds to edits, which are in order, one for the lines that move between any two of them.
func (e *editor) reindent(edits []document.Edit) []document.Edit {
	if len(e.shifts) == 0 {
		return edits
	}
	slices.SortFunc(e.shifts, func(a, b shift) int { return a.offset - b.offset })
	all, levels, pos := e.reindented[:0], 0, 0
	for n, s := range e.shifts {
		if levels += s.levels; levels == 0 {
			continue
		}
		end := e.shifts[n+1].offset
		for pos = max(pos, s.offset); pos < end; {
			next := document.Range{Start: end, End: end}
			if len(edits) > 0 && edits[0].Start < end {
				next = e.withBreakBefore(edits[0].Range)
			}
			if pos < next.Start {
				all = e.shiftLines(all, document.Range{Start: pos, End: next.Start}, levels, s.level)
			}
			if pos = max(pos, next.End); next.Start < end {
				all, edits = append(all, edits[0]), edits[1:]
			}
		}
	}
	all = append(all, edits...)
	e.reindented = all
	return all
}

// withBreakBefore makes a range of whole lines take the break before them, and leave their last to the next line.
func (e *editor) withBreakBefore(r document.Range) document.Range {
	if r.Start < r.End && isBreak(e.ByteAt(r.End-1)) {
		return r.Shift(-1)
	}
	return r
}

// shiftLines adds the edit that moves each line after a break in a range.
func (e *editor) shiftLines(edits []document.Edit, r document.Range, levels int, level string) []document.Edit {
	chunk := e.ChunkAt(r.Start)
	text, end := chunk.Text, r.End-chunk.Offset
	first := nextLine(text, r.Start-chunk.Offset, end)
	if first > end {
		return edits
	}
	out, done, more := e.lines[:0], first, indented(level, levels)
	for line := first; line <= end; line = nextLine(text, done, end) {
		out, done = append(append(out, text[done:line]...), more...), line
		for limit := min(line-levels*len(level), end); done < limit && (text[done] == ' ' || text[done] == '\t'); {
			done++
		}
	}
	if e.lines = out; string(out) == text[first:done] {
		return edits
	}
	return append(edits, document.Edit{Range: document.Range{Start: first, End: done}.Shift(chunk.Offset), Text: string(out)})
}

// indented returns the blanks for some levels.
func indented(level string, levels int) string {
	return strings.Repeat(level, min(max(levels, 0), printer.MaxIndent))
}

// nextLine returns the start of the next line that is not empty, or more than end if none starts up to there.
func nextLine(text string, pos, end int) int {
	for pos = syntax.LineEnd(text[:end], pos) + 1; pos <= end && isBreak(text[pos]); {
		pos++
	}
	return pos
}
