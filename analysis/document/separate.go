package document

// Separate adds a space to an edit wherever it would run two words together, as where a word takes
// the place of a list with no space around it. The edits are in order, and none starts or ends inside a word.
func (d *Document) Separate(edits []Edit) {
	cursor := d.Cursor()
	isWordAt := func(offset int) bool { return isWord(cursor.ByteAt(offset)) }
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
