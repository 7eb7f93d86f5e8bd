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
		if !openers.Any(w.Body.Instrs) {
			return
		}
		repair.StrictBody(w) // so that the stack at each cut is the standard's
		f := folders.Get().(*folder)
		defer folders.Put(f)
		f.name, f.heirs = "", f.heirs[:0]
		work := 0
		for f.round = 0; work < mostWork && ctx.Err() == nil && f.foldOnce(w, report); f.round++ {
			work += len(w.Body.Instrs)
		}
		if f.round > 0 {
			report.Change = &program.Change{Body: new(wasm.Body), Heirs: slices.Clone(f.heirs)}
			report.Change.Set(&w.Body)
		}
	})
}

var openers = wasm.OpsWhere(func(op wasm.Op, _ *wasm.Info) bool { return op.Opens() })

// foldOnce makes a round of folds in the worker's body, and reports whether there were any.
func (f *folder) foldOnce(w *program.Worker, report *program.Report) bool {
	f.read(w)
	folds := f.find()
	for _, obstacle := range f.obstacles {
		report.Found(obstacle, 0)
	}
	if len(folds) == 0 {
		return false
	}
	if heirs := len(f.heirs); f.assembly.apply(f, folds) <= 0 { // a deeper label can take another byte
		f.heirs = f.heirs[:heirs]
		return false
	}
	for _, fold := range folds {
		report.Found(f.describe(fold), len(fold.tails))
	}
	w.Replace(&f.assembly.assembled)
	return true
}

func (f *folder) functionName() string {
	if f.name == "" {
		f.name = spell.Brief(f.Module, f.Owner)
	}
	return f.name
}

// site returns that of an instruction, or of the function if a pass has added it.
func (f *folder) site(at int32) wasm.Site {
	if at == function || f.code[at].Origin.Start == 0 {
		return f.Owner.Part(wasm.NamePart)
	}
	return f.Owner.Instr(f.code[at].Origin)
}

func (f *folder) describe(fold fold) program.Finding {
	copies := make([]wasm.Site, len(fold.tails))
	for n, t := range fold.tails {
		copies[n] = f.site(t.cut)
	}
	summary := diag.Count(len(fold.tails), "tail") + " in %s fold into one, which saves " + diag.Count(fold.gain, "byte")
	return program.Finding{Reason: program.Because(copies[0], summary, f.functionName()), Why: func() (reasons []program.Reason) {
		for _, at := range copies[1:] {
			reasons = append(reasons, program.Because(at, "Another copy starts here"))
		}
		return reasons
	}}
}
