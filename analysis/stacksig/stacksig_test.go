package stacksig_test

import (
	"slices"
	"testing"

	"wattle/analysis/spell"
	"wattle/analysis/stacksig"
	"wattle/analysis/types"
	"wattle/analysis/wasm"
)

type signature = stacksig.Signature

var store = types.NewStore(&wasm.Module{})

func list(types ...wasm.Type) []wasm.Type { return types }

func spelled(s signature) string { return s.Spell(spell.TypesOf(&wasm.Module{})) }

// small returns every signature with up to two inputs and two outputs, of a number and two related references.
func small() (all []signature) {
	values, lists := list(wasm.I32, wasm.Any, wasm.I31), [][]wasm.Type{nil}
	for _, a := range values {
		lists = append(lists, list(a))
		for _, b := range values {
			lists = append(lists, list(a, b))
		}
	}
	for _, inputs := range lists {
		for _, outputs := range lists {
			all = append(all, signature{Inputs: inputs, Outputs: outputs}, signature{Inputs: inputs, Outputs: outputs, Polymorphic: true})
		}
	}
	return all
}

func pairs(yield func(a, b signature) bool) {
	all := small()
	for _, a := range all {
		for _, b := range all {
			if !yield(a, b) {
				return
			}
		}
	}
}

func same(a, b signature) bool {
	return slices.Equal(a.Inputs, b.Inputs) && slices.Equal(a.Outputs, b.Outputs) && a.Polymorphic == b.Polymorphic
}

func TestCompositionIsAssociative(t *testing.T) {
	all, n := small(), 0
	for a, b := range pairs {
		n++
		c := all[n%(len(all)-1)] // so that each b meets each c
		ab, abOK := stacksig.Compose(store, a, b)
		bc, bcOK := stacksig.Compose(store, b, c)
		left, leftOK := stacksig.Compose(store, ab, c)
		right, rightOK := stacksig.Compose(store, a, bc)
		if ok := abOK && leftOK; ok != (bcOK && rightOK) || ok && !same(left, right) {
			t.Fatalf("%s, %s and %s give %s or %s", spelled(a), spelled(b), spelled(c), spelled(left), spelled(right))
		}
	}
}

func TestSubtypingIsAPreorder(t *testing.T) {
	all := small()
	for a, b := range pairs {
		if !stacksig.Sub(store, a, a) || !stacksig.Sub(store, signature{Polymorphic: true}, a) {
			t.Fatalf("%s is not above itself and the bottom", spelled(a))
		}
		if !stacksig.Sub(store, a, b) {
			continue
		}
		for _, c := range all {
			if stacksig.Sub(store, b, c) && !stacksig.Sub(store, a, c) {
				t.Fatalf("%s ≤ %s ≤ %s is not transitive", spelled(a), spelled(b), spelled(c))
			}
		}
	}
}

func TestJoinIsTheLeastUpperBound(t *testing.T) {
	all := small()
	for a, b := range pairs {
		bounds := func(c signature) bool { return stacksig.Sub(store, a, c) && stacksig.Sub(store, b, c) }
		join, ok := stacksig.Join(store, a, b)
		if ok && !bounds(join) || !ok && (bounds(a) || bounds(b)) {
			t.Fatalf("%s and %s give %s, %v", spelled(a), spelled(b), spelled(join), ok)
		}
		for n := 0; ok && n < len(all); n++ {
			if bounds(all[n]) && !stacksig.Sub(store, join, all[n]) {
				t.Fatalf("%s and %s give %s, which is not under %s", spelled(a), spelled(b), spelled(join), spelled(all[n]))
			}
		}
	}
}

func TestExamples(t *testing.T) {
	negate, add := signature{Inputs: list(wasm.I32), Outputs: list(wasm.I32)}, signature{Inputs: list(wasm.I32, wasm.I32), Outputs: list(wasm.I32)}
	beneath, trap := signature{Inputs: list(wasm.F32, wasm.I32), Outputs: list(wasm.F32, wasm.I32)}, signature{Polymorphic: true}
	for _, c := range []struct {
		combine func(*types.Store, signature, signature) (signature, bool)
		a, b    signature
		want    string
	}{
		{stacksig.Compose, negate, add, "[i32 i32] -> [i32]"},
		{stacksig.Compose, trap, add, "polymorphic [] -> [i32]"},
		{stacksig.Compose, negate, trap, "polymorphic [i32] -> []"},
		{stacksig.Compose, beneath, add, ""},
		{stacksig.Join, negate, beneath, "[f32 i32] -> [f32 i32]"},
		{stacksig.Join, signature{Outputs: list(wasm.I31)}, signature{Outputs: list(wasm.Struct)}, "[] -> [(ref eq)]"},
		{stacksig.Join, signature{Inputs: list(wasm.I31)}, signature{Inputs: list(wasm.Any)}, "[(ref i31)] -> []"},
		{stacksig.Join, negate, add, ""},
	} {
		if got, ok := c.combine(store, c.a, c.b); ok != (c.want != "") || ok && spelled(got) != c.want {
			t.Errorf("%s and %s give %s, %v; want %q", spelled(c.a), spelled(c.b), spelled(got), ok, c.want)
		}
	}
}
