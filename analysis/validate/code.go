package validate

import (
	"math"

	"wattle/analysis/diag"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
)

// Code checks the body of an item. It fills trace, unless that is nil; a trace
// is complete only if the module has no errors.
func (c *Checker) Code(ctx *Context, owner wasm.Owner, body *wasm.Body, trace *Trace) diag.List {
	c.start(ctx, owner)
	c.body, c.trace, c.at, c.constant = body, trace, 0, owner.Space != wasm.FuncSpace
	c.stack, c.frames, c.locals, c.unset, c.set = c.stack[:0], c.frames[:0], c.locals[:0], c.unset[:0], c.set[:0]
	if trace != nil {
		trace.reset()
	}
	item := c.Module.Item(owner.Space, owner.Index)
	if !c.constant {
		if sig := c.signature(item); sig != nil {
			c.declareLocals(sig.Params)
			c.expression(frame{results: sig.Results})
		}
	} else if !item.Broken {
		c.constants(item)
	}
	if trace != nil {
		trace.begin(c.at)
	}
	return c.problems
}

func (c *Checker) declareLocals(params []wasm.Type) {
	c.locals = append(append(c.locals, params...), c.body.Locals...)
	for n, t := range c.locals {
		if c.unset = append(c.unset, n >= len(params) && !t.Defaultable()); n >= len(params) {
			c.valueType(t, c.owner.Nth(wasm.MemberTypePart, n))
		}
	}
}

func (c *Checker) constants(item *wasm.Item) {
	if item.Mode == wasm.Active {
		offset := frame{vague: true}
		if target := c.Module.Item(item.Of, item.Target); target != nil && !target.Broken {
			offset = frame{results: []wasm.Type{target.Limits.Address()}}
		}
		c.expression(offset)
	}
	for value := []wasm.Type{item.Type}; int(c.at) < len(c.body.Instrs); {
		c.expression(frame{results: value})
	}
}

// expression checks instructions up to the end that closes the outer frame.
func (c *Checker) expression(outer frame) {
	outer.op, outer.opener = wasm.OpEnd, NoInstr
	c.stack, c.frames, c.floor = c.stack[:0], append(c.frames, outer), 0
	for ; len(c.frames) > 0; c.at++ {
		in := c.instr()
		info := in.Op.Info()
		if c.trace != nil {
			c.trace.begin(c.at)
		}
		// A segment of function indices, as in Wasm 1.0, is held as ref.func expressions.
		if info.Feature&^c.Features != 0 && (in.Op != wasm.OpRefFunc || c.owner.Space != wasm.ElemSpace) {
			c.need(info.Feature, c.here(), "`"+info.Name+"`")
		}
		if c.constant {
			c.checkConstant(in, info)
		}
		if info.Fixed {
			c.fixed(in, info)
		} else {
			c.ruled(in)
		}
		if (c.failed || info.Effects&wasm.Diverges != 0) && len(c.frames) > 0 {
			c.unreachable()
		}
		c.failed = false
	}
}

func (c *Checker) checkConstant(in *wasm.Instr, info *wasm.Info) {
	switch {
	case in.Op == wasm.OpGlobalGet:
		c.constantGlobal(wasm.Index(in.A))
	case info.Effects&wasm.Constant == 0 && in.Op != wasm.OpEnd && len(c.frames) == 1:
		c.fail(diag.NotConstant, c.here(), "`%s` cannot be used in a constant expression", in.Op)
	case len(info.Params) == 2:
		c.need(wasm.ExtendedConst, c.here(), "arithmetic in a constant expression")
	}
}

func (c *Checker) constantGlobal(index wasm.Index) {
	global := c.Module.Item(wasm.GlobalSpace, index)
	if global == nil || global.Broken {
		return
	}
	owner := wasm.Owner{Space: wasm.GlobalSpace, Index: index}
	refuse := func(code diag.Code, reason string) {
		c.fail(code, c.here(), "%s %s", spell.Owner(c.Module, owner), reason).Note(owner.Part(wasm.NamePart), "it is declared here")
	}
	switch {
	case c.owner.Space == wasm.GlobalSpace && index >= c.owner.Index:
		refuse(diag.UnknownIndex, "has no value yet; a global can read only those declared before it")
	case c.owner.Space == wasm.TableSpace && global.Import == nil:
		refuse(diag.UnknownIndex, "has no value yet; a table can read only imported globals")
	case global.Mutable:
		refuse(diag.NotConstant, "is mutable, so a constant expression cannot read it")
	case global.Import == nil:
		c.need(wasm.GC, c.here(), "a constant expression that reads a global of this module")
	}
}

// item returns the entry that the current instruction names, or gives up.
func (c *Checker) item(space wasm.Space, index uint32) *wasm.Item {
	if item := c.Module.Item(space, wasm.Index(index)); item != nil && !item.Broken {
		return item
	}
	c.exists(space, wasm.Index(index), c.here())
	c.giveUp()
	return nil
}

