package refactor

import (
	"slices"
	"strconv"

	"wattle/analysis/document"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/render"
	"wattle/optimizer/repair"
)

// function is a site in a function with no syntax error.
type function struct {
	*site
	owner wasm.Owner
	body  *wasm.Body // as it is written
}

// instruction lists the actions for the one whose name or immediates are at the cursor.
func (f *function) instruction() {
	at := f.instrAtCursor()
	if at == none {
		return
	}
	f.innerIndex(at)
	f.omittedIndex(at)
	switch f.body.Instrs[at].Op {
	case wasm.OpBrIf:
		f.branchToIf(at)
	case wasm.OpIf:
		f.ifToBranch(at)
	case wasm.OpReturn:
		for at--; at >= 0 && f.body.Instrs[at].Op == wasm.OpPop; {
			at--
		}
		fallthrough
	default:
		f.tailCall(at)
	}
}

func (f *function) instrAtCursor() int {
	pos, at := uint32(f.tokens[f.cursor].Start), none
	for n, in := range f.body.Instrs {
		if in.Op != wasm.OpEnd && in.Origin.Holds(pos) && (at == none || in.Origin.Start > f.body.Instrs[at].Origin.Start) {
			at = n
		}
	}
	if at == none || pos >= f.Head(f.body.Instrs[at].Origin).End {
		return none
	}
	return at
}

// enclosing lists the blocks that are open before an instruction, outermost first.
func enclosing(body *wasm.Body, at int) (openers []int) {
	for n := range at {
		if op := body.Instrs[n].Op; op.Opens() {
			openers = append(openers, n)
		} else if op.Closes() {
			openers = openers[:len(openers)-1]
		}
	}
	return openers
}

func inTry(body *wasm.Body, at int) bool {
	return slices.ContainsFunc(enclosing(body, at), func(opener int) bool {
		return body.Instrs[opener].Op == wasm.OpTry || body.Instrs[opener].Op == wasm.OpTryTable
	})
}

// signature returns a function type, or one of no kind if an error hides it.
func (f *function) signature(i wasm.Index) *wasm.TypeDef {
	if def := f.snapshot.Context().Types.Def(i); def != nil && def.Kind == wasm.FuncKind {
		return def
	}
	return &wasm.TypeDef{}
}

func (f *function) own() *wasm.TypeDef {
	return f.signature(f.module.Item(wasm.FuncSpace, f.owner.Index).Sig)
}

// carriesNothing reports whether a branch from an instruction to a label takes no values along.
func (f *function) carriesNothing(at, depth int) bool {
	openers := enclosing(f.body, at)
	if depth >= len(openers) {
		return depth == len(openers) && len(f.own().Results) == 0
	}
	switch opener := f.body.Instrs[openers[len(openers)-1-depth]]; {
	case !wasm.Type(opener.A).IsList():
		return opener.Op == wasm.OpLoop || wasm.Type(opener.A) == wasm.Void
	case opener.Op == wasm.OpLoop:
		return len(f.signature(wasm.Type(opener.A).Index()).Params) == 0
	default:
		return len(f.signature(wasm.Type(opener.A).Index()).Results) == 0
	}
}

// relabelled spells the label of a branch that moves in or out by some blocks.
func (f *function) relabelled(branch *wasm.Instr, by int) string {
	if t := f.from(branch.Origin.Start) + 1; f.tokens[t].Kind == syntax.ID {
		return f.word(t)
	}
	return strconv.Itoa(int(branch.A) + by)
}

func (f *function) branchToIf(at int) {
	in := &f.body.Instrs[at]
	if !f.carriesNothing(at, int(in.A)) {
		return
	}
	f.offer(Rewrite, "Turn into `if` and `br`", func() []document.Edit {
		t, branch := f.from(in.Origin.Start), "br "+f.relabelled(in, 1)
		head, gap := span(f.tokens[t].Start, f.tokens[t+1].End), f.separator(f.tokens[t].Start)
		inner := gap
		if gap != " " {
			inner += f.level()
		}
		if f.tokens[t].Kind != syntax.Open {
			return []document.Edit{f.replace(head, "if"), f.below(int(head.End), inner+branch+gap+"end")}
		}
		return []document.Edit{f.replace(head, "(if"), f.insert(f.tokens[f.tokens[t].partner-1].End, inner+"(then ("+branch+"))")}
	})
}

func (f *function) ifToBranch(at int) {
	code := f.body.Instrs[at:]
	if wasm.Type(code[0].A) != wasm.Void || code[1].Op != wasm.OpBr || code[1].A == 0 || code[2].Op != wasm.OpEnd {
		return
	}
	t, branch := f.from(code[0].Origin.Start), "br_if "+f.relabelled(&code[1], -1)
	if f.tokens[t].Kind != syntax.Open {
		f.offerEdits(Rewrite, "Turn into `br_if`", f.replace(wasm.Span{Start: code[0].Origin.Start, End: code[2].Origin.End}, branch))
		return
	}
	arm := f.tokens[f.from(code[1].Origin.Start)].parent
	f.offerEdits(Rewrite, "Turn into `br_if`", f.replace(f.Head(code[0].Origin), branch), f.erase(f.extent(arm)))
}

var tailCalls = map[wasm.Op]wasm.Op{wasm.OpCall: wasm.OpReturnCall, wasm.OpCallIndirect: wasm.OpReturnCallIndirect, wasm.OpCallRef: wasm.OpReturnCallRef}

// tailCall is for a call whose results are returned. In a try, it would get out of the handlers.
func (f *function) tailCall(at int) {
	if at < 0 || tailCalls[f.body.Instrs[at].Op] == 0 || f.snapshot.Context().Allowed&wasm.TailCall == 0 || inTry(f.body, at) {
		return
	}
	call, next := f.body.Instrs[at], at+1
	for f.body.Instrs[next].Op == wasm.OpPop {
		next++
	}
	sig := wasm.Index(call.A)
	if callee := f.module.Item(wasm.FuncSpace, sig); call.Op == wasm.OpCall && callee != nil {
		sig = callee.Sig
	}
	returns := f.body.Instrs[next].Op == wasm.OpReturn
	if callee := f.signature(sig); !returns && next < len(f.body.Instrs)-1 || callee.Kind != wasm.FuncKind || !f.snapshot.Context().Types.AllSub(callee.Results, f.own().Results) {
		return
	}
	f.offer(Rewrite, "Merge into `"+tailCalls[call.Op].String()+"`", func() []document.Edit {
		p, name := f.patch(), f.tokens[f.from(call.Origin.Start)]
		for gone := at + 1; returns && gone <= next; gone++ {
			p.Dissolve(int32(gone))
		}
		return append(f.rendered(p), f.set(span(int(name.Gap().End), name.End), tailCalls[call.Op].String()))
	})
}

func (f *function) patch() *repair.Patch {
	var w program.Worker
	w.Load(program.New(f.snapshot.Context(), 0, func(_ wasm.Owner, into *wasm.Body) { into.Set(f.body) }), f.owner)
	return repair.NewPatch(&w)
}

func (f *function) rendered(p *repair.Patch) []document.Edit {
	return render.Code(f.snapshot, p.Program, f.owner, p.Apply())
}
