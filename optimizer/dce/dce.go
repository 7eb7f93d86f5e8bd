// Package dce removes code that no run can get to: what follows an instruction that never
// falls through, or a block that nothing leaves.
//
//	(return (i32.const 1)) (call $never)
//	(return (i32.const 1))
//
// Validation takes every block to finish, so one that cannot is given the type that is
// wanted after it, or else is followed by unreachable.
package dce

import (
	"context"
	"maps"
	"slices"

	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/repair"
)

// Analyze finds the dead code.
func Analyze(ctx context.Context, p *program.Program, a program.Assumptions) program.Findings {
	return program.PerFunction(ctx, p, a, program.Tally{{Format: "removes %s", Noun: "instruction"}}, func(w *program.Worker, report *program.Report) {
		if diverging.Any(w.Body.Instrs) {
			s := sweeper{Patch: repair.NewPatch(w), Report: report, ends: map[int32][]deadEnd{}}
			s.sweep()
			s.fit()
			report.Change = s.Patch.Change()
		}
	})
}

var diverging = wasm.OpsWhere(func(op wasm.Op, _ *wasm.Info) bool { return repair.Diverges(wasm.Instr{Op: op}) })

type sweeper struct {
	*repair.Patch
	*program.Report
	frames []frame
	ends   map[int32][]deadEnd // by the opener of the block whose arms they end
}

type frame struct {
	opener   int32
	height   int
	bottom   int32 // the instruction that gave the deepest value and no other, or else none
	finishes bool
}

// push notes the results of an instruction.
func (f *frame) push(at int32, results int) {
	if f.height == 0 {
		if f.bottom = at; results != 1 {
			f.bottom = none
		}
	}
	f.height += results
}

// deadEnd is a block that never finishes, and so is now the last thing in its arm.
type deadEnd struct {
	opener, end int32 // end is that of the arm
	alone       bool  // nothing else is on the stack, once spare is dropped
	spare       int32 // the instruction that gave the one value there, or none
	trap        bool  // an unreachable follows it already, and is all that does
}

const function, none = -1, -1

func (s *sweeper) top() *frame { return &s.frames[len(s.frames)-1] }

func (s *sweeper) sweep() {
	trace, dead := s.Trace(), false
	s.frames = []frame{{opener: function}}
	for at := int32(0); len(s.frames) > 0; at++ {
		in := &s.Body.Instrs[at]
		if !wasm.Controlling.Has(in.Op) {
			f := s.top()
			f.height -= len(trace.Operands(at))
			f.push(at, len(trace.Results(at)))
			continue
		}
		if in.Op != wasm.OpDelegate && in.Op != wasm.OpRethrow {
			for label := range s.Body.Labels(in) {
				f := &s.frames[len(s.frames)-1-int(*label)]
				f.finishes = f.finishes || f.opener == function || s.Body.Instrs[f.opener].Op != wasm.OpLoop
			}
		}
		f := s.top()
		f.height -= len(trace.Operands(at))
		switch {
		case s.unwrapTrap(at):
			at, dead = s.remove(trace.End(at)+1)-1, true
		case in.Op.Opens():
			s.frames = append(s.frames, frame{opener: at, height: len(trace.Results(at)), bottom: none})
		case in.Op.Continues():
			f.finishes, f.height, f.bottom, dead = f.finishes || !dead, len(trace.Results(at)), none, false
		case in.Op.Closes():
			s.frames = s.frames[:len(s.frames)-1]
			if dead = dead && !f.finishes && f.opener != function && s.hasEveryArm(f.opener, at); dead {
				at = s.afterBlock(f.opener, at) - 1
			} else if len(s.frames) > 0 {
				s.top().push(at, len(trace.Results(at)))
			}
		case repair.Diverges(*in):
			at, dead = s.remove(at+1)-1, true
		default:
			f.push(at, len(trace.Results(at)))
		}
	}
}

