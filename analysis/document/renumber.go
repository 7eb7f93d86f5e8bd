package document

import (
	"context"
	"slices"

	"wattle/analysis/parallel"
	"wattle/analysis/slab"
	"wattle/analysis/source"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// renumberer holds the memory of one worker.
type renumberer struct {
	parser  syntax.Parser
	changed []wasm.Span
	texts   slab.Of[byte]
	leaves  slab.Of[leaf]
}

// renumber makes the edits that only give a chunk other indices, and returns the rest. After a pass has
// removed a type or a function, those are in nearly every chunk. They move no text, and so no cut either.
func renumber(leaves []*leaf, all []Edit) (rest []Edit) {
	type job struct {
		chunk, offset int
		edits         []Edit
	}
	var jobs []job
	for chunk, offset, edits := 0, 0, all; len(edits) > 0; chunk++ {
		end, n := offset+int(leaves[chunk].own.bytes), 0
		for n < len(edits) && (edits[n].Start < end || chunk == len(leaves)-1) {
			n++
		}
		if n > 0 {
			jobs = slab.Append(jobs, job{chunk, offset, edits[:n]})
		}
		offset, edits = end, edits[n:]
	}
	_ = parallel.For(context.Background(), len(jobs), func(r *renumberer, n int) {
		if j := &jobs[n]; r.renumber(&leaves[j.chunk], j.offset, j.edits) {
			j.edits = nil
		}
	})
	if !slices.ContainsFunc(jobs, func(j job) bool { return j.edits == nil }) {
		return all
	}
	for _, j := range jobs {
		rest = append(slab.Grown(rest, len(j.edits)), j.edits...)
	}
	return rest
}

func (r *renumberer) renumber(l **leaf, offset int, edits []Edit) bool {
	old := (*l).field
	if slices.ContainsFunc(edits, func(e Edit) bool { return len(e.Text) != e.End-e.Start || e.End > offset+len(old.Text) }) {
		return false
	}
	r.changed = r.changed[:0]
	for _, edit := range edits {
		r.changed = append(r.changed, wasm.Span{Start: uint32(edit.Start - offset), End: uint32(edit.End - offset)})
	}
	text := (&patcher{edits, offset}).append(r.texts.Make(len(old.Text))[:0], old.Text, offset)
	f := r.parser.Renumber(old, source.Raw(text), r.changed)
	if f != nil {
		*l = r.leaves.New(&leaf{f, (*l).own})
	}
	return f != nil
}
