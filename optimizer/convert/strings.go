package convert

import (
	"context"

	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/repair"
)

// WithViews prepares strings for a binary. There the stringview instructions take a view, which Binaryen's text leaves out.
func WithViews(ctx context.Context, p *program.Program) *program.Program {
	if p.Uses&wasm.Strings == 0 {
		return p
	}
	view, unit, slice := wasm.Named("string.as_wtf16"), wasm.Named("stringview_wtf16.get_codeunit"), wasm.Named("stringview_wtf16.slice")
	return p.With(p.Module, p.Rewrite(ctx, p.Holders(wasm.Owner{}, wasm.FuncSpace), func(w *program.Worker) *program.Change {
		patch := repair.NewPatch(w)
		for at, in := range w.Body.Instrs {
			if in.Op != unit && in.Op != slice {
				continue
			}
			if text := w.Trace().Operands(int32(at))[0]; !text.Type.IsMadeUp() && w.Body.Instrs[text.From].Op != view {
				patch.OnOperand(int32(at), 0, wasm.Instr{Op: view})
			}
		}
		return patch.Change()
	}))
}
