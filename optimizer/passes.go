package optimizer

import (
	"context"
	"errors"
	"slices"

	"wattle/analysis/facts"
	"wattle/analysis/wasm"
	"wattle/optimizer/convert"
	"wattle/optimizer/dce"
	"wattle/optimizer/folding"
	"wattle/optimizer/gto"
	"wattle/optimizer/merge"
	"wattle/optimizer/pack"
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
	reads   facts.Parts // of the summaries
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

// Reads returns the parts of the summaries that a list of passes reads, and with them those for encoding its outcome.
func Reads(passes []*Pass, encoded bool) (parts facts.Parts) {
	for _, pass := range passes {
		parts |= pass.reads
	}
	if encoded && parts != 0 {
		parts |= pack.Reads
	}
	return parts
}

// findings refuses summaries that lack a part, since the pass would take that for code which does nothing.
func (p *Pass) findings(ctx context.Context, of *program.Program, assumptions program.Assumptions) (Findings, error) {
	if !of.Parts.Has(p.reads) {
		return nil, internal(ctx, errLacksParts)
	}
	return p.analyze(ctx, of, assumptions), ctx.Err()
}

var errLacksParts = errors.New("the summaries were made for other passes")

// Findings are what a pass can change.
type Findings = program.Findings

// The passes.
var (
	TypeRefining         = &Pass{"type-refining", "Refine field types", "narrow each struct field and array element to what is written to it", OnModule, refine.Reads, refine.Analyze, nil}
	TypeRefiningGUFA     = &Pass{"type-refining-gufa", "Refine field types by flow analysis", "narrow fields to the values that can reach them, and add casts", OnModule, facts.AllParts, refine.AnalyzeFlows, nil}
	GTO                  = &Pass{"gto", "Remove unread fields and needless mut", "remove unread fields and unused descriptors, and make fields immutable", OnModule, gto.Reads, gto.Analyze, nil}
	Unsubtyping          = &Pass{"unsubtyping", "Remove needless supertypes", "keep only the supertypes and descriptors that are needed", OnModule, unsubtyping.Reads, unsubtyping.Analyze, nil}
	TypeMerging          = &Pass{"type-merging", "Merge types", "merge types that nothing can tell apart", OnModule, merge.Reads, merge.Analyze, nil}
	RemoveUnusedTypes    = &Pass{"remove-unused-types", "Remove unused types", "remove the types that nothing refers to", OnModule, unused.TypesReads, unused.Types, nil}
	RemoveUnusedElements = &Pass{"remove-unused-module-elements", "Remove unused items", "remove the functions, globals and other items that nothing reaches", OnModule, unused.ElementsReads, unused.Elements, nil}
	DCE                  = &Pass{"dce", "Remove unreachable code", "remove the code that no run can get to", OnCode, 0, dce.Analyze, nil}
	CodeFolding          = &Pass{"code-folding", "Fold identical tails", "replace identical tails of branches with one copy", OnCode, 0, folding.Analyze, nil}
	Optimize             = &Pass{"optimize", "Optimize", "all the passes that pay, repeated while they gain", Pipeline, facts.AllParts, nil, nil}

	Poppify    = &Pass{"poppify", "Convert to Poppy", "write code in stack order, with a pop for each operand", Conversion, 0, convert.Poppify, nil}
	ToStandard = &Pass{"to-standard", "Convert to standard text", "lower tuples and pops, and repair what only Binaryen accepts", Conversion, 0, convert.ToStandard, convert.Obstacle}
	Fold       = &Pass{"fold", "Fold", "write each instruction around its operands", Conversion, 0, convert.Fold, nil}
	Unfold     = &Pass{"unfold", "Unfold", "write one instruction a line", Conversion, 0, convert.Unfold, nil}

	// RepairLeniency is the fix for a lenient diagnostic. It is not in Passes.
	RepairLeniency = &Pass{"repair-leniency", "Make this valid under the standard", "", Conversion, 0, convert.RepairLeniency, convert.Obstacle}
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
