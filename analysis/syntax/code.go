package syntax

import (
	"slices"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
	"wattle/analysis/words"
)

// frame is a construct that is open in a body.
type frame struct {
	state    frameState
	instr    wasm.Instr // waits here while folded operands come first
	arm      wasm.Op    // what started the current arm
	opener   int        // where a block's instruction was emitted
	label    string
	shadowed int32 // the depth of an outer block with the same label, or 0
}

type frameState uint8

const (
	inFlatBlock   frameState = iota // until end
	inFoldedBlock                   // until )
	inArm                           // of a folded if or try, until )
	inOperands                      // of a folded instruction
	inCondition                     // of a folded if, until (then
	betweenArms
)

func (p *Parser) emit(in wasm.Instr) { p.f.Body.Instrs = append(p.f.Body.Instrs, in) }

func (p *Parser) top() *frame { return &p.frames[len(p.frames)-1] }

func (p *Parser) push(state frameState) *frame {
	p.frames = append(p.frames, frame{})
	p.top().state = state
	return p.top()
}

// expression reads instructions up to the parenthesis that ends them, and leaves that.
func (p *Parser) expression() {
	if p.draft != nil {
		p.draftExpression(false)
		return
	}
	for len(p.frames) > 0 || p.tok.Kind != Close {
		p.step()
	}
	p.emit(wasm.Instr{Op: wasm.OpEnd, Origin: p.tok.Span()})
}

// foldedExpression reads one folded instruction as a whole expression.
func (p *Parser) foldedExpression() {
	if p.draft != nil {
		p.draftExpression(true)
		return
	}
	for p.step(); len(p.frames) > 0; {
		p.step()
	}
	p.emit(wasm.Instr{Op: wasm.OpEnd, Origin: span(p.prevEnd-1, p.prevEnd)})
}

func (p *Parser) step() {
	state := inFlatBlock
	if len(p.frames) > 0 {
		state = p.top().state
	}
	switch kind := p.tok.Kind; {
	case kind == Word && state <= inArm:
		p.flat()
	case kind == Close:
		p.closeFrame()
	case state == betweenArms:
		p.foldedArm()
	case state == inCondition && p.open("then"):
		p.enterBlock(p.top())
		p.top().state = inArm
	case kind == Open:
		p.folded()
	case state <= inArm:
		p.expected("an instruction")
	default:
		p.expected("an operand in parentheses, or `)`")
	}
}

func (p *Parser) op() wasm.Op {
	op, ok := wasm.Lookup(p.word())
	if !ok {
		return p.oldInstruction()
	}
	return op
}

func continuesBlock(op wasm.Op) bool { return op.Continues() || op.Closes() }

// instruction reads the name and immediates of op into in, and returns a block's label.
func (p *Parser) instruction(op wasm.Op, in *wasm.Instr) (label string) {
	*in = wasm.Instr{Op: op, Origin: p.tok.Span()}
	if p.seen < len(p.between.annotations) {
		p.annotate(in)
	}
	if op == wasm.OpPop {
		p.pop(in)
		return ""
	}
	p.next()
	info := op.Info()
	if p.f.Uses |= info.Feature; info.Form != wasm.PlainForm || info.Ordered {
		if op.Opens() {
			label = p.blockLabel(in)
		}
		p.immediates(info, in)
		in.Origin.End = uint32(p.prevEnd)
	}
	return label
}

func (p *Parser) blockLabel(in *wasm.Instr) string {
	label, _ := p.optionalName()
	if label != "" {
		p.f.Body.Notes = append(p.f.Body.Notes, wasm.Note{At: in.Origin.Start, Kind: wasm.LabelNote, Text: label})
	}
	if alias := p.alias(); alias != "" {
		p.f.Body.Notes = append(p.f.Body.Notes, wasm.Note{At: in.Origin.Start, Kind: wasm.AliasNote, Text: alias})
	}
	return label
}

