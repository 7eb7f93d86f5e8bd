// Package repair holds the changes that several passes need to keep a module valid.
package repair

import (
	"wattle/analysis/types"
	"wattle/analysis/wasm"
)

// Patch collects changes to one body, by the positions of its instructions.
type Patch struct {
	immediates map[int32]uint32
	after      map[int32][]wasm.Instr
}

// Empty reports whether the patch changes nothing.
func (p *Patch) Empty() bool { return len(p.immediates)+len(p.after) == 0 }

// SetImmediate replaces the type or index in slot A of an instruction.
func (p *Patch) SetImmediate(instr int32, a uint32) {
	if p.immediates == nil {
		p.immediates = map[int32]uint32{}
	}
	p.immediates[instr] = a
}

// Append adds code right after an instruction.
func (p *Patch) Append(instr int32, code ...wasm.Instr) {
	if p.after == nil {
		p.after = map[int32][]wasm.Instr{}
	}
	p.after[instr] = append(p.after[instr], code...)
}

// Apply returns a patched copy of body.
func (p *Patch) Apply(body *wasm.Body) *wasm.Body {
	patched := *body
	patched.Instrs = make([]wasm.Instr, 0, len(body.Instrs)+2*len(p.after))
	for at, in := range body.Instrs {
		if a, ok := p.immediates[int32(at)]; ok {
			in.A = a
		}
		patched.Instrs = append(append(patched.Instrs, in), p.after[int32(at)]...)
	}
	return &patched
}

// Narrow returns the cheapest code that gives the reference on the stack a
// narrower type, which it is known to have. wasm.Bottom says that the code never runs.
func Narrow(store *types.Store, has, known wasm.Type) []wasm.Instr {
	switch {
	case known == wasm.Bottom || store.IsBottom(known) && !known.Nullable():
		return []wasm.Instr{{Op: wasm.OpDrop}, {Op: wasm.OpUnreachable}}
	case store.IsBottom(known):
		return []wasm.Instr{{Op: wasm.OpDrop}, {Op: wasm.OpRefNull, A: uint32(known)}}
	case store.Sub(has.NonNull(), known):
		return []wasm.Instr{{Op: wasm.OpRefAsNonNull}}
	}
	return []wasm.Instr{{Op: wasm.OpRefCast, A: uint32(known)}}
}
