package validate

import (
	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

// accessKind is what an instruction does to a global, a field, or an element of an array or table.
type accessKind uint8

const (
	reading accessKind = iota
	writing
	updating
	exchanging
	comparing
)

func accessOf(op wasm.Op) accessKind {
	switch op {
	case wasm.OpGlobalSet, wasm.OpTableSet, wasm.OpStructSet, wasm.OpArraySet:
		return writing
	case wasm.OpGlobalUpdate, wasm.OpStructUpdate, wasm.OpArrayUpdate:
		return updating
	case wasm.OpGlobalExchange, wasm.OpTableExchange, wasm.OpStructExchange, wasm.OpArrayExchange:
		return exchanging
	case wasm.OpGlobalCompareExchange, wasm.OpTableCompareExchange, wasm.OpStructCompareExchange, wasm.OpArrayCompareExchange:
		return comparing
	}
	return reading
}

// access checks an access to a place that holds t. Its first operands say where that is.
func (c *Checker) access(info *wasm.Info, kind accessKind, t wasm.Type, place ...wasm.Type) {
	if info.Ordered {
		c.atomicAccess(kind, t)
	}
	switch t = t.Unpacked(); kind {
	case reading:
		c.pop(place...)
	case comparing:
		c.popWith(place, c.compared(t), t)
	default:
		c.popWith(place, t)
	}
	if kind != writing {
		c.push(t)
	}
}

// compared returns the type of the value that is compared with a place that holds t.
func (c *Checker) compared(t wasm.Type) wasm.Type {
	if t.IsRef() {
		return wasm.Eq.WithShared(c.Types.Shared(t)).OrNull()
	}
	return t
}

func (c *Checker) atomicAccess(kind accessKind, t wasm.Type) {
	takes, fits := "i32 and i64", t == wasm.I32 || t == wasm.I64
	switch under := func(top wasm.Type) bool { return c.Types.Sub(t, top.WithShared(c.Types.Shared(t)).OrNull()) }; kind {
	case reading, writing:
		takes, fits = "integers and subtypes of anyref", fits || t.IsPacked() || under(wasm.Any) || c.lenient
	case exchanging:
		takes, fits = "i32, i64 and subtypes of anyref", fits || under(wasm.Any)
	case comparing:
		takes, fits = "i32, i64 and subtypes of eqref", fits || under(wasm.Eq)
	}
	if !fits {
		c.fail(diag.InvalidAtomic, c.here(), "`%s` works on %s, not on %s", c.instr().Op, takes, c.names.Type(t))
	}
}
