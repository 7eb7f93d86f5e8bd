package optimizer

import (
	"context"
	"slices"

	"wattle/analysis/wasm"
	"wattle/optimizer/convert"
	"wattle/optimizer/dce"
	"wattle/optimizer/folding"
	"wattle/optimizer/gto"
	"wattle/optimizer/merge"
	"wattle/optimizer/program"
	"wattle/optimizer/refine"
	"wattle/optimizer/unsubtyping"
	"wattle/optimizer/unused"
)

// Pass is an optimization or a conversion. Its analysis yields findings, which can rewrite the program.
type Pass struct {
	Name    string // as in wasm-opt
	Title   string
	Doc     string
	Kind    Kind
	analyze func(context.Context, *program.Program, program.Assumptions) Findings
	// refuse, unless it is nil, says what the pass has had to leave undone in its result.
	refuse func(context.Context, *program.Program, wasm.Owner) error
}

// Kind says what a pass works on.
type Kind uint8

// The kinds of pass.
const (
	OnModule   Kind = iota // from the summaries of all bodies
	OnCode                 // one function at a time
	Conversion             // likewise; it changes how code is written, not what it does
	Pipeline               // through other passes
)

// HeedsWorld reports whether a closed world lets the pass do more.
func (p *Pass) HeedsWorld() bool { return p.Kind == OnModule || p.Kind == Pipeline }

// Findings are what a pass can change.
type Findings = program.Findings

// The passes.
var (
	TypeRefining         = &Pass{"type-refining", "Refine field types", "narrow each struct field and array element to what is written to it", OnModule, refine.Analyze, nil}
	TypeRefiningGUFA     = &Pass{"type-refining-gufa", "Refine field types by flow analysis", "narrow fields to the values that can reach them, and add casts", OnModule, refine.AnalyzeFlows, nil}
	GTO                  = &Pass{"gto", "Remove unread fields and needless mut", "remove unread fields and unused descriptors, and make fields immutable", OnModule, gto.Analyze, nil}
	Unsubtyping          = &Pass{"unsubtyping", "Remove needless supertypes", "keep only the supertypes and descriptors that are needed", OnModule, unsubtyping.Analyze, nil}
	TypeMerging          = &Pass{"type-merging", "Merge types", "merge types that nothing can tell apart", OnModule, merge.Analyze, nil}
	RemoveUnusedTypes    = &Pass{"remove-unused-types", "Remove unused types", "remove the types that nothing refers to", OnModule, unused.Types, nil}
	RemoveUnusedElements = &Pass{"remove-unused-module-elements", "Remove unused items", "remove the functions, globals and other items that nothing reaches", OnModule, unused.Elements, nil}
	DCE                  = &Pass{"dce", "Remove unreachable code", "remove the code that no run can get to", OnCode, dce.Analyze, nil}
	CodeFolding          = &Pass{"code-folding", "Fold identical tails", "replace identical tails of branches with one copy", OnCode, folding.Analyze, nil}
	Optimize             = &Pass{"optimize", "Optimize", "all the passes that pay, repeated while they gain", Pipeline, nil, nil}

	Poppify    = &Pass{"poppify", "Convert to Poppy", "write code in stack order, with a pop for each operand", Conversion, convert.Poppify, nil}
	ToStandard = &Pass{"to-standard", "Convert to standard text", "lower tuples and pops, and repair what only Binaryen accepts", Conversion, convert.ToStandard, convert.Obstacle}
	Fold       = &Pass{"fold", "Fold", "write each instruction around its operands", Conversion, convert.Fold, nil}
	Unfold     = &Pass{"unfold", "Unfold", "write one instruction a line", Conversion, convert.Unfold, nil}

	// RepairLeniency is the fix for a lenient diagnostic. It is not in Passes.
	RepairLeniency = &Pass{"repair-leniency", "Make this valid under the standard", "", Conversion, convert.RepairLeniency, convert.Obstacle}
)

// Passes lists those that a user can ask for.
var Passes = []*Pass{
	TypeRefining, TypeRefiningGUFA, GTO, Unsubtyping, TypeMerging, RemoveUnusedTypes, RemoveUnusedElements, DCE, CodeFolding, Optimize,
	Poppify, ToStandard, Fold, Unfold,
}

// Lookup returns the pass with a name, or nil.
func Lookup(name string) *Pass {
	for _, pass := range append(slices.Clip(Passes), RepairLeniency) {
		if pass.Name == name {
			return pass
		}
	}
	return nil
}
