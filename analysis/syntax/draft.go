package syntax

import (
	"slices"
	"strings"

	"wattle/analysis/diag"
	"wattle/analysis/slab"
	"wattle/analysis/wasm"
)

// Draft is a field as an editor needs it: read past its syntax errors, and with the places of its locals and labels.
//
// Its body is well nested. An instruction that cannot be read is a hole: an unreachable
// with that text as its origin, after which the stack is unknown.
type Draft struct {
	*Field
	Inner []InnerRef // in the order of the text
}

// InnerRef is a mention of a local or a label.
type InnerRef struct {
	// Its Value is wasm.Unresolved if there is no such thing. That of a label is the depth of its
	// block, where the function is 0. That of a local's name does not count unwritten parameters.
	Ref
	Op     wasm.Op // that uses a local
	Before int     // how many instructions had been emitted
}

// Draft reads f again. What it declares stays as other fields know it.
func (f *Field) Draft() *Draft {
	d := ReadDraft(f.Text)
	d.Decls, d.Type = f.Decls, f.Type
	return d
}

// ReadDraft reads one chunk.
func ReadDraft(text string) *Draft {
	const mostMends = 8
	for mended, mends := text, 0; ; mends++ {
		p := &Parser{draft: &Draft{}}
		p.reset(mended)
		p.f.Body.Instrs = make([]wasm.Instr, 0, len(text)/12) // dense code has about as many
		if !p.attempt(p.chunk) && p.f.Kind == FuncKind && len(p.f.Body.Instrs) == 0 && mends < mostMends {
			if at, found := p.brokenClause(); found {
				mended = mended[:at.Start] + strings.Repeat(" ", int(at.End-at.Start)) + mended[at.End:]
				continue
			}
		}
		p.orderMarks()
		p.f.Text, p.f.Rare, p.draft.Field = text, nothingRare, &p.f
		return p.draft
	}
}

// brokenClause returns the clause or token before a function's code at which reading has stopped.
func (p *Parser) brokenClause() (at wasm.Span, found bool) {
	stop, depth := p.tok.Start, 0
	for l := newLexer(p.text, int(p.f.Span.Start)); ; {
		l.next()
		if depth > 0 && (l.tok.Kind == EOF || startsCode(&l) || l.tok.Kind == Open && slices.Contains(signatureClauses, l.word())) {
			return span(int(at.Start), l.prevEnd), true
		}
		if depth == 0 {
			at = l.tok.Span()
		}
		if depth += l.tok.Nesting(); depth < 0 || l.tok.Kind == EOF {
			return at, false
		}
		if depth == 0 && l.tok.End > stop {
			return span(int(at.Start), l.tok.End), true
		}
	}
}

var (
	signatureClauses = []string{"param", "result", "local"}
	immediateClauses = slices.Concat([]string{"type", "param", "result", "ref", "exact", "shared", "tuple", "on"}, wasm.CatchKeywords)
)

// note records the local or label that comes next, if this is a draft.
func (p *Parser) note(space wasm.Space, op wasm.Op) {
	if p.draft != nil && p.atIndex() {
		p.draft.Inner = slab.Append(p.draft.Inner, InnerRef{p.innerRef(space), op, len(p.f.Body.Instrs)})
	}
}

func (p *Parser) innerRef(space wasm.Space) Ref {
	ref := Ref{Span: p.tok.Span(), Space: space, Value: uint32(wasm.Unresolved)}
	if p.tok.Kind == ID {
		find := p.members.Of
		if space == wasm.LabelSpace {
			find = p.depthOf
		}
		if n, declared := find(NameOf(p.word())); declared {
			ref.Value = uint32(n)
		}
		return ref
	}
	ref.Form = ByNumber
	switch n, status := parseUnsigned(p.word(), 26); {
	case status != numberOK:
	case space == wasm.LocalSpace:
		ref.Value = uint32(n)
	case int(n) <= p.depth:
		ref.Value = uint32(p.depth - int(n))
	}
	return ref
}

