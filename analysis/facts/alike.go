package facts

import (
	"slices"

	"wattle/analysis/wasm"
)

// Moves gives, for the origin of an instruction in one version of a body, that in a later one.
type Moves map[wasm.Span]wasm.Span

// Alike reports whether two summaries differ only in where their instructions are, and adds that to m.
func (m Moves) Alike(old, next *Summary) bool {
	move := func(from *wasm.Span, to wasm.Span) bool {
		earlier, known := m[*from]
		m[*from], *from = to, to
		return !known || earlier == to
	}
	return old.Traits == next.Traits && slices.Equal(old.Inputs, next.Inputs) && slices.Equal(old.Feeds, next.Feeds) && slices.Equal(old.Guards, next.Guards) &&
		slices.Equal(old.Transfers, next.Transfers) &&
		slices.EqualFunc(old.Uses, next.Uses, func(a, b TypeUse) bool { return move(&a.Origin, b.Origin) && a == b }) &&
		slices.EqualFunc(old.Refs, next.Refs, func(a, b Ref) bool { return move(&a.Origin, b.Origin) && a == b }) &&
		slices.EqualFunc(old.Writes, next.Writes, func(a, b Write) bool {
			a.Instr = b.Instr
			return move(&a.Origin, b.Origin) && a == b
		}) &&
		slices.EqualFunc(old.Nodes, next.Nodes, func(a, b Node) bool {
			a.Instr, a.End = b.Instr, b.End
			return move(&a.Origin, b.Origin) && a == b
		})
}
