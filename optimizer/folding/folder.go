package folding

import (
	"math"
	"slices"

	"wattle/analysis/binary"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
	"wattle/optimizer/effects"
	"wattle/optimizer/program"
	"wattle/optimizer/repair"
)

// folder holds what is known of one body, for one round.
type folder struct {
	*program.Worker
	trace   *validate.Trace
	effects effects.Ranges
	sizer   binary.Sizer

	body    wasm.Body // in which a label is one more than its block's opener
	code    []wasm.Instr
	places  []place
	offsets []int32  // of each instruction in the encoding, and of its end
	hashes  []uint64 // of the code before each instruction, without its labels
	joins   map[int32]*join
	exits   []*tail // that do not return

	obstacles []program.Finding
	compared  [2]wasm.Body
}

// function is the opener of the outermost block.
const function = -1

type place struct {
	parent  int32 // the opener of the block around it
	handler int32 // the innermost try that would see it throw, or function
	height  int32 // of its block's stack before it
	setAt   int32 // for a get of a non-nullable local, the set that allows it; otherwise function
	lastGet int32 // for such a set, the last get that it allows
	claimed bool  // by a fold of this round
	holds   bool  // a block in which something is claimed
}

// join is the end of a block, and the ways to it.
type join struct {
	opener, end int32
	tails       []*tail
	dead        []*tail // the arms that end by never falling through
	conditional int32   // a use of its label that is not a plain branch, or 0
	junk        bool    // an arm has code after its end can no longer be reached
	arms        int
}

// tail is the code before a way to a join, as far back as it has been matched.
type tail struct {
	cut, end int32 // end is the branch or the end of the arm, and is not part of it
	kind     tailKind
	needs    []need // the values that it takes from before its cut
	setAt    int32  // the earliest set that a get in it relies on, inside the join
}

type tailKind uint8

const (
	falls tailKind = iota
	branches
	diverges
)

type need struct {
	validate.Use
	asIs bool // it must keep its type
}

// read starts a round on the body that a worker holds, reusing the memory of earlier ones.
func (f *folder) read(w *program.Worker) {
	f.Worker, f.trace, f.joins, f.exits, f.obstacles = w, w.Trace(), map[int32]*join{}, nil, nil
	f.effects.Read(&w.Body, f.trace, false)
	f.body.Set(&w.Body)
	f.code = f.body.Instrs
	n := len(f.code) + 1
	f.places, f.offsets, f.hashes = slices.Grow(f.places[:0], n), append(slices.Grow(f.offsets[:0], n), 0), append(slices.Grow(f.hashes[:0], n), 0)
	f.scan()
	f.findSets()
}

type frame struct {
	*join
	handler int32
	height  int32
	ended   int32 // the instruction that made the rest of the arm unreachable, or function
}

func (f *folder) scan() {
	f.joins[function] = &join{opener: function, end: int32(len(f.code) - 1)}
	frames := []frame{{f.joins[function], function, 0, function}}
	for at := range int32(len(f.code)) {
		in, top := &f.code[at], &frames[len(frames)-1]
		f.offsets = append(f.offsets, f.offsets[at]+int32(f.sizer.Size(&f.body, f.code[at:at+1]...)))
		f.hashes = append(f.hashes, f.hashes[at]+hash(in))
		f.places = append(f.places, place{parent: top.opener, handler: top.handler, height: top.height, setAt: function})
		if in.Op.Closes() || in.Op.Continues() {
			f.endArm(top, at)
		}
		if in.Op.Closes() {
			if frames = frames[:len(frames)-1]; len(frames) == 0 {
				return
			}
			top = &frames[len(frames)-1]
			top.height += int32(len(f.trace.Results(at)))
		}
		for label := range f.body.Labels(in) {
			target := frames[len(frames)-1-int(*label)].join
			if *label = uint32(target.opener + 1); in.Op != wasm.OpBr || top.ended != function {
				target.conditional = at
			}
		}
		switch operands, results := int32(len(f.trace.Operands(at))), int32(len(f.trace.Results(at))); {
		case in.Op.Opens():
			top.height -= operands
			f.joins[at] = &join{opener: at, end: f.trace.End(at), junk: top.ended != function}
			inner := frame{f.joins[at], top.handler, results, function}
			if in.Op == wasm.OpTry || in.Op == wasm.OpTryTable {
				inner.handler = at
			}
			frames = append(frames, inner)
		case in.Op.Continues():
			top.handler, top.height, top.ended = f.places[top.opener].handler, results, function
		case in.Op.Closes():
		case repair.Diverges(*in) && top.ended == function:
			f.leave(at, in)
			top.ended = at
		default:
			top.height += results - operands
		}
	}
}

