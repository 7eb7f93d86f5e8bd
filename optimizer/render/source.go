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
	body    *wasm.Body
	tokens  []token
	places  []placed
	placeOf []int32 // by instruction
	first   int     // the first token of the code
	parent  int32   // of the next token
	listed  []remark
	open    []int
	lexed   []int32 // the instructions that are not part of a run
	near    []int32 // the first token in or after each stretch of the text
}

// token is one of the lexer's, or a run of flat instructions that stay.
type token struct {
	wasm.Span
	Kind    syntax.TokenKind
	keyword uint32 // where that of an opening parenthesis starts; otherwise Start
	partner int32  // of a parenthesis
	parent  int32  // the parenthesis around it, or none
	owner   int32  // the instruction that it is written for, or none
}

const none = -1

// placed says where an instruction is, by tokens.
type placed struct {
	head, headEnd int // its name and immediates; a folded end has none
	runs          int // where it takes effect: a folded instruction runs at its closing parenthesis
	opener        int // of an end: its block's instruction
	folded        bool
}

const stretch = 32

// read makes s that of a body, reusing its memory. Unless f is nil, the flat code that stays is not lexed.
func (s *source) read(chunk document.Chunk, body *wasm.Body, f *fates) {
	s.Chunk, s.body = chunk, body
	s.tokenize(f)
	s.near = slab.Emptied(s.near, len(chunk.Text)/stretch+1)
	for t := range s.tokens {
		for len(s.near)*stretch <= int(s.tokens[t].Start) {
			s.near = append(s.near, int32(t))
		}
	}
	for _, i := range s.lexed {
		s.place(s.at(int(i)), int(i), &body.Instrs[i])
	}
	s.first = len(s.tokens) - 1
	for n := range s.places {
		s.first = min(s.first, s.places[n].head)
	}
}

// tokenize makes one token of a flat instruction that stays, and of a run of untouched ones, and places those.
// A block starts a new run, since code after its end is indented as it is.
func (s *source) tokenize(f *fates) {
	const tokensPerInstr = 4
	count := len(s.body.Instrs)
	s.parent, s.lexed, s.open = none, slab.Emptied(s.lexed, count), s.open[:0]
	s.tokens, s.places, s.placeOf = slab.Emptied(s.tokens, tokensPerInstr*count), slab.Emptied(s.places, count), slab.Emptied(s.placeOf, count)[:count]
	pos, afterFlat := s.Span.Start, false
	for i := range s.body.Instrs {
		in := &s.body.Instrs[i]
		flat := f != nil && f.stays[i] && s.isFlat(in)
		switch {
		case !flat:
			s.places, s.lexed = append(s.places, placed{opener: none}), append(s.lexed, int32(i))
		case afterFlat && f.untouched[i-1] && f.untouched[i] && !in.Op.Opens():
			pos, s.tokens[len(s.tokens)-1].End = in.Origin.End, in.Origin.End
		default:
			if !afterFlat {
				s.lex(pos, in.Origin.Start)
			}
			t := len(s.tokens)
			s.newToken(syntax.Word, in.Origin, in.Origin.Start).owner = int32(i)
			pos, s.places = in.Origin.End, append(s.places, placed{head: t, headEnd: t + 1, runs: t, opener: none})
		}
		if s.placeOf[i], afterFlat = int32(len(s.places)-1), flat; in.Op.Opens() {
			s.open = append(s.open, i)
		} else if last := len(s.open) - 1; in.Op.Closes() && last >= 0 {
			s.at(i).opener, s.open = s.open[last], s.open[:last]
		}
	}
	s.lex(pos, s.Span.End)
}

// isFlat holds only in functions, where no token lies between two flat instructions in a row.
func (s *source) isFlat(in *wasm.Instr) bool {
	first := s.Text[in.Origin.Start]
	return s.Kind == syntax.FuncKind && first != '(' && first != ')'
}

func (s *source) lex(start, end uint32) {
	for t := range syntax.Tokens(s.Text, wasm.Span{Start: start, End: end}) {
		switch n, added := int32(len(s.tokens)), s.newToken(t.Kind, t.Span(), t.Gap().End); t.Kind {
		case syntax.Open:
			s.parent = n
		case syntax.Close:
			opener := &s.tokens[s.parent]
			opener.partner, added.partner, added.parent, s.parent = n, s.parent, opener.parent, opener.parent
		}
	}
}

func (s *source) newToken(kind syntax.TokenKind, span wasm.Span, keyword uint32) *token {
	s.tokens = append(s.tokens, token{})
	t := &s.tokens[len(s.tokens)-1] // a whole value would be built aside and copied, which takes twice as long
	t.Span, t.Kind, t.keyword, t.partner, t.parent, t.owner = span, kind, keyword, none, s.parent, none
	return t
}

// at says where an instruction is. Those of a run share their place.
func (s *source) at(i int) *placed { return &s.places[s.placeOf[i]] }

// tokenAt returns the first token that starts at pos or later.
func (s *source) tokenAt(pos uint32) int {
	if int(pos)/stretch >= len(s.near) {
		return len(s.tokens)
	}
	n := int(s.near[pos/stretch])
	for n < len(s.tokens) && s.tokens[n].Start < pos {
		n++
	}
	return n
}

func (s *source) word(t int) string { return s.Text[s.tokens[t].keyword:s.tokens[t].End] }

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
func (s *source) headEnd(t int, in *wasm.Instr) uint32 {
	switch {
	case s.tokens[t].Kind != syntax.Open:
		return in.Origin.End
	case in.Op.Structural() || in.Op.Info().Form >= wasm.IndirectForm: // a parenthesis may not be an operand
		return s.Head(in.Origin).End
	}
	for s.tokens[t+1].partner == none {
		t++
	}
	return s.tokens[t].End
}

// headSpan returns an instruction's name and immediates, with its label's alias and without a parenthesis.
func (s *source) headSpan(i int) wasm.Span {
	p := s.at(i)
	return wasm.Span{Start: s.tokens[p.head].keyword, End: s.endOf(p.headEnd - 1)}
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
	return s.tokens[t].End
}

// extent returns the first token of the expression or block that an instruction finishes.
func (s *source) extent(i int) int {
	if opener := s.at(i).opener; opener != none {
		i = opener
	}
	return s.at(i).head
}

// gap returns what lies before a token.
func (s *source) gap(t int) wasm.Span {
	return wasm.Span{Start: s.tokens[t-1].End, End: s.tokens[t].Start}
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
		for next < len(s.body.Instrs)-1 && s.at(next).runs < t {
			next++
		}
		owner, previous := int(s.tokens[t].owner), int(s.tokens[t-1].owner)
		if s.tokens[t-1].Kind == syntax.Close && (previous == none || t > s.at(previous).headEnd) {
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
			case owner != none && s.at(owner).head < t && t < s.at(owner).headEnd:
				list = append(list, remark{piece, t, owner, inHead, false})
			case owner != none && s.at(owner).head == t && strings.HasPrefix(piece.In(s.Text), "(@") && wasm.IsMetadata(s.Text[piece.Start+2:]):
				list = append(list, remark{piece, t, owner, prefix, false})
			case ownLine:
				list = append(list, r)
			case t > s.first:
				list = append(list, remark{piece, t, max(previous, 0), after, false})
			}
		}
		blankLine(gap.End)
		if token := &s.tokens[t]; token.keyword > token.Start+1 {
			for piece := range syntax.Trivia(s.Text, wasm.Span{Start: token.Start + 1, End: token.keyword}) {
				list = append(list, remark{piece, t, next, above, false})
			}
		}
	}
	s.listed = list
	return list
}
