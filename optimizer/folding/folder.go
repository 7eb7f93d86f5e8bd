package folding

import (
	"math"
	"slices"

	"wattle/analysis/binary"
	"wattle/analysis/slab"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
	"wattle/optimizer/effects"
	"wattle/optimizer/program"
	"wattle/optimizer/repair"
)

// folder holds what is known of one body, for one round.
type folder struct {
	*program.Worker
	trace      *validate.Trace
	effects    effects.Ranges
	hasEffects bool // they have been read, which only code in a try needs
	sizer      binary.Sizer

	body   wasm.Body // in which a label is one more than its block's opener
	code   []wasm.Instr
	places []place
	hashes []uint64 // of the code before each instruction, without its labels
	joins  []*join  // in the order of their openers
	exits  []*tail  // that do not return

	obstacles []program.Finding
	heirs     []program.Bequest // of all rounds
	round     int
	name      string // of the function, once a finding has needed it
	scratch
}

// scratch is memory that lasts for a round.
type scratch struct {
	compared   [2]wasm.Body
	assembly   assembly
	frames     []frame
	sets       []int32 // by local: one more than its first set in the open blocks
	ends       []ending
	tailSpace  slab.Arena[tail]
	needSpace  slab.Arena[need]
	groupSpace slab.Arena[*tail]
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
	size     int32  // in bytes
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
	f.Worker, f.trace, f.joins, f.exits, f.obstacles, f.hasEffects = w, w.Trace(), f.joins[:0], f.exits[:0], nil, false
	f.tailSpace.Reset()
	f.needSpace.Reset()
	f.groupSpace.Reset()
	f.body.Set(&w.Body)
	f.code = f.body.Instrs
	f.places, f.hashes = slab.Emptied(f.places, len(f.code))[:len(f.code)], append(slab.Emptied(f.hashes, len(f.code)+1), 0)
	f.scan()
	f.findSets()
}

func (f *folder) mayThrow(first, last int32) bool {
	if !f.hasEffects {
		f.effects.Read(&f.Body, f.trace, false)
		f.hasEffects = true
	}
	return f.effects.MayThrow(first, last)
}

type frame struct {
	*join
	handler int32
	height  int32
	ended   int32 // the instruction that made the rest of the arm unreachable, or function
}

// newJoin reuses one of an earlier round if it can, for the sake of its lists.
func (f *folder) newJoin(opener, end int32) *join {
	n := len(f.joins)
	if f.joins = slab.Grown(f.joins, 1)[:n+1]; f.joins[n] == nil {
		f.joins[n] = new(join)
	}
	j := f.joins[n]
	*j = join{opener: opener, end: end, tails: j.tails[:0], dead: j.dead[:0]}
	return j
}

func (f *folder) scan() {
	f.frames = append(f.frames[:0], frame{f.newJoin(function, int32(len(f.code)-1)), function, 0, function})
	top, sum := &f.frames[0], uint64(0)
	for at := range int32(len(f.code)) {
		in, here := &f.code[at], &f.places[at]
		sum += hash(in)
		f.hashes = append(f.hashes, sum)
		here.parent, here.handler, here.height, here.setAt, here.lastGet, here.claimed, here.holds = top.opener, top.handler, top.height, function, 0, false, false
		if !wasm.Controlling.Has(in.Op) {
			top.height += f.trace.Growth(at)
		} else if top = f.follow(top, at, in); top == nil {
			return
		}
	}
}

// follow returns the innermost frame after a controlling instruction, or nil after the last.
func (f *folder) follow(top *frame, at int32, in *wasm.Instr) *frame {
	operands, results := int32(len(f.trace.Operands(at))), int32(len(f.trace.Results(at)))
	if in.Op.Closes() || in.Op.Continues() {
		f.endArm(top, at)
	}
	if in.Op.Closes() {
		if f.frames = f.frames[:len(f.frames)-1]; len(f.frames) == 0 {
			return nil
		}
		top = &f.frames[len(f.frames)-1]
		top.height += results
	}
	var target *join
	for label := range f.body.Labels(in) {
		target = f.frames[len(f.frames)-1-int(*label)].join
		if *label = uint32(target.opener + 1); in.Op != wasm.OpBr || top.ended != function {
			target.conditional = at
		}
	}
	switch {
	case in.Op.Opens():
		top.height -= operands
		inner := frame{f.newJoin(at, f.trace.End(at)), top.handler, results, function}
		if inner.junk = top.ended != function; in.Op == wasm.OpTry || in.Op == wasm.OpTryTable {
			inner.handler = at
		}
		f.frames = append(f.frames, inner)
		return &f.frames[len(f.frames)-1]
	case in.Op.Continues():
		top.handler, top.height, top.ended = f.places[top.opener].handler, results, function
	case in.Op.Closes():
	case repair.Diverges(*in) && top.ended == function:
		f.leave(at, in, target)
		top.ended = at
	default:
		top.height += results - operands
	}
	return top
}

