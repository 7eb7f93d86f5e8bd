package optimizer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"wattle/analysis/diag"
	"wattle/analysis/parallel"
	"wattle/analysis/slab"
	"wattle/analysis/snapshot"
	"wattle/analysis/spell"
	"wattle/analysis/types"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// verifyIdentity checks that types are the same exactly where they were before a pass, or were merged by it.
func verifyIdentity(before, after *program.Program) error {
	if before.Types == after.Types {
		return nil
	}
	// Each holds one more than a canonical type, or 0.
	became, was := slab.Table[wasm.Index](len(before.Module.Types)), slab.Table[wasm.Index](len(after.Module.Types))
	for i := range wasm.Index(len(before.Module.Types)) {
		if !before.Types.Written(i) || !after.Types.Written(i) {
			continue
		}
		old, from, to := before.Types.Canonical(i), after.Module.Declaration(i), after.Types.Canonical(i)
		if int(from) < len(before.Module.Types) {
			from = before.Types.Canonical(from)
		}
		if was[to], became[old] = cmp.Or(was[to], from+1), cmp.Or(became[old], to+1); was[to] != from+1 || became[old] != to+1 {
			return fmt.Errorf("%s has not kept its identity", spell.Owner(before.Module, wasm.TypeOwner(i)))
		}
	}
	return nil
}

// verifyText reads edited text back. It must be valid, and must say what the passes meant.
func verifyText(ctx context.Context, meant *program.Program, before, after *snapshot.Snapshot) error {
	diagnostics, err := after.Diagnostics(ctx)
	if err != nil {
		return err
	}
	if n := slices.IndexFunc(diagnostics, func(d snapshot.Diagnostic) bool { return d.Severity == diag.Error }); n >= 0 {
		return fmt.Errorf("line %d of the result: %s", after.Doc.LineOf(diagnostics[n].Start)+1, diagnostics[n].Message)
	}
	c := compare(meant.Context, after.Context())
	renumbered := !c.numbers.Unchanged()
	var changed [][2]wasm.Owner // as meant, and as read
	for _, space := range wasm.ItemSpaces {
		count := 0
		for owner, item := range meant.Module.Owners(space) {
			read := wasm.Owner{Space: space, Index: wasm.Index(count)}
			if count++; count > after.Context().Module.Len(space) || !c.sameItem(space, item, after.Context().Module.Item(space, read.Index)) {
				return misread(meant, owner)
			}
			if renumbered || meant.Changes[owner] != nil {
				changed = append(changed, [2]wasm.Owner{owner, read})
			}
		}
		if count != after.Context().Module.Len(space) {
			return fmt.Errorf("the result has a %s too many", space)
		}
	}
	differs := make([]bool, len(changed))
	if err := parallel.For(ctx, len(changed), func(bodies *[2]wasm.Body, n int) {
		if meant.Changes[changed[n][0]] == nil && c.sameParse(before, after, changed[n][0], changed[n][1]) {
			return
		}
		meant.Code(changed[n][0], &bodies[0])
		if meant.Changes[changed[n][0]] != nil {
			after.WrittenInto(changed[n][1], &bodies[1]) // a change has been given its pops
		} else {
			after.Code(changed[n][1], &bodies[1])
		}
		differs[n] = !c.sameCode(&bodies[0], &bodies[1])
	}); err != nil {
		return err
	}
	if n := slices.Index(differs, true); n >= 0 {
		return misread(meant, changed[n][0])
	}
	for i := range meant.Types.Distinct {
		if !meant.Module.Types[i].Implicit && c.meant(wasm.TypeSpace, i) != c.read(wasm.TypeSpace, c.numbers.Of(wasm.TypeSpace, i)) {
			return misread(meant, wasm.TypeOwner(i))
		}
	}
	return nil
}

func misread(meant *program.Program, owner wasm.Owner) error {
	return fmt.Errorf("%s is not as it should be in the result", spell.Owner(meant.Module, owner))
}

// comparison maps the indices of two modules to common ones.
type comparison struct {
	meantTypes, readTypes []wasm.Index
	numbers               *wasm.Numbering
}

func compare(meant, read *validate.Context) *comparison {
	c := &comparison{numbers: meant.Module.Number()}
	if meant.Types != read.Types {
		c.meantTypes, c.readTypes = types.Identities(meant.Types, read.Types)
		return c
	}
	for i := range meant.Module.Types {
		c.meantTypes = append(c.meantTypes, meant.Types.Canonical(wasm.Index(i)))
	}
	c.readTypes = c.meantTypes
	return c
}

func (c *comparison) read(space wasm.Space, i wasm.Index) wasm.Index {
	if space == wasm.TypeSpace {
		return c.readTypes[i]
	}
	return i
}

func (c *comparison) meant(space wasm.Space, i wasm.Index) wasm.Index {
	if space == wasm.TypeSpace {
		return c.meantTypes[i]
	}
	return c.numbers.Of(space, i)
}

func (c *comparison) sameItem(space wasm.Space, meant, read *wasm.Item) bool {
	a, b := wasm.Mapper(c.meant).Item(space, *meant), wasm.Mapper(c.read).Item(space, *read)
	return a.Sig == b.Sig && a.Type == b.Type && a.Target == b.Target && a.Limits == b.Limits && a.Mutable == b.Mutable
}

// sameParse shows for most code that no pass has changed, without resolving it, that it is still the same.
func (c *comparison) sameParse(before, after *snapshot.Snapshot, meant, read wasm.Owner) bool {
	old, oldIndices := before.Parsed(meant)
	f, indices := after.Parsed(read)
	if old == nil || f == nil || len(oldIndices) != len(indices) {
		return old == nil && f == nil
	}
	for n, i := range oldIndices {
		if space := f.Refs[n].Space; old.Refs[n].Space != space || c.meant(space, i) != c.read(space, indices[n]) {
			return false
		}
	}
	return &old.Body.Instrs[0] == &f.Body.Instrs[0] || old.Body.SameCode(&f.Body)
}

func (c *comparison) sameCode(meant, read *wasm.Body) bool {
	wasm.Mapper(c.meant).Body(meant)
	wasm.Mapper(c.read).Body(read)
	return meant.SameCode(read)
}
