package unsubtyping

import (
	"context"

	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/repair"
)

// nullContinuations finds the instructions on a continuation that is always null. They can only trap,
// so writing that instead frees the edges that their operands, results and handlers need.
func nullContinuations(ctx context.Context, p *program.Program, a program.Assumptions) program.Findings {
	return program.PerFunction(ctx, p, a, program.Tally{{Format: "replaces %s with a trap", Noun: "instruction"}}, func(w *program.Worker, report *program.Report) {
		patch := repair.NewPatch(w)
		for at, in := range w.Body.Instrs {
			switch in.Op {
			case wasm.OpContBind, wasm.OpResume, wasm.OpResumeThrow, wasm.OpResumeThrowRef, wasm.OpSwitch:
				operands := w.Trace().Operands(int32(at))
				if t := operands[len(operands)-1].Type; t.IsRef() && !t.IsMadeUp() && w.Types.IsBottom(t) {
					patch.Replace(int32(at), repair.Unreachable)
					report.Found(program.Finding{Reason: program.Because(w.Owner.Instr(in.Origin), "This %s always traps, as its continuation is null", in.Op.String())}, 1)
				}
			}
		}
		report.Change = patch.Change()
	})
}
