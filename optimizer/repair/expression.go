package repair

import (
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// Start returns the first instruction of the expression that ends at last: the run that needs nothing
// from the stack before it, and leaves only the results of last. It may hold statements between operands.
func (p *Patch) Start(last int32) (first int32, ok bool) {
	if p.starts == nil {
		p.findStarts()
	}
	return p.starts[last], p.starts[last] != validate.NoInstr
}

func (p *Patch) findStarts() {
	trace := p.Trace()
	p.starts = make([]int32, trace.Len())
	for at := range trace.Len() {
		if opener := trace.Opener(at); opener != at {
			p.starts[at] = p.starts[opener]
			continue
		}
		p.starts[at] = at
		if p.Body.Instrs[at].Op.Continues() {
			p.starts[at] = validate.NoInstr
			continue
		}
		for operands := trace.Operands(at); len(operands) > 0; {
			from := operands[0].From
			if from == validate.NoInstr || trace.End(from) > at || p.starts[trace.End(from)] == validate.NoInstr {
				p.starts[at] = validate.NoInstr
				break
			}
			given := len(trace.Results(trace.End(from)))
			if given > len(operands) || operands[given-1].From != from {
				p.starts[at] = validate.NoInstr
				break
			}
			p.starts[at], operands = min(p.starts[at], p.starts[trace.End(from)]), operands[given:]
		}
	}
}

// Alone returns the run of instructions that gives operand n of an instruction, and leaves nothing else.
func (p *Patch) Alone(instr int32, n int) (first, last int32, ok bool) {
	if last, ok = p.Producer(instr, n); ok {
		first, ok = p.Start(last)
	}
	return first, last, ok
}

// DeleteDead removes the code from an instruction up to the end of its arm, and returns that end.
func (p *Patch) DeleteDead(first int32) (end int32) {
	for end = first; !p.Body.Instrs[end].Op.Closes() && !p.Body.Instrs[end].Op.Continues(); {
		end = p.Trace().End(end) + 1
	}
	p.Delete(first, end-1)
	return end
}

// Diverges reports whether an instruction never falls through.
func Diverges(in wasm.Instr) bool { return in.Op.Info().Effects&wasm.Diverges != 0 }
