package lint

import (
	"wattle/analysis/diag"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
)

func isCast(in wasm.Instr) bool {
	return wasm.OpRefAsNonNull <= in.Op && in.Op <= wasm.OpRefCast || in.Op == wasm.OpBrOnCast || in.Op == wasm.OpBrOnCastFail
}

// casts finds those that the type of their operand decides.
func (l *linter) casts() {
	w := &l.worker
	w.Load(l.asProgram(), l.owner)
	names := spell.TypesOf(w.Module)
	for n := range w.Body.Instrs {
		in := &w.Body.Instrs[n]
		operands := w.Trace().Operands(int32(n))
		if !isCast(*in) || len(operands) == 0 {
			continue
		}
		has, target := operands[len(operands)-1].Type, wasm.Type(in.A)
		if in.Op == wasm.OpRefAsNonNull {
			target = has.NonNull()
		} else if in.Op.Info().Form == wasm.BranchCastForm {
			target = wasm.Type(in.C)
		}
		unknown := func(t wasm.Type) bool { return t.IsMadeUp() || t.HasIndex() && w.Types.Def(t.Index()) == nil }
		if unknown(has) || unknown(target) {
			continue
		}
		if w.Types.Sub(has, target) {
			l.addAt(diag.CastAlwaysSucceeds, in, "this always succeeds: its operand is %s", names.Type(w.Writable(has)))
		} else if both := w.Types.Meet(has, target); w.Types.IsBottom(both) && !both.Nullable() && in.Op != wasm.OpRefAsNonNull {
			l.addAt(diag.CastAlwaysFails, in, "this always fails: its operand, of type %s, is never %s", names.Type(w.Writable(has)), names.Type(target))
		}
	}
}
