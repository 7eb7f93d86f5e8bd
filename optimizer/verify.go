package optimizer

import (
	"context"
	"fmt"
	"slices"

	"wattle/analysis/snapshot"
	"wattle/analysis/spell"
	"wattle/analysis/types"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// verify reads the edited text back. It must be valid, must say what the passes
// meant, and must have types that are the same exactly where they were before.
func verify(ctx context.Context, before *snapshot.Snapshot, meant *program.Program, text string) error {
	after := snapshot.Open(text, before.Options)
	diagnostics, err := after.Diagnostics(ctx)
	if err != nil {
		return err
	}
	if snapshot.HasErrors(diagnostics) {
		return fmt.Errorf("line %d of the result: %s", after.Doc.LineOf(diagnostics[0].Start)+1, diagnostics[0].Message)
	}
	read, positions := after.Context(), meant.Module.Positions()
	if want := slices.Max(positions) + 1; len(read.Module.Types) != int(want) {
		return fmt.Errorf("the result has %d types, not %d", len(read.Module.Types), want)
	}
	c := comparison{read.Types, positions}
	if owner, differs := c.firstDifference(before, meant, after); differs {
		return fmt.Errorf("%s is not as it should be in the result", spell.Owner(meant.Module, owner))
	}
	return nil
}

// comparison maps the types of both sides to the canonical types of the text that was read back.
type comparison struct {
	store     *types.Store
	positions []wasm.Index
}

func (c comparison) read(space wasm.Space, i wasm.Index) wasm.Index {
	if space == wasm.TypeSpace {
		return c.store.Canonical(i)
	}
	return i
}

func (c comparison) meant(space wasm.Space, i wasm.Index) wasm.Index {
	if space == wasm.TypeSpace {
		i = c.positions[i]
	}
	return c.read(space, i)
}

func (c comparison) firstDifference(before *snapshot.Snapshot, meant *program.Program, after *snapshot.Snapshot) (wasm.Owner, bool) {
	old, read := before.Context(), after.Context().Module
	shape := func(def *wasm.TypeDef, mapper wasm.Mapper) string {
		return string(types.AppendShape(nil, def, func(i wasm.Index) (wasm.Index, bool) { return mapper(wasm.TypeSpace, i), false }))
	}
	was := map[wasm.Index]wasm.Index{}
	for i := range wasm.Index(len(old.Module.Types)) {
		from, to := old.Types.Canonical(i), c.meant(wasm.TypeSpace, i)
		if _, seen := was[to]; !seen {
			was[to] = from
		}
		if was[to] != from || to != c.meant(wasm.TypeSpace, from) ||
			shape(&meant.Module.Types[i], c.meant) != shape(&read.Types[c.positions[i]], c.read) {
			return wasm.TypeOwner(i), true
		}
	}
	for space := wasm.FuncSpace; space <= wasm.ElemSpace; space++ {
		for i, item := range meant.Module.Items[space] {
			a, b := wasm.Mapper(c.meant).Item(space, item), wasm.Mapper(c.read).Item(space, read.Items[space][i])
			if a.Sig != b.Sig || a.Type != b.Type {
				return wasm.Owner{Space: space, Index: wasm.Index(i)}, true
			}
		}
	}
	var a, b wasm.Body
	for owner, body := range meant.Changed {
		wasm.Mapper(c.meant).Body(&a, body)
		wasm.Mapper(c.read).Body(&b, after.Body(owner))
		if !slices.EqualFunc(a.Instrs, b.Instrs, func(x, y wasm.Instr) bool { y.Origin = x.Origin; return x == y }) {
			return owner, true
		}
	}
	return wasm.Owner{}, false
}