// defined returns the type that the current instruction names, or gives up.
func (c *Checker) defined(kind wasm.Kind, index uint32) *wasm.TypeDef {
	if def := c.Types.Def(wasm.Index(index)); def != nil && def.Kind == kind {
		return def
	}
	c.definition(kind, wasm.Index(index), c.here())
	c.giveUp()
	return nil
}

// fixed checks an instruction whose row gives its whole type.
func (c *Checker) fixed(in *wasm.Instr, info *wasm.Info) {
	if info.Lanes > 0 && in.Lane >= info.Lanes {
		c.report(diag.LaneRange, c.here(), "there is no lane %d; `%s` has %d", in.Lane, in.Op, info.Lanes)
	} else if info.Form == wasm.ShuffleForm {
		c.shuffle(in)
	}
	if info.A == wasm.NoSpace {
		c.pop(info.Params...)
		c.pushAll(info.Results)
		return
	}
	storage := c.item(info.A, in.A)
	if storage != nil && info.B != wasm.NoSpace {
		storage = c.item(info.B, in.B)
	}
	if storage == nil {
		return
	}
	if info.Form == wasm.MemoryForm {
		c.memoryArgument(in, info, storage)
	}
	c.pop(c.addressed(info.Params, storage)...)
	c.pushAll(c.addressed(info.Results, storage))
}

func (c *Checker) addressed(types []wasm.Type, storage *wasm.Item) []wasm.Type {
	c.want = c.want[:0]
	for _, t := range types {
		if t == wasm.Address {
			t = storage.Limits.Address()
		}
		c.want = append(c.want, t)
	}
	return c.want
}

func (c *Checker) shuffle(in *wasm.Instr) {
	const lanesAbove31 = 0xE0E0E0E0
	for _, word := range c.body.List(in) {
		if word&lanesAbove31 != 0 {
			c.report(diag.LaneRange, c.here(), "the lanes of `%s` run from 0 to 31", in.Op)
			return
		}
	}
}

func (c *Checker) memoryArgument(in *wasm.Instr, info *wasm.Info, memory *wasm.Item) {
	switch {
	case in.Align > info.Align:
		c.report(diag.InvalidAlignment, c.here(), "the alignment of `%s` is at most %d", in.Op, 1<<info.Align)
	case in.Align < info.Align && info.Feature == wasm.Threads:
		c.report(diag.InvalidAlignment, c.here(), "the alignment of `%s` must be %d, since it is atomic", in.Op, 1<<info.Align)
	case in.Wide() > math.MaxUint32 && !memory.Limits.Is64:
		c.report(diag.OffsetRange, c.here(), "the offset %d is too large for a memory with i32 addresses", in.Wide())
	}
}

// ruled checks an instruction that has a typing rule of its own.
func (c *Checker) ruled(in *wasm.Instr) {
	switch op := in.Op; op {
	case wasm.OpLocalGet, wasm.OpLocalSet, wasm.OpLocalTee:
		c.local(in)
	case wasm.OpGlobalGet, wasm.OpGlobalSet:
		c.global(in)
	case wasm.OpUnreachable:
	case wasm.OpDrop:
		c.pop(c.topType("a value"))
	case wasm.OpSelect:
		c.choice(in)
	case wasm.OpBlock, wasm.OpLoop, wasm.OpIf, wasm.OpTry, wasm.OpTryTable:
		c.open(in)
	case wasm.OpElse, wasm.OpCatch, wasm.OpCatchAll:
		c.nextArm(in)
	case wasm.OpEnd, wasm.OpDelegate:
		c.end(in)
	case wasm.OpBr, wasm.OpBrIf, wasm.OpBrOnNull, wasm.OpBrOnNonNull, wasm.OpBrOnCast, wasm.OpBrOnCastFail, wasm.OpRethrow:
		c.branch(in)
	case wasm.OpBrTable:
		c.branchTable(in)
	case wasm.OpReturn:
		c.pop(c.frames[0].results...)
	case wasm.OpThrow:
		c.pop(c.payload(in.A)...)
	case wasm.OpCall, wasm.OpCallIndirect, wasm.OpCallRef:
		c.pushAll(c.call(in))
	case wasm.OpReturnCall, wasm.OpReturnCallIndirect, wasm.OpReturnCallRef:
		c.tailCall(c.call(in))
	case wasm.OpTableGet, wasm.OpTableSet, wasm.OpTableGrow, wasm.OpTableFill:
		c.tableAccess(in)
	case wasm.OpTableCopy, wasm.OpMemoryCopy, wasm.OpTableInit:
		c.bulkCopy(in)
	case wasm.OpStructNew, wasm.OpStructNewDefault, wasm.OpStructGet, wasm.OpStructGetS, wasm.OpStructGetU, wasm.OpStructSet:
		c.structure(in)
	default:
		if op.Info().A == wasm.TypeSpace {
			c.array(in)
		} else {
			c.reference(in)
		}
	}
}
