package render

import (
	"cmp"
	"strings"

	"wattle/analysis/document"
	"wattle/analysis/slab"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// source relates the instructions of a body to the tokens that they are written with.
type source struct {
	document.Chunk
	body   *wasm.Body
	tokens []token
	instrs []placed
	first  int // the first token of the code
	listed []remark
	open   []int
	near   []int32 // the first token in or after each stretch of the text
}

type token struct {
	syntax.Token
	partner int32    // of a parenthesis
	parent  int32    // the parenthesis around it, or none
	owner   int32    // the instruction that it is written for, or none
	starts  [2]int32 // the instruction whose origin starts here, and the end that does; or none
}

const none = -1

// placed says where an instruction is, by tokens.
type placed struct {
	head, headEnd int // its name and immediates; a folded end has none
	runs          int // where it takes effect: a folded instruction runs at its closing parenthesis
	opener        int // of an end: its block's instruction
	folded        bool
}

const stretch = 16

// slotOf tells instructions apart that have the same origin, as an end may have.
func slotOf(op wasm.Op) int {
	if op == wasm.OpEnd {
		return 1
	}
	return 0
}

// read makes s that of a body, reusing its memory.
func (s *source) read(chunk document.Chunk, body *wasm.Body) {
	const tokensPerInstr = 4
	s.Chunk, s.body = chunk, body
	s.tokens, s.instrs = slab.Emptied(s.tokens, tokensPerInstr*len(body.Instrs)), slab.Emptied(s.instrs, len(body.Instrs))
	s.near = slab.Emptied(s.near, len(chunk.Text)/stretch+1)
	parent := int32(none)
	for t := range syntax.Tokens(chunk.Text, chunk.Span) {
		n := int32(len(s.tokens))
		for len(s.near)*stretch <= t.Start {
			s.near = append(s.near, n)
		}
		s.tokens = append(s.tokens, token{})
		own := &s.tokens[n] // a whole value would be built aside and copied, which takes twice as long
		own.Token, own.partner, own.parent, own.owner, own.starts[0], own.starts[1] = t, none, parent, none, none, none
		switch t.Kind {
		case syntax.Open:
			parent = n
		case syntax.Close:
			s.tokens[parent].partner, s.tokens[n].partner, s.tokens[n].parent = n, parent, s.tokens[parent].parent
			parent = s.tokens[parent].parent
		}
	}
	s.first = len(s.tokens) - 1
	open := s.open[:0]
	for i := range body.Instrs {
		in := &body.Instrs[i]
		s.instrs = append(s.instrs, placed{})
		s.place(&s.instrs[i], i, in)
		s.tokens[s.instrs[i].head].starts[slotOf(in.Op)] = int32(i)
		s.first = min(s.first, s.instrs[i].head)
		if s.instrs[i].opener = none; in.Op.Opens() {
			open = append(open, i)
		} else if in.Op.Closes() && len(open) > 0 {
			s.instrs[i].opener, open = open[len(open)-1], open[:len(open)-1]
		}
	}
	s.open = open
}

// tokenAt returns the first token that starts at pos or later.
func (s *source) tokenAt(pos uint32) int {
	if int(pos)/stretch >= len(s.near) {
		return len(s.tokens)
	}
	n := int(s.near[pos/stretch])
	for n < len(s.tokens) && s.tokens[n].Start < int(pos) {
		n++
	}
	return n
}

func (s *source) word(t int) string { return s.tokens[t].Word(s.Text) }

func (s *source) own(i, t int) {
	if s.tokens[t].owner = int32(i); s.tokens[t].partner != none {
		s.tokens[s.tokens[t].partner].owner = int32(i)
	}
}

func (s *source) place(p *placed, i int, in *wasm.Instr) {
	t := s.tokenAt(in.Origin.Start)
	p.head, p.headEnd, p.runs, p.folded = t, t, t, s.tokens[t].Kind == syntax.Open || s.tokens[t].Kind == syntax.Close
	if s.tokens[t].Kind == syntax.Close && s.word(int(s.tokens[t].partner)) == "item" {
		s.own(i, t)
	}
	// An end may be a parenthesis, and the offset of an inline segment is not written.
	if in.Op == wasm.OpEnd && s.word(t) != "end" || s.Kind != syntax.FuncKind && (s.word(t) == "elem" || s.word(t) == "data") {
		return
	}
	for end := s.headEnd(t, in); p.headEnd < len(s.tokens) && s.tokens[p.headEnd].Start < end; p.headEnd++ {
		s.own(i, p.headEnd)
	}
	switch {
	case !p.folded:
		p.runs = p.headEnd - 1
	case in.Op == wasm.OpIf || in.Op == wasm.OpTry:
		for p.runs = p.headEnd; s.word(p.runs) != "then" && s.word(p.runs) != "do"; {
			p.runs = int(s.tokens[p.runs].partner) + 1
		}
		s.own(i, p.runs)
	case in.Op == wasm.OpDelegate:
		p.runs = int(s.tokens[t].partner) + 1
	case in.Op.Structural():
		p.runs = p.headEnd - 1
	default:
		p.runs = int(s.tokens[t].partner)
	}
}

// headEnd returns where the name and immediates end, of an instruction that starts at token t.
func (s *source) headEnd(t int, in *wasm.Instr) int {
	switch {
	case s.tokens[t].Kind != syntax.Open:
		return int(in.Origin.End)
	case in.Op.Structural() || in.Op.Info().Form >= wasm.IndirectForm: // a parenthesis may not be an operand
		return int(s.Head(in.Origin).End)
	}
	for s.tokens[t+1].partner == none {
		t++
	}
	return s.tokens[t].End
}

// find returns the written instruction that another came from, or none. Most are where one would guess.
func (s *source) find(in *wasm.Instr, guess int) int {
	if in.Origin.Start == 0 {
		return none
	}
	if guess < len(s.instrs) && s.body.Instrs[guess].Origin.Start == in.Origin.Start && int(s.tokens[s.instrs[guess].head].starts[slotOf(in.Op)]) == guess {
		return guess
	}
	if i, ok := s.startingAt(in.Origin.Start, in.Op); ok {
		return i
	}
	return none
}

// startingAt returns the written instruction that starts at a position, and is an end if op is.
func (s *source) startingAt(start uint32, op wasm.Op) (int, bool) {
	t := s.tokenAt(start)
	if t == len(s.tokens) {
		return 0, false
	}
	i := s.tokens[t].starts[slotOf(op)]
	return int(i), i != none && s.body.Instrs[i].Origin.Start == start
}

// headSpan returns an instruction's name and immediates, with its label's alias and without a parenthesis.
func (s *source) headSpan(i int) wasm.Span {
	p := s.instrs[i]
	return wasm.Span{Start: s.tokens[p.head].Gap().End, End: s.endOf(p.headEnd - 1)}
}

// endOf returns the end of a token, or of the alias that goes with it.
func (s *source) endOf(t int) uint32 {
	if s.Annotated {
		for piece := range syntax.Trivia(s.Text, s.gap(t+1)) {
			if isAlias(piece.In(s.Text)) {
				return piece.End
			}
		}
	}
	return uint32(s.tokens[t].End)
}

// extent returns the first token of the expression or block that an instruction finishes.
func (s *source) extent(i int) int {
	if opener := s.instrs[i].opener; opener != none {
		i = opener
	}
	return s.instrs[i].head
}

// gap returns what lies before a token.
func (s *source) gap(t int) wasm.Span {
	return wasm.Span{Start: uint32(s.tokens[t-1].End), End: uint32(s.tokens[t].Start)}
}

func (s *source) startsLine(t int) bool { return hasBreak(s.gap(t).In(s.Text)) }

// indentOf returns the indentation of the line that holds a token.
func (s *source) indentOf(t int) string {
	line := s.Text[strings.LastIndexAny(s.Text[:s.tokens[t].Start], "\r\n")+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// margins returns the indentation of the body's outermost code, and one level of it.
func (s *source) margins() (margin, level string) {
	field := s.indentOf(0)
	if margin = s.indentOf(s.first); !s.startsLine(s.first) || len(margin) <= len(field) {
		level = cmp.Or(field[:min(len(field), 4)], "  ")
		return field + level, level
	}
	return margin, margin[len(field):]
}

// remark is a comment or an annotation in code, and the instruction that it belongs to.
type remark struct {
	wasm.Span
	next  int // the token after it
	instr int
	place remarkPlace
	leads bool // it goes above the whole statement that starts with its instruction
}

type remarkPlace uint8

const (
	above remarkPlace = iota
	blankAbove
	after
	prefix // code metadata, which must stay right before its instruction
	inHead
	alias // of a label, which is written wherever that is
)

// remarks lists those in the code, in order. One on a line of its own belongs to
// the code that runs next, and one that finishes a line to the code there.
// It may leave out those that belong to instructions which are settled. The list holds until the next call.
func (s *source) remarks(settled []bool) []remark {
	list, isSettled := s.listed[:0], func(i int) bool { return i == none || settled[i] }
	next := 0 // the first instruction that runs at the current token or later
	for t := s.first; t < len(s.tokens); t++ {
		for next < len(s.instrs)-1 && s.instrs[next].runs < t {
			next++
		}
		owner, previous := int(s.tokens[t].owner), int(s.tokens[t-1].owner)
		if s.tokens[t-1].Kind == syntax.Close && (previous == none || t > s.instrs[previous].headEnd) {
			previous = next - 1
		}
		if settled != nil && isSettled(next) && isSettled(owner) && isSettled(max(previous, 0)) && isSettled(int(s.tokens[t-1].owner)) {
			continue
		}
		gap, ownLine := s.gap(t), false
		pos := gap.Start
		blankLine := func(end uint32) {
			if space := s.Text[pos:end]; max(strings.Count(space, "\n"), strings.Count(space, "\r")) > 1 && t > s.first {
				list = append(list, remark{wasm.Span{Start: end, End: end}, t, next, blankAbove, false})
			}
		}
		for piece := range syntax.Trivia(s.Text, gap) {
			blankLine(piece.Start)
			ownLine, pos = ownLine || hasBreak(s.Text[pos:piece.Start]), piece.End
			switch r := (remark{piece, t, next, above, false}); {
			case t > s.first && isAlias(piece.In(s.Text)):
				list = append(list, remark{piece, t, int(s.tokens[t-1].owner), alias, false})
			case owner != none && s.instrs[owner].head < t && t < s.instrs[owner].headEnd:
				list = append(list, remark{piece, t, owner, inHead, false})
			case owner != none && s.instrs[owner].head == t && strings.HasPrefix(piece.In(s.Text), "(@") && wasm.IsMetadata(s.Text[piece.Start+2:]):
				list = append(list, remark{piece, t, owner, prefix, false})
			case ownLine:
				list = append(list, r)
			case t > s.first:
				list = append(list, remark{piece, t, max(previous, 0), after, false})
			}
		}
		blankLine(gap.End)
		for piece := range syntax.Trivia(s.Text, s.tokens[t].Gap()) {
			list = append(list, remark{piece, t, next, above, false})
		}
	}
	s.listed = list
	return list
}
