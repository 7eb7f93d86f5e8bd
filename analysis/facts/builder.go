package facts

import (
	"cmp"
	"slices"

	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// Builder summarizes bodies one after another, reusing its memory.
type Builder struct {
	checker validate.Checker
	trace   validate.Trace
	ctx     *validate.Context
	body    *wasm.Body
	summary *Summary
	nodeOf  []int32 // for each instruction, one more than its node
	throws  []int32 // for each instruction, how many before it may throw
	used    map[TypeUse]bool
}

var empty = &Summary{}

// Summarize returns the summary of a body in a valid module.
func (b *Builder) Summarize(ctx *validate.Context, owner wasm.Owner, body *wasm.Body) *Summary {
	if !slices.ContainsFunc(body.Instrs, matters) {
		return empty
	}
	b.checker.Code(ctx, owner, body, &b.trace)
	b.ctx, b.body, b.summary, b.throws, b.used = ctx, body, &Summary{}, b.throws[:0], map[TypeUse]bool{}
	b.nodeOf = append(b.nodeOf[:0], make([]int32, len(body.Instrs))...)
	slices.SortStableFunc(b.trace.Flows, func(x, y validate.Flow) int { return cmp.Compare(x.Block, y.Block) })
	for at := range body.Instrs {
		if matters(body.Instrs[at]) {
			b.visit(int32(at), &body.Instrs[at])
		}
	}
	for n := 0; n < len(b.summary.Nodes); n++ { // finding inputs adds nodes
		b.findInputs(n)
	}
	return b.summary
}

func matters(in wasm.Instr) bool {
	info := in.Op.Info()
	return info.Feature&wasm.GC != 0 || in.Op == wasm.OpRefFunc || info.Form == wasm.IndirectForm
}

func (b *Builder) visit(at int32, in *wasm.Instr) {
	operands := b.trace.Operands(at)
	switch in.Op {
	case wasm.OpStructNew:
		for field, operand := range operands {
			b.writeOperand(in, uint32(field), operand)
		}
	case wasm.OpStructNewDefault, wasm.OpArrayNewDefault:
		for field, declared := range b.ctx.Module.Types[in.A].Fields {
			if declared.Type.IsRef() {
				b.write(in, uint32(field), Default, Value{b.ctx.Types.Bottom(declared.Type).OrNull(), Fixed})
			}
		}
	case wasm.OpStructSet:
		b.writeOperand(in, in.B, operands[1])
	case wasm.OpArrayNew:
		b.writeOperand(in, 0, operands[0])
	case wasm.OpArrayNewFixed:
		for _, operand := range operands {
			b.writeOperand(in, 0, operand)
		}
	case wasm.OpArraySet, wasm.OpArrayFill:
		b.writeOperand(in, 0, operands[2])
	case wasm.OpArrayNewElem, wasm.OpArrayInitElem:
		b.write(in, 0, Segment, Value{b.ctx.Module.Items[wasm.ElemSpace][in.B].Type, Fixed})
	case wasm.OpArrayCopy:
		if element := b.ctx.Module.Types[in.B].Fields[0].Type; element.IsRef() {
			b.write(in, 0, Copy, b.add(Node{Kind: Read, Instr: at, End: at, Type: wasm.Index(in.B), Static: element}))
		}
	case wasm.OpRefTest, wasm.OpRefCast:
		b.use(Tested, wasm.Type(in.A), in)
	case wasm.OpBrOnCast, wasm.OpBrOnCastFail:
		b.use(Tested, wasm.Type(in.C), in)
	case wasm.OpCallIndirect, wasm.OpReturnCallIndirect:
		b.use(Tested, wasm.RefTo(wasm.Index(in.A)), in)
	case wasm.OpRefFunc:
		b.use(Referenced, b.trace.Results(at)[0], in)
	case wasm.OpExternConvertAny:
		b.use(Externalized, operands[0].Type, in)
	case wasm.OpAnyConvertExtern:
		b.use(Internalized, wasm.Any, in)
	}
}

func (b *Builder) use(kind UseKind, t wasm.Type, in *wasm.Instr) {
	if use := (TypeUse{Kind: kind, Type: t.NonNull()}); t.IsRef() && !b.used[use] {
		b.used[use], use.Origin = true, in.Origin
		b.summary.Uses = append(b.summary.Uses, use)
	}
}

func (b *Builder) writeOperand(in *wasm.Instr, field uint32, operand validate.Use) {
	if operand.Want.IsRef() {
		b.write(in, field, Operand, b.value(operand.Value))
	}
}

func (b *Builder) write(in *wasm.Instr, field uint32, kind WriteKind, value Value) {
	write := Write{wasm.Index(in.A), field, value, kind, in.Op, in.Origin}
	if writes := b.summary.Writes; len(writes) == 0 || writes[len(writes)-1] != write {
		b.summary.Writes = append(b.summary.Writes, write)
	}
}

func (b *Builder) add(node Node) Value {
	b.summary.Nodes = append(b.summary.Nodes, node)
	b.nodeOf[node.Instr] = int32(len(b.summary.Nodes))
	return Value{node.Static, b.nodeOf[node.Instr] - 1}
}

// value returns the node that gives an operand, if its instruction can be one.
func (b *Builder) value(operand validate.Value) Value {
	fixed := Value{operand.Type, Fixed}
	if operand.Type.NonNull() == wasm.BottomRef || operand.Type == wasm.Bottom {
		return Value{wasm.Bottom, Fixed}
	}
	if operand.From == validate.NoInstr {
		return fixed
	}
	if known := b.nodeOf[operand.From]; known != 0 {
		return Value{operand.Type, known - 1}
	}
	in := &b.body.Instrs[operand.From]
	node := Node{Instr: operand.From, End: b.trace.End(operand.From), Static: operand.Type}
	switch in.Op {
	case wasm.OpRefNull:
		node.Kind = Null
	case wasm.OpStructGet, wasm.OpArrayGet:
		node.Kind, node.Type, node.Field = Read, wasm.Index(in.A), in.B
	case wasm.OpRefAsNonNull, wasm.OpBrOnNull:
		node.Kind = NonNull
	case wasm.OpRefCast:
		node.Kind = Cast
	case wasm.OpAnyConvertExtern, wasm.OpExternConvertAny:
		node.Kind = Convert
	case wasm.OpSelect, wasm.OpBlock, wasm.OpLoop, wasm.OpIf, wasm.OpTry, wasm.OpTryTable:
		if node.Kind = Join; !wasm.Type(in.A).IsRef() { // a type index cannot be narrowed in place
			return fixed
		}
	default:
		return fixed
	}
	if len(b.trace.Results(node.End)) != 1 {
		return fixed
	}
	return b.add(node)
}

func (b *Builder) findInputs(n int) {
	node, first := b.summary.Nodes[n], len(b.summary.Inputs)
	add := func(value Value) { b.summary.Inputs = append(b.summary.Inputs, value) }
	switch op, operands := b.body.Instrs[node.Instr].Op, b.trace.Operands(node.Instr); {
	case op == wasm.OpArrayCopy:
		add(Value{wasm.RefTo(node.Type), Fixed})
	case op == wasm.OpSelect:
		add(b.value(operands[0].Value))
		add(b.value(operands[1].Value))
	case node.Kind == Join:
		live := b.liveUntil(node)
		for _, flow := range b.flowsTo(node.Instr) {
			if flow.ToStart {
				continue
			} else if flow.By > live {
				node.Kind = DeadEnd
			} else {
				add(b.flowValue(flow))
			}
		}
	case node.Kind != Null:
		add(b.value(operands[0].Value))
	}
	node.first, node.n = int32(first), int32(len(b.summary.Inputs)-first)
	b.summary.Nodes[n] = node
}

func (b *Builder) flowsTo(block int32) []validate.Flow {
	byBlock := func(flow validate.Flow, block int32) int { return cmp.Compare(flow.Block, block) }
	first, _ := slices.BinarySearchFunc(b.trace.Flows, block, byBlock)
	end, _ := slices.BinarySearchFunc(b.trace.Flows, block+1, byBlock)
	return b.trace.Flows[first:end]
}

func (b *Builder) flowValue(flow validate.Flow) Value {
	if b.body.Instrs[flow.By].Op == wasm.OpBrOnNonNull && flow.Type != wasm.Bottom && flow.Type != wasm.BottomRef {
		return b.add(Node{Kind: NonNull, Instr: flow.By, End: flow.By, Static: flow.Type})
	}
	return b.value(flow.Value)
}

// liveUntil returns the last instruction of a block that can run. The catch
// arms of a try are dead if nothing before them may throw.
func (b *Builder) liveUntil(block Node) int32 {
	if b.body.Instrs[block.Instr].Op != wasm.OpTry {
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
	for ; at < block.End; at = b.trace.End(at) + 1 {
		if op := b.body.Instrs[at].Op; op == wasm.OpCatch || op == wasm.OpCatchAll {
			break
		}
	}
	if b.throws[at] > b.throws[block.Instr] {
		return block.End
	}
	return at
}
