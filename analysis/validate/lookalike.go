package validate

import (
	"fmt"
	"slices"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

// tellApart adds why a reference does not fit a type that looks as if it should.
func (c *Checker) tellApart(problem *diag.Problem, have, want wasm.Type) {
	switch {
	case !have.IsRef() || !want.IsRef():
	case c.Types.Sub(have.NonNull(), want):
		problem.Message += "; it may be null, which `ref.as_non_null` rules out"
	case c.Types.Sub(have.NonNull(), want.Inexact()):
		problem.Message += "; it may be of a subtype, which an exact type does not admit"
	case have.HasIndex() && want.HasIndex() && c.lookAlike(have.Index(), want.Index()):
		a, b := have.Index(), want.Index()
		problem.Message += fmt.Sprintf("; %s and %s look alike, but %s", c.names(a), c.names(b), c.difference(a, b))
		for _, i := range []wasm.Index{a, b} {
			problem.Note(wasm.TypeOwner(i).Part(wasm.NamePart), "%s is declared here", c.names(i))
		}
	}
}

// lookAlike reports whether two types have the same members, apart from which defined types those name.
func (c *Checker) lookAlike(a, b wasm.Index) bool {
	x, y := c.Types.Def(a), c.Types.Def(b)
	alike := func(s, t wasm.Type) bool { return s == t || s.HasIndex() && s.WithIndex(t.Index()) == t }
	return x.Kind == y.Kind && slices.EqualFunc(x.Params, y.Params, alike) && slices.EqualFunc(x.Results, y.Results, alike) &&
		slices.EqualFunc(x.Fields, y.Fields, func(f, g wasm.Field) bool { return f.Mutable == g.Mutable && alike(f.Type, g.Type) })
}

// difference names the first thing that makes two such types distinct.
func (c *Checker) difference(a, b wasm.Index) string {
	x, y := c.Types.Def(a), c.Types.Def(b)
	only := func(first bool, what string) string {
		if first {
			return "only " + c.names(a) + " " + what
		}
		return "only " + c.names(b) + " " + what
	}
	parentA, hasParent := c.Types.Parent(a)
	parentB, otherHasParent := c.Types.Parent(b)
	groupA, _ := c.Types.Group(a)
	groupB, _ := c.Types.Group(b)
	switch {
	case c.Types.Sub(wasm.RefTo(b), wasm.RefTo(a)):
		return fmt.Sprintf("%s is the supertype, and a value of it needs a cast", c.names(a))
	case hasParent != otherHasParent:
		return only(hasParent, "has a supertype")
	case parentA != parentB:
		return fmt.Sprintf("their supertypes differ: %s and %s", c.names(parentA), c.names(parentB))
	case x.Open != y.Open:
		return only(y.Open, "is final")
	case x.Shared != y.Shared:
		return only(x.Shared, "is shared")
	case groupA == groupB:
		return "the types of one rec group are all distinct"
	case len(c.Module.Groups[groupA]) > 1 || len(c.Module.Groups[groupB]) > 1:
		return "they are in rec groups that differ, and a type's identity includes its whole group"
	}
	return "the types that their members name are distinct"
}
