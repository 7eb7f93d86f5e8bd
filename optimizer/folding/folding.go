// Package folding is the code-folding pass. It replaces identical tails with one copy: those of
// the arms of an if, of the ways to a block's end, and of the ways out of a function.
//
//	(if (local.get $c) (then (call $a) (call $done)) (else (call $b) (call $done)))
//	(if (local.get $c) (then (call $a)) (else (call $b))) (call $done)
//
// A tail moves to a place that all its copies lead to, and nothing else does. It never leaves a
// label that it names, a catch whose payload it pops, a handler that may see it throw, or the block
// that sets a non-nullable local which it reads. A fold is made only if it saves bytes.
package folding

import (
	"context"
	"maps"
	"slices"
	"sync"

	"wattle/analysis/diag"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/repair"
)

// mostWork bounds the instructions that the rounds on one function read. A tail leaves nested blocks one round at a time.
const mostWork = 500_000

var folders = sync.Pool{New: func() any { return new(folder) }}

// Analyze finds the tails that can be folded.
func Analyze(ctx context.Context, p *program.Program, a program.Assumptions) program.Findings {
	return program.PerFunction(ctx, p, a, program.Tally{{Format: "folds %s", Noun: "tail"}}, func(w *program.Worker, report *program.Report) {
		if !slices.ContainsFunc(w.Body.Instrs, func(in wasm.Instr) bool { return in.Op.Opens() }) {
			return
		}
		repair.StrictBody(w) // so that the stack at each cut is the standard's
		f := folders.Get().(*folder)
		defer folders.Put(f)
		heirs := map[uint32]uint32{}
		for work := 0; work < mostWork && ctx.Err() == nil; work += len(w.Body.Instrs) {
			f.read(w)
			folds := f.find()
			if work == 0 {
				for _, obstacle := range f.obstacles {
					report.Found(obstacle, 0)
				}
			}
			if len(folds) == 0 {
				return
			}
			change := f.apply(folds)
			if f.sizer.Size(change.Body, change.Instrs...) >= int(f.offsets[len(f.offsets)-1]) { // a deeper label can take another byte
				return
			}
			for _, fold := range folds {
				report.Found(f.describe(fold), len(fold.tails))
			}
			maps.Copy(heirs, change.Heirs)
			change.Heirs, report.Change = heirs, change
			w.Replace(change.Body)
		}
	})
}

// site returns that of an instruction, or of the function if a pass has added it.
func (f *folder) site(at int32) wasm.Site {
	if at == function || f.code[at].Origin.Start == 0 {
		return f.Owner.Part(wasm.NamePart)
	}
	return f.Owner.Instr(f.code[at].Origin)
}

func (f *folder) describe(fold fold) program.Finding {
	var reasons []program.Reason
	for _, t := range fold.tails[1:] {
		reasons = append(reasons, program.Because(f.site(t.cut), "Another copy starts here"))
	}
	summary := diag.Count(len(fold.tails), "tail") + " in %s fold into one, which saves " + diag.Count(fold.gain, "byte")
	return program.Finding{Reason: program.Because(f.site(fold.tails[0].cut), summary, spell.Brief(f.Module, f.Owner)), Why: program.Given(reasons...)}
}
