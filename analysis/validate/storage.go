package validate

import (
	"wattle/analysis/diag"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
)

func (c *Checker) global(in *wasm.Instr, info *wasm.Info) {
	global := c.item(wasm.GlobalSpace, in.A)
	if global == nil {
		return
	}
	kind := accessOf(info.Like)
	if owner := (wasm.Owner{Space: wasm.GlobalSpace, Index: wasm.Index(in.A)}); kind != reading && !global.Mutable {
		problem := c.fail(diag.Immutable, c.here(), "%s is immutable; declare it as (mut %s)", spell.Owner(c.Module, owner), c.names.Type(global.Type)).
			Note(owner.Part(wasm.TypePart), "it is declared here")
		if global.Import == nil && !global.Shared {
			problem.Remedy(diag.MakeMutable, owner.Part(wasm.TypePart), "")
		}
	}
	switch {
	case !global.Type.IsList() || info.Ordered:
		c.access(info, kind, global.Type)
	case kind == reading:
		c.pushAll(c.Module.Unpacked(global.Type))
	default:
		c.pop(c.Module.Unpacked(global.Type)...)
	}
}

func (c *Checker) tableAccess(in *wasm.Instr, info *wasm.Info) {
	table := c.item(wasm.TableSpace, in.A)
	if table == nil {
		return
	}
	switch address := table.Limits.Address(); in.Op {
	case wasm.OpTableGrow:
		c.pop(table.Type, address)
		c.push(address)
	case wasm.OpTableFill:
		c.pop(address, table.Type, address)
	default:
		c.access(info, accessOf(info.Like), table.Type, address)
	}
}

func (c *Checker) bulkCopy(in *wasm.Instr) {
	target, source := c.item(in.Op.Info().A, in.A), c.item(in.Op.Info().B, in.B)
	if target == nil || source == nil {
		return
	}
	if in.Op == wasm.OpTableInit {
		if target, source = source, target; source.Mode == wasm.Declarative {
			c.cannotRead(c.here(), "`table.init` from a declarative segment")
		}
	}
	c.copies(source.Type, target.Type)
	to, from := target.Limits.Address(), source.Limits.Address()
	c.pop(to, from, min(to, from))
}

// copies checks that elements of one type may be copied to where the other is held.
func (c *Checker) copies(source, target wasm.Type) {
	if !c.relyOn(source, target) {
		c.fail(diag.TypeMismatch, c.here(), "`%s` cannot copy elements of type %s to where %s is held",
			c.instr().Op, c.names.Type(source), c.names.Type(target))
	}
}
