package optimizer

import (
	"context"
	"errors"
	"fmt"

	"wattle/analysis/snapshot"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// verify reads the edited text back. It must be valid, and its types must be the
// same as each other exactly where they were before.
func verify(ctx context.Context, before *snapshot.Snapshot, p *program.Program, text string) error {
	after := snapshot.Open(text, before.Options)
	diagnostics, err := after.Diagnostics(ctx)
	if err != nil {
		return err
	}
	if snapshot.HasErrors(diagnostics) {
		return fmt.Errorf("line %d of the result: %s", after.Doc.LineOf(diagnostics[0].Start)+1, diagnostics[0].Message)
	}
	old, read, positions := before.Context(), after.Context(), p.Module.Positions()
	becomes, was := map[wasm.Index]wasm.Index{}, map[wasm.Index]wasm.Index{}
	for i := range wasm.Index(len(old.Module.Types)) {
		if int(positions[i]) >= len(read.Module.Types) {
			return errors.New("a type is missing from the result")
		}
		from, to := old.Types.Canonical(i), read.Types.Canonical(positions[i])
		if _, seen := becomes[from]; !seen {
			becomes[from] = to
		}
		if _, seen := was[to]; !seen {
			was[to] = from
		}
		if becomes[from] != to || was[to] != from {
			return fmt.Errorf("%s lost its identity", spell.Owner(old.Module, wasm.TypeOwner(i)))
		}
	}
	for _, space := range []wasm.Space{wasm.FuncSpace, wasm.TagSpace} {
		for i, item := range old.Module.Items[space] {
			if becomes[old.Types.Canonical(item.Sig)] != read.Types.Canonical(read.Module.Items[space][i].Sig) {
				return fmt.Errorf("%s lost its type", spell.Owner(old.Module, wasm.Owner{Space: space, Index: wasm.Index(i)}))
			}
		}
	}
	return nil
}
