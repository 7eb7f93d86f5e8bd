package repair

import (
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// Start returns the first instruction of the expression that ends at last: the shortest run
// that needs nothing from the stack before it. It may hold statements between operands.
func (p *Patch) Start(last int32) (first int32, ok bool) {
	trace := p.Trace()
	first = last
	for at := last; at >= first; at-- {
		if op := p.Body.Instrs[at].Op; op.Closes() {
			at = trace.Opener(at)
			first = min(first, at)
		} else if op.Opens() || op.Continues() {
			return 0, false
		}
		for _, operand := range trace.Operands(at) {
			if operand.From == validate.NoInstr {
				return 0, false
			}
			first = min(first, operand.From)
			if from := p.Body.Instrs[operand.From].Op; from.Opens() && trace.End(operand.From) > at {
				return 0, false
			}
		}
	}
	return first, true
}

// Alone returns the run of instructions that gives operand n of an instruction, and leaves nothing else.
func (p *Patch) Alone(instr int32, n int) (first, last int32, ok bool) {
	if last, ok = p.Producer(instr, n); ok {
		first, ok = p.Start(last)
	}
	if !ok {
		return 0, 0, false
	}
	height := 0
	for at := first; at <= last; at = p.Trace().End(at) + 1 {
		height += len(p.Trace().Results(p.Trace().End(at))) - len(p.Trace().Operands(at))
	}
	return first, last, height == 1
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
