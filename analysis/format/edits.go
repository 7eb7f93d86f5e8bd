package format

import (
	"slices"
	"strings"

	"wattle/analysis/document"
)

// Edits returns the changes to a document, in order. Each is to one gap, so that
// an editor's cursor and marks stay where they are, unless that would take very many.
func (r *Result) Edits(doc *document.Document) []document.Edit {
	const most = 2000
	var edits []document.Edit
	for n := range r.pieces {
		edits = r.appendEdits(edits, &r.pieces[n])
	}
	if len(edits) <= most {
		return edits
	}
	var joined []document.Edit
	for batch := range slices.Chunk(edits, len(edits)/most+1) {
		joined = append(joined, doc.Joined(batch))
	}
	return joined
}

const blanks = " \t\r\n"

// appendEdits compares two texts that differ only in their gaps.
func (r *Result) appendEdits(edits []document.Edit, p *piece) []document.Edit {
	for old, next := p.text, p.formatted; old != next; {
		same := 0
		for same < min(len(old), len(next)) && old[same] == next[same] {
			same++
		}
		same = len(strings.TrimRight(old[:same], blanks))
		start, oldRest, nextRest := p.end()-len(old)+same, strings.TrimLeft(old[same:], blanks), strings.TrimLeft(next[same:], blanks)
		if end := p.end() - len(oldRest); end >= r.within.Start && end <= r.within.End {
			edits = append(edits, document.Edit{Start: start, End: end, Text: next[same : len(next)-len(nextRest)]})
		}
		old, next = oldRest, nextRest
	}
	return edits
}