func (p *Parser) flat() {
	op := p.op()
	if continuesBlock(op) {
		p.flatArm(op)
		return
	}
	if op.Opens() {
		top := p.push(inFlatBlock)
		top.label = p.instruction(op, &top.instr)
		p.enterBlock(top)
		return
	}
	// It is read into its place, which saves a copy of each instruction.
	code := slices.Grow(p.f.Body.Instrs, 1)
	code = code[:len(code)+1]
	p.instruction(op, &code[len(code)-1])
	p.f.Body.Instrs = code
}

func (p *Parser) folded() {
	op := p.op()
	if continuesBlock(op) {
		p.expected("an instruction")
	}
	top := p.push(inOperands)
	switch top.label = p.instruction(op, &top.instr); {
	case op == wasm.OpIf:
		top.state = inCondition
	case op == wasm.OpTry:
		if !p.open("do") {
			p.expected("`(do`")
		}
		top.state = inArm
		p.enterBlock(top)
	case op.Opens():
		top.state = inFoldedBlock
		p.enterBlock(top)
	}
}

func (p *Parser) enterBlock(f *frame) {
	if p.depth == diag.MaxNesting && p.draft == nil {
		p.fail(diag.TooLarge, f.instr.Origin, "%s", diag.TooDeepMessage)
	}
	f.arm, f.opener = f.instr.Op, len(p.f.Body.Instrs)
	p.emit(f.instr)
	p.depth++
	if f.label != "" {
		depth := p.labelled(f.label)
		f.shadowed, *depth = *depth, int32(p.depth)
	}
}

// labelled returns where the depth of the innermost block with a label is kept. It is 0 if none is open.
func (p *Parser) labelled(label string) *int32 { return p.labels.Add(label, words.HashOf(label), 0) }

func (p *Parser) leaveBlock() {
	if f := p.top(); f.label != "" {
		*p.labelled(f.label) = f.shadowed
	}
	p.depth--
	p.frames = p.frames[:len(p.frames)-1]
}

func (p *Parser) flatArm(op wasm.Op) {
	if len(p.frames) == 0 || p.top().state != inFlatBlock || !op.Follows(p.top().arm) {
		p.fail(diag.UnexpectedToken, p.tok.Span(), "no open block can take this `%s`", op)
	}
	label := p.top().label
	if p.top().arm = op; op == wasm.OpEnd || op == wasm.OpDelegate {
		p.leaveBlock()
	}
	var in wasm.Instr
	p.instruction(op, &in)
	if p.tok.Kind == ID && op != wasm.OpCatch && op != wasm.OpDelegate {
		if NameOf(p.word()) != label {
			p.fail(diag.LabelMismatch, p.tok.Span(), "%s is not the label of the block that this `%s` belongs to", excerpt(p.word()), op)
		}
		in.Origin.End = uint32(p.tok.End)
		p.next()
	}
	p.emit(in)
}

func (p *Parser) foldedArm() {
	top := p.top()
	op, _ := wasm.Lookup(p.word())
	if p.tok.Kind != Open || op == wasm.OpEnd || !op.Follows(top.arm) {
		p.expected("the next arm of the `" + top.instr.Op.String() + "`, or `)`")
	}
	opener := top.opener
	if top.arm, top.state = op, inArm; op == wasm.OpDelegate {
		p.leaveBlock()
	}
	var in wasm.Instr
	if p.instruction(op, &in); op == wasm.OpDelegate {
		p.close()
		p.close()
		in.Origin.End = uint32(p.prevEnd)
		p.f.Body.Instrs[opener].Origin.End = in.Origin.End
	}
	p.emit(in)
}

func (p *Parser) closeFrame() {
	switch top := p.top(); top.state {
	case inFlatBlock:
		p.fail(diag.UnexpectedToken, top.instr.Origin, "this `%s` has no `end`", top.instr.Op)
	case inCondition:
		p.expected("`(then`")
	case inArm:
		top.state = betweenArms
	case inOperands:
		top.instr.Origin.End = uint32(p.tok.End)
		p.emit(top.instr)
		p.frames = p.frames[:len(p.frames)-1]
	default:
		p.f.Body.Instrs[top.opener].Origin.End = uint32(p.tok.End)
		p.emit(wasm.Instr{Op: wasm.OpEnd, Origin: p.tok.Span()})
		p.leaveBlock()
	}
	p.next()
}
