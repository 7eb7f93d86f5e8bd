package lint

import (
	"slices"

	"wattle/analysis/diag"
	"wattle/analysis/spell"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// block is one that is open.
type block struct {
	opener           *wasm.Instr
	label            string
	targeted, throws bool
	handles          bool         // its first arm has ended
	caught           []wasm.Index // by its catch arms so far
}

// structure looks at labels and handlers.
func (l *linter) structure() {
	labels := l.enabled.has(diag.UnusedLabel, diag.ShadowedLabel)
	if !labels && (l.Uses&(wasm.Exceptions|wasm.LegacyExceptions) == 0 || !l.enabled.has(diag.NeedlessTry, diag.UselessCatch)) {
		return
	}
	open := map[string]int{} // how many blocks have each label
	l.blocks = append(l.blocks[:0], block{})
	for n := range len(l.Body.Instrs) - 1 {
		in, top := &l.Body.Instrs[n], &l.blocks[len(l.blocks)-1]
		if in.Op.Continues() || in.Op.Closes() {
			l.endArm(top, in)
		}
		if in.Op.Closes() {
			if open[top.label]--; top.label != "" && !top.targeted {
				l.add(diag.UnusedLabel, l.labelOf(top.opener), "nothing branches to %s", spell.ID(top.label))
			}
			l.blocks = l.blocks[:len(l.blocks)-1]
			l.blocks[len(l.blocks)-1].throws = l.blocks[len(l.blocks)-1].throws || top.throws
		}
		effects := in.Op.Info().Effects
		top.throws = top.throws || effects&wasm.Throws != 0
		if labels {
			for label := range l.Body.Labels(in) {
				l.blocks[max(len(l.blocks)-1-int(*label), 0)].targeted = true
			}
		}
		if in.Op.Opens() {
			opened := block{opener: in}
			if labels {
				opened.label = l.Body.Label(in)
			}
			if open[opened.label]++; opened.label != "" && open[opened.label] > 1 {
				l.add(diag.ShadowedLabel, l.labelOf(in), "%s hides the label of a block around this one", spell.ID(opened.label))
			}
			l.blocks = append(l.blocks, opened)
		}
	}
}

func (l *linter) labelOf(opener *wasm.Instr) wasm.Span {
	return l.TokenAt(uint32(l.TokenAt(opener.Origin.Start).End)).Span()
}

func (l *linter) endArm(b *block, next *wasm.Instr) {
	switch op := b.opener.Op; {
	case op != wasm.OpTry && op != wasm.OpTryTable || b.handles:
	case op == wasm.OpTryTable && b.opener.C == 0 || op == wasm.OpTry && next.Op == wasm.OpEnd:
		l.addAt(diag.NeedlessTry, b.opener, "this `%s` catches nothing, and so is only a block", op)
	case !b.throws:
		l.addAt(diag.NeedlessTry, b.opener, "nothing in this `%s` can throw", op)
	}
	if b.handles = true; b.opener.Op == wasm.OpTryTable {
		l.clauses(b)
	} else if next.Op == wasm.OpCatch && b.catches(l.resolve(next.A)) {
		l.addAt(diag.UselessCatch, next, "an earlier arm catches this tag")
	}
}

// catches notes a tag that a block handles, and reports whether it did already.
func (b *block) catches(tag wasm.Index) bool {
	b.caught = append(b.caught, tag)
	return slices.Index(b.caught, tag) < len(b.caught)-1
}

func (l *linter) clauses(b *block) {
	if b.opener.C <= wasm.ClauseWords {
		return
	}
	var written []wasm.Span
	for token := range syntax.Tokens(l.Text, l.Head(b.opener.Origin)) {
		if last := len(written) - 1; token.Kind == syntax.Open && slices.Contains(wasm.CatchKeywords, token.Word(l.Text)) {
			written = append(written, token.Span())
		} else if last >= 0 {
			written[last].End = uint32(token.End)
		}
	}
	catchesAll := false
	for clause := range l.Body.Clauses(b.opener) {
		tag := clause.Tag()
		if catchesAll || tag != nil && b.catches(l.resolve(*tag)) {
			l.add(diag.UselessCatch, written[0], "an earlier clause catches all that this one would")
		}
		written, catchesAll = written[1:], catchesAll || tag == nil
	}
}
