package validate

import (
	"wattle/analysis/diag"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
)

// Code checks the body of an item. It fills trace, unless that is nil; a trace
// is complete only if the module has no errors.
func (c *Checker) Code(ctx *Context, owner wasm.Owner, body *wasm.Body, trace *Trace) diag.List {
	c.start(ctx, owner)
	c.body, c.trace, c.at, c.moved, c.constant = body, trace, 0, 0, owner.Space != wasm.FuncSpace
	c.stack, c.frames, c.locals, c.states, c.set = c.stack[:0], c.frames[:0], c.locals[:0], c.states[:0], c.set[:0]
	if trace != nil {
		trace.reset(len(body.Instrs))
	}
	item := c.Module.Item(owner.Space, owner.Index)
	if !c.constant {
		if sig := c.signature(item); sig != nil {
			c.shared = sig.Shared
			c.declareLocals(sig.Params)
			c.expression(frame{results: sig.Results})
		}
	} else if !item.Broken {
		c.constants(item)
	}
	if c.moved > diag.MaxMoved {
		c.report(diag.TooLarge, c.site(c.at-1), "%s", diag.TooManyMovedMessage)
		if trace != nil {
			trace.reset(0)
		}
	}
	if trace != nil {
		trace.begin(c.at)
		trace.Vague = trace.Vague || int(c.at) < len(body.Instrs)
	}
	return c.problems
}

func (c *Checker) constants(item *wasm.Item) {
	if item.Mode == wasm.Active {
		offset := frame{vague: true}
		if target := c.Module.Item(item.Of, item.Target); target != nil && !target.Broken {
			offset = frame{results: []wasm.Type{target.Limits.Address()}}
		}
		c.expression(offset)
	}
	c.shared = item.Shared || c.owner.Space == wasm.ElemSpace && c.Types.Top(item.Type).IsShared()
	value, count := c.Module.Unpacked(item.Type), 0
	for ; int(c.at) < len(c.body.Instrs) && c.moved <= diag.MaxMoved; count++ {
		c.expression(frame{results: value})
	}
	if count > jsTableSize {
		c.enginesRefuse(c.owner.Part(wasm.NamePart), "a segment of more than %d elements", jsTableSize)
	}
}

// expression checks instructions up to the end that closes the outer frame.
func (c *Checker) expression(outer frame) {
	outer.op, outer.opener = wasm.OpEnd, NoInstr
	c.stack, c.frames, c.floor, c.safe = c.stack[:0], append(c.frames, outer), 0, 0
	instrs, unusual, pops := c.body.Instrs, c.constant || c.poppy || c.trace != nil && c.trace.Watch != nil, 0
	for ; len(c.frames) > 0 && c.moved <= diag.MaxMoved; c.at++ {
		in := &instrs[c.at]
		info := in.Op.Info()
		if info.Feature&^c.allowed != 0 {
			c.needInstr(in, info)
		}
		if c.trace != nil {
			c.trace.begin(c.at)
		}
		if unusual {
			pops = c.prepare(in, info)
		}
		// One jump picks the rule, since a processor mispredicts about one test in three here.
		switch rules[in.Op%wasm.Op(len(rules))] {
		case getRule:
			c.getLocal(in)
		case setRule:
			c.setLocal(in)
		case teeRule:
			c.local(in)
		case constantRule:
			c.push(info.Results[0])
		case unaryRule:
			c.popOne(info.Params[0])
			c.push(info.Results[0])
		case binaryRule:
			c.popTwo(info.Params[0], info.Params[1])
			c.push(info.Results[0])
		case storageRule:
			c.onStorage(in, info)
		case fixedRule:
			c.fixed(in, info)
		case openRule:
			c.open(in)
		case endRule:
			c.end(in)
		case branchRule:
			c.branch(in)
		case callRule:
			c.call(in, info)
		case globalRule:
			c.global(in, info)
		case fieldRule:
			c.structField(in, info)
		case arrayRule:
			c.array(in, info)
		case referenceRule:
			c.reference(in)
		default:
			c.ruled(in, info)
		}
		if unusual && c.poppy {
			c.countPops(in, pops)
		}
		if c.failed || c.spreads || info.Effects&wasm.Diverges != 0 {
			c.conclude(info)
		}
	}
}

func (c *Checker) needInstr(in *wasm.Instr, info *wasm.Info) {
	// A segment of function indices, as in Wasm 1.0, is held as ref.func expressions.
	if in.Op != wasm.OpRefFunc || c.owner.Space != wasm.ElemSpace {
		c.need(info.Feature, c.here(), "`"+info.Name+"`")
	}
}

// prepare does what only some code needs before each instruction, and counts that one's pops.
func (c *Checker) prepare(in *wasm.Instr, info *wasm.Info) (pops int) {
	if c.trace != nil && c.trace.Watch != nil {
		c.trace.Watch(c.at, c.stack[c.floor:], c.top().unreachable)
	}
	if c.constant {
		c.checkConstant(in, info)
	}
	if c.poppy {
		return c.takePops(in)
	}
	return 0
}

// conclude ends an instruction that does not fall through, or whose results are unknown.
func (c *Checker) conclude(info *wasm.Info) {
	switch {
	case len(c.frames) == 0:
	case c.failed || info.Effects&wasm.Diverges != 0:
		c.unreachable()
	default:
		c.markDead()
	}
	c.failed, c.spreads = false, false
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
	case c.owner.Space == wasm.GlobalSpace && index >= c.owner.Index && !global.Follows:
		refuse(diag.UnknownIndex, "has no value yet; a global can read only those declared before it")
	case c.owner.Space == wasm.TableSpace && global.Import == nil:
		refuse(diag.UnknownIndex, "has no value yet; a table can read only imported globals")
	case global.Mutable && c.lenient && global.Import == nil:
		c.tolerate(NeedsInitialValue, Value{}, c.here(), "a constant expression cannot read %s, which is mutable", spell.Owner(c.Module, owner))
	case global.Mutable:
		refuse(diag.NotConstant, "is mutable, so a constant expression cannot read it")
	case c.shared && !global.Shared && !c.lenient:
		refuse(diag.NotShared, "is not shared, so what is shared cannot start from it")
	case global.Import == nil:
		c.need(wasm.GC, c.here(), "a constant expression that reads a global of this module")
	}
}

// item returns the entry that the current instruction names, or gives up.
func (c *Checker) item(space wasm.Space, index uint32) *wasm.Item {
	item := c.Module.Item(space, wasm.Index(index))
	if item == nil || item.Broken {
		c.exists(space, wasm.Index(index), c.here())
		c.giveUp()
		return nil
	}
	if c.shared && !item.Shared && (space == wasm.GlobalSpace || space == wasm.TableSpace) {
		c.unshared(wasm.Owner{Space: space, Index: wasm.Index(index)})
	}
	return item
}

// defined returns the type that the current instruction names, or gives up.
func (c *Checker) defined(kind wasm.Kind, index uint32) *wasm.TypeDef {
	def := c.Types.Def(wasm.Index(index))
	if def == nil || def.Kind != kind {
		c.definition(kind, wasm.Index(index), c.here())
		c.giveUp()
		return nil
	}
	if c.shared && !def.Shared && !c.instr().Op.Opens() {
		c.unshared(wasm.TypeOwner(wasm.Index(index)))
	}
	return def
}

func (c *Checker) unshared(used wasm.Owner) {
	if !c.lenient {
		c.fail(diag.NotShared, c.here(), "a shared %s cannot use %s, which is not shared", c.owner.Space, spell.Owner(c.Module, used)).
			Note(used.Part(wasm.NamePart), "it is declared here")
	}
}
