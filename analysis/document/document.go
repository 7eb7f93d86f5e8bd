// Package document holds a text as a persistent tree of parsed chunks.
//
// An edit copies only the chunks that it touches. Whatever the edits were, the
// chunks equal those of opening the resulting text.
package document

import (
	"fmt"
	"strings"

	"wattle/analysis/parallel"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// MaxSize is the largest text, in bytes, that a document can hold.
const MaxSize = 1 << 30

// ErrTooLarge is for whoever refuses a larger one.
var ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", MaxSize>>20)

// Document is an immutable text. It has at least one chunk.
type Document struct{ root *node }

// Chunk is a parsed chunk and its place in a document.
type Chunk struct {
	*syntax.Field
	Index  int
	Offset int
}

// Range is a range of bytes in a document.
type Range struct{ Start, End int }

// Shift returns r, moved by some bytes.
func (r Range) Shift(by int) Range { return Range{r.Start + by, r.End + by} }

// Edit replaces a range with new text.
type Edit struct {
	Range
	Text string
}

// Open splits and parses text, which must not exceed MaxSize.
func Open(text string) *Document { return open(text, nil) }

// Reopen is Open, but it parses only the chunks that d does not have.
func (d *Document) Reopen(text string) *Document {
	parsed := make(map[string]*syntax.Field, d.Len())
	for _, field := range d.Fields() {
		parsed[field.Text] = field
	}
	return open(text, parsed)
}

func open(text string, parsed map[string]*syntax.Field) *Document {
	splitter, start, started := syntax.NewSplitter(text), 0, false
	return &Document{build(parse(func() (*piece, bool) {
		if started && start == len(text) {
			return nil, false
		}
		cut := splitter.Next(start)
		next := newPiece(text, start, cut)
		next.field, start, started = parsed[next.text], cut.End, true
		return next, true
	}))}
}

// Plain returns text as one chunk that is not parsed, for its lines alone.
func Plain(text string) *Document {
	own := sums{chunks: 1, bytes: int32(len(text)), lines: int32(CountLines(text))}
	return &Document{build([]*leaf{{syntax.Unparsed(text), own}})}
}

// piece is a chunk that has been cut. It has a field if an earlier parse still holds.
type piece struct {
	leaf
	text string
}

func newPiece(text string, start int, cut syntax.Cut) *piece {
	own := sums{chunks: 1, bytes: int32(cut.End - start), reach: int32(cut.Reach - start)}
	if cut.UnclosedComment {
		own.unclosed = 1
	}
	return &piece{leaf{own: own}, text[start:cut.End]}
}

// parse works on each piece while the later ones are still being cut.
func parse(next func() (*piece, bool)) (leaves []*leaf) {
	parallel.Drain(func() (*piece, bool) {
		p, ok := next()
		if ok {
			leaves = append(leaves, &p.leaf)
		}
		return p, ok
	}, func(parser *syntax.Parser, p *piece) {
		if p.field == nil {
			p.field = parser.Parse(p.text)
		}
		p.own.lines, p.own.directives, p.own.uses = int32(CountLines(p.text)), int32(len(p.field.Directives)), p.field.Uses
		if syntax.ClosesComment(p.text) {
			p.own.closers = 1
		}
	})
	return leaves
}

// Size returns the length of the text in bytes.
func (d *Document) Size() int { return int(d.root.total.bytes) }

// Len returns the number of chunks.
func (d *Document) Len() int { return int(d.root.total.chunks) }

func (d *Document) find(reached func(sums) bool) Chunk {
	found, before := d.root.find(reached)
	return Chunk{found.field, int(before.chunks), int(before.bytes)}
}

// Chunk returns chunk i.
func (d *Document) Chunk(i int) Chunk {
	return d.find(func(s sums) bool { return int(s.chunks) > i })
}

// ChunkAt returns the chunk that holds the byte at offset, or else the last one.
func (d *Document) ChunkAt(offset int) Chunk {
	return d.find(func(s sums) bool { return int(s.bytes) > offset })
}

// Uses returns the features whose syntax the text holds.
func (d *Document) Uses() wasm.Features { return d.root.total.uses }

// FirstUse returns the first chunk that uses one of some features.
func (d *Document) FirstUse(features wasm.Features) Chunk {
	return d.find(func(s sums) bool { return s.uses&features != 0 })
}

// Directives yields the chunks that have a comment that sets options.
func (d *Document) Directives(yield func(Chunk) bool) {
	for seen := int32(0); seen < d.root.total.directives; {
		chunk := d.find(func(s sums) bool { return s.directives > seen })
		if seen += int32(len(chunk.Directives)); !yield(chunk) {
			return
		}
	}
}

// End returns the offset after c.
func (c Chunk) End() int { return c.Offset + len(c.Text) }

// Range returns where a span of c lies in the document.
func (c Chunk) Range(span wasm.Span) Range {
	return Range{c.Offset + int(span.Start), c.Offset + int(span.End)}
}

// From yields first and the chunks after it.
func (d *Document) From(first Chunk) func(yield func(Chunk) bool) {
	return func(yield func(Chunk) bool) {
		next := first
		d.root.from(first.Index, func(l *leaf) bool {
			chunk := Chunk{l.field, next.Index, next.Offset}
			next.Index, next.Offset = chunk.Index+1, chunk.Offset+int(l.own.bytes)
			return yield(chunk)
		})
	}
}

// Chunks yields every chunk.
func (d *Document) Chunks(yield func(Chunk) bool) { d.From(Chunk{})(yield) }

// Fields lists every chunk, without its place.
func (d *Document) Fields() []*syntax.Field {
	fields := make([]*syntax.Field, 0, d.Len())
	for chunk := range d.Chunks {
		fields = append(fields, chunk.Field)
	}
	return fields
}

// Slice returns the text in a range.
func (d *Document) Slice(r Range) string {
	first := d.ChunkAt(r.Start)
	if r.End <= first.End() {
		return first.Text[r.Start-first.Offset : r.End-first.Offset]
	}
	var text strings.Builder
	text.Grow(r.End - r.Start)
	d.write(&text, r)
	return text.String()
}

func (d *Document) write(out *strings.Builder, r Range) {
	for chunk := range d.From(d.ChunkAt(r.Start)) {
		if chunk.Offset >= r.End {
			return
		}
		out.WriteString(chunk.Text[max(r.Start-chunk.Offset, 0):min(r.End-chunk.Offset, len(chunk.Text))])
	}
}

// Text returns the whole text.
func (d *Document) Text() string { return d.Slice(Range{0, d.Size()}) }

// Applied returns the text after edits, which are in order and do not overlap.
func (d *Document) Applied(edits []Edit) string {
	size := d.Size()
	for _, edit := range edits {
		size += len(edit.Text) - (edit.End - edit.Start)
	}
	var text strings.Builder
	text.Grow(size)
	done := 0
	for chunk := range d.Chunks {
		for ; len(edits) > 0 && edits[0].Start <= chunk.End(); edits = edits[1:] {
			text.WriteString(chunk.Text[done-chunk.Offset : edits[0].Start-chunk.Offset])
			text.WriteString(edits[0].Text)
			done = edits[0].End
		}
		if done < chunk.End() {
			text.WriteString(chunk.Text[done-chunk.Offset:])
			done = chunk.End()
		}
	}
	return text.String()
}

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
