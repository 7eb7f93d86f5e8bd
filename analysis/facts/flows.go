package facts

import (
	"slices"

	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// flows is what following values through locals needs to know of a body.
type flows struct {
	params  int
	locals  []local
	reaches []int32 // for a get: the only set that reaches it, where that is plain to see; or else anySet or anyValue
	earlier []int32 // for a set: the one before it of the same local, or none
}

type local struct {
	latest int32 // set, or none
	isSet  bool  // here, on every path
	node   int32 // that joins all its sets, or none
}

const (
	none     = -1
	anySet   = -1
	anyValue = -2 // its first value too
)

// Flows returns the writes of a function with their values followed through locals, and what it feeds to other places.
func (b *Builder) Flows(ctx *validate.Context, owner wasm.Owner, body *wasm.Body) *Summary {
	b.start(ctx, owner, body)
	b.follows = false
	if owner.Space != wasm.FuncSpace {
		b.findWrites() // nothing can be cast here, so the types that are written count
		b.resolve()
		b.follows = true
		b.initialValues()
		return b.finish()
	}
	b.follows = true
	b.scanLocals()
	b.findWrites()
	result := Place{owner, Result}
	for _, flow := range b.flowsTo(validate.NoInstr) {
		if flow.Type.IsRef() && len(b.signature(owner).Results) == 1 {
			b.summary.Feeds = append(b.summary.Feeds, Feed{result, b.flowValue(flow)})
		}
	}
	for at := range int32(len(body.Instrs)) {
		b.feeds(at, &body.Instrs[at], result)
	}
	return b.finish()
}

func (b *Builder) signature(owner wasm.Owner) *wasm.TypeDef {
	if owner.Space == wasm.TypeSpace {
		return &b.ctx.Module.Types[owner.Index]
	}
	return &b.ctx.Module.Types[b.ctx.Module.Item(owner.Space, owner.Index).Sig]
}

func (b *Builder) feed(to Place, operand validate.Use) {
	if operand.Want.IsRef() {
		b.summary.Feeds = append(b.summary.Feeds, Feed{to, b.value(operand.Value)})
	}
}

func (b *Builder) initialValues() {
	for at, in := range b.body.Instrs {
		if operands := b.trace.Operands(int32(at)); in.Op == wasm.OpEnd && len(operands) == 1 {
			b.feed(Place{Owner: b.owner}, operands[0])
		}
	}
}

func named(in *wasm.Instr) wasm.Owner {
	return wasm.Owner{Space: in.Op.Info().A, Index: wasm.Index(in.A)}
}

func (b *Builder) feeds(at int32, in *wasm.Instr, result Place) {
	operands, target := b.trace.Operands(at), named(in)
	switch op := in.Op.Like(); op {
	case wasm.OpGlobalSet, wasm.OpGlobalExchange, wasm.OpGlobalCompareExchange, wasm.OpTableSet, wasm.OpTableExchange, wasm.OpTableCompareExchange:
		b.feed(Place{Owner: target}, operands[len(operands)-1])
	case wasm.OpTableGrow, wasm.OpTableFill:
		b.feed(Place{Owner: target}, operands[len(operands)-2])
	case wasm.OpTableCopy, wasm.OpTableInit:
		source := wasm.Owner{Space: wasm.TableSpace, Index: wasm.Index(in.B)}
		if op == wasm.OpTableInit {
			source, target = target, source
		}
		load := Node{Kind: Load, Instr: at, Owner: source, Static: b.ctx.Module.Item(source.Space, source.Index).Type}
		b.summary.Feeds = append(b.summary.Feeds, Feed{Place{Owner: target}, b.add(load)})
	case wasm.OpThrow, wasm.OpCall, wasm.OpCallRef, wasm.OpCallIndirect, wasm.OpReturnCall, wasm.OpReturnCallRef, wasm.OpReturnCallIndirect:
		sig := b.signature(target)
		for n := range sig.Params {
			b.feed(Place{target, uint32(n)}, operands[n])
		}
		if op >= wasm.OpReturnCall && len(sig.Results) == 1 && sig.Results[0].IsRef() {
			b.summary.Feeds = append(b.summary.Feeds, Feed{result, b.add(Node{Kind: Load, Instr: at, Place: Place{target, Result}, Static: sig.Results[0]})})
		}
	}
}

// follow says where a node's value comes from, for the instructions that only a summary of flows sees through.
func (b *Builder) follow(node *Node, in *wasm.Instr) {
	switch in.Op.Like() {
	case wasm.OpLocalGet, wasm.OpLocalTee, wasm.OpBrIf, wasm.OpSelect, wasm.OpPop:
		node.Kind = Join
	case wasm.OpBrOnCast, wasm.OpBrOnCastFail, wasm.OpRefCastDesc:
		node.Kind = Cast
	case wasm.OpStructExchange, wasm.OpStructCompareExchange, wasm.OpArrayExchange, wasm.OpArrayCompareExchange:
		node.Kind, node.Place = Read, Place{named(in), in.B}
	case wasm.OpGlobalGet, wasm.OpTableGet, wasm.OpCatch:
		node.Kind, node.Place = Load, Place{Owner: named(in)}
	case wasm.OpCall, wasm.OpCallRef, wasm.OpCallIndirect:
		node.Kind, node.Place = Load, Place{named(in), Result}
	}
}

// caught returns what a try_table sends to a block with one result, if only one clause can be meant.
func (b *Builder) caught(node Node) Value {
	clauses := b.body.List(&b.body.Instrs[node.Instr])
	if node.Kind = Source; len(clauses) == wasm.ClauseWords && wasm.Clause(clauses).Kind() == 0 {
		node.Kind, node.Place = Load, Place{Space: wasm.TagSpace, Index: wasm.Index(*wasm.Clause(clauses).Tag())}
	}
	return b.add(node)
}

// scanLocals finds which sets reach each get: the last one in straight code, and
// otherwise all. A set that comes first in an enclosing block hides the first value.
func (b *Builder) scanLocals() {
	f, count := &b.flows, len(b.body.Instrs)
	f.params, f.locals = len(b.signature(b.owner).Params), f.locals[:0]
	f.reaches, f.earlier = slices.Grow(f.reaches[:0], count)[:count], slices.Grow(f.earlier[:0], count)[:count]
	for range f.params + len(b.body.Locals) {
		f.locals = append(f.locals, local{latest: none, node: none})
	}
	var firstSets []uint32
	var heights []int
	joined := int32(-1) // the last place where paths meet
	for at := range int32(count) {
		switch in := &b.body.Instrs[at]; {
		case in.Op == wasm.OpLocalGet:
			switch l := f.locals[in.A]; {
			case !l.isSet:
				f.reaches[at] = anyValue
			case l.latest > joined:
				f.reaches[at] = l.latest
			default:
				f.reaches[at] = anySet
			}
		case in.Op == wasm.OpLocalSet || in.Op == wasm.OpLocalTee:
			l := &f.locals[in.A]
			if f.earlier[at], l.latest = l.latest, at; !l.isSet {
				l.isSet, firstSets = true, append(firstSets, in.A)
			}
		case in.Op.Opens():
			if heights = append(heights, len(firstSets)); in.Op == wasm.OpLoop {
				joined = at
			}
		case in.Op.Structural() && len(heights) > 0:
			height := heights[len(heights)-1]
			for _, n := range firstSets[height:] {
				f.locals[n].isSet = false
			}
			if firstSets, joined = firstSets[:height], at; in.Op.Closes() {
				heights = heights[:len(heights)-1]
			}
		}
	}
}

func (b *Builder) localInputs(node Node, add func(Value)) {
	f, index := &b.flows, b.body.Instrs[node.Instr].A
	l := &f.locals[index]
	setBy := func(set int32) Value { return b.value(b.trace.Operands(set)[0].Value) }
	if node.Space == wasm.LocalSpace {
		var sets []int32
		for set := l.latest; set != none; set = f.earlier[set] {
			sets = append(sets, set)
		}
		for _, set := range slices.Backward(sets) {
			add(setBy(set))
		}
		return
	}
	reaches := f.reaches[node.Instr]
	if reaches >= 0 {
		add(setBy(reaches))
		return
	}
	if l.node == none {
		l.node = b.add(Node{Kind: Join, Instr: node.Instr, Space: wasm.LocalSpace, Static: node.Static}).Node
	}
	add(Value{b.summary.Nodes[l.node].Static, l.node})
	switch {
	case reaches == anySet:
	case int(index) < f.params:
		add(b.add(Node{Kind: Load, Instr: node.Instr, Place: Place{b.owner, index}, Static: node.Static}))
	case node.Static.Nullable():
		add(b.add(Node{Kind: Null, Instr: node.Instr, Static: node.Static}))
	}
}
