package validate

import (
	"math"

	"wattle/analysis/diag"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
)

// Declaration checks a type or an item, apart from its code.
func (c *Checker) Declaration(ctx *Context, owner wasm.Owner, hasCode bool) diag.List {
	c.start(ctx, owner)
	if owner.Space == wasm.TypeSpace {
		c.typeDef(owner.Index)
		return c.problems
	}
	item := c.Module.Item(owner.Space, owner.Index)
	if item.Broken {
		return nil
	}
	switch typeSite := owner.Part(wasm.TypePart); owner.Space {
	case wasm.FuncSpace:
		c.definition(wasm.FuncKind, item.Sig, typeSite)
	case wasm.TagSpace:
		c.tag(item)
	case wasm.GlobalSpace:
		c.valueType(item.Type, typeSite)
	case wasm.TableSpace:
		c.table(item, hasCode)
	case wasm.MemorySpace:
		c.memory(item)
	case wasm.ElemSpace, wasm.DataSpace:
		c.segment(item)
	case wasm.ExportSpace:
		c.export(item)
	case wasm.StartSpace:
		c.startFunction(item)
	}
	return c.problems
}

func (c *Checker) tag(tag *wasm.Item) {
	at := c.owner.Part(wasm.TypePart)
	if c.Features&wasm.LegacyExceptions == 0 {
		c.need(wasm.Exceptions, c.owner.Part(wasm.NamePart), "a tag")
	}
	if def := c.definition(wasm.FuncKind, tag.Sig, at); def != nil && len(def.Results) > 0 {
		c.report(diag.InvalidSignature, at, "a tag cannot have results")
	}
}

// elementType checks the type of a table or segment. Wasm 1.0 has funcref here, and only here.
func (c *Checker) elementType(t wasm.Type) {
	if t != wasm.Func.OrNull() && (t != wasm.Func || c.owner.Space != wasm.ElemSpace) {
		c.valueType(t, c.owner.Part(wasm.TypePart))
	}
}

func (c *Checker) table(table *wasm.Item, hasInitializer bool) {
	c.elementType(table.Type)
	if c.owner.Index > 0 {
		c.need(wasm.ReferenceTypes, c.owner.Part(wasm.NamePart), "a second table")
	}
	if hasInitializer {
		c.need(wasm.FunctionReferences, c.owner.Part(wasm.NamePart), "a table's initial value")
	} else if table.Import == nil && !table.Type.Defaultable() {
		c.report(diag.NoDefault, c.owner.Part(wasm.TypePart), "a table of %s needs an initial value, since its elements cannot be null", c.names.Type(table.Type))
	}
	c.limits(table.Limits, math.MaxUint32, math.MaxUint64, "elements")
}

func (c *Checker) memory(memory *wasm.Item) {
	if c.owner.Index > 0 {
		c.need(wasm.MultiMemory, c.owner.Part(wasm.NamePart), "a second memory")
	}
	c.limits(memory.Limits, 1<<16, 1<<48, "pages")
}

func (c *Checker) limits(limits wasm.Limits, most, most64 uint64, unit string) {
	at := c.owner.Part(wasm.LimitsPart)
	if limits.Is64 {
		most = most64
		c.need(wasm.Memory64, at, "a 64-bit "+c.owner.Space.String())
	}
	if limits.Shared {
		c.need(wasm.Threads, at, "a shared memory")
	}
	switch {
	case limits.Min > most || limits.Max > most:
		c.report(diag.InvalidLimits, at, "a %s with %s addresses holds at most %d %s", c.owner.Space, c.names.Type(limits.Address()), most, unit)
	case limits.HasMax && limits.Min > limits.Max:
		c.report(diag.InvalidLimits, at, "the minimum size %d is above the maximum %d", limits.Min, limits.Max)
	case limits.Shared && !limits.HasMax:
		c.report(diag.InvalidLimits, at, "a shared memory needs a maximum size")
	}
}

func (c *Checker) segment(segment *wasm.Item) {
	if c.owner.Space == wasm.ElemSpace {
		c.elementType(segment.Type)
	}
	if segment.Mode != wasm.Active {
		c.need(wasm.BulkMemory, c.owner.Part(wasm.NamePart), "a segment with no offset")
		return
	}
	target := c.lookup(segment.Of, segment.Target, c.owner.Part(wasm.TargetPart))
	if target != nil && c.owner.Space == wasm.ElemSpace && !c.Types.Sub(segment.Type, target.Type) {
		table := wasm.Owner{Space: wasm.TableSpace, Index: segment.Target}
		c.report(diag.TypeMismatch, c.owner.Part(wasm.TypePart), "%s holds %s, but this segment holds %s",
			spell.Owner(c.Module, table), c.names.Type(target.Type), c.names.Type(segment.Type)).
			Note(table.Part(wasm.TypePart), "the table is declared here")
	}
}

func (c *Checker) export(export *wasm.Item) {
	c.exists(export.Of, export.Target, c.owner.Part(wasm.TargetPart))
	if first := c.exports[export.Name]; first != c.owner.Index {
		c.report(diag.DuplicateExport, c.owner.Part(wasm.NamePart), "the name %s is exported twice", spell.String(export.Name)).
			Note(wasm.Owner{Space: wasm.ExportSpace, Index: first}.Part(wasm.NamePart), "first exported here")
	}
}

func (c *Checker) startFunction(start *wasm.Item) {
	at := c.owner.Part(wasm.TargetPart)
	if def := c.signature(c.lookup(wasm.FuncSpace, start.Target, at)); def != nil && len(def.Params)+len(def.Results) > 0 {
		c.report(diag.InvalidSignature, at, "the start function cannot have parameters or results, and this one is %s -> %s",
			c.names.List(def.Params), c.names.List(def.Results))
	}
}
