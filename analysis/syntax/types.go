package syntax

import (
	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

// valueTypes and heapTypes map keywords to types.
var valueTypes, heapTypes = func() (values, heaps map[string]wasm.Type) {
	values, heaps = map[string]wasm.Type{}, map[string]wasm.Type{}
	for _, builtin := range wasm.Builtins {
		if builtin.Type.IsRef() {
			values[builtin.Shorthand], heaps[builtin.Name] = builtin.Type.OrNull(), builtin.Type
		} else {
			values[builtin.Name] = builtin.Type
		}
	}
	return values, heaps
}()

func (p *Parser) heapType() wasm.Type {
	if p.atIndex() {
		return wasm.RefTo(p.index(wasm.TypeSpace))
	}
	heap, ok := heapTypes[p.word()]
	if !ok || p.tok.Kind != Word {
		p.expected("a heap type, such as `func`, `any` or a type's name")
	}
	p.next()
	return heap
}

func (p *Parser) atRefType() bool {
	return p.atOpen("ref") || p.tok.Kind == Word && valueTypes[p.word()].IsRef()
}

func (p *Parser) refType() wasm.Type {
	if !p.atRefType() {
		p.expected("a reference type")
	}
	return p.valueType()
}

func (p *Parser) valueType() wasm.Type { return p.storageType(false) }

func (p *Parser) storageType(packed bool) wasm.Type {
	if p.open("ref") {
		nullable := p.keyword("null")
		heap := p.heapType()
		p.close()
		return heap.WithNull(nullable)
	}
	t, ok := valueTypes[p.word()]
	if !ok || p.tok.Kind != Word || t.IsPacked() && !packed {
		p.expected("a value type")
	}
	p.next()
	return t
}

// mutability reads (mut ...) around what inner reads, if it is there.
func (p *Parser) mutability(inner func()) bool {
	mutable := p.open("mut")
	inner()
	if mutable {
		p.close()
	}
	return mutable
}

// clauses reads the fields, parameters or locals that come next: each clause has
// one with a name, or any number without. They are numbered from n.
func (p *Parser) clauses(keyword string, n int, member func(n int, name string)) {
	for p.atOpen(keyword) {
		start := p.tok.Start
		p.next()
		if name, at := p.optionalName(); name != "" {
			p.declareMember(keyword, name, n, at)
			member(n, name)
			p.close()
			p.mark(wasm.MemberPart, n, start)
			n++
			continue
		}
		first := n
		for ; p.tok.Kind != Close; n++ {
			member(n, "")
		}
		if p.next(); n == first+1 && keyword == "field" {
			p.mark(wasm.MemberPart, first, start)
		}
	}
}

func (p *Parser) declareMember(keyword, name string, n int, at wasm.Span) {
	// The parameter names of a type field bind nothing, and may repeat.
	if first, taken := p.members[name]; taken && (p.f.Kind != TypeKind || keyword == "field") {
		earlier, _ := p.f.Find(0, wasm.MemberNamePart, uint32(first))
		p.report(diag.DuplicateName, at, "%s is declared twice", excerpt(at.In(p.text))).
			Note(wasm.Owner{}.At(earlier), "first declared here")
	} else {
		p.members[name] = n
	}
	p.markSpan(0, wasm.MemberNamePart, n, at)
}

// memberType reads and marks the type of member n.
func (p *Parser) memberType(n int, packed bool) wasm.Type {
	start := p.tok.Start
	t := p.storageType(packed)
	p.mark(wasm.MemberTypePart, n, start)
	return t
}

// variable reads a parameter or local, and keeps its name for messages.
func (p *Parser) variable(n int, name string) wasm.Type {
	if name != "" && p.f.Kind == FuncKind {
		p.f.Body.Names = append(p.f.Body.Names, wasm.Name{Index: wasm.Index(n), Text: name})
	}
	return p.memberType(n, false)
}

// signature reads parameters and results. Only those of a declaration may have names.
func (p *Parser) signature(declares bool) (params, results []wasm.Type) {
	p.types = p.types[:0]
	if declares {
		p.clauses("param", 0, func(n int, name string) { p.types = append(p.types, p.variable(n, name)) })
	} else {
		p.typeLists("param")
	}
	count := len(p.types)
	p.typeLists("result")
	if p.atOpen("param") || p.atOpen("type") {
		p.fail(diag.UnexpectedToken, p.tok.Span(), "(%s ...) is out of order: the type comes first, then parameters, then results", p.word())
	}
	return p.types[:count], p.types[count:]
}

func (p *Parser) typeLists(keyword string) {
	for p.open(keyword) {
		for p.tok.Kind != Close {
			p.types = append(p.types, p.valueType())
		}
		p.next()
	}
}

// typeUse reads a type index, an inline signature, or both. Its lists are scratch space.
func (p *Parser) typeUse(declares bool) (sig Signature, at wasm.Span) {
	start, before := p.tok.Start, p.prevEnd
	if p.open("type") {
		sig.Index = p.index(wasm.TypeSpace)
		p.close()
	}
	sig.Params, sig.Results = p.signature(declares)
	if p.prevEnd == before {
		return sig, span(before, before)
	}
	return sig, span(start, p.prevEnd)
}

// useType returns the symbolic index of the type that a type use stands for.
func (p *Parser) useType(sig Signature, at wasm.Span) wasm.Index {
	if sig.Index != 0 && len(sig.Params)+len(sig.Results) == 0 {
		return sig.Index
	}
	p.f.Signatures = append(p.f.Signatures, Signature{sig.Index, owned(sig.Params), owned(sig.Results)})
	return p.refer(Ref{Span: at, Value: uint32(len(p.f.Signatures) - 1), Space: wasm.TypeSpace, Form: BySignature})
}

func (p *Parser) blockType() wasm.Type {
	if p.tok.Kind != Open {
		return wasm.Void
	}
	switch sig, at := p.typeUse(false); {
	case sig.Index != 0 || len(sig.Params) > 0 || len(sig.Results) > 1:
		return wasm.BlockOf(p.useType(sig, at))
	case len(sig.Results) == 1:
		return sig.Results[0]
	}
	return wasm.Void
}

func (p *Parser) typeField() {
	def := &wasm.TypeDef{Name: p.f.Name}
	p.f.Type = def
	if p.open("sub") {
		def.Open = !p.keyword("final")
		for p.atIndex() {
			p.markSpan(0, wasm.SuperPart, len(def.Supers), p.tok.Span())
			def.Supers = append(def.Supers, p.index(wasm.TypeSpace))
		}
		p.compositeType(def)
		p.close()
	} else {
		p.compositeType(def)
	}
}

func (p *Parser) compositeType(def *wasm.TypeDef) {
	field := func(n int, name string) {
		f := wasm.Field{Name: name}
		f.Mutable = p.mutability(func() { f.Type = p.memberType(n, true) })
		def.Fields = append(def.Fields, f)
	}
	switch start := p.tok.Start; {
	case p.open("func"):
		params, results := p.signature(true)
		def.Kind, def.Params, def.Results = wasm.FuncKind, owned(params), owned(results)
		p.close()
	case p.open("struct"):
		def.Kind = wasm.StructKind
		p.clauses("field", 0, field)
		if p.tok.Kind != Close {
			p.expected("`(field` or `)`")
		}
		p.close()
	case p.open("array"):
		def.Kind = wasm.ArrayKind
		field(0, "")
		p.close()
		p.mark(wasm.MemberPart, 0, start)
	default:
		p.expected("`(func`, `(struct` or `(array`")
	}
}
