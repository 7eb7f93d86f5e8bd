package syntax

import (
	"strings"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

func (p *Parser) elemField() {
	elem := p.main()
	bareIndices := false
	if p.keyword("declare") {
		elem.Mode = wasm.Declarative
	} else if p.tok.Kind == Open && !p.atRefType() {
		bareIndices = !p.atOpen("table")
		p.placement(wasm.TableSpace)
	}
	if p.atRefType() {
		p.itemType(p.refType)
		p.endHeader()
		p.elementExpressions()
		return
	}
	switch {
	case p.keyword("func") || bareIndices:
	case p.atIndex():
		p.respell(diag.UnexpectedToken, p.tok.Span(), "func "+p.word(), "`func` must come before the functions of this segment")
	default:
		p.expected("`func` or a reference type")
	}
	elem.Type, elem.Indices = wasm.Func, true
	p.endHeader()
	p.elementIndices()
}

func (p *Parser) dataField() {
	if p.tok.Kind == Open {
		p.placement(wasm.MemorySpace)
	}
	p.endHeader()
	p.dataStrings()
}

// placement reads the table or memory of an active segment, and its offset.
func (p *Parser) placement(space wasm.Space) {
	segment := p.main()
	segment.Mode = wasm.Active
	if p.open(space.Keyword()) {
		p.target(space)
		p.close()
	} else {
		segment.Target, segment.Of = p.optionalIndex(space, false, int(p.f.Span.Start)), space
	}
	p.wrappedExpression("offset")
}

// wrappedExpression reads an expression in a clause, or one folded instruction that abbreviates it.
func (p *Parser) wrappedExpression(keyword string) {
	switch {
	case p.open(keyword):
		p.expression()
		p.close()
	case p.tok.Kind == Open:
		opener, before := p.tok.Span(), len(p.f.Body.Instrs)
		if p.foldedExpression(); len(p.f.Body.Instrs) > before+2 {
			p.flaw(diag.BinaryenCannotRead, opener, "Binaryen needs (%s ...) around an expression with operands", keyword).
				Remedy(diag.Wrap, wasm.Owner{}.At(span(int(opener.Start), p.prevEnd)), keyword)
		}
	default:
		p.expected("`(" + keyword + "` or a folded instruction")
	}
}

func (p *Parser) elementExpressions() (count uint64) {
	for ; p.tok.Kind != Close; count++ {
		p.wrappedExpression("item")
	}
	return count
}

func (p *Parser) elementIndices() (count uint64) {
	for ; p.tok.Kind != Close; count++ {
		at := p.tok.Span()
		p.emit(wasm.Instr{Op: wasm.OpRefFunc, A: uint32(p.index(wasm.FuncSpace)), Origin: at})
		p.emit(wasm.Instr{Op: wasm.OpEnd, Origin: at})
	}
	return count
}

func (p *Parser) dataStrings() {
	start := p.tok.Start
	for ; p.tok.Kind != Close; p.next() {
		if p.tok.Kind == String {
			continue
		}
		parts := adjacentStrings(p.word())
		if p.tok.Kind != Reserved || parts == nil {
			p.expected("a string or `)`")
		}
		p.respell(diag.UnexpectedToken, p.tok.Span(), strings.Join(parts, " "), "strings need a space between them")
	}
	p.f.Data = span(start, p.tok.Start)
}

// adjacentStrings splits a token that is nothing but strings.
func adjacentStrings(token string) (parts []string) {
	for token != "" {
		if token[0] != '"' {
			return nil
		}
		end, _ := scanString(token, 0)
		parts, token = append(parts, token[:end]), token[end:]
	}
	return parts
}

// inlineSegment declares the segment that fills a table or memory from offset 0,
// and sizes that to what contents returns.
func (p *Parser) inlineSegment(space wasm.Space, contents func() uint64) {
	opener := p.tok.Span()
	if !p.open(space.Keyword()) {
		p.expected("`(" + space.Keyword() + "`")
	}
	owner := *p.main()
	p.markSpan(len(p.f.Decls), wasm.NamePart, 0, opener)
	*p.declare(space) = wasm.Item{Mode: wasm.Active, Of: owner.Space, Target: Self, Type: owner.Type}
	zero := wasm.Named(owner.Limits.Address().Builtin().Name + ".const")
	p.emit(wasm.Instr{Op: zero, Origin: opener})
	p.emit(wasm.Instr{Op: wasm.OpEnd, Origin: opener})
	size, limits := contents(), &p.main().Limits
	limits.Min, limits.Max, limits.HasMax = size, size, true
	p.close()
}

func (p *Parser) inlineElem() {
	p.inlineSegment(wasm.ElemSpace, func() uint64 {
		if p.tok.Kind == Open {
			return p.elementExpressions()
		}
		if segment := &p.f.Decls[len(p.f.Decls)-1]; segment.Type == wasm.Func.OrNull() {
			segment.Type = wasm.Func // which keeps the encoding of Wasm 1.0
		}
		return p.elementIndices()
	})
}

func (p *Parser) inlineData() {
	p.inlineSegment(wasm.DataSpace, func() uint64 {
		p.dataStrings()
		pageSize := uint64(1) << p.main().Limits.PageBits()
		return (uint64(len(p.f.DataBytes())) + pageSize - 1) / pageSize
	})
}
