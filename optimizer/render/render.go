// Package render turns a changed program into small edits of the text that it came from.
//
// Untouched text stays byte for byte. Changed text keeps its names, its flat or
// folded style and its indentation. Numeric indices are renumbered here and nowhere else.
package render

import (
	"context"
	"slices"

	"wattle/analysis/bind"
	"wattle/analysis/document"
	"wattle/analysis/parallel"
	"wattle/analysis/printer"
	"wattle/analysis/slab"
	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

type renderer struct {
	*printer.Symbols // of the module as it is to be
	editor
	snapshot   *snapshot.Snapshot
	header     *bind.Header
	program    *program.Program
	before     *wasm.Module
	renumbered bool // some reference may have to be written differently
	*scratch
}

// scratch is memory for rendering one body after another.
type scratch struct {
	worker   program.Worker
	speller  printer.Speller
	listing  printer.Listing
	indented []byte
	original wasm.Body
	written  source
	spelled  []byte
	stays    []bool   // by written instruction
	origins  []int32  // by new instruction: the written one that it came from, or none
	gone     []bool   // by token
	shift    []int32  // by token: the change in the level of indentation from there on
	heads    []string // by new instruction; empty where the text stays as it is

	oldTargets, newTargets targets
}

func newRenderer(s *snapshot.Snapshot, p *program.Program) *renderer {
	return &renderer{
		Symbols: printer.SymbolsOf(p.Module), editor: newEditor(s.Doc),
		snapshot: s, header: s.Header(), program: p, before: s.Header().Module, scratch: new(scratch),
	}
}

// Edits returns the edits that make a snapshot's text into a program that Settle gave. They are in order and do not overlap.
func Edits(s *snapshot.Snapshot, p *program.Program) []document.Edit {
	r := newRenderer(s, p)
	regrouped := !slices.EqualFunc(r.before.Groups, r.Groups, slices.Equal) || r.declaresImplicitType()
	if r.renumbered = regrouped || r.movesItems(); r.renumbered || p.Standardized {
		r.each(slices.AppendSeq(make([]document.Chunk, 0, r.doc.Len()), r.doc.Chunks), (*renderer).references)
	}
	r.dialect()
	r.definitions()
	var changed []document.Chunk
	for owner := range p.Changes {
		if r.isWritten(owner) && !r.reprints(owner) {
			changed = append(changed, r.chunkOf(owner))
		}
	}
	slices.SortFunc(changed, func(a, b document.Chunk) int { return a.Index - b.Index })
	r.each(changed, func(r *renderer, chunk document.Chunk) {
		owner, _ := r.header.CodeOwner(chunk.Index, chunk.Field)
		r.code(owner, p.Changes[owner])
	})
	if regrouped {
		r.layout()
	}
	r.items()
	return r.finish()
}

// each renders some chunks in parallel. Work must edit only the one that it is given.
func (r *renderer) each(chunks []document.Chunk, work func(*renderer, document.Chunk)) {
	type worker struct {
		renderer
		list []edit
		kept slab.Of[edit]
	}
	edits, erased := make([][]edit, len(chunks)), make([][]document.Range, len(chunks))
	_ = parallel.For(context.Background(), len(chunks), func(own *worker, n int) {
		if own.scratch == nil {
			own.renderer = *r
			own.scratch, own.edits = new(scratch), map[int][]edit{}
		}
		index := chunks[n].Index
		own.edits[index], own.erased = append(own.list[:0], r.edits[index]...), nil
		work(&own.renderer, chunks[n])
		own.list = own.edits[index]
		sortEdits(own.list) // which leaves finish little to do
		edits[n], erased[n] = own.kept.Clone(own.list), own.erased
		delete(own.edits, index)
	})
	for n, chunk := range chunks {
		if len(edits[n]) > 0 {
			r.edits[chunk.Index] = edits[n]
		}
	}
	r.erased = append(r.erased, slices.Concat(erased...)...)
}

// Code returns the edits that give one item another body. The module need not be valid.
func Code(s *snapshot.Snapshot, p *program.Program, owner wasm.Owner, change *program.Change) []document.Edit {
	r := newRenderer(s, p)
	r.code(owner, change)
	return r.finish()
}

func (r *renderer) chunkOf(owner wasm.Owner) document.Chunk { return r.doc.Chunk(r.header.Home(owner)) }

// isWritten reports whether an item is in the text, and stays there.
func (r *renderer) isWritten(owner wasm.Owner) bool {
	return int(owner.Index) < r.before.Len(owner.Space) && !r.Item(owner.Space, owner.Index).Removed
}

func (r *renderer) declaresImplicitType() bool {
	for i := range r.before.Types {
		if r.before.Types[i].Implicit != r.Types[i].Implicit {
			return true
		}
	}
	return false
}

func (r *renderer) movesItems() bool {
	for _, space := range wasm.ItemSpaces {
		for i, number := range r.Numbers[space][:r.before.Len(space)] {
			if number != wasm.Index(i) {
				return true
			}
		}
	}
	return false
}
