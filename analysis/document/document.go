// Package document holds a text as a persistent tree of parsed chunks.
//
// An edit copies only the chunks that it touches. Whatever the edits were, the
// chunks equal those of opening the resulting text.
package document

import (
	"fmt"
	"math"
	"strings"
	"sync/atomic"

	"wattle/analysis/parallel"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// MaxSize is the largest text, in bytes, that a document can hold.
const MaxSize = 1 << 30

// ErrTooLarge is for whoever refuses a larger one.
var ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", MaxSize>>20)

// Document is an immutable text. It has at least one chunk.
type Document struct {
	root   *node
	fields atomic.Pointer[[]*syntax.Field] // nil after an edit, until something needs them all
}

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
func Open(text string) *Document {
	splitter, start := syntax.NewSplitter(text), 0
	var leaves []*leaf
	parse(&leaves, func() (*piece, bool) {
		if len(leaves) > 0 && start == len(text) {
			return nil, false
		}
		next := newPiece(text, start, splitter.Next(start))
		start += len(next.text)
		return next, true
	})
	return build(leaves)
}

// Plain returns text as one chunk that is not parsed, for its lines alone.
func Plain(text string) *Document {
	own := sums{chunks: 1, bytes: int32(len(text)), lines: int32(CountLines(text)), reach: int32(len(text) + 1)}
	return build([]*leaf{{syntax.Unparsed(text), own}})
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

// parse adds pieces to some leaves. It works on each while the later ones are still being cut.
func parse(leaves *[]*leaf, next func() (*piece, bool)) {
	parallel.Drain(func() (*piece, bool) {
		p, ok := next()
		if ok {
			*leaves = append(*leaves, &p.leaf)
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
func (d *Document) Chunk(i int) Chunk { return d.root.chunk(i, math.MaxInt) }

// ChunkAt returns the chunk that holds the byte at offset, or else the last one.
func (d *Document) ChunkAt(offset int) Chunk { return d.root.chunk(math.MaxInt, offset) }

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

// Fields lists every chunk, without its place. The caller must not change the list.
func (d *Document) Fields() []*syntax.Field {
	if d.fields.Load() == nil {
		fields := make([]*syntax.Field, 0, d.Len())
		for chunk := range d.Chunks {
			fields = append(fields, chunk.Field)
		}
		d.fields.Store(&fields)
	}
	return *d.fields.Load()
}

// Field returns chunk i, without its place.
func (d *Document) Field(i int) *syntax.Field {
	if fields := d.fields.Load(); fields != nil {
		return (*fields)[i]
	}
	return d.Chunk(i).Field
}

func (d *Document) leaves() []*leaf {
	all := make([]*leaf, 0, d.Len())
	d.root.from(0, func(l *leaf) bool {
		all = append(all, l)
		return true
	})
	return all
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
