package document

import "strings"

// Joined returns one edit that does what some do. They are in order, and there is at least one.
func (d *Document) Joined(edits []Edit) Edit {
	var text strings.Builder
	whole := Range{edits[0].Start, edits[0].Start}
	for _, edit := range edits {
		d.write(&text, Range{whole.End, edit.Start})
		text.WriteString(edit.Text)
		whole.End = edit.End
	}
	return Edit{whole, text.String()}
}
