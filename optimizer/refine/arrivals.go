package refine

import (
	"slices"

	"wattle/analysis/facts"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// arrivals is what is kept of a flow analysis, whose graph is as large as the code: what reaches each write, and how.
type arrivals struct {
	contents []wasm.Type // by slot
	atWrites [][]arrival // by body
	steps    []step
}

type arrival struct {
	bound wasm.Type
	last  int32 // step
}

// step is an instruction on the way of the first value that reaches a write.
type step struct {
	op       wasm.Op
	body     int32
	origin   wasm.Span
	makes    wasm.Type // or wasm.Void if it passes a value on
	previous int32
}

const noStep = 0

func (s *solver) arrivals() *arrivals {
	a := &arrivals{make([]wasm.Type, len(s.slots)), make([][]arrival, len(s.Summaries)), make([]step, noStep+1)}
	for n := range a.contents {
		a.contents[n] = s.cells[n].value
	}
	stepOf := make([]int32, len(s.cells))
	for body, code := range s.Summaries {
		a.atWrites[body] = make([]arrival, len(code.Summary.Writes))
		for n, write := range code.Summary.Writes {
			arrived := &a.atWrites[body][n]
			if arrived.bound = s.written(body, write); write.Value.Node != facts.Fixed {
				arrived.last = a.trace(s, s.firstNode[body]+write.Value.Node, stepOf)
			}
		}
	}
	return a
}

// trace adds the steps that lead to a cell, and returns the last. stepOf has that of each cell traced so far.
func (a *arrivals) trace(s *solver, at int32, stepOf []int32) (last int32) {
	var way []int32
	for ; at != noCause && s.cells[at].value != wasm.Bottom; at = s.cells[at].cause {
		if last = stepOf[at]; last != noStep {
			break
		}
		way = append(way, at)
	}
	for _, at := range slices.Backward(way) {
		if n := int(at) - len(s.slots); n >= 0 && s.nodes[n].body != noBody && s.nodes[n].Space != wasm.LocalSpace {
			node, makes := s.nodes[n], wasm.Void
			if s.cells[at].cause == noCause {
				makes = s.cells[at].value
			}
			a.steps = append(a.steps, step{node.Op, node.body, node.Origin, makes, last})
			last = int32(len(a.steps) - 1)
		}
		stepOf[at] = last
	}
	return last
}

// flowReasons gives the paths of the values that decide a field's type, and the casts that its writes would get.
func (f *Findings) flowReasons(owner wasm.Index, field int) []program.Reason {
	writes := f.writesTo(owner, field)
	reached := map[wasm.Site]bool{}
	for n := range writes {
		w := &writes[n]
		w.arrival = f.flows.atWrites[w.body][w.n]
		reached[w.site()] = w.bound != wasm.Bottom
	}
	reasons, names := f.decidingWrites(owner, field, writes), spell.TypesOf(f.Module)
	for _, w := range writes {
		if f.holder(w.Type, w.Field) != f.holder(owner, uint32(field)) || !f.needsCast(int(w.body), *w.Write) {
			continue
		}
		format := "%s in %s gets a cast to %s"
		if !reached[w.site()] {
			format += ", though no value ever reaches it"
		}
		reasons = append(reasons, program.Because(w.site(), format, w.Op.String(), f.where(w.in), names.Type(f.refined(w.Type, w.Field))))
	}
	return reasons
}

// path leads from where a value is made to its last step.
func (f *Findings) path(last int32) (reasons []program.Reason) {
	for ; last != noStep; last = f.flows.steps[last].previous {
		s := f.flows.steps[last]
		code := f.Summaries[s.body]
		reason := program.Because(code.Instr(s.origin), "%s in %s passes it on", s.op.String(), f.where(code.Owner))
		if s.makes != wasm.Void {
			reason.Format, reason.Code = "%s in %s gives %s", append(reason.Code, spell.TypesOf(f.Module).Type(s.makes))
		}
		if len(reasons) == 0 || reasons[len(reasons)-1].At != reason.At {
			reasons = append(reasons, reason)
		}
	}
	slices.Reverse(reasons)
	return reasons
}
