package render

import (
	"slices"
	"strings"

	"wattle/analysis/printer"
	"wattle/analysis/slab"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// A folded expression is only a way to write a sequence. So an instruction can be
// taken out by removing its head and parenthesis, and put in after any other.

// inPlacer edits a body where it differs.
type inPlacer struct {
	*coder
	blocks []newBlock

	scanned    int
	lineIsGone bool // only parentheses stay of the line up to that token
}

// newBlock is one that is being put around code that stays.
type newBlock struct {
	context int32
	folded  bool
}

// inPlace reports false if a new block cannot be written around the text as it is folded.
func (c *coder) inPlace() bool {
	c.spell(false)
	c.gone = slab.Zeroed(c.gone, len(c.tokens))
	p := inPlacer{coder: c}
	p.eraseGone()
	previous, first := none, 0
	for n := range c.change.Instrs {
		in := &c.change.Instrs[n]
		if in.Origin.Empty() {
			continue
		}
		if first < n && !p.insertRun(previous, first, n) {
			return false
		}
		previous = int(c.origins[n])
		if first = n + 1; !c.same[n] {
			c.replace(c.Chunk, c.headSpan(previous), c.head(n))
		}
	}
	return true
}

// shiftAfter moves the lines after a token in or out.
func (p *inPlacer) shiftAfter(t, levels int) {
	p.shifts = append(p.shifts, shift{p.Offset + int(p.tokens[t].End), levels, p.level})
}

// eraseGone removes the instructions that go or move, with the comments that sit among them or move with them.
func (p *inPlacer) eraseGone() {
	if !slices.Contains(p.stays, false) {
		return
	}
	for t := range p.tokens {
		token := &p.tokens[t]
		if p.gone[t] = token.owner != none && !p.stays[token.owner]; !p.gone[t] {
			continue
		}
		p.erase(p.Chunk, token.Span)
		if token.Kind == syntax.Open && p.startsLine(t) { // what stays inside moves out
			p.shiftAfter(t, -1)
			p.shiftAfter(int(token.partner)-1, 1)
		}
	}
	for _, r := range p.remarks(p.stays) {
		switch heir, bequeathed := p.heir(r.instr); {
		case p.stays[r.instr] || r.place == blankAbove:
		case r.place == alias:
			p.erase(p.Chunk, r.Span)
		case heir != none && p.moved[heir] && (heir == r.instr || r.place != prefix):
			p.carried[heir] = append(p.carried[heir], p.anchored(r, true))
			p.erase(p.Chunk, r.Span)
		case r.place == prefix || !bequeathed && p.sitsInGone(r):
			p.erase(p.Chunk, r.Span)
		}
	}
}

// sitsInGone must be asked in the order of the text.
func (p *inPlacer) sitsInGone(r remark) bool {
	if r.place != after {
		return p.gone[r.next-1] && p.gone[r.next]
	}
	for ; p.scanned < r.next; p.scanned++ {
		t := p.scanned
		p.lineIsGone = t > 0 && (p.gone[t] || p.tokens[t].Kind == syntax.Close) && (p.lineIsGone || p.startsLine(t))
	}
	return p.lineIsGone
}

// context returns the innermost parenthesis that stays around the place after a token.
func (p *inPlacer) context(t int) int32 {
	around := p.tokens[t].parent
	if p.tokens[t].Kind == syntax.Open {
		around = int32(t)
	}
	for p.gone[around] {
		around = p.tokens[around].parent
	}
	return around
}

// spot is where new code goes, and how it is written.
type spot struct {
	token  int // that it follows
	folded bool
	margin string // empty if the code stays on its line
}

func (p *inPlacer) spotAfter(previous int) spot {
	s, model := spot{token: p.first - 1}, p.first
	if previous != none {
		s.token, model = p.at(previous).runs, p.extent(previous)
		if op := p.body.Instrs[previous].Op; op.Opens() || op.Continues() {
			model = s.token + 1
		}
	}
	s.folded = p.tokens[model].Kind == syntax.Open || p.tokens[model].Kind == syntax.Close && (previous == none || p.at(previous).folded)
	if owner := p.tokens[p.context(s.token)].owner; owner != none && p.at(int(owner)).runs > s.token {
		s.folded = true // among operands
	}
	for !p.startsLine(model) && p.tokens[model].parent != none && p.gone[p.tokens[model].parent] { // it takes the place of what was around it
		model = int(p.tokens[model].parent)
	}
	if p.startsLine(model) {
		s.margin = p.newline + p.shifted(model, -len(p.blocks))
		if p.tokens[model].Kind == syntax.Close || model > s.token && p.endsArm(model) {
			s.margin += p.level
		}
	}
	return s
}

func (p *inPlacer) endsArm(t int) bool {
	owner := p.tokens[t].owner
	return owner != none && (p.body.Instrs[owner].Op.Closes() || p.body.Instrs[owner].Op.Continues())
}

// spotInElement returns the start of a segment's expression, given its first instruction that stays.
// An expression with no (item ...) around it must remain one folded instruction.
func (p *inPlacer) spotInElement(n int) spot {
	next := p.at(int(p.origins[n]))
	if next.folded && len(p.trace().Operands(int32(n))) > 0 {
		return spot{token: next.headEnd - 1, folded: true}
	}
	s := spot{token: next.head - 1, folded: next.folded}
	for p.gone[s.token] {
		s.token--
	}
	return s
}

// shifted returns the indentation that a token's line gets, with some levels more.
func (p *inPlacer) shifted(t, more int) string {
	levels := more + len(p.blocks)
	for around := p.tokens[t].parent; around != none; around = p.tokens[around].parent {
		if p.gone[around] && p.startsLine(int(around)) {
			levels--
		} else if !p.gone[around] {
			break
		}
	}
	indent := p.indentOf(t)
	return indent[:max(len(indent)+min(levels, 0)*len(p.level), 0)] + indented(p.level, levels)
}

// insertRun writes new instructions after a written one.
func (p *inPlacer) insertRun(previous, first, end int) bool {
	s, instrs := p.spotAfter(previous), p.change.Instrs
	if p.owner.Space == wasm.ElemSpace && (first == 0 || instrs[first-1].Op == wasm.OpEnd) && instrs[end].Op != wasm.OpEnd {
		s, previous = p.spotInElement(end), none
	}
	pos := p.endOf(s.token)
	first = p.wrap(previous, s, first, end)
	if s.margin == "" && slices.ContainsFunc(p.origins[first:end], p.needsLines) {
		s.margin = p.newline + p.indentOf(s.token) + p.level
	}
	var text []byte
	trailing := ""
	flush := func() {
		if len(text) > 0 && hasBreak(string(text[:1])) {
			pos = uint32(syntax.AfterComments(p.Text, int(pos), int(p.tokens[s.token+1].Start)))
		}
		if !p.breaksAfter(s.token, pos) {
			trailing = p.endLine(trailing, pos)
		}
		p.editor.place(p.Chunk, pos, string(text)+trailing)
		text, trailing = nil, ""
	}
	for first < end {
		p.listing.Margin, p.listing.Level = " ", ""
		if s.margin != "" {
			p.listing.Margin, p.listing.Level = s.margin+indented(p.level, len(p.blocks)), p.level
		}
		whole := balanced(instrs[first:end])
		switch in := instrs[first]; {
		case whole > 0:
			var arity printer.Arity
			if s.folded {
				arity = printer.Traced(p.trace(), first)
			}
			p.list(first, first+whole)
			text, trailing = p.listing.Append(append(text, trailing...), arity)
		case in.Op.Opens():
			if text = append(text, trailing+p.listing.Margin...); s.folded {
				text = append(text, '(')
			}
			text = append(text, p.head(first)...)
			p.blocks, trailing = append(p.blocks, newBlock{p.context(s.token), s.folded}), ""
			p.shiftAfter(s.token, 1)
		case p.blocks[len(p.blocks)-1].context != p.context(s.token):
			return false
		default:
			if !p.blocks[len(p.blocks)-1].folded {
				text, trailing = append(text, trailing+strings.TrimSuffix(p.listing.Margin, p.listing.Level)+"end"...), ""
			} else if text = append(text, ')'); len(text) == 1 {
				flush()
			}
			p.blocks = p.blocks[:len(p.blocks)-1]
			p.shiftAfter(s.token, -1)
		}
		first += max(whole, 1)
	}
	flush()
	return true
}

// breaksAfter reports whether a line will still end at pos, after a token, once the code that goes is gone.
func (p *inPlacer) breaksAfter(t int, pos uint32) bool {
	next := t + 1 + slices.Index(p.gone[t+1:], false)
	return p.atLineEnd(p.Offset+int(pos)) && p.startsLine(next) && p.tokens[next].Kind != syntax.Close
}

func (p *inPlacer) needsLines(written int32) bool { return len(p.carried[int(written)]) > 0 }

// wrap writes the first new instructions around a folded expression, while each takes just its value. It returns the next.
func (p *inPlacer) wrap(previous int, s spot, first, end int) int {
	if previous == none || !p.at(previous).folded {
		return first
	}
	if op := p.body.Instrs[previous].Op; op.Opens() || op.Continues() {
		return first
	}
	trace, opening, closing := p.trace(), "", ""
	for ; first < end && first < int(trace.Len()); first++ {
		in := p.change.Instrs[first]
		if len(trace.Operands(int32(first))) != 1 || len(trace.Results(int32(first-1))) != 1 || in.Op.Structural() || p.needsLines(p.origins[first]) {
			break
		}
		opening, closing = "("+p.head(first)+" "+opening, closing+")"
	}
	if opening != "" {
		start := p.extent(previous)
		pos := p.tokens[start].Start
		for piece := range syntax.Trivia(p.Text, p.gap(start)) { // code metadata stays with its instruction
			if name, ok := strings.CutPrefix(piece.In(p.Text), "(@"); ok && wasm.IsMetadata(name) {
				pos = min(pos, piece.Start)
			}
		}
		p.prepend(p.Chunk, pos, opening)
		p.editor.place(p.Chunk, p.tokens[s.token].End, closing)
	}
	return first
}

// balanced returns how many of the first instructions hold only whole blocks.
func balanced(instrs []wasm.Instr) (count int) {
	depth := 0
	for n, in := range instrs {
		if in.Op.Opens() {
			depth++
		} else if in.Op.Closes() {
			depth--
		}
		if depth < 0 {
			break
		} else if depth == 0 {
			count = n + 1
		}
	}
	return count
}
