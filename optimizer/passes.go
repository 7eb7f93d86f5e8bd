package optimizer

import (
	"context"
	"slices"

	"wattle/optimizer/convert"
	"wattle/optimizer/program"
	"wattle/optimizer/refine"
)

// Pass is an optimization or a conversion. Its analysis yields findings, which can rewrite the program.
type Pass struct {
	Name    string // as in wasm-opt
	Title   string
	Doc     string
	Kind    Kind
	analyze func(context.Context, *program.Program, program.Assumptions) Findings
}

// Kind says what a pass works on.
type Kind uint8

// The kinds of pass.
const (
	OnModule   Kind = iota // from the summaries of all bodies
	OnCode                 // one function at a time
	Conversion             // likewise, and only once
)

// Findings are what a pass can change.
type Findings = program.Findings

// The passes.
var (
	TypeRefining = &Pass{"type-refining", "Refine field types", "narrow each struct field and array element to what is written to it", OnModule, refine.Analyze}

	Poppify    = &Pass{"poppify", "Convert to Poppy", "write code in stack order, with a pop for each operand", Conversion, convert.Poppify}
	ToStandard = &Pass{"to-standard", "Convert to standard text", "lower tuples and pops, and repair what only Binaryen accepts", Conversion, convert.ToStandard}
	Fold       = &Pass{"fold", "Fold", "write each instruction around its operands", Conversion, convert.Fold}
	Unfold     = &Pass{"unfold", "Unfold", "write one instruction a line", Conversion, convert.Unfold}

	// RepairLeniency is the fix for a lenient diagnostic. It is not in Passes.
	RepairLeniency = &Pass{"repair-leniency", "Make this valid under the standard", "", Conversion, convert.RepairLeniency}
)

// Passes lists those that a user can ask for.
var Passes = []*Pass{TypeRefining, Poppify, ToStandard, Fold, Unfold}

// Lookup returns the pass with a name, or nil.
func Lookup(name string) *Pass {
	for _, pass := range append(slices.Clip(Passes), RepairLeniency) {
		if pass.Name == name {
			return pass
		}
	}
	return nil
}
