// Package poppy gives the stack signature of an item of Poppy code.
package poppy

import (
	"slices"

	"wattle/analysis/document"
	"wattle/analysis/snapshot"
	"wattle/analysis/stacksig"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// Item is an instruction with its pops, a block, or a function's body.
type Item struct {
	Range     document.Range
	Signature stacksig.Signature
	// Contents is that of the items in a block, or the bound of those in its arms. It is nil if they do not compose.
	Contents *stacksig.Signature
	Fits     bool
}

type body struct {
	*wasm.Body
	*validate.Context
	trace validate.Trace
}

// ItemAt returns the item whose name or immediates hold an offset. A function's keyword stands for its body.
func ItemAt(s *snapshot.Snapshot, offset int) (item Item, ok bool) {
	chunk := s.Doc.ChunkAt(offset)
	owner, hasCode := s.Header().CodeOwner(chunk.Index, chunk.Field)
	if !hasCode || s.Context().ProfileOf(owner) != wasm.Poppy {
		return item, false
	}
	b, pos := body{Body: s.Written(owner), Context: s.Context()}, uint32(offset-chunk.Offset)
	if len(b.Instrs) == 0 { // it has a syntax error
		return item, false
	}
	if new(validate.Checker).Code(b.Context, owner, b.Body, &b.trace); b.trace.Len() == 0 {
		return item, false
	}
	if chunk.Keyword().Holds(pos) {
		item = Item{Range: chunk.Range(chunk.Keyword())}
		item.Signature.Outputs = b.Module.Types[b.Module.Item(owner.Space, owner.Index).Sig].Results
		return b.withContents(item, validate.NoInstr), true
	}
	at := int32(slices.IndexFunc(b.Instrs, func(in wasm.Instr) bool { return in.Origin.Holds(pos) && chunk.Head(in.Origin).Holds(pos) }))
	if at < 0 || b.Instrs[at].Op.Structural() && !b.Instrs[at].Op.Opens() {
		return item, false
	}
	item.Range = chunk.Range(chunk.Head(b.Instrs[at].Origin))
	for b.Instrs[at].Op == wasm.OpPop && !b.Instrs[at+1].Op.Closes() {
		at++
	}
	if item.Signature = b.signature(at); b.Instrs[at].Op.Opens() {
		item = b.withContents(item, at)
	}
	return item, true
}

// signature returns that of the item whose instruction is at a position.
func (b *body) signature(at int32) (sig stacksig.Signature) {
	for n := at - 1; n >= 0 && b.Instrs[n].Op == wasm.OpPop; n-- {
		sig.Inputs = slices.Concat(b.Module.Unpacked(wasm.Type(b.Instrs[n].A)), sig.Inputs)
	}
	if t := wasm.Type(b.Instrs[at].A); b.Instrs[at].Op.Opens() && t.IsList() && b.Types.Def(t.Index()) != nil {
		sig.Inputs = slices.Concat(b.Types.Def(t.Index()).Params, sig.Inputs)
	}
	sig.Polymorphic = b.Instrs[at].Op.Info().Effects&wasm.Diverges != 0
	for _, t := range b.trace.Results(b.trace.End(at)) {
		if b.Proposals&wasm.CustomDescriptors == 0 {
			t = t.Inexact()
		}
		sig.Outputs = append(sig.Outputs, t)
	}
	return sig
}

func (b *body) withContents(item Item, opener int32) Item {
	bound, arm, ok := stacksig.Signature{Polymorphic: true}, stacksig.Signature{}, true
	for at := opener + 1; ok; at = b.trace.End(at) + 1 {
		switch op := b.Instrs[at].Op; {
		case op.Closes() || op.Continues():
			if bound, ok = stacksig.Join(b.Types, bound, arm); ok && op.Closes() {
				declared := item.Signature
				if opener != validate.NoInstr && b.Instrs[opener].Op == wasm.OpIf && len(declared.Inputs) > 0 {
					declared.Inputs = declared.Inputs[:len(declared.Inputs)-1]
				}
				item.Contents, item.Fits = &bound, stacksig.Sub(b.Types, bound, declared)
				return item
			}
			if arm = (stacksig.Signature{}); op == wasm.OpCatch {
				arm.Outputs = b.trace.Results(at)
			}
		case op != wasm.OpPop:
			arm, ok = stacksig.Compose(b.Types, arm, b.signature(at))
		}
	}
	return item
}
