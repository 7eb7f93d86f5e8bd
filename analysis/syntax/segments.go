package syntax

import "wattle/analysis/wasm"

func (p *Parser) elemField() {
	elem := p.main()
	bareIndices := false
	if p.keyword("declare") {
		elem.Mode = wasm.Declarative
	} else if p.tok.Kind == Open && !p.atOpen("ref") {
		bareIndices = !p.atOpen("table")
		p.placement(wasm.TableSpace)
	}
	if p.atRefType() {
		p.itemType(p.refType)
		p.endHeader()
		p.elementExpressions()
		return
	}
	if !p.keyword("func") && !bareIndices {
		p.expected("`func` or a reference type")
	}
	elem.Type = wasm.Func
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
		p.foldedExpression()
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

// dataStrings reads the strings of a data segment, and returns their span.
func (p *Parser) dataStrings() wasm.Span {
	start := p.tok.Start
	for p.tok.Kind != Close {
		if p.tok.Kind != String {
			p.expected("a string or `)`")
		}
		p.next()
	}
	return span(start, p.tok.Start)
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
	zero, _ := wasm.Lookup(owner.Limits.Address().Builtin().Name + ".const")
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
		return p.elementIndices()
	})
}

func (p *Parser) inlineData() {
	p.inlineSegment(wasm.DataSpace, func() uint64 {
		const pageSize = 1 << 16
		var size uint64
		for token := range Tokens(p.text, p.dataStrings()) {
			size += uint64(len(unquote(token.Word(p.text))))
		}
		return (size + pageSize - 1) / pageSize
	})
}
