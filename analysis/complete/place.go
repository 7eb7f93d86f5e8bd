package complete

import (
	"slices"
	"strings"

	"wattle/analysis/snapshot"
	"wattle/analysis/symbol"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// place is what the text before the cursor says. What follows it is often not written yet.
type place struct {
	*symbol.Reading
	before     string // the chunk up to the word
	word       string // as far as the cursor
	afterParen bool   // the word is the keyword of a list
	closed     bool   // the editor has put a closing parenthesis after it
	previous   syntax.Token
	lists      []list // those around the word, the module first
}

// list is an open pair of parentheses.
type list struct {
	keyword string
	head    string // the keyword, or else the last flat instruction
	clause  string // the last list inside it
	start   uint32 // of the head
}

func (l *list) isInFlatInstruction() bool { return l.head != l.keyword && l.head != "" }

func placeAt(s *snapshot.Snapshot, offset int) (*place, bool) {
	r := symbol.At(s, offset)
	if r.Index > 0 && cutOff(r, offset) {
		r = symbol.At(s, r.Offset-1)
	}
	text := s.Doc.Slice(rangeOf(r.Offset, offset))
	p := &place{Reading: r, before: text, lists: []list{{keyword: "module", head: "module"}}}
	p.closed = s.Doc.Slice(rangeOf(offset, min(offset+1, s.Doc.Size()))) == ")" && !lacksCloser(r)
	for token := range syntax.Tokens(text, wasm.Span{End: uint32(len(text))}) {
		switch word := token.Word(text); {
		case token.End == len(text) && (token.Kind == syntax.Bad || token.Kind == syntax.String):
			return nil, false
		case token.End == len(text) && token.Kind != syntax.Close, token.Kind == syntax.Open && word == "" && strings.TrimSpace(text[token.End:]) == "":
			p.before, p.word, p.afterParen = text[:len(text)-len(word)], word, token.Kind == syntax.Open
			return p, true
		default:
			p.read(token, word)
		}
	}
	for comment := range syntax.Trivia(text, wasm.Span{Start: uint32(p.previous.End), End: uint32(len(text))}) {
		if int(comment.End) == len(text) && text[comment.Start] == ';' {
			return nil, false
		}
	}
	return p, true
}

func depthAfter(text string) (depth int) {
	for token := range syntax.Tokens(text, wasm.Span{End: uint32(len(text))}) {
		depth += token.Nesting()
	}
	return depth
}

// lacksCloser reports whether a chunk has too few closing parentheses, so that one at the cursor belongs to an outer list.
func lacksCloser(r *symbol.Reading) bool {
	doc, depth := r.Snapshot.Doc, depthAfter(r.Text)
	if r.Kind == syntax.ModuleKind || r.Kind == syntax.RecKind {
		depth--
	}
	if r.Index == doc.Len()-1 && doc.Chunk(0).Kind == syntax.ModuleKind {
		depth++
	}
	return depth > 0
}

// cutOff reports whether an offset at the start of a chunk is indented as part of the
// field before it, which is not closed. That is so of "(global" on its way to global.get.
func cutOff(r *symbol.Reading, offset int) bool {
	previous, pos := r.Snapshot.Doc.Chunk(r.Index-1), r.Pos(offset)
	if pos > r.Keyword().End || !previous.Broken() {
		return false
	}
	outer, _ := syntax.Indentation(previous.Text, int(previous.Span.Start))
	inner, startsLine := syntax.Indentation(r.Text, int(min(pos, r.Span.Start)))
	return depthAfter(previous.Text) > 0 && (inner > outer || !startsLine)
}

func (p *place) read(token syntax.Token, word string) {
	_, isInstr := wasm.Lookup(word)
	switch top := p.top(); token.Kind {
	case syntax.Open:
		if top.clause = word; isInstr && !slices.Contains(wasm.CatchKeywords, word) {
			top.head = ""
		}
		p.lists = append(p.lists, list{keyword: word, head: word, start: uint32(token.Start)})
	case syntax.Close:
		p.lists = p.lists[:max(len(p.lists)-1, 1)]
	case syntax.Word:
		if isInstr && len(p.lists) > 1 {
			top.head, top.clause, top.start = word, "", uint32(token.Start)
		}
	}
	p.previous = token
}

func (p *place) top() *list { return &p.lists[len(p.lists)-1] }

func (p *place) parent() string { return p.lists[max(len(p.lists)-2, 0)].keyword }

// start returns where the word starts, with its parenthesis.
func (p *place) start() uint32 {
	if p.afterParen {
		return uint32(strings.LastIndexByte(p.before, '('))
	}
	return uint32(len(p.before))
}

// probe reads the text as if it ended with a word at the cursor. So the parser says what may stand there.
func (p *place) probe(word string) *syntax.Draft {
	open := len(p.lists) - 1
	if p.afterParen {
		open++
	}
	return syntax.ReadDraft(p.before + " " + word + strings.Repeat(")", open))
}

// openBlocks returns the openers of the blocks around an instruction of a draft, the innermost last.
func openBlocks(d *syntax.Draft, at int) (open []*wasm.Instr) {
	for n := range d.Body.Instrs[:at] {
		if in := &d.Body.Instrs[n]; in.Op.Opens() {
			open = append(open, in)
		} else if in.Op.Closes() && len(open) > 0 {
			open = open[:len(open)-1]
		}
	}
	return open
}
