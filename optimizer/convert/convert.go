// Package convert rewrites code from one form of the text to another, with its names and comments.
//
//	(i32.sub (i32.const 7) (i32.const 2))                      ;; folded
//	i32.const 7  i32.const 2  i32.sub                          ;; flat
//	(i32.const 7) (i32.const 2) (i32.sub (pop i32) (pop i32))  ;; Poppy
//
// All three are one sequence of instructions, so a conversion mostly says how that is to be written.
package convert

import (
	"context"
	"slices"

	"wattle/analysis/spell"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/repair"
)

// outcome lists the functions that differ between two programs, or that are to be written in another way.
func outcome(before, after *program.Program, verb string) *program.Outcome {
	o := &program.Outcome{After: after, Findings: map[wasm.Owner][]program.Finding{}}
	for owner, change := range after.Changes {
		if owner.Space == wasm.FuncSpace && change != before.Changes[owner] {
			o.Findings[owner] = []program.Finding{{Reason: program.Because(owner.Part(wasm.NamePart), verb, spell.Owner(before.Module, owner))}}
		}
	}
	o.Counts = program.Tally{{Format: verb, Noun: "function", N: len(o.Findings)}, {N: 1}}
	return o
}

func unchanged(w *program.Worker, layout program.Layout) *program.Change {
	change := repair.NewPatch(w).Apply()
	change.Layout = layout
	return change
}

func relaid(ctx context.Context, p *program.Program, only wasm.Owner, layout program.Layout) *program.Program {
	return p.With(p.Module, p.Rewrite(ctx, p.Holders(only, wasm.FuncSpace), func(w *program.Worker) *program.Change {
		if len(w.Body.Instrs) == 1 || p.ProfileOf(w.Owner) == wasm.Poppy {
			return nil
		}
		return unchanged(w, layout)
	}))
}

// Fold writes each instruction around the code that gives its operands.
func Fold(ctx context.Context, p *program.Program, a program.Assumptions) program.Findings {
	return outcome(p, relaid(ctx, p, a.Only, program.Folded), "folds %s")
}

// Unfold writes one instruction a line.
func Unfold(ctx context.Context, p *program.Program, a program.Assumptions) program.Findings {
	return outcome(p, relaid(ctx, p, a.Only, program.Flat), "unfolds %s")
}

// Poppify marks functions as Poppy code. Their pops are added when they are written.
func Poppify(ctx context.Context, p *program.Program, a program.Assumptions) program.Findings {
	after := lowerTuples(ctx, p, a.Only)
	owners := p.Holders(a.Only, wasm.FuncSpace)
	if p.Profile.Lenient() {
		after = repair.Strict(ctx, after, owners)
	}
	after = relaid(ctx, after, a.Only, program.Folded)
	// Where the user has chosen Binaryen's profile, that still holds for the new text.
	if a.Whole() && (p.Profile != wasm.Binaryen || p.Evidence != 0) {
		return outcome(p, after.Under(wasm.Poppy), "converts %s")
	}
	return outcome(p, annotated(after, owners, true), "converts %s")
}

func annotated(p *program.Program, functions []wasm.Owner, poppy bool) *program.Program {
	if !slices.ContainsFunc(functions, func(f wasm.Owner) bool { return p.Module.Item(f.Space, f.Index).Poppy != poppy }) {
		return p
	}
	m := p.Module.Clone()
	for _, function := range functions {
		m.Item(function.Space, function.Index).Poppy = poppy
	}
	return p.With(m, nil)
}

// hasAnnotatedPoppy reports whether a function has a profile of its own. Its dialect does not show in p.Uses.
func hasAnnotatedPoppy(p *program.Program) bool {
	return slices.ContainsFunc(p.Module.Items[wasm.FuncSpace], func(f wasm.Item) bool { return f.Poppy })
}

// ToStandard lowers tuples and pops, repairs what only leniency allowed, and erases inferred exact types.
func ToStandard(ctx context.Context, p *program.Program, a program.Assumptions) program.Findings {
	functions := p.Holders(a.Only, wasm.FuncSpace)
	after := lowerTuples(ctx, p, a.Only)
	after = after.With(after.Module, after.Rewrite(ctx, functions, func(w *program.Worker) *program.Change {
		if p.ProfileOf(w.Owner) == wasm.Poppy {
			return unchanged(w, program.Folded)
		}
		return nil
	}))
	if a.Whole() && (p.Uses&wasm.ExactTypes != 0 || hasAnnotatedPoppy(p)) && p.Proposals&wasm.CustomDescriptors == 0 {
		after = eraseExactness(ctx, after)
	}
	after = annotated(repair.Strict(ctx, after, after.Holders(a.Only, wasm.CodeSpaces...)), functions, false)
	if a.Whole() {
		after = after.Under(wasm.Standard)
		after.Standardized = true
	}
	return outcome(p, after, "converts %s")
}

// RepairLeniency makes valid what only Binaryen's typing accepts, and leaves the dialect as it is.
func RepairLeniency(ctx context.Context, p *program.Program, a program.Assumptions) program.Findings {
	owners := p.Holders(a.Only, wasm.CodeSpaces...)
	after := repair.Strict(ctx, p, owners)
	if a.Only.Space == wasm.FuncSpace && unrepaired(ctx, after, owners) != nil { // a tuple cannot be made nullable
		after = repair.Strict(ctx, lowerTuples(ctx, after, a.Only), owners)
	}
	return outcome(p, after, "repairs %s")
}