// unwrapTrap leaves just the unreachable of a block that starts with one.
func (s *sweeper) unwrapTrap(opener int32) bool {
	trap := opener
	for s.Body.Instrs[trap].Op == wasm.OpBlock || s.Body.Instrs[trap].Op == wasm.OpLoop {
		trap++
	}
	if trap == opener || s.Body.Instrs[trap].Op != wasm.OpUnreachable {
		return false
	}
	end := s.Trace().End(opener)
	s.Delete(opener, trap-1)
	s.Delete(trap+1, end)
	s.Found(program.Finding{Reason: program.Because(s.Owner.Instr(s.Body.Instrs[opener].Origin), "This block only traps")}, int(end-opener-1))
	return true
}

func (s *sweeper) hasEveryArm(opener, end int32) bool {
	at := opener + 1
	for s.Body.Instrs[opener].Op == wasm.OpIf && at < end && s.Body.Instrs[at].Op != wasm.OpElse {
		at = s.Trace().End(at) + 1
	}
	return s.Body.Instrs[opener].Op != wasm.OpIf || at < end
}

// remove deletes the rest of an arm, and returns its end.
func (s *sweeper) remove(first int32) int32 {
	end := s.DeleteDead(first)
	if end > first {
		span := wasm.Span{Start: ^uint32(0)}
		for _, in := range s.Body.Instrs[first:end] {
			// An instruction that is written around live code is not itself shown as dead.
			if !in.Origin.Empty() && !in.Origin.Holds(s.Body.Instrs[first-1].Origin.Start) {
				span = wasm.Span{Start: min(span.Start, in.Origin.Start), End: max(span.End, in.Origin.End)}
			}
		}
		at := s.Owner.At(span)
		if span.End == 0 {
			at = s.Owner.Instr(s.Body.Instrs[first].Origin)
		}
		cause := s.Body.Instrs[s.Trace().Opener(first-1)]
		s.Found(program.Finding{Reason: program.Because(at, "No run gets to this code"),
			Why: program.Given(program.Because(s.Owner.Instr(cause.Origin), "This %s never falls through", cause.Op.String()))}, int(end-first))
	}
	return end
}

func (s *sweeper) afterBlock(opener, end int32) (armEnd int32) {
	d := deadEnd{opener: opener, alone: s.top().height == 0, spare: none, trap: s.Body.Instrs[end+1].Op == wasm.OpUnreachable}
	if f := s.top(); f.height == 1 && f.bottom != none && !d.trap { // a drop is no larger than the unreachable that it saves
		d.alone, d.spare = true, f.bottom
	}
	if d.end = end + 1; d.trap {
		d.end++
	}
	d.end = s.remove(d.end)
	s.ends[s.top().opener] = append(s.ends[s.top().opener], d)
	return d.end
}

// fit makes each arm that ends in a dead block valid, outer blocks first, since their types may change.
func (s *sweeper) fit() {
	retyped := map[int32][]wasm.Type{}
	for _, opener := range slices.Sorted(maps.Keys(s.ends)) {
		want, changed := retyped[opener]
		if !changed && opener == function {
			want = s.Module.Types[s.Module.Item(s.Owner.Space, s.Owner.Index).Sig].Results
		} else if !changed {
			want = s.Trace().Results(s.Trace().End(opener))
		}
		for _, d := range s.ends[opener] {
			block, end := s.Body.Instrs[d.opener], s.Trace().End(d.opener)
			fits := d.alone && slices.Equal(s.Trace().Results(end), want)
			if !fits && d.alone && s.canTake(block, want) {
				fits, retyped[d.opener], s.Edit(d.opener).A = true, want, uint32(append(slices.Clip(want), wasm.Void)[0])
			}
			switch {
			case fits && d.spare != none:
				s.After(d.spare, repair.Drop)
			case fits && d.trap:
				s.Delete(end+1, end+1)
				s.Counts[0].N++
			case !fits && !d.trap:
				s.Before(d.end, repair.Unreachable)
			}
		}
	}
}

// canTake reports whether a block's type can be these results at no cost. An if needs its condition alone.
func (s *sweeper) canTake(block wasm.Instr, results []wasm.Type) bool {
	return !wasm.Type(block.A).IsList() && (len(results) == 0 || len(results) == 1 && !results[0].HasIndex() && results[0].Defaultable() && !results[0].IsShared())
}
