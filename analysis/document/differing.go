package document

// Differing lists the chunks that are not the same parse in another document, which must have as many.
// It takes no time for the parts that edits have left alone.
func (d *Document) Differing(other *Document) (chunks []int) {
	var compare func(a, b *node, first int)
	compare = func(a, b *node, first int) {
		if a == b {
			return
		}
		own := first + int(a.left.sums().chunks)
		if compare(a.left, b.left, first); a.field != b.field {
			chunks = append(chunks, own)
		}
		compare(a.right, b.right, own+1)
	}
	compare(d.root, other.root, 0)
	return chunks
}
