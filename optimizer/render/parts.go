package render

import (
	"context"
	"slices"
	"sort"

	"wattle/analysis/document"
	"wattle/analysis/parallel"
	"wattle/analysis/syntax"
)

// part is a run of chunks whose edits can be finished without those of the others.
type part struct {
	document.Range
	erased []document.Range
}

// parts cuts the text before some fields whose opening parenthesis stays. No edit reaches across that.
func (r *renderer) parts() []part {
	const most = 256
	sortRanges(r.erased)
	parts := []part{{document.Range{End: r.doc.Size()}, r.erased}}
	for n := 1; n < most; n++ {
		last, chunk := &parts[len(parts)-1], r.ChunkAt(n*r.doc.Size()/most)
		opening := chunk.Range(chunk.Span).Start
		k := sort.Search(len(last.erased), func(k int) bool { return last.erased[k].Start >= chunk.Offset })
		if chunk.Offset == last.Start || chunk.Span.Empty() || k < len(last.erased) && last.erased[k].Start <= opening ||
			slices.ContainsFunc(r.edits[chunk.Index], func(each edit) bool { return each.Start <= opening }) {
			continue
		}
		rest := part{document.Range{Start: chunk.Offset, End: last.End}, last.erased[k:]}
		last.End, last.erased = rest.Start, last.erased[:k]
		parts = append(parts, rest)
	}
	return parts
}

// finishInParts adds the edits inside the fields that are not types, and returns all. It works on every core.
func (r *renderer) finishInParts() []document.Edit {
	parts := r.parts()
	finished := make([][]document.Edit, len(parts))
	_ = parallel.For(context.Background(), len(parts), func(own *partRenderer, n int) {
		if own.scratch == nil {
			own.renderer = *r
			own.editor, own.scratch = newEditor(r.doc), new(scratch)
		}
		finished[n] = slices.Clone(own.part(parts[n], r.edits))
	})
	return slices.Concat(finished...)
}

type partRenderer struct {
	renderer
	all []edit
}

// part returns the edits of a part, given those that its chunks have already. They hold until the next call.
func (r *partRenderer) part(p part, given map[int][]edit) []document.Edit {
	r.all, r.erased, r.shifts = r.all[:0], append(r.erased[:0], p.erased...), r.shifts[:0]
	for chunk := range r.doc.Overlapping(p.Range) {
		if chunk.Offset == p.End {
			break
		}
		owner, hasCode := r.header.CodeOwner(chunk.Index, chunk.Field)
		recoded := hasCode && r.program.Changes[owner] != nil && r.isWritten(owner) && !r.reprints(owner)
		respelled := r.respellsReferences() && chunk.Kind != syntax.TypeKind
		if !recoded && !respelled {
			r.all = append(r.all, given[chunk.Index]...)
			continue
		}
		first := len(r.all)
		if r.edits[chunk.Index] = r.all; respelled {
			r.references(chunk)
		}
		if r.edits[chunk.Index] = append(r.edits[chunk.Index], given[chunk.Index]...); recoded {
			r.code(owner, r.program.Changes[owner])
		}
		r.all = r.edits[chunk.Index]
		delete(r.edits, chunk.Index)
		sortEdits(r.all[first:])
	}
	return r.merge(r.all, r.erasures())
}