func (f *folder) newTail(kind tailKind, end int32) *tail {
	t := &tail{cut: end, end: end, kind: kind, setAt: math.MaxInt32}
	if kind != diverges {
		t.take(f, end)
	}
	return t
}

func (t *tail) take(f *folder, at int32) {
	asIs := f.looksAtTypes(&f.code[at])
	for _, operand := range f.trace.Operands(at) {
		t.needs = append(t.needs, need{operand, asIs})
	}
}

// looksAtTypes reports whether an instruction's result, or whether Binaryen and engines accept it,
// depends on more than its operands having the types that it asks for.
func (f *folder) looksAtTypes(in *wasm.Instr) bool {
	switch in.Op {
	case wasm.OpAnyConvertExtern, wasm.OpExternConvertAny:
		return true
	case wasm.OpCall, wasm.OpReturnCall:
		return f.Module.Items[wasm.FuncSpace][in.A].Import.IsCallWithoutEffects()
	}
	return in.Op.Info().Feature == wasm.Strings
}

func (f *folder) endArm(top *frame, at int32) {
	switch top.arms++; top.ended {
	case function:
		top.tails = append(top.tails, f.newTail(falls, at))
	case at - 1:
		top.dead = append(top.dead, f.newTail(diverges, at))
	default:
		top.junk = true
	}
}

// leave notes an instruction that never falls through as a way to somewhere.
func (f *folder) leave(at int32, in *wasm.Instr) {
	switch in.Op {
	case wasm.OpBr:
		target := f.joins[int32(in.A)-1]
		target.tails = append(target.tails, f.newTail(branches, at))
	case wasm.OpReturn:
		f.joins[function].tails = append(f.joins[function].tails, f.newTail(branches, at))
	case wasm.OpBrTable, wasm.OpRethrow:
	default:
		f.exits = append(f.exits, f.newTail(diverges, at+1))
	}
}

// findSets follows the rule by which validation lets a non-nullable local be read.
func (f *folder) findSets() {
	params, first := len(f.Module.Types[f.Module.Item(f.Owner.Space, f.Owner.Index).Sig].Params), map[uint32]int32{}
	var order []uint32
	for at := range int32(len(f.code)) {
		switch in := &f.code[at]; {
		case in.Op.Closes() || in.Op.Continues():
			for n := len(order) - 1; n >= 0 && first[order[n]] > f.places[at].parent; n-- {
				delete(first, order[n])
				order = order[:n]
			}
		case in.Op.Info().A != wasm.LocalSpace || int(in.A) < params || f.body.Locals[int(in.A)-params].Defaultable() && !f.body.Locals[int(in.A)-params].IsList():
		case in.Op == wasm.OpLocalGet:
			if set, ok := first[in.A]; ok {
				f.places[at].setAt, f.places[set].lastGet = set, at
			}
		default:
			if _, ok := first[in.A]; !ok {
				first[in.A], order = at, append(order, in.A)
			}
		}
	}
}

// hash is a quick way to tell most instructions apart. A run's is the sum of its instructions'.
func hash(in *wasm.Instr) uint64 {
	const mix = 0x9E3779B97F4A7C15
	h := uint64(in.Op) * mix
	if info := in.Op.Info(); info.A != wasm.LabelSpace && !in.Op.HasList() {
		h = (h ^ uint64(in.A) ^ in.Wide()*mix) * mix
	}
	return h ^ h>>29
}

// same reports whether two items do the same. A label inside them counts from their start.
func (f *folder) same(a, b, length int32) bool {
	for n := range length {
		x, y := &f.code[a+n], &f.code[b+n]
		if x.Op != y.Op {
			return false
		}
		ours, theirs := &f.body, &f.body
		if x.Op.Info().A == wasm.LabelSpace || x.Op.HasList() {
			ours, theirs = f.normalized(&f.compared[0], x, a), f.normalized(&f.compared[1], y, b)
			x, y = &ours.Instrs[0], &theirs.Instrs[0]
		}
		if !ours.Same(x, theirs, y) {
			return false
		}
	}
	return true
}

// normalized makes a body of one instruction, with its labels as same compares them.
func (f *folder) normalized(alone *wasm.Body, in *wasm.Instr, start int32) *wasm.Body {
	if alone.Instrs, alone.Extra = append(alone.Instrs[:0], *in), alone.Extra[:0]; in.Op.HasList() {
		alone.SetList(&alone.Instrs[0], f.body.List(in)...)
	}
	for label := range alone.Labels(&alone.Instrs[0]) {
		if int32(*label) > start {
			*label = math.MaxUint32 - (*label - uint32(start))
		}
	}
	return alone
}
