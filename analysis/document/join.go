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
