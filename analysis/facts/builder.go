package facts

import (
	"cmp"
	"slices"

	"wattle/analysis/diag"
	"wattle/analysis/slab"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// Builder summarizes bodies one after another, reusing its memory.
type Builder struct {
	checker     validate.Checker
	trace       validate.Trace
	ctx         *validate.Context
	owner       wasm.Owner
	body        *wasm.Body
	summary     Summary
	resolved    int     // how many of its nodes have their inputs
	nodeOf      []int32 // for each instruction, one more than its node
	throws      []int32 // for each instruction, how many before it may throw
	guards      []int32 // for each instruction
	allocations []int32
	seen        seen
	sorted      bool // the flows of the trace are, by block
	follows     bool // values through locals and calls
	flows       flows
	slabs       slabs
}

type slabs struct {
	summaries slab.Of[Summary]
	writes    slab.Of[Write]
	nodes     slab.Of[Node]
	values    slab.Of[Value]
	feeds     slab.Of[Feed]
	uses      slab.Of[TypeUse]
	transfers slab.Of[Transfer]
	refs      slab.Of[Ref]
	guards    slab.Of[Guard]
}

// Summarize returns some parts of the summary of a body in a valid module.
func (b *Builder) Summarize(ctx *validate.Context, owner wasm.Owner, body *wasm.Body, parts Parts) *Summary {
	b.start(ctx, owner, body)
	return b.summarize(parts)
}

// Check validates a body, and saves Summarize from doing that again if it can. The module may have errors.
func (b *Builder) Check(ctx *validate.Context, owner wasm.Owner, body *wasm.Body, wanted bool, parts Parts) (diag.List, *Summary) {
	if !wanted || parts == 0 || ctx.ProfileOf(owner).Lenient() { // there, a trace takes the place of some warnings
		return b.checker.Code(ctx, owner, body, nil), nil
	}
	if problems := b.start(ctx, owner, body); len(problems) > 0 || b.trace.Vague {
		return problems, nil
	}
	return nil, b.summarize(parts)
}

func (b *Builder) summarize(parts Parts) *Summary {
	if b.follows, b.summary.Parts = false, parts; parts.Has(Writes) {
		b.findWrites()
	}
	if parts.Has(Refs) {
		b.findRefs()
	}
	b.findUses()
	b.findTraits()
	return b.finish()
}

func (b *Builder) start(ctx *validate.Context, owner wasm.Owner, body *wasm.Body) diag.List {
	s := &b.summary
	b.summary = Summary{Writes: s.Writes[:0], Nodes: s.Nodes[:0], Inputs: s.Inputs[:0], Feeds: s.Feeds[:0], Uses: s.Uses[:0], Transfers: s.Transfers[:0], Refs: s.Refs[:0], Guards: s.Guards[:0]}
	b.ctx, b.owner, b.body, b.throws, b.resolved = ctx, owner, body, b.throws[:0], 0
	b.sorted = false
	return b.checker.Code(ctx, owner, body, &b.trace)
}

// resolve finds the inputs of the nodes that have none yet, which adds nodes.
func (b *Builder) resolve() {
	for ; b.resolved < len(b.summary.Nodes); b.resolved++ {
		b.findInputs(b.resolved)
	}
}

func (b *Builder) finish() *Summary {
	b.resolve()
	m := &b.slabs
	s := m.summaries.New(&b.summary)
	s.Writes, s.Nodes, s.Inputs, s.Feeds = m.writes.Clone(s.Writes), m.nodes.Clone(s.Nodes), m.values.Clone(s.Inputs), m.feeds.Clone(s.Feeds)
	s.Uses, s.Transfers, s.Refs, s.Guards = m.uses.Clone(s.Uses), m.transfers.Clone(s.Transfers), m.refs.Clone(s.Refs), m.guards.Clone(s.Guards)
	s.Lenient, s.Tentative = len(b.trace.Leniencies) > 0, s.Tentative || b.ctx.ProfileOf(b.owner).Lenient()
	return s
}

var writing = wasm.OpsWhere(func(op wasm.Op, info *wasm.Info) bool {
	return info.A == wasm.TypeSpace && (op.Allocates() || info.Effects&wasm.Writes != 0)
})

func (b *Builder) findWrites() {
	b.nodeOf = slab.Zeroed(b.nodeOf, len(b.body.Instrs))
	for at := range writing.In(b.body.Instrs) {
		in := &b.body.Instrs[at]
		switch last := len(b.trace.Operands(at)) - 1; in.Op.Like() {
		case wasm.OpStructNew, wasm.OpStructNewDesc:
			for field := range b.ctx.Module.Types[in.A].Fields {
				b.writeOperand(at, uint32(field), field)
			}
		case wasm.OpStructNewDefault, wasm.OpStructNewDefaultDesc, wasm.OpArrayNewDefault:
			for field, declared := range b.ctx.Module.Types[in.A].Fields {
				if declared.Type.IsRef() {
					b.write(at, uint32(field), Default, Value{b.ctx.Types.Bottom(declared.Type).OrNull(), Fixed})
				}
			}
		case wasm.OpStructSet, wasm.OpStructExchange, wasm.OpStructCompareExchange:
			b.writeOperand(at, in.B, last)
		case wasm.OpArraySet, wasm.OpArrayExchange, wasm.OpArrayCompareExchange:
			b.writeOperand(at, 0, last)
		case wasm.OpArrayNew, wasm.OpArrayFill:
			b.writeOperand(at, 0, last-1)
		case wasm.OpArrayNewFixed:
			for n := range last + 1 {
				b.writeOperand(at, 0, n)
			}
		case wasm.OpArrayNewElem, wasm.OpArrayInitElem:
			b.write(at, 0, Segment, Value{b.ctx.Module.Items[wasm.ElemSpace][in.B].Type, Fixed})
		case wasm.OpArrayCopy:
			if element := b.ctx.Module.Types[in.B].Fields[0].Type; element.IsRef() {
				b.write(at, 0, Copy, b.add(Node{Kind: Read, Instr: at, Owner: wasm.TypeOwner(wasm.Index(in.B)), Static: element}))
			}
		}
	}
}

func (b *Builder) writeOperand(at int32, field uint32, n int) {
	if operand := b.trace.Operands(at)[n]; operand.Want.IsRef() {
		b.write(at, field, Operand, b.value(operand.Value))
		b.summary.Writes[len(b.summary.Writes)-1].Operand = int32(n)
	}
}

func (b *Builder) write(at int32, field uint32, kind WriteKind, value Value) {
	in := &b.body.Instrs[at]
	b.summary.Writes = slab.Append(b.summary.Writes, Write{wasm.Index(in.A), field, value, kind, in.Op, at, 0, in.Origin})
}

func (b *Builder) add(node Node) Value {
	in := &b.body.Instrs[node.Instr]
	node.Op, node.Origin, node.End = in.Op, in.Origin, b.trace.End(node.Instr)
	b.summary.Nodes = slab.Append(b.summary.Nodes, node)
	return Value{node.Static, int32(len(b.summary.Nodes) - 1)}
}

// written returns a type without an exactness that only Binaryen has inferred.
func (b *Builder) written(t wasm.Type) wasm.Type {
	if b.ctx.Proposals&wasm.CustomDescriptors == 0 {
		return t.Inexact()
	}
	return t
}

// passing holds the instructions whose result can take its type from a field, a block or an operand.
var passing = wasm.OpsWhere(func(_ wasm.Op, info *wasm.Info) bool {
	return slices.Contains([]wasm.Op{
		wasm.OpBrIf, wasm.OpBrOnNull, wasm.OpRefGetDesc,
		wasm.OpStructExchange, wasm.OpStructCompareExchange, wasm.OpArrayExchange, wasm.OpArrayCompareExchange,
	}, info.Like)
})

// value returns the node that gives an operand, if its instruction can be one.
func (b *Builder) value(operand validate.Value) Value {
	fixed := Value{b.written(operand.Type), Fixed}
	switch {
	case operand.Type.IsMadeUp():
		return Value{wasm.Bottom, Fixed}
	case operand.From == validate.NoInstr:
		return fixed
	case b.nodeOf[operand.From] != 0:
		return Value{fixed.Type, b.nodeOf[operand.From] - 1}
	}
	in, node := &b.body.Instrs[operand.From], Node{Kind: Source, Instr: operand.From, Static: fixed.Type}
	if len(b.trace.Results(b.trace.End(node.Instr))) != 1 || in.Op.Opens() && !wasm.Type(in.A).IsRef() { // a type index cannot be narrowed in place
		return b.fix(fixed, in)
	}
	switch in.Op.Like() {
	case wasm.OpRefNull:
		node.Kind = Null
	case wasm.OpStructGet, wasm.OpArrayGet:
		node.Kind, node.Place = Read, Place{wasm.TypeOwner(wasm.Index(in.A)), in.B}
	case wasm.OpRefAsNonNull, wasm.OpBrOnNull:
		node.Kind = NonNull
	case wasm.OpRefCast:
		node.Kind = Cast
	case wasm.OpAnyConvertExtern, wasm.OpExternConvertAny:
		node.Kind = Convert
	case wasm.OpSelect, wasm.OpBlock, wasm.OpLoop, wasm.OpIf, wasm.OpTry, wasm.OpTryTable:
		node.Kind = Join
	}
	if node.Kind == Source || in.Op == wasm.OpSelect && in.C == 0 {
		if !b.follows {
			return b.fix(fixed, in)
		}
		b.follow(&node, in)
	}
	value := b.add(node)
	b.nodeOf[node.Instr] = value.Node + 1
	return value
}

func (b *Builder) fix(value Value, from *wasm.Instr) Value {
	b.summary.Tentative = b.summary.Tentative || passing.Has(from.Op)
	return value
}

func (b *Builder) findInputs(n int) {
	node, first := b.summary.Nodes[n], len(b.summary.Inputs)
	add := func(value Value) { b.summary.Inputs = append(b.summary.Inputs, value) }
	switch operands := b.trace.Operands(node.Instr); {
	case node.Kind == Null || node.Kind >= Source:
	case node.Op == wasm.OpArrayCopy:
		add(Value{wasm.RefTo(node.Index), Fixed})
	case node.Op == wasm.OpSelect:
		add(b.value(operands[0].Value))
		add(b.value(operands[1].Value))
	case node.Op == wasm.OpLocalGet || node.Space == wasm.LocalSpace:
		b.localInputs(node, add)
	case node.Op.Opens():
		live := b.liveUntil(node)
		for _, flow := range b.flowsTo(node.Instr) {
			if flow.By > live {
				node.Kind = DeadEnd
			} else if !flow.ToStart {
				add(b.flowValue(flow))
			}
		}
	case node.Op == wasm.OpBrOnNonNull || node.Op == wasm.OpBrOnCast || node.Op == wasm.OpBrOnCastFail:
		add(b.value(operands[len(operands)-1].Value))
	default:
		add(b.value(operands[0].Value))
	}
	node.first, node.n = int32(first), int32(len(b.summary.Inputs)-first)
	b.summary.Nodes[n] = node
}

func (b *Builder) flowsTo(block int32) []validate.Flow {
	if !b.sorted {
		slices.SortStableFunc(b.trace.Flows, func(x, y validate.Flow) int { return cmp.Compare(x.Block, y.Block) })
		b.sorted = true
	}
	byBlock := func(flow validate.Flow, block int32) int { return cmp.Compare(flow.Block, block) }
	first, _ := slices.BinarySearchFunc(b.trace.Flows, block, byBlock)
	end, _ := slices.BinarySearchFunc(b.trace.Flows, block+1, byBlock)
	return b.trace.Flows[first:end]
}

// flowValue returns what is passed to a block with one result.
func (b *Builder) flowValue(flow validate.Flow) Value {
	node := Node{Instr: flow.By, Static: b.written(flow.Type)}
	switch op := b.body.Instrs[flow.By].Op; {
	case flow.From != validate.NoInstr || flow.Type.IsMadeUp():
	case op == wasm.OpBrOnNonNull:
		node.Kind = NonNull
		return b.add(node)
	case b.follows && (op == wasm.OpBrOnCast || op == wasm.OpBrOnCastFail):
		node.Kind = Cast
		return b.add(node)
	case b.follows && op == wasm.OpTryTable:
		return b.caught(node)
	}
	return b.value(flow.Value)
}

// liveUntil returns the last instruction of a block that can run. The catch arms of a try are
// dead if nothing before them may throw. That is of use only if a cast can follow the try.
func (b *Builder) liveUntil(block Node) int32 {
	if block.Op != wasm.OpTry || !b.ctx.Types.Castable(block.Static) {
		return block.End
	}
	if len(b.throws) == 0 {
		count := int32(0)
		for _, in := range b.body.Instrs {
			if b.throws = append(b.throws, count); in.Op.Info().Effects&wasm.Throws != 0 {
				count++
			}
		}
	}
	at := block.Instr + 1
	for at < block.End && !b.body.Instrs[at].Op.Continues() {
		at = b.trace.End(at) + 1
	}
	if b.throws[at] > b.throws[block.Instr] {
		return block.End
	}
	return at
}
