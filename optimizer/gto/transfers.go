package gto

import (
	"slices"

	"wattle/analysis/slab"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// transfer is a read that matters only while the field that it fills stays. Nested closures
// hand a variable down in a chain of these, and each link would otherwise take a round of the pass.
type transfer struct {
	read program.Use
	into slot
}

// mostLinks bounds the time of one round. What is left of a longer chain goes in the next.
const mostLinks = 32

// followTransfers lays the types out, and again without the transfers into fields that then go.
// It reports whether it has got to the end of every chain.
func (f *Findings) followTransfers() bool {
	for _, code := range f.Summaries {
		for _, t := range code.Summary.Transfers {
			if read := (program.Use{TypeUse: &code.Summary.Uses[t.Read], In: code.Owner}); read.Count == 0 {
				f.transfers = slab.Append(f.transfers, transfer{read, f.slot(t.Type, int(t.Field))})
			}
		}
	}
	certain := slices.Clone(f.marks)
	for links, before := 0, -1; len(f.transfers) != before; links++ {
		copy(f.marks, certain)
		for _, t := range f.transfers {
			f.note(t.read, f.marks, nil)
		}
		f.layOutAll()
		if links == mostLinks || f.Proposals&wasm.CustomDescriptors != 0 { // there, a field that goes can pin another
			return false
		}
		before = len(f.transfers)
		f.transfers = slices.DeleteFunc(f.transfers, func(t transfer) bool {
			if !f.is(t.into, kept) {
				certain[f.root(t.read.Type.Index(), int(t.read.Field))] |= transferred
			}
			return !f.is(t.into, kept)
		})
	}
	return true
}
