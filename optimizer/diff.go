package optimizer

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"wattle/analysis/document"
)

// Diff returns edits of a text as a unified diff of the file with the given name.
func Diff(name, text string, edits []document.Edit) (string, error) {
	var changes []udiff.Edit
	for len(edits) > 0 {
		// Each run of edited lines is compared anew, since an edit may span a line that it leaves as it was.
		start := strings.LastIndexByte(text[:edits[0].Start], '\n') + 1
		var after strings.Builder
		done, end := start, edits[0].Start
		for ; len(edits) > 0 && !strings.Contains(text[min(end, edits[0].Start):edits[0].Start], "\n"); edits = edits[1:] {
			after.WriteString(text[done:edits[0].Start] + edits[0].Text)
			if done = edits[0].End; done >= end {
				_, below, _ := strings.Cut(text[done:], "\n")
				end = len(text) - len(below)
			}
		}
		for _, change := range udiff.Lines(text[start:end], after.String()+text[done:end]) {
			changes = append(changes, udiff.Edit{Start: start + change.Start, End: start + change.End, New: change.New})
		}
	}
	return unified(name, text, changes)
}

// unified gives the library one hunk's changes at a time, since for each it counts the lines from the start of its text.
func unified(name, text string, changes []udiff.Edit) (string, error) {
	const context = udiff.DefaultContextLines
	lines := func(from, to int) int { return strings.Count(text[from:to], "\n") }
	whole := udiff.UnifiedDiff{From: name, To: name}
	for from, line, added := 0, 0, 0; len(changes) > 0; {
		n, to := 1, len(text)
		for n < len(changes) && lines(changes[n-1].End, changes[n].Start) <= 2*context {
			n++
		}
		if n < len(changes) {
			to = changes[n].Start
		}
		next, shift := changes[n-1].End, added
		for k, change := range changes[:n] {
			added += strings.Count(change.New, "\n") - lines(change.Start, change.End)
			changes[k].Start, changes[k].End = change.Start-from, change.End-from
		}
		part, err := udiff.ToUnifiedDiff(name, name, text[from:to], changes[:n], context)
		if err != nil {
			return "", err
		}
		for _, hunk := range part.Hunks {
			hunk.FromLine, hunk.ToLine = hunk.FromLine+line, hunk.ToLine+line+shift
		}
		whole.Hunks = append(whole.Hunks, part.Hunks...)
		from, line, changes = next, line+lines(from, next), changes[n:]
	}
	return whole.String(), nil
}
