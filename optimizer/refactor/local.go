package refactor

import (
	"slices"

	"wattle/analysis/document"
	"wattle/analysis/spell"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// toLocal is for a run that starts at a token and gives one value. An operand is computed before
// its statement if that changes nothing, and is otherwise kept where it is with a local.tee.
func (r *run) toLocal(t int) {
	if len(r.takes) > 0 || len(r.gets) != 1 {
		return
	}
	r.offer(Extract, "Extract to a local", func() []document.Edit {
		name := fresh("value", func(name string) bool {
			return slices.ContainsFunc(r.body.Names, func(local wasm.Name) bool { return local.Text == name })
		})
		p := r.patch()
		p.Body.Names = append(p.Body.Names, wasm.Name{Index: wasm.Index(p.Local(r.gets[0])), Text: name})
		return append(r.rendered(p), r.store(r.statement(t), t, spell.ID(name))...)
	})
}

func (r *run) store(statement, t int, local string) []document.Edit {
	start, get := r.annotated(statement), r.item("local.get "+local)
	gap, text := r.separator(start), r.text.In(r.Text)
	switch {
	case statement == t && (r.poppy || r.extent(t).End != r.text.End || !r.folded):
		return []document.Edit{r.below(int(r.text.End), gap+r.item("local.set "+local, r.gets[0])+gap+get)}
	case !r.canRunBefore(uint32(start)):
		return []document.Edit{r.insert(int(r.text.Start), "(local.tee "+local+" "), r.insert(int(r.text.End), ")")}
	}
	return []document.Edit{r.insert(start, spell.Clause("local.set", local, r.moved(text, r.indent(start)))+gap), r.set(r.text, get)}
}

// statement returns the outermost folded instruction that has a token among its operands.
func (r *run) statement(t int) int {
	for parent := r.tokens[t].parent; r.tokens[t].Kind == syntax.Open; t, parent = parent, r.tokens[parent].parent {
		if op, isInstr := wasm.Lookup(r.word(parent)); !isInstr || op.Structural() && op != wasm.OpIf {
			break
		}
	}
	return t
}

// canRunBefore reports whether the run can change places with the code from a position up to it.
func (r *run) canRunBefore(start uint32) bool {
	first := r.first
	for first > 0 && r.code.Instrs[first-1].Origin.Start >= start {
		first--
	}
	passed := r.code.Instrs[first:r.first]
	isPayload := func(in wasm.Instr) bool { return in.Op == wasm.OpPop }
	return !slices.ContainsFunc(passed, isPayload) && (onlyReads(passed, r.instrs()) || onlyReads(r.instrs(), passed))
}

// onlyReads reports whether code has no effect, and reads nothing that some other code writes.
func onlyReads(code, other []wasm.Instr) bool {
	written, writesMore := map[uint32]bool{}, false
	for _, in := range other {
		if info := in.Op.Info(); info.Effects&wasm.Writes != 0 && info.A == wasm.LocalSpace {
			written[in.A] = true
		} else if info.Effects&wasm.Writes != 0 || info.Ordered {
			writesMore = true
		}
	}
	return !slices.ContainsFunc(code, func(in wasm.Instr) bool {
		effects := in.Op.Info().Effects &^ wasm.Constant
		if in.Op == wasm.OpLocalGet {
			return written[in.A]
		}
		return effects != 0 && (effects != wasm.Reads || writesMore)
	})
}
