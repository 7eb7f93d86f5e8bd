package validate

import (
	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

// MaxSubtypeDepth is the longest chain of supertypes that engines accept.
const MaxSubtypeDepth = 63

// RecGroup checks that a group may be written out. The module does not record that of a group of one.
func (c *Checker) RecGroup(ctx *Context, at wasm.Span) diag.List {
	c.start(ctx, wasm.Owner{})
	c.need(wasm.GC, c.owner.At(at), "a rec group")
	return c.problems
}

func (c *Checker) typeDef(index wasm.Index) {
	def := c.Types.Def(index)
	if def == nil || def.Merged || !c.Types.Written(index) {
		return
	}
	at := c.owner.Part(wasm.NamePart)
	if def.Kind == wasm.ContKind {
		c.need(wasm.StackSwitching, at, "a continuation type")
		c.continued(def)
	} else if def.Kind != wasm.FuncKind || def.Open || len(def.Supers) > 0 {
		c.need(wasm.GC, at, "this type")
	}
	if def.Shared {
		c.need(wasm.SharedEverything, at, "a shared type")
	}
	c.link(def, def.Describes, wasm.DescribesPart)
	c.link(def, def.Descriptor, wasm.DescriptorPart)
	if len(def.Results) > 1 {
		c.need(wasm.MultiValue, at, "a second result")
	}
	n := 0
	for t := range def.Members {
		at := c.owner.Nth(wasm.MemberTypePart, n)
		if c.valueType(t, at); t.HasIndex() {
			c.inScope(t.Index(), at)
		}
		if n++; def.Shared {
			c.sharedType(t, at)
		}
	}
	if len(def.Supers) > 1 {
		c.report(diag.InvalidSubtype, c.owner.Nth(wasm.SuperPart, 1), "a type has at most one supertype")
	} else if len(def.Supers) == 1 {
		c.subtype(def, def.Supers[0])
	}
}

func (c *Checker) continued(def *wasm.TypeDef) {
	at := c.owner.Part(wasm.CompositePart)
	if c.definition(wasm.FuncKind, def.Function.Index(), at) != nil {
		if c.inScope(def.Function.Index(), at); def.Shared {
			c.sharedType(def.Function, at)
		}
	}
}

// inScope checks that a type refers only to its own rec group and those before it.
func (c *Checker) inScope(target wasm.Index, at wasm.Site) {
	if int(target) >= len(c.Module.Types) {
		return
	}
	own, _ := c.Types.Group(c.owner.Index)
	if group, _ := c.Types.Group(target); group > own {
		c.report(diag.UnknownIndex, at, "type %s is declared later; move it up, or put both types in one (rec ...) group", c.names(target)).
			Note(wasm.TypeOwner(target).Part(wasm.NamePart), "it is declared here")
	}
}

func (c *Checker) subtype(def *wasm.TypeDef, superIndex wasm.Index) {
	at, name := c.owner.Nth(wasm.SuperPart, 0), c.names(superIndex)
	if !c.exists(wasm.TypeSpace, superIndex, at) || c.Types.Def(superIndex) == nil {
		return
	}
	super, declared := c.Types.Def(superIndex), wasm.TypeOwner(superIndex)
	refuse := func(format string, args ...any) {
		c.report(diag.InvalidSubtype, at, format, args...).Note(declared.Part(wasm.NamePart), "the supertype is declared here")
	}
	switch {
	case !c.Types.Precedes(superIndex, c.owner.Index):
		refuse("the supertype %s must be declared before its subtype", name)
	case !super.Open:
		refuse("type %s is final; declare it with (sub ...) to extend it", name)
	case super.Kind != def.Kind:
		refuse("%s type cannot extend %s, which is %s type", article(def.Kind), name, article(super.Kind))
	case super.Shared != def.Shared:
		refuse("a type is shared exactly if its supertype %s is", name)
	case !c.Types.Sub(def.Function, super.Function):
		refuse("the function type %s must be a subtype of that of %s", c.names.Heap(def.Function), name)
	case c.Types.Depth(c.owner.Index) == MaxSubtypeDepth+1:
		refuse("a type can have at most %d supertypes above it", MaxSubtypeDepth)
	case len(def.Fields) < len(super.Fields):
		refuse("a subtype repeats every field of its supertype, and %s has %s", name, diag.Count(len(super.Fields), "field"))
	case !c.Types.AllSub(super.Params, def.Params):
		refuse("the parameters %s must accept those of %s, which are %s", c.names.List(def.Params), name, c.names.List(super.Params))
	case !c.Types.AllSub(def.Results, super.Results):
		refuse("the results %s must fit those of %s, which are %s", c.names.List(def.Results), name, c.names.List(super.Results))
	case c.inheritedFields(def, super, declared) && len(c.problems) == 0:
		c.inheritedLinks(def, super, declared)
	}
}

func (c *Checker) inheritedFields(def, super *wasm.TypeDef, declared wasm.Owner) (fit bool) {
	for n, inherited := range super.Fields {
		field, rule := def.Fields[n], ""
		switch {
		case field.Mutable != inherited.Mutable:
			rule = "a field keeps its mutability"
		case field.Mutable && !c.Types.Same(field.Type, inherited.Type):
			rule = "a mutable field keeps its type"
		case !c.Types.Sub(field.Type, inherited.Type):
			rule = "a field's type can only narrow"
		default:
			continue
		}
		problem := c.report(diag.InvalidSubtype, c.owner.Nth(wasm.MemberTypePart, n), "this is %s, but it is %s in the supertype %s; %s",
			c.names.FieldType(field), c.names.FieldType(inherited), c.names(declared.Index), rule).
			Note(declared.Nth(wasm.MemberTypePart, n), "the inherited field is declared here")
		if !field.Mutable && !inherited.Mutable {
			c.tellApart(problem, field.Type, inherited.Type)
		}
		return false
	}
	return true
}
