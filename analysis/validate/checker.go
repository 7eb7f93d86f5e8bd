// Package validate checks a module against the validation rules of WebAssembly 3.0:
// https://webassembly.github.io/spec/core/valid/
//
// It works on the module, not on its text, one declaration at a time. Code goes
// through the algorithm in the specification's appendix, with one addition: after
// an error the stack is polymorphic, so that the error has no followers.
package validate

import (
	"slices"
	"wattle/analysis/diag"
	"wattle/analysis/spell"
	"wattle/analysis/types"
	"wattle/analysis/wasm"
)

// Context is what a module's declarations and code are checked against. It is immutable.
type Context struct {
	Module   *wasm.Module
	Types    *types.Store
	Features wasm.Features
	// Referenced marks the functions that ref.func may name in code. Nil allows all.
	Referenced []bool

	names   spell.Names
	exports map[string]wasm.Index // the first with each name
}

// NewContext prepares to check m.
func NewContext(m *wasm.Module, features wasm.Features, referenced []bool) *Context {
	exports := m.Items[wasm.ExportSpace]
	ctx := &Context{m, types.NewStore(m), features, referenced, spell.TypesOf(m), make(map[string]wasm.Index, len(exports))}
	for i, export := range slices.Backward(exports) {
		if !export.Broken {
			ctx.exports[export.Name] = wasm.Index(i)
		}
	}
	return ctx
}

// Checker checks declarations one after another, reusing its memory.
type Checker struct {
	*Context
	owner    wasm.Owner
	problems diag.List

	body     *wasm.Body
	at       int32 // the instruction being checked
	failed   bool  // it has had its error
	constant bool
	stack    []Value
	frames   []frame
	floor    int // the height of the innermost frame
	locals   []wasm.Type
	unset    []bool       // non-defaultable locals that have no value yet
	set      []wasm.Index // those that got one, in order
	want     []wasm.Type
	trace    *Trace
}

func (c *Checker) start(ctx *Context, owner wasm.Owner) {
	c.Context, c.owner, c.problems, c.failed, c.trace = ctx, owner, nil, false, nil
}

func (c *Checker) report(code diag.Code, at wasm.Site, format string, args ...any) *diag.Problem {
	return c.problems.Add(code, at, format, args...)
}

// need reports a use of features that are not all allowed.
func (c *Checker) need(features wasm.Features, at wasm.Site, what string) {
	if missing := features &^ c.Features; missing != 0 {
		if n := len(c.problems); n > 0 && c.problems[n-1].At == at {
			return
		}
		c.report(diag.FeatureDisabled, at, "%s needs the feature %s, which is not among the allowed features; add it to the list", what, missing)
	}
}

// exists reports an index past the end of its space.
func (c *Checker) exists(space wasm.Space, i wasm.Index, at wasm.Site) bool {
	if int(i) < c.Module.Len(space) {
		return true
	}
	if i != wasm.Unresolved {
		c.report(diag.UnknownIndex, at, "there is no %s %d; the module has %d", space, i, c.Module.Len(space))
	}
	return false
}

// lookup returns an item, or nil if an error hides it.
func (c *Checker) lookup(space wasm.Space, i wasm.Index, at wasm.Site) *wasm.Item {
	if !c.exists(space, i, at) || c.Module.Items[space][i].Broken {
		return nil
	}
	return &c.Module.Items[space][i]
}

// definition returns a type of the given kind, or nil if there is an error.
func (c *Checker) definition(kind wasm.Kind, i wasm.Index, at wasm.Site) *wasm.TypeDef {
	if !c.exists(wasm.TypeSpace, i, at) {
		return nil
	}
	def := c.Types.Def(i)
	if def != nil && def.Kind != kind {
		c.report(diag.WrongTypeKind, at, "expected %s type, but %s is %s type", article(kind), c.names(i), article(def.Kind)).
			Note(wasm.TypeOwner(i).Part(wasm.NamePart), "the type is declared here")
		return nil
	}
	return def
}

func article(kind wasm.Kind) string {
	if kind == wasm.ArrayKind {
		return "an array"
	}
	return "a " + kind.String()
}

// signature returns the type of a function or tag. Its errors are reported at its declaration.
func (c *Checker) signature(item *wasm.Item) *wasm.TypeDef {
	if item == nil {
		return nil
	}
	if def := c.Types.Def(item.Sig); def != nil && def.Kind == wasm.FuncKind {
		return def
	}
	return nil
}

// valueType checks that a type exists and is allowed.
func (c *Checker) valueType(t wasm.Type, at wasm.Site) {
	if t.HasIndex() {
		c.exists(wasm.TypeSpace, t.Index(), at)
	}
	if c.Features&wasm.Wasm3 == wasm.Wasm3 {
		return
	}
	var features wasm.Features
	if builtin := t.Builtin(); builtin != nil {
		features = builtin.Feature
	}
	if t.HasIndex() || !t.Defaultable() {
		features |= wasm.FunctionReferences
	}
	c.need(features, at, "the type "+c.names.Type(t))
}
