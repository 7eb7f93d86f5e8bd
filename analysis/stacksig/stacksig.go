// Package stacksig is the algebra of stack signatures, which type a sequence of instructions in Poppy code.
package stacksig

import (
	"slices"

	"wattle/analysis/spell"
	"wattle/analysis/types"
	"wattle/analysis/wasm"
)

// Signature says what code takes from the stack and leaves there, deepest first.
// The zero value is that of no code. Polymorphic code never finishes, and so may
// be taken to have any further inputs and outputs.
type Signature struct {
	Inputs, Outputs []wasm.Type
	Polymorphic     bool
}

// Spell writes s, as in "[i32] -> [i64]".
func (s Signature) Spell(names spell.Names) string {
	text := names.List(s.Inputs) + " -> " + names.List(s.Outputs)
	if s.Polymorphic {
		return "polymorphic " + text
	}
	return text
}

// Takes writes a signature whose outputs do not matter.
func (s Signature) Takes(names spell.Names) string { return names.List(s.Inputs) + " -> …" }

// split cuts a list into its top n types and those beneath them.
func split(list []wasm.Type, n int) (beneath, top []wasm.Type) {
	return list[:len(list)-n], list[len(list)-n:]
}

// Compose returns the signature of a followed by b, if b can take what a leaves.
func Compose(store *types.Store, a, b Signature) (Signature, bool) {
	overlap := min(len(a.Outputs), len(b.Inputs))
	kept, given := split(a.Outputs, overlap)
	lacking, taken := split(b.Inputs, overlap)
	both := Signature{a.Inputs, b.Outputs, a.Polymorphic || b.Polymorphic}
	if !a.Polymorphic {
		both.Inputs = slices.Concat(lacking, a.Inputs)
	}
	if !b.Polymorphic {
		both.Outputs = slices.Concat(kept, b.Outputs)
	}
	return both, store.AllSub(given, taken)
}

// Sub reports whether code typed a may stand where b is expected.
func Sub(store *types.Store, a, b Signature) bool {
	if len(a.Inputs) > len(b.Inputs) || len(a.Outputs) > len(b.Outputs) {
		return false
	}
	moreInputs, inputs := split(b.Inputs, len(a.Inputs))
	moreOutputs, outputs := split(b.Outputs, len(a.Outputs))
	return store.AllSub(inputs, a.Inputs) && store.AllSub(a.Outputs, outputs) &&
		(a.Polymorphic || !b.Polymorphic && store.AllSub(moreInputs, moreOutputs))
}

// Join returns the least upper bound of a and b, if they have one.
func Join(store *types.Store, a, b Signature) (Signature, bool) {
	inputs, inputsOK := align(store, a.Inputs, b.Inputs, store.Meet)
	outputs, outputsOK := align(store, a.Outputs, b.Outputs, store.Join)
	bound := Signature{inputs, outputs, a.Polymorphic && b.Polymorphic}
	return bound, inputsOK && outputsOK && Sub(store, a, bound) && Sub(store, b, bound)
}

// align combines the tops of two lists, and takes what is beneath from the longer.
func align(store *types.Store, a, b []wasm.Type, combine func(a, b wasm.Type) wasm.Type) ([]wasm.Type, bool) {
	if len(a) < len(b) {
		a, b = b, a
	}
	combined := slices.Clone(a)
	_, top := split(combined, len(b))
	for n, t := range b {
		if top[n] == t {
			continue
		}
		if !t.IsRef() || !top[n].IsRef() || store.Top(t) != store.Top(top[n]) {
			return nil, false
		}
		top[n] = combine(top[n], t)
	}
	return combined, true
}