func (f *folder) newTail(kind tailKind, end int32) *tail {
	t := &f.tailSpace.Make(1)[0]
	if t.cut, t.end, t.kind, t.setAt = end, end, kind, math.MaxInt32; kind != diverges {
		t.take(f, end)
	}
	return t
}

func (t *tail) take(f *folder, at int32) {
	operands := f.trace.Operands(at)
	if len(operands) == 0 {
		return
	}
	asIs, needs := f.looksAtTypes(&f.code[at]), f.needSpace.Make(len(t.needs)+len(operands))
	copy(needs, t.needs)
	for n, operand := range operands {
		needs[len(t.needs)+n] = need{operand, asIs}
	}
	t.needs = needs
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
func (f *folder) leave(at int32, in *wasm.Instr, target *join) {
	switch in.Op {
	case wasm.OpBr:
		target.tails = append(target.tails, f.newTail(branches, at))
	case wasm.OpReturn:
		f.joins[0].tails = append(f.joins[0].tails, f.newTail(branches, at))
	case wasm.OpBrTable, wasm.OpRethrow:
	default:
		f.exits = append(f.exits, f.newTail(diverges, at+1))
	}
}

// findSets follows the rule by which validation lets a non-nullable local be read.
func (f *folder) findSets() {
	needsSet := func(t wasm.Type) bool { return !t.Defaultable() || t.IsList() }
	if !slices.ContainsFunc(f.body.Locals, needsSet) {
		return
	}
	params := len(f.Module.Types[f.Module.Item(f.Owner.Space, f.Owner.Index).Sig].Params)
	f.sets = slab.Zeroed(f.sets, len(f.body.Locals))
	var order []int
	for at := range int32(len(f.code)) {
		switch in, local := &f.code[at], int(f.code[at].A)-params; {
		case in.Op.Closes() || in.Op.Continues():
			for n := len(order) - 1; n >= 0 && f.sets[order[n]]-1 > f.places[at].parent; n-- {
				f.sets[order[n]], order = 0, order[:n]
			}
		case !wasm.OnLocals.Has(in.Op) || local < 0 || !needsSet(f.body.Locals[local]):
		case in.Op == wasm.OpLocalGet:
			if set := f.sets[local] - 1; set >= 0 {
				f.places[at].setAt, f.places[set].lastGet = set, at
			}
		case f.sets[local] == 0:
			f.sets[local], order = at+1, append(order, local)
		}
	}
}

// hash is a quick way to tell most instructions apart. A run's is the sum of its instructions'.
func hash(in *wasm.Instr) uint64 {
	const mix = 0x9E3779B97F4A7C15
	immediates := uint64(in.A) ^ in.Wide()*mix
	h := (uint64(in.Op)*mix ^ immediates*uint64(hashedWhole.Count(in.Op))) * mix
	return h ^ h>>29
}

var hashedWhole = wasm.OpsWhere(func(op wasm.Op, info *wasm.Info) bool { return info.A != wasm.LabelSpace && !op.HasList() })

// same reports whether two items do the same. A label inside them counts from their start.
func (f *folder) same(a, b, length int32) bool {
	for n := range length {
		x, y := &f.code[a+n], &f.code[b+n]
		if x.Op != y.Op {
			return false
		}
		ours, theirs := &f.body, &f.body
		if x.Op.HasList() {
			ours, theirs = f.normalized(&f.compared[0], x, a), f.normalized(&f.compared[1], y, b)
			x, y = &ours.Instrs[0], &theirs.Instrs[0]
		} else if x.Op.Info().A == wasm.LabelSpace {
			if fromStart(x.A, a) != fromStart(y.A, b) || x.Wide() != y.Wide() {
				return false
			}
			continue
		}
		if !ours.Same(x, theirs, y) {
			return false
		}
	}
	return true
}

// fromStart returns a label as same compares it, in an item that starts somewhere.
func fromStart(label uint32, start int32) uint32 {
	if int32(label) > start {
		return math.MaxUint32 - (label - uint32(start))
	}
	return label
}

// normalized makes a body of one instruction that has a list, with its labels as same compares them.
func (f *folder) normalized(alone *wasm.Body, in *wasm.Instr, start int32) *wasm.Body {
	alone.Instrs, alone.Extra = append(alone.Instrs[:0], *in), alone.Extra[:0]
	alone.SetList(&alone.Instrs[0], f.body.List(in)...)
	for label := range alone.Labels(&alone.Instrs[0]) {
		*label = fromStart(*label, start)
	}
	return alone
}
