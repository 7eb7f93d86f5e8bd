package render

import (
	"slices"
	"strings"

	"wattle/analysis/document"
	"wattle/analysis/printer"
	"wattle/analysis/slab"
	"wattle/analysis/spell"
	"wattle/analysis/syntax"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// coder renders one changed body.
type coder struct {
	*renderer
	*source
	*fates
	owner         wasm.Owner
	change        *program.Change
	margin, level string
	carried       map[int][]remark // by the written instruction that takes them to another place
	loaded        bool             // into the worker
}

func (r *renderer) code(owner wasm.Owner, change *program.Change) {
	chunk := r.chunkOf(owner)
	r.snapshot.WrittenInto(owner, &r.original)
	c := coder{renderer: r, source: &r.source, fates: &r.fates, owner: owner, change: change}
	c.compare(&r.original, len(chunk.Text), change)
	edits, erased, shifts := len(r.edits[chunk.Index]), len(r.erased), len(r.shifts)
	if change.Layout == program.AsWritten {
		if c.start(chunk, c.fates); c.inPlace() {
			return
		}
		r.edits[chunk.Index], r.erased, r.shifts = r.edits[chunk.Index][:edits], r.erased[:erased], r.shifts[:shifts]
	}
	c.start(chunk, nil)
	c.relayout(change.Layout == program.Folded || change.Layout == program.AsWritten && c.at(0).folded, r.program.ProfileOf(owner) == wasm.Poppy)
}

// start reads the text, all of it if f is nil, and edits the locals.
func (c *coder) start(chunk document.Chunk, f *fates) {
	c.read(chunk, &c.original, f)
	c.margin, c.level = c.margins()
	c.carried = map[int][]remark{}
	c.locals()
}

// trace returns that of the new body, which only folded text needs.
func (c *coder) trace() *validate.Trace {
	if !c.loaded {
		c.worker.Load(c.program, c.owner)
		c.worker.Replace(c.change.Body)
		c.loaded = true
	}
	return c.worker.Trace()
}

func (c *coder) locals() {
	old, locals := c.body.Locals, c.change.Locals
	if slices.Equal(old, locals) {
		return
	}
	params := len(c.before.Types[c.before.Item(c.owner.Space, c.owner.Index).Sig].Params)
	if len(locals) == 0 {
		c.eraseLocals()
		return
	}
	for _, mark := range c.Marks {
		n := int(mark.N) + c.header.UnwrittenParams(c.Chunk.Index, c.Field) - params
		if mark.Part == wasm.MemberTypePart && n >= 0 && old[n] != locals[n] {
			c.replace(c.Chunk, mark.Span, c.Names.Type(locals[n]))
		}
	}
	separator, pos := " ", c.gap(c.first).Start
	if c.startsLine(c.first) || c.change.Layout != program.AsWritten {
		separator, pos = c.newline+c.margin, uint32(syntax.AfterComments(c.Text, int(pos), int(c.tokens[c.first].Start)))
	}
	for n := len(old); n < len(locals); n++ {
		c.editor.place(c.Chunk, pos, separator+spell.Clause("local", spell.Naming(c.change.LocalName(wasm.Index(params+n)), ""), c.Names.Type(locals[n])))
	}
}

func (c *coder) eraseLocals() {
	for t, token := range c.tokens[:c.first] {
		if token.Kind == syntax.Open && c.word(t) == "local" {
			c.eraseLine(c.Chunk, wasm.Span{Start: token.Start, End: c.tokens[token.partner].End})
		}
	}
}

// spell finds the text of each instruction that is written anew, or of all.
func (c *coder) spell(all bool) {
	c.speller.Start(c.Symbols, c.change.Body)
	spelled, heads := c.spelled[:0], append(slab.Emptied(c.heads, len(c.same)+1), 0)
	for n, same := range c.same {
		in := &c.change.Instrs[n]
		switch rewritten := all || in.Origin.Empty(); {
		case same && !rewritten:
			if in.Op.Structural() {
				c.speller.Skip(in)
			}
		case same && !in.Op.Closes() && (!in.Op.Continues() || in.Op == wasm.OpCatch) && c.canCopy(in):
			c.speller.Skip(in)
			spelled = append(spelled, c.headSpan(int(c.origins[n])).In(c.Text)...)
		default:
			spelled = c.speller.Append(spelled, in)
		}
		heads = append(heads, int32(len(spelled)))
	}
	c.spelled, c.heads = spelled, heads
}

// head returns the text that spell has found for a new instruction.
func (c *coder) head(n int) string { return string(c.spelled[c.heads[n]:c.heads[n+1]]) }

// canCopy reports whether no edit to references or flaws can lie in an instruction's text.
func (c *coder) canCopy(in *wasm.Instr) bool {
	return len(c.Flaws) == 0 && (in.Op.Info().Form < wasm.IndicesForm || !c.renumbered && !c.program.Inexact)
}

// list puts new instructions in the listing, with the remarks that they carry.
func (c *coder) list(first, end int) {
	c.listing.Reset()
	for n := first; n < end; n++ {
		in := c.change.Instrs[n]
		c.listing.Add(in, c.head(n))
		i := int(c.origins[n])
		for _, r := range c.carried[i] {
			switch text, remarks := r.In(c.Text), c.listing.RemarksOf(n-first); {
			case r.place == prefix:
				remarks.Prefix += text + " "
			case r.leads:
				remarks.Lead = append(remarks.Lead, text)
			case r.place == inHead && strings.Contains(c.head(n), text):
			case r.place >= after && !strings.Contains(remarks.After, ";;"):
				remarks.After += " " + text
			default:
				remarks.Above = append(remarks.Above, text)
			}
		}
		delete(c.carried, i)
	}
}

// relayout writes the whole body anew. It keeps every comment.
func (c *coder) relayout(folded, poppy bool) {
	c.spell(true)
	last := len(c.tokens) - 2 // the token before the field's parenthesis
	span := wasm.Span{Start: c.tokens[c.first].Start, End: c.tokens[max(last, c.first-1)].End}
	var unplaced []remark
	for _, r := range c.remarks(nil) {
		r = c.anchored(r, folded && !poppy)
		if r.next == c.first && (r.place == prefix || c.isLocation(r)) {
			span.Start = min(span.Start, r.Start)
		}
		if r.Start < span.Start || r.next > last || r.place == alias {
			continue
		}
		if own, bequeathed := c.heir(r.instr); own == none && !bequeathed && r.place == after {
			r.place = above // at the end of another line, it would seem to be about that
		}
		heir := c.survivor(r)
		if heir == none {
			unplaced = append(unplaced, r)
		} else if r.place != prefix || heir == r.instr {
			c.carried[heir] = append(c.carried[heir], r)
		}
	}
	var arity printer.Arity
	if poppy {
		arity = c.popsOnly()
	} else if folded {
		arity = printer.Traced(c.trace(), 0)
	}
	c.list(0, len(c.change.Instrs)-1)
	c.listing.Margin, c.listing.Level = c.newline+c.margin, c.level
	if _, first := indentation(c.Text, span.Start); first && len(c.change.Instrs) > 1 {
		c.listing.Continue()
	} else if before := strings.TrimRight(c.Text[:span.Start], " \t"); last >= c.first {
		span.Start = uint32(len(before))
	}
	text, trailing := c.listing.Append(nil, arity)
	for _, r := range unplaced {
		if r.place != prefix && r.place != blankAbove {
			trailing += c.listing.Margin + r.In(c.Text)
		}
	}
	span.Start = min(span.Start, span.End)
	c.add(c.Chunk, span, string(text)+c.endLine(trailing, span.End))
}

// isLocation reports whether a remark is one of Binaryen's debug comments, which locate the expression after them.
func (c *coder) isLocation(r remark) bool { return strings.HasPrefix(r.In(c.Text), ";;@") }

// anchored decides where a remark on a line of its own goes: one above a statement stays above all of it.
func (c *coder) anchored(r remark, folded bool) remark {
	if r.place != above && r.place != blankAbove {
		return r
	}
	next := c.tokens[r.next]
	owner, user := int(next.owner), none
	if next.parent != none {
		user = int(c.tokens[next.parent].owner)
	}
	isOperand := user != none && !c.body.Instrs[user].Op.Structural()
	if owner != none && c.at(owner).head == r.next && (c.isLocation(r) || folded && isOperand) {
		r.instr = owner
	} else {
		r.leads = true
	}
	return r
}

// survivor returns the written instruction that takes a remark: its own, its heir, the one that a pop was for, or the next.
func (c *coder) survivor(r remark) int {
	if heir, _ := c.heir(r.instr); heir != none && heir < len(c.body.Instrs)-1 {
		return heir
	}
	for i := r.instr; i < len(c.body.Instrs)-1; i++ {
		if c.survives(i) {
			return i
		}
	}
	return none
}

// endLine returns comments that are to finish a line at pos, with a line break if the text has none there.
func (c *coder) endLine(comments string, pos uint32) string {
	if comments == "" || c.atLineEnd(c.Offset+int(pos)) && c.ByteAt(c.skipBlanks(c.Offset+int(pos), 1)) == ')' {
		return comments
	}
	return comments + c.newline + c.margin
}

// popsOnly folds nothing but the pops into an instruction.
func (c *coder) popsOnly() printer.Arity {
	instrs := c.change.Instrs
	return func(n int) (operands, results int) {
		if instrs[n].Op == wasm.OpPop {
			return 0, 1
		}
		for operands < n && instrs[n-1-operands].Op == wasm.OpPop {
			operands++
		}
		return operands, 0
	}
}
