package validate

import (
	"wattle/analysis/diag"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
)

func (c *Checker) local(in *wasm.Instr) {
	index := wasm.Index(in.A)
	if int(index) >= len(c.locals) {
		if index != wasm.Unresolved {
			c.fail(diag.UnknownIndex, c.here(), "there is no local %d; the function has %d, parameters included", index, len(c.locals))
		}
		c.giveUp()
		return
	}
	t := c.locals[index]
	if in.Op != wasm.OpLocalGet {
		c.pop(t)
	}
	if in.Op != wasm.OpLocalSet {
		c.push(t)
	}
	if !c.unset[index] {
		return
	}
	if c.unset[index] = false; in.Op != wasm.OpLocalGet {
		c.set = append(c.set, index)
		return
	}
	c.report(diag.UninitializedLocal, c.here(),
		"local %s may have no value here: %s cannot be null, so it must be set first, in this block or one around it", c.localName(index), c.names.Type(t)).
		Note(c.owner.Nth(wasm.MemberTypePart, int(index)), "the local is declared here")
}

func (c *Checker) global(in *wasm.Instr) {
	global := c.item(wasm.GlobalSpace, in.A)
	if global == nil {
		return
	}
	if in.Op == wasm.OpGlobalGet {
		c.push(global.Type)
		return
	}
	if owner := (wasm.Owner{Space: wasm.GlobalSpace, Index: wasm.Index(in.A)}); !global.Mutable {
		c.fail(diag.Immutable, c.here(), "%s is immutable; declare it as (mut %s)", spell.Owner(c.Module, owner), c.names.Type(global.Type)).
			Note(owner.Part(wasm.TypePart), "it is declared here")
	}
	c.pop(global.Type)
}

func (c *Checker) tableAccess(in *wasm.Instr) {
	table := c.item(wasm.TableSpace, in.A)
	if table == nil {
		return
	}
	switch address := table.Limits.Address(); in.Op {
	case wasm.OpTableGet:
		c.pop(address)
		c.push(table.Type)
	case wasm.OpTableSet:
		c.pop(address, table.Type)
	case wasm.OpTableGrow:
		c.pop(table.Type, address)
		c.push(address)
	default:
		c.pop(address, table.Type, address)
	}
}

func (c *Checker) bulkCopy(in *wasm.Instr) {
	target, source := c.item(in.Op.Info().A, in.A), c.item(in.Op.Info().B, in.B)
	if target == nil || source == nil {
		return
	}
	if in.Op == wasm.OpTableInit {
		target, source = source, target
	}
	c.copies(source.Type, target.Type)
	to, from := target.Limits.Address(), source.Limits.Address()
	c.pop(to, from, min(to, from))
}

// copies checks that elements of one type may be copied to where the other is held.
func (c *Checker) copies(source, target wasm.Type) {
	if !c.Types.Sub(source, target) {
		c.fail(diag.TypeMismatch, c.here(), "`%s` cannot copy elements of type %s to where %s is held",
			c.instr().Op, c.names.Type(source), c.names.Type(target))
	}
}
