package validate

import (
	"strings"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

// The rules are those of https://github.com/WebAssembly/custom-descriptors.

// link checks a describes or descriptor clause, which the type that it names must answer.
func (c *Checker) link(def *wasm.TypeDef, target wasm.Type, part wasm.Part) {
	at := c.owner.Part(part)
	if target == wasm.Void || !c.exists(wasm.TypeSpace, target.Index(), at) || c.Types.Def(target.Index()) == nil {
		return
	}
	c.need(wasm.CustomDescriptors, at, "a descriptor")
	other, name := c.Types.Def(target.Index()), c.names(target.Index())
	answer, keyword := other.Describes, "describes"
	if part == wasm.DescribesPart {
		answer, keyword = other.Descriptor, "descriptor"
	}
	refuse := func(format string, args ...any) {
		c.report(diag.InvalidDescriptor, at, format, args...).Note(wasm.TypeOwner(target.Index()).Part(wasm.NamePart), "%s is declared here", name)
	}
	own, _ := c.Types.Group(c.owner.Index)
	switch group, _ := c.Types.Group(target.Index()); {
	case def.Kind != wasm.StructKind:
		refuse("only a struct can have a descriptor, or be one")
	case group != own:
		refuse("a type and its descriptor must be in one (rec ...) group")
	case answer == wasm.Void || c.Types.Def(answer.Index()) != nil && c.Module.Declaration(answer.Index()) != c.owner.Index:
		refuse("%s must answer this clause with (%s %s)", name, keyword, c.names(c.owner.Index))
	case part == wasm.DescriptorPart:
	case !c.Types.Precedes(target.Index(), c.owner.Index):
		refuse("a descriptor must be declared after %s, which it describes", name)
	case def.Shared != other.Shared:
		refuse("a type and its descriptor must both be shared, or neither")
	}
}

// inheritedLinks checks that a type and its supertype, and their descriptors, form a square.
func (c *Checker) inheritedLinks(def, super *wasm.TypeDef, declared wasm.Owner) {
	at, name := c.owner.Nth(wasm.SuperPart, 0), c.names(declared.Index)
	refuse := func(code diag.Code, format string, args ...any) {
		c.report(code, at, format, args...).Note(declared.Part(wasm.NamePart), "the supertype is declared here")
	}
	switch {
	case (def.Describes == wasm.Void) != (super.Describes == wasm.Void):
		refuse(diag.InvalidSubtype, "a type is a descriptor exactly if its supertype %s is one", name)
	case !c.Types.Sub(def.Describes, super.Describes):
		refuse(diag.InvalidSubtype, "this type describes %s, which must then be a subtype of %s, which %s describes",
			c.names.Heap(def.Describes), c.names.Heap(super.Describes), name)
	case super.Descriptor != wasm.Void && !c.Types.Sub(def.Descriptor, super.Descriptor):
		refuse(diag.InvalidSubtype, "a subtype of %s needs a descriptor that is a subtype of %s", name, c.names.Heap(super.Descriptor))
	case super.Descriptor == wasm.Void && def.Descriptor != wasm.Void:
		refuse(diag.DescriptorShape, "this type has a descriptor and its supertype %s has none, which newer drafts of the proposal forbid", name)
	}
}

// wrongAllocation reports an allocation that has a descriptor exactly if its type has none.
func (c *Checker) wrongAllocation(in *wasm.Instr, described bool) {
	has, right := "has a descriptor", in.Op.String()+"_desc"
	if described {
		has, right = "has no descriptor", strings.TrimSuffix(in.Op.String(), "_desc")
	}
	c.fail(diag.InvalidDescriptor, c.here(), "type %s %s, so it is allocated with `%s`", c.names(wasm.Index(in.A)), has, right).
		Remedy(diag.Rename, c.here(), right)
}

// descriptorFor returns the type of the descriptor that a value of type t has, or gives up.
func (c *Checker) descriptorFor(t wasm.Type) wasm.Type {
	if t.HasIndex() {
		if def := c.Types.Def(t.Index()); def == nil {
			c.giveUp()
		} else if def.Descriptor != wasm.Void {
			return def.Descriptor.ExactLike(t).OrNull()
		}
	}
	c.fail(diag.InvalidDescriptor, c.here(), "type %s has no descriptor", c.names.Heap(t.Inexact()))
	return wasm.BottomRef
}

func (c *Checker) getDescriptor(in *wasm.Instr) {
	t, operand := wasm.RefTo(wasm.Index(in.A)).OrNull(), c.peek(0)
	c.exists(wasm.TypeSpace, t.Index(), c.here())
	if c.Types.Sub(operand.Type, t.Exact()) {
		t = t.Exact()
	}
	c.pop(t)
	c.push(c.descriptorFor(t).NonNull())
	if actual := operand.Inferred(); c.lenient && actual.HasIndex() && c.Types.Def(actual.Index()) != nil {
		c.infer(0, c.Types.Def(actual.Index()).Descriptor.ExactLike(actual))
	} else if c.lenient && !actual.IsMadeUp() && actual.IsRef() && c.Types.IsBottom(actual) {
		c.infer(0, actual.NonNull())
	}
}
