// Package render turns a changed program into small edits of the text that it came from.
//
// Untouched text stays byte for byte. Changed text keeps its names, its flat or
// folded style and its indentation. Numeric indices are renumbered here and nowhere else.
package render

import (
	"slices"

	"wattle/analysis/bind"
	"wattle/analysis/document"
	"wattle/analysis/printer"
	"wattle/analysis/snapshot"
	"wattle/analysis/syntax"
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
	original wasm.Body
	fates    fates
	source   source
	spelled  []byte
	heads    []int32 // by new instruction, and one more: where its text starts in spelled
	gone     []bool  // by token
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
	r.renumbered = regrouped || r.movesItems()
	if r.respellsReferences() {
		for chunk := range r.doc.Chunks {
			if chunk.Kind == syntax.TypeKind { // these edits may have to move with their type
				r.references(chunk)
			}
		}
	}
	r.dialect()
	r.definitions()
	if regrouped {
		r.layout()
	}
	r.items()
	return r.finishInParts()
}

func (r *renderer) respellsReferences() bool { return r.renumbered || r.program.Standardized }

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
