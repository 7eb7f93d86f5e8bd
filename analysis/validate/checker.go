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
	Module *wasm.Module
	Types  *types.Store
	wasm.Rules
	// Referenced marks the functions that ref.func may name in code. Nil allows all.
	Referenced []bool

	bare    bool
	names   spell.Names
	exports map[string]wasm.Index // the first with each name
}

// NewContext prepares to check m.
func NewContext(m *wasm.Module, rules wasm.Rules, referenced []bool) *Context {
	return newContext(m, types.NewStore(m), rules, referenced)
}

func newContext(m *wasm.Module, store *types.Store, rules wasm.Rules, referenced []bool) *Context {
	exports := m.Items[wasm.ExportSpace]
	ctx := &Context{m, store, rules, referenced, false, spell.TypesOf(m), make(map[string]wasm.Index, len(exports))}
	for i := range slices.Backward(exports) {
		if !exports[i].Broken {
			ctx.exports[exports[i].Name] = wasm.Index(i)
		}
	}
	return ctx
}

// With returns the context of another module under the same rules. One that shares its list of types shares the work on them.
func (ctx *Context) With(m *wasm.Module) *Context {
	store := ctx.Types
	if !m.SharesTypes(ctx.Module) {
		store = types.NewStore(m)
	}
	next := newContext(m, store, ctx.Rules, ctx.Referenced)
	next.bare = ctx.bare
	return next
}

// WithoutPops returns the context for bodies whose Poppy code has had its pops taken out.
func (ctx *Context) WithoutPops() *Context {
	bare := *ctx
	bare.bare = true
	return &bare
}

// WithPops undoes WithoutPops.
func (ctx *Context) WithPops() *Context {
	written := *ctx
	written.bare = false
	return &written
}

// Export returns the export with a name, or nil.
func (ctx *Context) Export(name string) *wasm.Item {
	if i, ok := ctx.exports[name]; ok {
		return ctx.Module.Item(wasm.ExportSpace, i)
	}
	return nil
}

// ProfileOf returns the profile that an item's code is checked under.
func (ctx *Context) ProfileOf(owner wasm.Owner) wasm.Profile {
	switch {
	case owner.Space != wasm.FuncSpace:
		return min(ctx.Profile, wasm.Binaryen)
	case ctx.Module.Items[wasm.FuncSpace][owner.Index].Poppy && ctx.Profile != wasm.Standard:
		return wasm.Poppy
	}
	return ctx.Profile
}

// Checker checks declarations one after another, reusing its memory.
type Checker struct {
	*Context
	owner    wasm.Owner
	problems diag.List
	allowed  wasm.Features
	lenient  bool
	poppy    bool
	shared   bool // the code may run on any thread

	body     *wasm.Body
	at       int32 // the instruction being checked
	failed   bool  // it has had its error
	spreads  bool  // it has an operand that Binaryen types as unreachable
	taken    int   // how many operands it has taken
	moved    int   // see spend
	constant bool
	stack    []Value
	frames   []frame
	floor    int // the height of the innermost frame
	safe     int // the values from this height up are in that frame, and are not followed by unreachable code
	locals   []wasm.Type
	states   []localState
	set      []wasm.Index // the locals that got their first value, in order
	want     []wasm.Type
	elements []Value // of a tuple
	trace    *Trace
}

func (c *Checker) start(ctx *Context, owner wasm.Owner) {
	c.Context, c.owner, c.problems, c.failed, c.trace, c.shared = ctx, owner, nil, false, nil, false
	profile := ctx.ProfileOf(owner)
	if c.allowed, c.lenient, c.poppy = ctx.Allowed, profile.Lenient(), profile == wasm.Poppy && !ctx.bare; c.lenient {
		c.allowed |= wasm.Dialects | wasm.ExactTypes
	}
}

func (c *Checker) report(code diag.Code, at wasm.Site, format string, args ...any) *diag.Problem {
	return c.problems.Add(code, at, format, args...)
}

// need reports a use of features that are not all allowed.
func (c *Checker) need(features wasm.Features, at wasm.Site, what string) {
	missing := features &^ c.allowed
	switch n := len(c.problems); {
	case missing == 0 || n > 0 && c.problems[n-1].At == at:
	case missing&wasm.Dialects != 0:
		c.report(diag.FeatureDisabled, at, "%s is not standard text; check under the profile binaryen or poppy, and convert it with --to-standard", what)
	default:
		c.report(diag.FeatureDisabled, at, "%s needs the feature %s; add it to --features, or to `features` in wattle.toml or the file's comment", what, missing)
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
	if t > wasm.F64 {
		c.compoundType(t, at)
	}
}

func (c *Checker) compoundType(t wasm.Type, at wasm.Site) {
	if t.Features()&^c.allowed != 0 {
		c.need(t.Features(), at, "the type "+c.names.Type(t))
	}
	if !t.HasIndex() || !c.exists(wasm.TypeSpace, t.Index(), at) {
		return
	}
	if def := &c.Module.Types[t.Index()]; t.IsList() {
		for _, element := range def.Results {
			c.valueType(element, at)
		}
	} else if !c.Types.Written(t.Index()) && def.Kind == wasm.TupleKind {
		c.report(diag.UnknownIndex, at, "there is no type %d", t.Index())
	}
}

// sharedType checks that what a shared declaration holds is shared too.
func (c *Checker) sharedType(t wasm.Type, at wasm.Site) {
	if !c.Types.Shared(t) {
		c.report(diag.NotShared, at, "a shared %s can hold only shared types, and %s is not one", c.owner.Space, c.names.Type(t))
	}
}
