package navigate

import (
	"cmp"
	"slices"
	"strings"

	"wattle/analysis/document"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// region is a part of a text that reads as one: a list in parentheses, a flat block, an arm of one, or a run of comments.
type region struct {
	document.Range
	first, last int // lines
	closer      int // where the token that ends it starts
	comment     bool
	hasArms     bool // which are regions too
}

// nester finds regions from tokens alone, so that it works in scripts and in broken text.
type nester struct {
	open    []opening
	regions []region
	line    int
}

type opening struct {
	whole, arm region
	flat       bool
	spans      bool // it is a module or a rec group, which goes on past its chunk
}

func (n *nester) read(chunk document.Chunk) {
	end := 0
	for token := range syntax.Tokens(chunk.Text, wasm.Span{End: uint32(len(chunk.Text))}) {
		n.gap(chunk, end, token.Start)
		here, word := region{Range: chunk.Range(token.Span()), first: n.line}, token.Word(chunk.Text)
		switch end = token.End; token.Kind {
		case syntax.Open, syntax.Bad:
			if n.line += document.CountLines(token.Span().In(chunk.Text)); token.Kind == syntax.Open {
				n.open = append(n.open, opening{whole: here, spans: word == "module" || word == "rec"})
			}
		case syntax.Close:
			for n.inFlatBlock() {
				n.open = n.open[:len(n.open)-1]
			}
			n.close(here.Range)
		case syntax.Word:
			if op, ok := wasm.Lookup(word); ok && op.Structural() {
				n.flat(op, here)
			}
		}
	}
	for len(n.open) > 0 && !n.open[len(n.open)-1].spans {
		n.close(document.Range{Start: chunk.Offset + end, End: chunk.Offset + end})
	}
	n.gap(chunk, end, len(chunk.Text))
}

func (n *nester) inFlatBlock() bool { return len(n.open) > 0 && n.open[len(n.open)-1].flat }

func (n *nester) flat(op wasm.Op, here region) {
	if op.Opens() {
		n.open = append(n.open, opening{whole: here, arm: here, flat: true})
		return
	}
	if !n.inFlatBlock() {
		return
	}
	if top := &n.open[len(n.open)-1]; op.Continues() || top.whole.hasArms {
		n.add(top.arm, document.Range{Start: here.Start, End: here.Start})
		top.arm, top.whole.hasArms = here, true
	}
	if op.Closes() {
		n.close(here.Range)
	}
}

func (n *nester) add(r region, closer document.Range) {
	r.End, r.closer, r.last = closer.End, closer.Start, n.line
	n.regions = append(n.regions, r)
}

func (n *nester) close(by document.Range) {
	if last := len(n.open) - 1; last >= 0 {
		n.add(n.open[last].whole, by)
		n.open = n.open[:last]
	}
}

// gap passes over what lies between two tokens. Comments that start lines in a row are one region.
func (n *nester) gap(chunk document.Chunk, start, end int) {
	if joins := false; strings.IndexByte(chunk.Text[start:end], ';') >= 0 {
		for span := range syntax.Trivia(chunk.Text, wasm.Span{Start: uint32(start), End: uint32(end)}) {
			n.line += document.CountLines(chunk.Text[start:span.Start])
			at := chunk.Range(span)
			comment := region{Range: at, first: n.line, comment: true}
			if last := len(n.regions) - 1; joins && n.regions[last].last+1 >= n.line {
				comment, n.regions = n.regions[last], n.regions[:last]
			}
			n.line += document.CountLines(span.In(chunk.Text))
			n.add(comment, document.Range{Start: at.End, End: at.End})
			_, startsLine := syntax.Indentation(chunk.Text, int(span.Start))
			joins, start = startsLine || at.Start == 0, int(span.End)
		}
	}
	n.line += document.CountLines(chunk.Text[start:end])
}

// Fold is a run of lines, counted from 0, whose first stands for them all.
type Fold struct {
	First, Last int
	Comment     bool
}

// Folds returns those of a text, in order. A closing token that starts its line stays in sight.
func Folds(doc *document.Document) (folds []Fold) {
	var n nester
	for chunk := range doc.Chunks {
		n.regions = n.regions[:0]
		n.read(chunk)
		for _, region := range n.regions {
			fold := Fold{region.first, region.last, region.comment}
			if _, startsLine := syntax.Indentation(chunk.Text, region.closer-chunk.Offset); startsLine {
				fold.Last--
			}
			if fold.First < fold.Last && !region.hasArms {
				folds = append(folds, fold)
			}
		}
	}
	slices.SortFunc(folds, func(a, b Fold) int { return cmp.Or(cmp.Compare(a.First, b.First), cmp.Compare(b.Last, a.Last)) })
	return slices.CompactFunc(folds, func(a, b Fold) bool { return a.First == b.First })
}

// Selections returns ever larger ranges around an offset, from its token to the whole text.
func Selections(doc *document.Document, offset int) []document.Range {
	chunk, n := doc.ChunkAt(offset), nester{}
	ranges := []document.Range{{End: doc.Size()}}
	n.read(chunk)
	for _, region := range n.regions {
		ranges = append(ranges, region.Range)
	}
	for token := range syntax.Tokens(chunk.Text, wasm.Span{End: uint32(len(chunk.Text))}) {
		if at := chunk.Range(wasm.Span{Start: token.Gap().End, End: uint32(token.End)}); token.Kind != syntax.Close && at.Start <= offset && offset <= at.End {
			ranges = append(ranges, at)
		}
	}
	if chunk.Broken() {
		chunk.Field = chunk.Draft().Field
	}
	var innermost wasm.Span
	for _, in := range chunk.Body.Instrs {
		if in.Op != wasm.OpEnd && in.Origin.Holds(uint32(offset-chunk.Offset)) && in.Origin.Start >= innermost.Start {
			innermost = in.Origin
		}
	}
	if !innermost.Empty() {
		ranges = append(ranges, chunk.Range(chunk.Head(innermost)))
	}
	ranges = slices.DeleteFunc(ranges, func(r document.Range) bool { return offset < r.Start || r.End < offset })
	slices.SortFunc(ranges, func(a, b document.Range) int { return cmp.Or(cmp.Compare(b.Start, a.Start), cmp.Compare(a.End, b.End)) })
	nested := ranges[:1]
	for _, r := range ranges[1:] {
		if inner := nested[len(nested)-1]; r != inner && inner.End <= r.End {
			nested = append(nested, r)
		}
	}
	return nested
}
