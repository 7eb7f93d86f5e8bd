package validate

import (
	"slices"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

// localState says whether a local may be read.
type localState uint8

const (
	hasValue        localState = iota
	hasNoValue                 // it has no default, and has not been set
	setInPlainBlock            // which for Binaryen lasts past the block's end
)

func (c *Checker) declareLocals(params []wasm.Type) {
	if c.locals = append(append(c.locals, params...), c.body.Locals...); len(c.locals) > JSLocals {
		c.enginesRefuse(c.owner.Part(wasm.NamePart), "a function with more than %d parameters and locals", JSLocals)
	}
	c.states = append(c.states, make([]localState, len(c.locals))...)
	for n := len(params); n < len(c.locals); n++ {
		if t := c.locals[n]; t > wasm.F64 {
			c.valueType(t, c.owner.Nth(wasm.MemberTypePart, n))
			if !t.Defaultable() || t.IsList() && slices.ContainsFunc(c.Module.Unpacked(t), func(t wasm.Type) bool { return !t.Defaultable() }) {
				c.states[n] = hasNoValue
			}
		}
	}
}

// getLocal and setLocal are local, for one that is known to hold a single value.
func (c *Checker) getLocal(in *wasm.Instr) {
	if c.isSimple(in.A) {
		c.push(c.locals[in.A])
	} else {
		c.local(in)
	}
}

func (c *Checker) setLocal(in *wasm.Instr) {
	if c.isSimple(in.A) {
		c.popOne(c.locals[in.A])
	} else {
		c.local(in)
	}
}

func (c *Checker) isSimple(local uint32) bool {
	return int(local) < len(c.locals) && c.states[local] == hasValue && !c.locals[local].IsList()
}

func (c *Checker) local(in *wasm.Instr) {
	index := wasm.Index(in.A)
	if int(index) >= len(c.locals) {
		c.unknownLocal(in)
		return
	}
	types := c.locals[index : index+1]
	if types[0].IsList() {
		types = c.Module.Unpacked(types[0])
	}
	if in.Op != wasm.OpLocalGet {
		c.pop(types...)
	}
	if in.Op != wasm.OpLocalSet {
		c.pushAll(types)
	}
	if c.states[index] != hasValue {
		c.firstUse(in)
	}
}

// unknownLocal lets a local with no declaration have any type, so that its uses show which it needs.
func (c *Checker) unknownLocal(in *wasm.Instr) {
	if wasm.Index(in.A) != wasm.Unresolved {
		c.fail(diag.UnknownIndex, c.here(), "there is no local %d; the function has %d, parameters included", in.A, len(c.locals))
	}
	if in.Op != wasm.OpLocalGet {
		c.pop(c.topType("a value"))
	}
	if in.Op != wasm.OpLocalSet {
		c.push(wasm.Bottom)
	}
}

func (c *Checker) firstUse(in *wasm.Instr) {
	const rule = "local %s may have no value here: %s cannot be null, so it must be set first, in this block or one around it"
	index := wasm.Index(in.A)
	switch {
	case in.Op != wasm.OpLocalGet:
		c.set = append(c.set, index)
	case c.states[index] == setInPlainBlock:
		c.tolerate(NeedsNullable, Value{}, c.here(), rule, c.localName(index), c.names.Type(c.locals[index]))
	default:
		c.report(diag.UninitializedLocal, c.here(), rule, c.localName(index), c.names.Type(c.locals[index])).
			Note(c.owner.Nth(wasm.MemberTypePart, int(index)), "the local is declared here")
	}
	c.states[index] = hasValue
}

// forgetLocals undoes the first sets in a frame's arm.
func (c *Checker) forgetLocals(f *frame) {
	state := hasNoValue
	if c.lenient && f.op == wasm.OpBlock && !f.finishes && c.body.Label(&c.body.Instrs[f.opener]) == "" {
		state = setInPlainBlock
	}
	for _, local := range c.set[f.setHeight:] {
		c.states[local] = state
	}
	if state == hasNoValue {
		c.set = c.set[:f.setHeight]
	}
}
