package document

import (
	"bufio"
	"io"

	"wattle/analysis/slab"
	"wattle/analysis/source"
	"wattle/analysis/syntax"
)

// patcher gives the text of one chunk after another, with edits made that are in order and do not overlap.
type patcher struct {
	edits []Edit
	done  int // the offset up to which the text has been given, or replaced
}

func (p *patcher) append(out []byte, text string, offset int) []byte {
	end := offset + len(text)
	for ; len(p.edits) > 0 && p.edits[0].Start <= end; p.edits = p.edits[1:] {
		out = append(append(out, text[p.done-offset:p.edits[0].Start-offset]...), p.edits[0].Text...)
		p.done = p.edits[0].End
	}
	if p.done < end {
		out, p.done = append(out, text[p.done-offset:]...), end
	}
	return out
}

// spares reports whether no edit lies in a range that starts with the next chunk.
func (p *patcher) spares(r Range) bool {
	return p.done <= r.Start && (len(p.edits) == 0 || p.edits[0].Start >= r.End)
}

// Applied returns the text after edits, which are in order and do not overlap.
func (d *Document) Applied(edits []Edit) string { return d.patched(Range{0, d.Size()}, edits) }

// Joined returns one edit that does what some do. They are in order, and there is at least one.
func (d *Document) Joined(edits []Edit) Edit {
	whole := Range{edits[0].Start, edits[len(edits)-1].End}
	return Edit{whole, d.patched(whole, edits)}
}

func (d *Document) patched(r Range, edits []Edit) string {
	size := r.End - r.Start
	for _, edit := range edits {
		size += len(edit.Text) - (edit.End - edit.Start)
	}
	text, p := make([]byte, 0, size), patcher{edits, r.Start}
	for chunk := range d.Overlapping(r) {
		text = p.append(text, chunk.Text[:min(r.End-chunk.Offset, len(chunk.Text))], chunk.Offset)
	}
	return source.Raw(text)
}

// Apply returns the document that Open gives for the text after edits, which are in order and do
// not overlap. It shares the chunks that those leave alone.
func (d *Document) Apply(edits []Edit) *Document {
	a := applier{old: d.leaves()}
	a.edits = renumber(a.old, edits)
	if parse(&a.leaves, a.cut); len(a.leaves) == 0 {
		return Open("")
	}
	return build(a.leaves)
}

// applier cuts an edited text. It copies only windows of that, around the edits.
type applier struct {
	patcher
	old    []*leaf // that no window has had yet
	offset int     // of the first of those
	leaves []*leaf

	window   string // some chunks, and a look at the text after them
	pos, end int    // what is left of the former
	final    bool   // the window reaches the end of the text
	kept     []Chunk
	splitter *syntax.Splitter
	scratch  []byte
}

// cut returns the next chunk that may differ from an old one.
func (a *applier) cut() (*piece, bool) {
	for a.pos == a.end {
		for a.cutHolds() {
			a.leaves, a.offset, a.old = append(a.leaves, a.old[0]), a.offset+int(a.old[0].own.bytes), a.old[1:]
			a.done = a.offset
		}
		if len(a.old) == 0 {
			return nil, false
		}
		a.widen()
	}
	cut := a.splitter.Next(a.pos)
	for cut.End > a.end || !a.final && (cut.Reach > len(a.window) || cut.UnclosedComment) {
		a.widen()
		cut = a.splitter.Next(a.pos)
	}
	next := newPiece(a.window, a.pos, cut)
	for ; len(a.kept) > 0 && a.kept[0].Offset <= a.pos; a.kept = a.kept[1:] {
		if a.kept[0].Offset == a.pos && a.kept[0].End() == cut.End {
			next.field = a.kept[0].Field
		}
	}
	a.pos = cut.End
	return next, true
}

// cutHolds reports whether the next old chunk ends where it did.
func (a *applier) cutHolds() bool {
	return len(a.old) > 0 && a.old[0].own.unclosed == 0 && a.spares(Range{a.offset, a.offset + int(a.old[0].own.reach)})
}

// widen makes a window of what is left of the last, and at least as much again.
func (a *applier) widen() {
	const roomy, lookahead = 64 << 10, 128
	text := append(slab.Emptied(a.scratch, 2*roomy), a.window[a.pos:a.end]...)
	a.kept = a.kept[:0]
	for first, least := true, 2*len(text); len(a.old) > 0 && (first || len(text) < least || len(text) < roomy && !a.cutHolds()); first = false {
		chunk := Chunk{Field: a.old[0].field, Offset: a.offset}
		if a.spares(Range{chunk.Offset, chunk.End()}) {
			a.kept = append(a.kept, Chunk{Field: chunk.Field, Offset: len(text)})
		}
		text, a.offset, a.old = a.append(text, chunk.Text, chunk.Offset), chunk.End(), a.old[1:]
	}
	a.pos, a.end, a.final = 0, len(text), len(a.old) == 0
	if !a.final {
		ahead := a.patcher
		text = ahead.append(text, a.old[0].field.Text[:min(lookahead, int(a.old[0].own.bytes))], a.offset)
	}
	a.scratch, a.window = text, string(text)
	a.splitter = syntax.NewSplitter(a.window)
}

// WriteTo writes the text.
func (d *Document) WriteTo(w io.Writer) (int64, error) {
	out := bufio.NewWriterSize(w, min(d.Size()/8, 256<<10))
	for chunk := range d.Chunks {
		_, _ = out.WriteString(chunk.Text) // Flush gives the error
	}
	if err := out.Flush(); err != nil {
		return 0, err
	}
	return int64(d.Size()), nil
}
