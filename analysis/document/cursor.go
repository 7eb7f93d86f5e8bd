package document

// Cursor reads a document. It is quick for offsets that are close together, as those of edits in order are.
type Cursor struct {
	doc  *Document
	near Chunk
}

// Cursor returns one on d.
func (d *Document) Cursor() Cursor { return Cursor{doc: d} }

// ChunkAt is that of the document.
func (c *Cursor) ChunkAt(offset int) Chunk {
	if c.near.Field == nil || offset < c.near.Offset || offset >= c.near.End() {
		c.near = c.doc.ChunkAt(offset)
	}
	return c.near
}

// Slice is that of the document.
func (c *Cursor) Slice(r Range) string {
	if chunk := c.ChunkAt(r.Start); r.End <= chunk.End() {
		return chunk.Text[r.Start-chunk.Offset : r.End-chunk.Offset]
	}
	return c.doc.Slice(r)
}

// ByteAt returns 0 outside the text.
func (c *Cursor) ByteAt(offset int) byte {
	if offset < 0 || offset >= c.doc.Size() {
		return 0
	}
	chunk := c.ChunkAt(offset)
	return chunk.Text[offset-chunk.Offset]
}
