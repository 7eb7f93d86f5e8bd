package document

import "strings"

// Joined returns one edit that does what some do. They are in order, and there is at least one.
func (d *Document) Joined(edits []Edit) Edit {
	whole := Range{edits[0].Start, edits[len(edits)-1].End}
	old, done := d.Slice(whole), whole.Start
	var text strings.Builder
	text.Grow(len(old))
	for _, edit := range edits {
		text.WriteString(old[done-whole.Start : edit.Start-whole.Start])
		text.WriteString(edit.Text)
		done = edit.End
	}
	return Edit{whole, text.String()}
}

// Separate adds a space to an edit wherever it would run two words together, as where a word takes
// the place of a list with no space around it. The edits are in order, and none starts or ends inside a word.
func (d *Document) Separate(edits []Edit) {
	var chunk Chunk
	isWordAt := func(offset int) bool {
		if offset < 0 || offset >= d.Size() {
			return false
		}
		if chunk.Field == nil || offset < chunk.Offset || offset >= chunk.End() {
			chunk = d.ChunkAt(offset)
		}
		return isWord(chunk.Text[offset-chunk.Offset])
	}
	afterWord := false
	for n := range edits {
		edit := &edits[n]
		if n == 0 || edits[n-1].End < edit.Start {
			afterWord = isWordAt(edit.Start - 1)
		}
		if text := edit.Text; text != "" {
			if afterWord && isWord(text[0]) {
				edit.Text = " " + text
			}
			afterWord = isWord(text[len(text)-1])
		}
		if afterWord && (n+1 == len(edits) || edits[n+1].Start > edit.End) && isWordAt(edit.End) {
			edit.Text += " "
		}
	}
}

func isWord(c byte) bool { return c > ' ' && c != '(' && c != ')' && c != ';' }
