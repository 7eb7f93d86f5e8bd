package refactor

import (
	"slices"
	"strings"

	"wattle/analysis/spell"
	"wattle/analysis/syntax"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// run is selected code: whole instructions and blocks that follow each other in one arm, and that are reached.
type run struct {
	*function
	code        wasm.Body // of the function, without Poppy's pops
	first, end  int       // in code
	text        wasm.Span
	takes, gets []wasm.Type // from the stack, and onto it
	folded      bool
	poppy       bool
}

// extractions lists the actions for the selected code, or else for the folded expression at the cursor.
func (f *function) extractions() {
	first, last := f.from(f.selection.Start), f.from(f.selection.End)-1
	if f.selection.Empty() {
		first, last = f.cursor, f.tokens[f.cursor].partner
	}
	if first == 0 || first > last || f.selection.Empty() && first == last || len(f.snapshot.Problems(f.Index)) > 0 {
		return
	}
	r := &run{function: f, text: span(f.tokens[first].Start, f.tokens[last].End), folded: f.tokens[first].Kind == syntax.Open}
	r.poppy = f.snapshot.Context().ProfileOf(f.owner) == wasm.Poppy
	if f.snapshot.Code(f.owner, &r.code); !r.findInstrs() || !r.findTypes() {
		return
	}
	r.text.Start = uint32(f.annotated(first))
	r.toLocal(first)
	if !f.selection.Empty() {
		r.toFunction()
	}
}

func (r *run) instrs() []wasm.Instr { return r.code.Instrs[r.first:r.end] }

// findInstrs reports whether the text is a run.
func (r *run) findInstrs() bool {
	inside := func(in wasm.Instr) bool { return r.text.Holds(in.Origin.Start) && in.Origin.End <= r.text.End }
	all := r.code.Instrs[:len(r.code.Instrs)-1]
	if r.first = slices.IndexFunc(all, inside); r.first < 0 {
		return false
	}
	covered, depth := wasm.Span{Start: r.text.End}, 0
	for r.end = r.first; r.end < len(all) && inside(all[r.end]); r.end++ {
		in := all[r.end]
		if covered.Start, covered.End = min(covered.Start, in.Origin.Start), max(covered.End, in.Origin.End); in.Op.Opens() {
			depth++
		} else if depth == 0 && (in.Op.Structural() || in.Op == wasm.OpPop) {
			return false
		} else if in.Op.Closes() {
			depth--
		}
	}
	return depth == 0 && covered == r.text && !slices.ContainsFunc(all[r.end:], inside)
}

// findTypes reports whether what the run takes and gives has types that can be written.
func (r *run) findTypes() bool {
	var before, after []validate.Value
	reached, heights := true, make([]int, r.end-r.first)
	trace := validate.Trace{Watch: func(instr int32, stack []validate.Value, polymorphic bool) {
		switch at := int(instr); {
		case at == r.end:
			after, reached = slices.Clone(stack), !polymorphic
		case at == r.first:
			before = slices.Clone(stack)
			fallthrough
		case at > r.first && at < r.end:
			heights[at-r.first] = len(stack)
		}
	}}
	new(validate.Checker).Code(r.snapshot.Context().WithoutPops(), r.owner, &r.code, &trace)
	if !reached || int(trace.Len()) != len(r.code.Instrs) {
		return false
	}
	untouched := len(before)
	for at := int32(r.first); int(at) < r.end; at = trace.End(at) + 1 {
		untouched = min(untouched, heights[int(at)-r.first]-len(trace.Operands(at)))
	}
	if untouched < 0 || untouched > len(after) { // an error elsewhere hides a type
		return false
	}
	r.takes, r.gets = r.writable(before[untouched:]), r.writable(after[untouched:])
	return !slices.Contains(r.takes, wasm.Void) && !slices.Contains(r.gets, wasm.Void)
}

// writable returns the types of values as the text may have them, or wasm.Void for one that it cannot.
func (r *run) writable(values []validate.Value) []wasm.Type {
	rules, types := r.snapshot.Context().Rules, make([]wasm.Type, len(values))
	exact := r.doc.Uses()&(wasm.CustomDescriptors|wasm.ExactTypes) != 0 || r.poppy && strings.Contains(r.Text, "(exact")
	for n, value := range values {
		t := value.Type
		if !exact {
			t = t.Inexact()
		}
		unnamed := t.HasIndex() && (t.Index() == wasm.Unresolved || r.module.Types[t.Index()].Implicit)
		if !t.IsMadeUp() && !unnamed && t.Inexact().Features()&^rules.Allowed == 0 {
			types[n] = t
		}
	}
	return types
}

// item spells an instruction that takes operands of some types from the stack, in the style of the run.
func (r *run) item(head string, operands ...wasm.Type) string {
	for _, t := range operands {
		if r.poppy {
			head += " " + spell.Clause("pop", r.names.Type(t))
		}
	}
	if r.folded || r.poppy {
		return "(" + head + ")"
	}
	return head
}

// moved returns text of the run for a line with other indentation.
func (r *run) moved(text, indent string) string {
	return strings.ReplaceAll(text, r.newLine(int(r.text.Start)), r.doc.LineBreak()+indent)
}
