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
	if owner.Index >= jsMemories {
		c.entryLimit()
	}
	if owner.Space == wasm.TypeSpace {
		c.typeDef(owner.Index)
		return c.problems
	}
	item := c.Module.Item(owner.Space, owner.Index)
	if item.Broken {
		return nil
	}
	if item.Import != nil && item.Import.Compact {
		c.need(wasm.CompactImports, owner.Part(wasm.ImportPart), "a compact import")
	}
	switch owner.Space {
	case wasm.FuncSpace:
		c.function(item)
	case wasm.TagSpace:
		c.tag(item)
	case wasm.GlobalSpace:
		c.globalType(item)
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

func (c *Checker) function(function *wasm.Item) {
	at := c.owner.Part(wasm.TypePart)
	def := c.definition(wasm.FuncKind, function.Sig, at)
	if function.Exact {
		c.need(wasm.CustomDescriptors, at, "an exact import")
	}
	if def != nil && c.lenient && function.Import.IsCallWithoutEffects() {
		if n := len(def.Params); n == 0 || !c.Types.Sub(def.Params[n-1], wasm.Func.OrNull()) {
			c.report(diag.InvalidSignature, at, "the last parameter of this intrinsic is the function to call")
		}
	}
}

func (c *Checker) globalType(global *wasm.Item) {
	at := c.owner.Part(wasm.TypePart)
	if c.valueType(global.Type, at); global.Shared {
		c.need(wasm.SharedEverything, at, "a shared global")
		c.sharedType(global.Type, at)
	}
	if global.Type.IsList() && global.Import != nil {
		c.report(diag.TypeMismatch, at, "a tuple cannot be imported")
	}
}

func (c *Checker) tag(tag *wasm.Item) {
	at := c.owner.Part(wasm.TypePart)
	if c.allowed&wasm.LegacyExceptions == 0 {
		c.need(wasm.Exceptions, c.owner.Part(wasm.NamePart), "a tag")
	}
	const rule = "a tag cannot have results, unless the module uses stack switching"
	switch def := c.definition(wasm.FuncKind, tag.Sig, at); {
	case def == nil || len(def.Results) == 0:
	case c.allowed&wasm.StackSwitching == 0:
		c.report(diag.InvalidSignature, at, rule)
	case c.lenient && c.Proposals&wasm.StackSwitching == 0:
		c.report(diag.Lenient, at, diag.LenientPrefix+rule+" or --features names it")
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
	at := c.owner.Part(wasm.LimitsPart)
	if table.Shared {
		c.need(wasm.SharedEverything, at, "a shared table")
		c.sharedType(table.Type, c.owner.Part(wasm.TypePart))
	}
	if c.limits(table.Limits, math.MaxUint32, math.MaxUint64, "elements") && table.Limits.Min > jsTableSize {
		c.enginesRefuse(at, "a table of more than %d elements", jsTableSize)
	}
	if table.Limits.Min == math.MaxUint64 {
		c.cannotRead(at, "a table of this size")
	}
}

func (c *Checker) memory(memory *wasm.Item) {
	limits, at := memory.Limits, c.owner.Part(wasm.LimitsPart)
	if c.owner.Index > 0 {
		c.need(wasm.MultiMemory, c.owner.Part(wasm.NamePart), "a second memory")
	}
	if memory.Shared {
		c.need(wasm.Threads, at, "a shared memory")
	}
	if limits.HasPageSize {
		c.need(wasm.CustomPageSizes, at, "a page size")
	}
	bits := limits.PageBits()
	switch {
	case bits != 0 && bits != wasm.DefaultPageBits:
		c.report(diag.InvalidLimits, at, "a page has 1 or 65536 bytes")
	case !c.limits(limits, min(1<<(32-bits), uint64(math.MaxUint32)), math.MaxUint64>>bits+uint64(min(bits, 1)), "pages"):
	case memory.Shared && !limits.HasMax:
		c.report(diag.InvalidLimits, at, "a shared memory needs a maximum size")
	case limits.Min > jsMemoryBytes>>bits:
		c.enginesRefuse(at, "a memory of more than %d GiB", jsMemoryBytes>>30)
	case limits.Max > jsDeclaredPages && bits != 0:
		c.enginesRefuse(at, "a maximum above %d pages", jsDeclaredPages)
	}
}

func (c *Checker) limits(limits wasm.Limits, most, most64 uint64, unit string) (valid bool) {
	at := c.owner.Part(wasm.LimitsPart)
	if limits.Is64 {
		most = most64
		c.need(wasm.Memory64, at, "a 64-bit "+c.owner.Space.String())
	}
	switch {
	case limits.Min > most || limits.Max > most:
		c.report(diag.InvalidLimits, at, "a %s with %s addresses holds at most %d %s", c.owner.Space, c.names.Type(limits.Address()), most, unit)
	case limits.HasMax && limits.Min > limits.Max:
		c.report(diag.InvalidLimits, at, "the minimum size %d is above the maximum %d", limits.Min, limits.Max)
	default:
		return true
	}
	return false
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
	} else if target != nil && segment.Indices && !target.Type.Nullable() {
		c.cannotRead(c.owner.Part(wasm.NamePart), "a list of functions for a table that cannot hold null; write them as expressions").
			Remedy(diag.SpellElements, c.owner.Part(wasm.NamePart), "")
	}
}

func (c *Checker) export(export *wasm.Item) {
	if target := c.lookup(export.Of, export.Target, c.owner.Part(wasm.TargetPart)); target != nil && target.Type.IsList() {
		c.report(diag.TypeMismatch, c.owner.Part(wasm.NamePart), "a tuple cannot be exported")
	}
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
