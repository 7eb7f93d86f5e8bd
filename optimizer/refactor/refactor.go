// Package refactor rewrites what is under the cursor without changing what it does.
//
// Listing the actions reads one chunk. Edits are made, and checked, only for the one that is chosen.
package refactor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"wattle/analysis/diag"
	"wattle/analysis/document"
	"wattle/analysis/snapshot"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// Kind groups actions as an editor's menus do.
type Kind uint8

// The kinds of action.
const (
	Rewrite Kind = iota
	Extract
	Inline
	Fix // of a problem
)

// Action is one refactoring at one place. No other there has its title.
type Action struct {
	Title string
	Kind  Kind

	snapshot *snapshot.Snapshot
	edits    func() []document.Edit
}

// At lists the actions for a selection, or for a cursor if that is empty.
// Reported has the codes of the lints that are shown there.
func At(s *snapshot.Snapshot, selection document.Range, reported ...diag.Code) []Action {
	here := newSite(s, selection)
	if here.cursor != none {
		here.referenceType()
		here.memberLists()
		here.memoryArgument()
		if slices.Contains(reported, diag.NeedlessMut.Code()) {
			here.removeMut()
		}
	}
	if here.cursor == none || !s.Header().WellFormed(here.Index, here.Field) {
		return here.actions
	}
	here.reference()
	here.typeUse()
	here.exports()
	here.imports()
	if owner, hasCode := s.Header().CodeOwner(here.Index, here.Field); hasCode && owner.Space == wasm.FuncSpace {
		f := &function{site: here, owner: owner, body: s.Written(owner)}
		f.instruction()
		f.extractions()
	}
	return here.actions
}

// ErrTypesChange refuses an action whose effect on types shows only in the whole module.
var ErrTypesChange = errors.New("nothing was changed, since that would merge two types, or renumber one that is used by its number")

// Edits returns the action's edits, in order, after checking that they add no problem.
func (a Action) Edits(ctx context.Context) ([]document.Edit, error) {
	edits := inOrder(a.edits())
	a.snapshot.Doc.Separate(edits)
	before, err := a.snapshot.Diagnostics(ctx)
	if err != nil {
		return nil, err
	}
	edited := a.snapshot.Edit(a.snapshot.Doc.Joined(edits))
	if a.Kind == Fix && snapshot.HasErrors(before) { // mending one error can show the next
		return edits, nil
	}
	if !keepsTypes(a.snapshot, edited) {
		return nil, ErrTypesChange
	}
	after, err := edited.Diagnostics(ctx)
	if added, ok := firstAdded(before, after); ok {
		return nil, fmt.Errorf("internal error, so nothing was changed: %s", added.Message)
	}
	return edits, err
}

// firstAdded returns a problem of a kind that there are now more of.
func firstAdded(before, after []snapshot.Diagnostic) (snapshot.Diagnostic, bool) {
	known := map[diag.Code]int{}
	for _, d := range before {
		known[d.Code]++
	}
	for _, d := range after {
		if known[d.Code]--; known[d.Code] < 0 {
			return d, true
		}
	}
	return snapshot.Diagnostic{}, false
}

func inOrder(edits []document.Edit) []document.Edit {
	slices.SortStableFunc(edits, func(a, b document.Edit) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	return edits
}

// keepsTypes reports whether declared types are as distinct as they were, and each number of an implicit one means the same.
func keepsTypes(before, after *snapshot.Snapshot) bool {
	old, next := before.Context(), after.Context()
	if old == next {
		return true
	}
	for i := range wasm.Index(len(old.Module.Types)) {
		if !old.Module.Types[i].Implicit && old.Types.Canonical(i) != next.Types.Canonical(i) {
			return false
		}
	}
	return !usesNumber(before, wasm.TypeSpace, func(i wasm.Index) bool {
		was, is := old.Types.Def(i), next.Types.Def(i)
		return was != nil && was.Implicit && (is == nil || !slices.Equal(was.Params, is.Params) || !slices.Equal(was.Results, is.Results))
	})
}

// usesNumber reports whether the text refers by position to one of some entries.
func usesNumber(s *snapshot.Snapshot, space wasm.Space, among func(wasm.Index) bool) bool {
	for chunk := range s.Doc.Chunks {
		for n, ref := range chunk.Refs {
			if ref.Space != space || ref.Form > syntax.ByNumber {
				continue
			}
			i := s.Header().Resolve(chunk.Index, chunk.Field, n)
			if i != wasm.Unresolved && (ref.Form == syntax.ByNumber || s.Header().IsMadeUp(&ref, i)) && among(i) {
				return true
			}
		}
	}
	return false
}
