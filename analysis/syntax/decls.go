package syntax

import (
	"math/bits"
	"slices"

	"wattle/analysis/diag"
	"wattle/analysis/slab"
	"wattle/analysis/wasm"
	"wattle/analysis/words"
)

func (p *Parser) chunk() {
	for p.tok.Kind != Open && p.tok.Kind != EOF {
		if !p.f.Broken() {
			p.attempt(func() { p.expected("`(module` or a module field") })
		}
		p.next()
	}
	if p.tok.Kind != EOF {
		p.field()
		p.f.Span.End = uint32(p.prevEnd)
		p.tail()
	}
	p.annotationsUpTo(len(p.text))
}

func (p *Parser) field() {
	opener, keyword := p.tok, p.word()
	p.f.Span, p.f.Kind = opener.Span(), kindOf(keyword)
	if p.f.Kind == UnknownKind {
		p.guessKind()
	}
	p.annotationsUpTo(opener.Start)
	p.next()
	switch p.f.Kind {
	case RecKind:
		p.f.Uses |= wasm.GC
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
	if p.word() == "component" {
		p.fail(diag.UnexpectedToken, p.tok.Span(), "%s", diag.ComponentMessage)
	}
	meant := diag.Nearest(p.word(), slices.Values(fieldKeywords[1:]))
	ahead := p.lexer
	if ahead.next(); ahead.tok.Kind == ID {
		ahead.next()
	}
	if meant == "" && p.word() != "" && ahead.tok.Kind == Open && slices.Contains(definitionKeywords, ahead.word()) {
		meant = TypeKind.String()
	}
	if p.f.Kind = kindOf(meant); p.f.Broken() {
		return
	}
	if meant != "" {
		p.report(diag.UnexpectedToken, p.tok.Span(), "unknown field `%s`; did you mean `%s`?", p.word(), meant).
			Remedy(diag.Replace, wasm.Owner{}.At(span(p.tok.word, p.tok.End)), meant)
	} else {
		p.attempt(func() { p.expected("a module field, such as `(func` or `(type`") })
	}
}

func (p *Parser) name() {
	name, at := p.optionalName()
	p.f.Name, p.f.NameHash, p.f.Alias = name, words.HashOf(name), p.alias()
	p.markSpan(p.decl, wasm.NamePart, 0, at)
}

func (p *Parser) namedField() {
	switch p.f.Kind {
	case UnknownKind:
		panic(bailout{})
	case TypeKind:
		p.typeField()
	case ElemKind:
		p.declareNamed(wasm.ElemSpace)
		p.elemField()
	case DataKind:
		p.declareNamed(wasm.DataSpace)
		p.dataField()
	default:
		p.declareNamed(p.f.Kind.Space())
		p.inlineClauses()
		p.external()
	}
}

// declare adds a declaration. The pointer holds until the next one.
func (p *Parser) declare(space wasm.Space) *wasm.Item {
	p.f.Decls = append(p.f.Decls, Decl{Space: space})
	return &p.f.Decls[len(p.f.Decls)-1].Item
}

func (p *Parser) declareNamed(space wasm.Space) {
	*p.declare(space) = wasm.Item{Name: p.f.Name, Alias: p.f.Alias, Poppy: !p.rare.Profile.Empty()}
}

func (p *Parser) main() *Decl { return &p.f.Decls[p.decl] }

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
		p.markSpan(0, wasm.ImportPart, 0, opener.Span())
		p.main().Import = &wasm.Import{Module: p.externalName(), Name: p.externalName()}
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
	exact := p.main().Import != nil && p.main().Space == wasm.FuncSpace && p.open("exact")
	sig, at := p.typeUse(true)
	p.markSpan(p.decl, wasm.TypePart, 0, at)
	if p.main().Sig, p.main().Exact = p.useType(sig, at), exact; exact {
		p.f.Uses |= wasm.CustomDescriptors
		p.close()
	}
	if p.main().Import != nil || p.main().Space == wasm.TagSpace {
		return
	}
	if p.tok.Kind == Open && p.misplacesHeader() || p.tok.Kind == ID {
		p.expected("`(param`, `(result`, `(local` or an instruction")
	}
	p.endHeader()
	const bytesPerInstr = 10 // growing by steps would copy a large body five times over
	p.f.Body.Instrs = slab.Emptied(p.f.Body.Instrs, len(p.text)/bytesPerInstr)
	inline := len(sig.Params)
	if p.params = inline; sig.Index != 0 && inline+len(sig.Results) == 0 {
		p.params = -1
	}
	p.clauses("local", inline, func(name wasm.Name) { p.f.Body.Locals = append(p.f.Body.Locals, p.variable(name, true)) })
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
	read := func() { p.itemType(p.variableType) }
	if p.open("shared") {
		p.f.Uses |= wasm.SharedEverything
		p.main().Shared, p.main().Mutable = true, p.keyword("mut")
		read()
		p.close()
	} else {
		p.main().Mutable = p.mutability(read)
	}
	if p.main().Import == nil {
		p.endHeader()
		p.expression()
	}
}

// addressType reports whether one was written.
func (p *Parser) addressType() bool {
	p.main().Limits.Is64 = p.keyword("i64")
	return p.main().Limits.Is64 || p.keyword("i32")
}

func (p *Parser) limits() {
	start, limits := p.tok.Start, &p.main().Limits
	limits.Min = p.number(parseUnsigned, 64, "a size")
	if limits.HasMax = p.atNumber(); limits.HasMax {
		limits.Max = p.number(parseUnsigned, 64, "a size")
	}
	if p.main().Space == wasm.MemorySpace {
		p.main().Shared = p.keyword("shared")
		p.pageSize()
	}
	p.mark(wasm.LimitsPart, 0, start)
}

func (p *Parser) pageSize() {
	if !p.open("pagesize") {
		return
	}
	at, size := p.tok.Span(), p.number(parseUnsigned, 64, "a page size")
	if bits.OnesCount64(size) != 1 {
		p.fail(diag.LiteralRange, at, "a page size must be a power of two")
	}
	p.main().Limits.HasPageSize, p.main().Limits.PageSize = true, uint8(bits.TrailingZeros64(size))
	p.f.Uses |= wasm.CustomPageSizes
	p.close()
}

func (p *Parser) table() {
	if p.main().Shared = p.keyword("shared"); p.main().Shared {
		p.f.Uses |= wasm.SharedEverything
	}
	// The proposal's tests allow no address type between shared and inline elements.
	if sized := p.addressType() && p.main().Shared; !sized && p.main().Import == nil && p.atRefType() {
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
	if p.main().Import == nil && p.tok.Kind == Open {
		p.pageSize()
		p.inlineData()
	} else {
		p.limits()
	}
}
