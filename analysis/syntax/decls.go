package syntax

import (
	"slices"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

func (p *Parser) chunk() {
	for p.tok.Kind != Open && p.tok.Kind != EOF {
		if !p.f.Broken() {
			p.attempt(func() { p.expected("`(module` or a module field") })
		}
		p.next()
	}
	if p.tok.Kind == EOF {
		return
	}
	p.field()
	p.f.Span.End = uint32(p.prevEnd)
	p.tail()
}

func (p *Parser) field() {
	opener, keyword := p.tok, p.word()
	p.f.Span, p.f.Kind = opener.Span(), kindOf(keyword)
	if p.f.Kind == UnknownKind {
		p.guessKind()
	}
	p.next()
	switch p.f.Kind {
	case RecKind:
		return
	case ImportKind:
		p.importField(opener)
	case ExportKind:
		p.exportField()
	case StartKind:
		p.declare(wasm.StartSpace)
		p.target(wasm.FuncSpace)
	default:
		p.name()
		if p.f.Kind == ModuleKind {
			return
		}
		p.namedField()
	}
	p.close()
}

// guessKind reads a misspelt field as the one that was meant, so that later indices hold.
func (p *Parser) guessKind() {
	meant := diag.Nearest(p.word(), slices.Values(fieldKeywords[1:]))
	if p.f.Kind = kindOf(meant); p.f.Broken() {
		return
	}
	if meant != "" {
		p.report(diag.UnexpectedToken, p.tok.Span(), "unknown field `%s`; did you mean `%s`?", p.word(), meant)
	} else {
		p.attempt(func() { p.expected("a module field, such as `(func` or `(type`") })
	}
}

func (p *Parser) name() {
	name, at := p.optionalName()
	p.f.Name = name
	p.markSpan(0, wasm.NamePart, 0, at)
}

func (p *Parser) namedField() {
	switch p.f.Kind {
	case UnknownKind:
		panic(bailout{})
	case TypeKind:
		p.typeField()
	case ElemKind:
		p.declare(wasm.ElemSpace).Name = p.f.Name
		p.elemField()
	case DataKind:
		p.declare(wasm.DataSpace).Name = p.f.Name
		p.dataField()
	default:
		p.declare(p.f.Kind.Space()).Name = p.f.Name
		p.inlineClauses()
		p.external()
	}
}

// declare adds a declaration. The pointer holds until the next one.
func (p *Parser) declare(space wasm.Space) *wasm.Item {
	p.f.Decls = append(p.f.Decls, Decl{Space: space})
	return &p.f.Decls[len(p.f.Decls)-1].Item
}

func (p *Parser) main() *Decl { return &p.f.Decls[0] }

// target reads the index that the field refers to.
func (p *Parser) target(space wasm.Space) {
	p.markSpan(0, wasm.TargetPart, 0, p.tok.Span())
	p.main().Target, p.main().Of = p.index(space), space
}

func (p *Parser) externalKind() wasm.Space {
	space := kindOf(p.word()).Space()
	if p.tok.Kind != Open || !space.External() {
		p.expected("`(func`, `(table`, `(memory`, `(global` or `(tag`")
	}
	p.next()
	return space
}

func (p *Parser) importNames(opener Token) *wasm.Import {
	p.markSpan(0, wasm.ImportPart, 0, opener.Span())
	return &wasm.Import{Module: p.externalName(), Name: p.externalName()}
}

func (p *Parser) importField(opener Token) {
	// Look past a mistake in the names, since what is imported matters more.
	from := &wasm.Import{}
	if !p.attempt(func() { from = p.importNames(opener) }) {
		for p.tok.Kind != Open && p.tok.Kind != EOF {
			p.next()
		}
	}
	item := p.declare(p.externalKind())
	p.name()
	item.Name, item.Import = p.f.Name, from
	p.external()
	p.close()
}

func (p *Parser) exportName() *wasm.Item {
	at := p.tok.Span()
	name := p.externalName()
	p.markSpan(len(p.f.Decls), wasm.NamePart, 0, at)
	export := p.declare(wasm.ExportSpace)
	export.Name = name
	return export
}

func (p *Parser) exportField() {
	p.exportName()
	p.target(p.externalKind())
	p.close()
}

func (p *Parser) inlineClauses() {
	for p.open("export") {
		export := p.exportName()
		export.Of, export.Target = p.main().Space, Self
		p.close()
	}
	if opener := p.tok; p.open("import") {
		p.main().Import = &wasm.Import{} // still an import if its names are broken
		p.main().Import = p.importNames(opener)
		p.close()
	}
}

// external reads the rest of a function, table, memory, global or tag.
func (p *Parser) external() {
	switch p.main().Space {
	case wasm.FuncSpace, wasm.TagSpace:
		p.function()
	case wasm.TableSpace:
		p.table()
	case wasm.MemorySpace:
		p.memory()
	default:
		p.global()
	}
}

func (p *Parser) function() {
	sig, at := p.typeUse(true)
	p.markSpan(0, wasm.TypePart, 0, at)
	p.main().Sig = p.useType(sig, at)
	if p.main().Import != nil || p.main().Space == wasm.TagSpace {
		return
	}
	if p.tok.Kind == Open && p.misplacesHeader() || p.tok.Kind == ID {
		p.expected("`(param`, `(result`, `(local` or an instruction")
	}
	p.endHeader()
	inline := len(sig.Params)
	if p.params = inline; sig.Index != 0 && inline+len(sig.Results) == 0 {
		p.params = -1
	}
	p.clauses("local", inline, func(n int, name string) { p.f.Body.Locals = append(p.f.Body.Locals, p.variable(n, name)) })
	p.expression()
}

// misplacesHeader reports whether a body starts with what was meant as part of the signature.
func (p *Parser) misplacesHeader() bool {
	if _, isInstr := wasm.Lookup(p.word()); isInstr || p.word() == "local" {
		return false
	}
	return diag.Nearest(p.word(), slices.Values([]string{"param", "result", "type", "import", "export"})) != ""
}

func (p *Parser) itemType(read func() wasm.Type) {
	start := p.tok.Start
	p.main().Type = read()
	p.mark(wasm.TypePart, 0, start)
}

func (p *Parser) global() {
	p.main().Mutable = p.mutability(func() { p.itemType(p.valueType) })
	if p.main().Import == nil {
		p.endHeader()
		p.expression()
	}
}

func (p *Parser) addressType() {
	p.main().Limits.Is64 = !p.keyword("i32") && p.keyword("i64")
}

func (p *Parser) limits() {
	start, limits := p.tok.Start, &p.main().Limits
	limits.Min = p.number(parseUnsigned, 64, "a size")
	if limits.HasMax = p.atNumber(); limits.HasMax {
		limits.Max = p.number(parseUnsigned, 64, "a size")
	}
	limits.Shared = p.main().Space == wasm.MemorySpace && p.keyword("shared")
	p.mark(wasm.LimitsPart, 0, start)
}

func (p *Parser) table() {
	p.addressType()
	if p.main().Import == nil && p.atRefType() {
		p.itemType(p.refType)
		p.inlineElem()
		return
	}
	p.limits()
	p.itemType(p.refType)
	if p.main().Import == nil && p.tok.Kind != Close {
		p.endHeader()
		p.expression()
	}
}

func (p *Parser) memory() {
	p.addressType()
	if p.main().Import == nil && p.atOpen("data") {
		p.inlineData()
	} else {
		p.limits()
	}
}
