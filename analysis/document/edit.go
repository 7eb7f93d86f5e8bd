package document

import (
	"slices"
	"strings"

	"wattle/analysis/syntax"
)

// Change says that Added newly parsed chunks took the place of Removed chunks at First.
type Change struct{ First, Removed, Added int }

// Edit returns the document after an edit.
func (d *Document) Edit(edit Edit) (*Document, Change) {
	// Start at the first chunk whose cut looked at the edited text.
	first := d.find(func(s sums) bool { return int(s.reach) > edit.Start })
	edited, change := d.resplit(first, edit)

	// An earlier comment that had no end may have one now.
	if d.root.total.unclosed > 0 {
		opener := d.find(func(s sums) bool { return s.unclosed > 0 })
		mayClose := d.root.total.closers+edited.root.total.closers > 0 || d.root.total.unclosed > 1
		if opener.Index < first.Index && mayClose {
			return d.resplit(opener, edit)
		}
	}
	return edited, change
}

// resplit cuts the edited text from first on, until a cut falls where one was before.
func (d *Document) resplit(first Chunk, edit Edit) (*Document, Change) {
	const lookahead = 256
	limit := d.ChunkAt(edit.End).End() + lookahead
	for {
		limit = min(limit, d.Size())
		pieces, kept, needed := d.cutWindow(first.Offset, limit, edit)
		if needed == 0 {
			return d.replace(first.Index, kept, pieces)
		}
		limit = needed
	}
}

// cutWindow cuts the edited form of the text from start to limit. It returns the
// pieces and the first old chunk that stays, or else the limit that it needs.
func (d *Document) cutWindow(start, limit int, edit Edit) (pieces []*piece, kept, needed int) {
	var buffer strings.Builder
	growth := len(edit.Text) - (edit.End - edit.Start)
	buffer.Grow(limit - start + growth)
	d.write(&buffer, Range{start, edit.Start})
	buffer.WriteString(edit.Text)
	d.write(&buffer, Range{edit.End, limit})

	window := buffer.String()
	splitter := syntax.NewSplitter(window)
	for pos := 0; ; {
		cut := splitter.Next(pos)
		if cut.Reach > len(window) && limit < d.Size() {
			return nil, 0, limit + len(window) + 1
		}
		if cut.UnclosedComment && limit < d.Size() {
			if needed := d.commentHorizon(limit); needed > limit {
				return nil, 0, needed
			}
		}
		pieces = append(pieces, newPiece(window, pos, cut))
		if pos = cut.End; pos == len(window) {
			return pieces, d.Len(), 0
		}
		if old := start + pos - growth; old >= edit.End && old < d.Size() {
			if next := d.ChunkAt(old); next.Offset == old {
				return pieces, next.Index, 0
			}
		}
	}
}

// commentHorizon returns how far to look to be sure that a comment open at limit never ends.
func (d *Document) commentHorizon(limit int) int {
	last, before := d.root.find(func(s sums) bool { return int(s.bytes) >= limit })
	if through := before.plus(last.own); through.closers == d.root.total.closers {
		return int(through.bytes)
	}
	return d.Size()
}

// replace puts pieces in the place of chunks lo to hi, and parses those whose text is new.
func (d *Document) replace(lo, hi int, pieces []*piece) (*Document, Change) {
	change := Change{lo, hi - lo, len(pieces)}
	reuse := func(piece *piece, old int) bool {
		field := d.Chunk(old).Field
		same := field.Text == piece.text
		if same {
			piece.field, piece.text = field, field.Text
			change.Removed, change.Added = change.Removed-1, change.Added-1
		}
		return same
	}
	for min(change.Removed, change.Added) > 0 && reuse(pieces[change.First-lo], change.First) {
		change.First++
	}
	for more := true; more && min(change.Removed, change.Added) > 0; {
		more = reuse(pieces[change.First-lo+change.Added-1], change.First+change.Removed-1)
	}

	var leaves []*leaf
	parse(&leaves, func() (next *piece, ok bool) {
		if ok = len(pieces) > 0; ok {
			next, pieces = pieces[0], pieces[1:]
		}
		return next, ok
	})
	if len(leaves) == hi-lo {
		root := d.root
		for i, l := range leaves {
			root = root.with(lo+i, l)
		}
		return &Document{root: root}, change
	}
	return build(slices.Replace(d.leaves(), lo, hi, leaves...)), change
}

// Difference returns one edit that turns the document into text, without the chunks that both start and end with.
func (d *Document) Difference(text string) Edit {
	edit := Edit{Range{0, d.Size()}, text}
	for chunk := range d.Chunks {
		rest, same := strings.CutPrefix(edit.Text, chunk.Text)
		if !same {
			break
		}
		edit.Start, edit.Text = chunk.End(), rest
	}
	for edit.End > edit.Start {
		chunk := d.ChunkAt(edit.End - 1)
		rest, same := strings.CutSuffix(edit.Text, chunk.Text)
		if !same {
			break
		}
		edit.End, edit.Text = chunk.Offset, rest
	}
	return edit
}
