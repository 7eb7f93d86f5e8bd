package document

// Overlapping yields the chunks that a range touches. The range may reach outside the text.
func (d *Document) Overlapping(r Range) func(yield func(Chunk) bool) {
	return func(yield func(Chunk) bool) {
		for chunk := range d.From(d.ChunkAt(max(r.Start, 0))) {
			if chunk.Offset > r.End || !yield(chunk) {
				return
			}
		}
	}
}
