// Package repair holds the changes that several passes need to keep a module valid.
package repair

import (
	"maps"
	"slices"

	"wattle/analysis/types"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// Patch collects changes to the body that a worker holds, by the positions of its instructions.
type Patch struct {
	*program.Worker
	edits  map[int32]*edit
	locals []wasm.Type // added
	free   []uint32    // scratch locals that are not in use
	heirs  []program.Bequest
	starts []int32 // of the expression that ends at each instruction
}

type edit struct {
	before, after []wasm.Instr
	instead       []wasm.Instr
	replaced      bool
}

// NewPatch returns one that changes nothing yet.
func NewPatch(w *program.Worker) *Patch { return &Patch{Worker: w} }

// Empty reports whether the patch changes nothing.
func (p *Patch) Empty() bool { return len(p.edits)+len(p.locals) == 0 }

func (p *Patch) at(instr int32) *edit {
	if p.edits == nil {
		p.edits = map[int32]*edit{}
	}
	if p.edits[instr] == nil {
		p.edits[instr] = &edit{}
	}
	return p.edits[instr]
}

// Replace puts code in the place of an instruction. The first takes over its origin, and so its comments.
func (p *Patch) Replace(instr int32, code ...wasm.Instr) {
	e := p.at(instr)
	if e.instead, e.replaced = slices.Clone(code), true; len(code) > 0 {
		e.instead[0].Origin = p.Body.Instrs[instr].Origin
	}
}

// Edit returns an instruction, for its immediates to be changed.
func (p *Patch) Edit(instr int32) *wasm.Instr {
	if !p.at(instr).replaced {
		p.Replace(instr, p.Body.Instrs[instr])
	}
	return &p.at(instr).instead[0]
}

// Delete removes the instructions from first through last, and what was added among them.
func (p *Patch) Delete(first, last int32) {
	for instr := first; instr <= last; instr++ {
		*p.at(instr) = edit{replaced: true}
	}
}

// Dissolve removes an instruction that had no work to do, and keeps its comments.
func (p *Patch) Dissolve(instr int32) {
	p.Replace(instr)
	if start := p.Body.Instrs[instr].Origin.Start; start != 0 {
		p.heirs = append(p.heirs, program.Bequest{From: start})
	}
}

// Before adds code right before an instruction, and so after its operands.
func (p *Patch) Before(instr int32, code ...wasm.Instr) {
	p.at(instr).before = append(p.at(instr).before, code...)
}

// After adds code right after an instruction.
func (p *Patch) After(instr int32, code ...wasm.Instr) {
	p.at(instr).after = append(p.at(instr).after, code...)
}

// Params returns how many parameters the body has.
func (p *Patch) Params() int {
	if p.Owner.Space != wasm.FuncSpace {
		return 0
	}
	return len(p.Module.Types[p.Module.Item(p.Owner.Space, p.Owner.Index).Sig].Params)
}

// Local adds a local.
func (p *Patch) Local(t wasm.Type) uint32 {
	p.locals = append(p.locals, t)
	return uint32(p.Params() + len(p.Body.Locals) + len(p.locals) - 1)
}

// Spill returns code that moves values of some types, deepest first, from the stack into
// scratch locals, and for each the code that brings it back. No other code may come between.
func (p *Patch) Spill(types []wasm.Type) (sets, gets []wasm.Instr) {
	first, taken := p.Params()+len(p.Body.Locals), make([]uint32, len(types))
	for n, t := range types {
		if k := slices.IndexFunc(p.free, func(local uint32) bool { return p.locals[int(local)-first] == t }); k >= 0 {
			taken[n] = p.free[k]
			p.free = slices.Delete(p.free, k, k+1)
		} else {
			taken[n] = p.Local(t)
		}
		sets, gets = append(sets, wasm.Instr{Op: wasm.OpLocalSet, A: taken[n]}), append(gets, wasm.Instr{Op: wasm.OpLocalGet, A: taken[n]})
	}
	p.free = append(p.free, taken...)
	slices.Reverse(sets)
	return sets, gets
}

// Producer returns the instruction after which operand n of an instruction is on top of the stack, if there is one.
func (p *Patch) Producer(instr int32, n int) (int32, bool) {
	from := p.Trace().Operands(instr)[n].From
	if from == validate.NoInstr {
		return 0, false
	}
	end := p.Trace().End(from)
	return end, end < instr && len(p.Trace().Results(end)) == 1
}

// OnOperand runs code on operand n of an instruction, as soon as that is on the stack or else just before its use.
func (p *Patch) OnOperand(instr int32, n int, code ...wasm.Instr) {
	if producer, ok := p.Producer(instr, n); ok {
		p.After(producer, code...)
		return
	}
	sets, gets := p.Spill(p.TypesOf(p.Trace().Operands(instr)[n+1:]))
	p.Before(instr, slices.Concat(sets, code, gets)...)
}

// TypesOf returns types that can be written for some operands, and that still fit their user.
func (p *Patch) TypesOf(operands []validate.Use) []wasm.Type {
	types := make([]wasm.Type, len(operands))
	for n, operand := range operands {
		switch types[n] = operand.Want; {
		case operand.Want == wasm.Bottom:
			types[n] = wasm.I32
		case operand.Want.NonNull() == wasm.BottomRef:
			types[n] = wasm.None
		}
	}
	return types
}

// Change returns the patched body, or nil if the patch is empty.
func (p *Patch) Change() *program.Change {
	if p.Empty() {
		return nil
	}
	return p.Apply()
}

// Apply returns a patched copy of the body.
func (p *Patch) Apply() *program.Change {
	instrs, patched := p.Body.Instrs, &wasm.Body{}
	p.Body.Instrs = nil
	patched.Set(&p.Body)
	p.Body.Instrs = instrs
	patched.Locals, patched.Instrs = append(patched.Locals, p.locals...), make([]wasm.Instr, 0, len(instrs)+len(p.edits))
	done := int32(0)
	for _, at := range slices.Sorted(maps.Keys(p.edits)) {
		patched.Instrs = p.appendPatched(append(patched.Instrs, instrs[done:at]...), at)
		done = at + 1
	}
	patched.Instrs = append(patched.Instrs, instrs[done:]...)
	return &program.Change{Body: patched, Heirs: p.heirs}
}

// appendPatched adds an instruction with its changes.
func (p *Patch) appendPatched(code []wasm.Instr, at int32) []wasm.Instr {
	e, own := p.edits[at], p.Body.Instrs[at:at+1]
	if e == nil {
		return append(code, own...)
	}
	if e.replaced {
		own = e.instead
	}
	return append(append(append(code, e.before...), own...), e.after...)
}

// Some instructions that repairs add.
var (
	Drop        = wasm.Instr{Op: wasm.OpDrop}
	Unreachable = wasm.Instr{Op: wasm.OpUnreachable}
	NonNull     = wasm.Instr{Op: wasm.OpRefAsNonNull}
)

// Narrow returns the cheapest code that gives the reference on the stack a
// narrower type, which it is known to have. wasm.Bottom says that the code never runs.
func Narrow(store *types.Store, has, known wasm.Type) []wasm.Instr {
	switch {
	case known == wasm.Bottom || store.IsBottom(known) && !known.Nullable():
		return []wasm.Instr{Drop, Unreachable}
	case store.IsBottom(known):
		return []wasm.Instr{Drop, {Op: wasm.OpRefNull, A: uint32(known)}}
	case store.Sub(has.NonNull(), known):
		return []wasm.Instr{NonNull}
	}
	return []wasm.Instr{{Op: wasm.OpRefCast, A: uint32(known)}}
}