// draftExpression reads an expression, or one folded instruction, whatever errors it has.
func (p *Parser) draftExpression(folded bool) {
	for first := true; p.tok.Kind != EOF && (len(p.frames) > 0 || first || !folded); first = false {
		if p.depth > diag.MaxNesting {
			break
		}
		if len(p.frames) > 0 || p.tok.Kind != Close {
			p.draftStep()
		} else if !p.skipsSurplus() {
			break
		}
	}
	for len(p.frames) > 0 {
		p.abandon()
	}
	end := p.tok.Span()
	if folded {
		end = span(p.prevEnd-1, p.prevEnd)
	}
	p.emit(wasm.Instr{Op: wasm.OpEnd, Origin: end})
}

// skipsSurplus passes over parentheses that would end a function before the rest of its code.
func (p *Parser) skipsSurplus() bool {
	ahead := p.lexer
	for ahead.tok.Kind == Close {
		ahead.next()
	}
	if p.f.Kind != FuncKind || ahead.tok.Kind == EOF {
		return false
	}
	p.lexer = ahead
	return true
}

func (p *Parser) draftStep() {
	first, frames, depth, state := p.tok, len(p.frames), p.depth, inFlatBlock
	if frames > 0 {
		state = p.top().state
	}
	if p.attempt(p.step) {
		return
	}
	op, known := wasm.Lookup(first.Word(p.text))
	if first.Kind == Close || first.Kind == Word && known && state > inArm {
		p.abandon()
		return
	}
	p.frames = p.frames[:min(frames, len(p.frames))]
	p.seek(first.Start)
	p.next()
	label, _ := p.optionalName()
	p.skipImmediates()
	hole := wasm.Instr{Op: wasm.OpUnreachable, Origin: span(first.Start, p.prevEnd)}
	switch {
	case p.depth < depth:
		p.emit(wasm.Instr{Op: wasm.OpEnd, Origin: first.Span()})
	case known && op.Opens():
		hole.Op, hole.A = op, uint32(wasm.ListOf(wasm.Unresolved))
		p.openVaguely(hole, label, first.Kind == Open)
	case first.Kind == Open && (frames == 0 || p.top().state == state):
		p.frames = append(p.frames, frame{state: inOperands, instr: hole})
	default:
		p.emit(hole)
	}
}

// skipImmediates goes on to the next thing that can be code.
func (p *Parser) skipImmediates() {
	for depth := 0; p.tok.Kind != EOF && !startsCode(&p.lexer); p.next() {
		if depth += p.tok.Nesting(); depth < 0 || p.tok.Kind == Open && !slices.Contains(immediateClauses, p.word()) {
			return
		}
	}
}

// openVaguely opens a block whose type could not be read.
func (p *Parser) openVaguely(in wasm.Instr, label string, folded bool) {
	p.frames = append(p.frames, frame{state: inFlatBlock, instr: in, label: label})
	switch {
	case folded && in.Op == wasm.OpIf:
		p.top().state = inCondition
		return
	case folded:
		p.top().state = inFoldedBlock
	}
	p.enterBlock(p.top())
}

// abandon ends the innermost construct, or the condition of an if, before the current token.
func (p *Parser) abandon() {
	switch top, end := p.top(), uint32(p.tok.Start); top.state {
	case inCondition:
		p.enterBlock(top)
		top.state = betweenArms
	case inOperands:
		top.instr.Origin.End = end
		p.emit(top.instr)
		p.frames = p.frames[:len(p.frames)-1]
	default:
		if top.state != inFlatBlock {
			p.f.Body.Instrs[top.opener].Origin.End = end
		}
		p.emit(wasm.Instr{Op: wasm.OpEnd, Origin: wasm.Span{Start: end, End: end}})
		p.leaveBlock()
	}
}

// Literal returns the bits of an integer or a float of the given size.
func Literal(word string, size int, float bool) (bits uint64, ok bool) {
	parse := parseInteger
	if float {
		parse = parseFloat
	}
	bits, status := parse(word, size)
	return bits, status == numberOK
}
