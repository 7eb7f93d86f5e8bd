package syntax

import (
	"wattle/analysis/diag"
	"wattle/analysis/slab"
	"wattle/analysis/wasm"
	"wattle/analysis/words"
)

// valueTypes and heapTypes map keywords to types.
var valueTypes, heapTypes = func() (values, heaps *words.Keywords[wasm.Type]) {
	values, heaps = words.NewKeywords[wasm.Type](len(wasm.Builtins)), words.NewKeywords[wasm.Type](len(wasm.Builtins))
	for _, builtin := range wasm.Builtins {
		if !builtin.Type.IsRef() {
			values.Add(builtin.Name, builtin.Type)
		} else if heaps.Add(builtin.Name, builtin.Type); builtin.Shorthand != "" {
			values.Add(builtin.Shorthand, builtin.Type.OrNull())
		}
	}
	return values, heaps
}()

func (p *Parser) heapType() (heap wasm.Type) {
	switch {
	case p.atIndex():
		return wasm.RefTo(p.index(wasm.TypeSpace))
	case p.open("exact"):
		heap = wasm.RefTo(p.index(wasm.TypeSpace)).Exact()
		p.exacts++
		p.close()
	case p.open("shared"):
		heap = p.abstractHeap().WithShared(true)
		p.close()
	default:
		heap = p.abstractHeap()
	}
	p.f.Uses |= heap.OrNull().Features()
	return heap
}

func (p *Parser) abstractHeap() wasm.Type {
	heap, ok := heapTypes.Find(p.word())
	if !ok || p.tok.Kind != Word {
		p.expected("a heap type, such as `func`, `any` or a type's name")
	}
	p.next()
	return heap
}

func (p *Parser) atRefType() bool {
	return p.atOpen("ref") || p.atOpen("shared") || p.tok.Kind == Word && (valueTypes.Of(p.word()).IsRef() || oldTypes[p.word()] != "")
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
	if p.open("shared") {
		t := valueTypes.Of(p.word())
		if !t.IsRef() || p.tok.Kind != Word {
			p.expected("a reference type, such as `anyref`")
		}
		p.next()
		p.close()
		p.f.Uses |= t.WithShared(true).Features()
		return t.WithShared(true)
	}
	t, ok := valueTypes.Find(p.word())
	if !ok {
		t, ok = p.oldType()
	}
	if !ok || p.tok.Kind != Word || t.IsPacked() && !packed {
		p.expected("a value type")
	}
	if t > wasm.F64 {
		p.f.Uses |= t.Features()
	}
	p.next()
	return t
}

// variableType reads the type of a local, a global or a pop, which in Binaryen may be a tuple.
func (p *Parser) variableType() wasm.Type {
	start := p.tok.Start
	if !p.atOpen("tuple") {
		return p.valueType()
	}
	p.next()
	elements := []wasm.Type{p.valueType(), p.valueType()}
	for p.tok.Kind != Close {
		elements = append(elements, p.valueType())
	}
	if p.next(); len(elements) > diag.MaxValues {
		p.fail(diag.TooLarge, span(start, p.prevEnd), "a tuple can have at most %d elements", diag.MaxValues)
	}
	p.f.Uses |= wasm.Tuples
	return wasm.ListOf(p.useType(Signature{Results: elements, Tuple: true}, span(start, p.prevEnd)))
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
func (p *Parser) clauses(keyword string, n int, member func(wasm.Name)) {
	for p.atOpen(keyword) {
		start := p.tok.Start
		p.next()
		name, at := p.optionalName()
		if alias := p.alias(); name != "" || alias != "" {
			p.declareMember(keyword, name, n, at)
			member(wasm.Name{Index: wasm.Index(n), Text: name, Alias: alias})
			p.close()
			p.mark(wasm.MemberPart, n, start)
			n++
			continue
		}
		first := n
		for ; p.tok.Kind != Close; n++ {
			member(wasm.Name{Index: wasm.Index(n)})
		}
		if p.next(); n == first+1 && keyword == "field" {
			p.mark(wasm.MemberPart, first, start)
		}
	}
}

func (p *Parser) declareMember(keyword, name string, n int, at wasm.Span) {
	// The parameter names of a type field bind nothing, and may repeat.
	if first := p.members.Add(name, words.HashOf(name), int32(n)); int(*first) != n && name != "" && (p.f.Kind != TypeKind || keyword == "field") {
		p.orderMarks()
		earlier, _ := p.f.Find(p.decl, wasm.MemberNamePart, uint32(*first))
		p.report(diag.DuplicateName, at, "%s is declared twice", excerpt(at.In(p.text))).
			Note(wasm.Owner{}.At(earlier), "first declared here")
	} else {
		*first = int32(n)
	}
	p.markSpan(p.decl, wasm.MemberNamePart, n, at)
}

// variable reads a parameter or local, and keeps its name.
func (p *Parser) variable(name wasm.Name, isLocal bool) (t wasm.Type) {
	if (name.Text != "" || name.Alias != "") && p.f.Kind != TypeKind && p.decl == 0 && p.main().Space == wasm.FuncSpace {
		p.f.Body.Names = slab.Append(p.f.Body.Names, name)
	}
	start := p.tok.Start
	if isLocal {
		t = p.variableType()
	} else {
		t = p.valueType()
	}
	p.mark(wasm.MemberTypePart, int(name.Index), start)
	return t
}

// signature reads parameters and results. Only those of a declaration may have names.
func (p *Parser) signature(declares bool) (params, results []wasm.Type) {
	first := p.tok
	if p.types = p.types[:0]; declares {
		p.clauses("param", 0, func(name wasm.Name) { p.types = append(p.types, p.variable(name, false)) })
	} else {
		p.typeLists("param")
	}
	count := len(p.types)
	if p.typeLists("result"); max(count, len(p.types)-count) > diag.MaxValues {
		p.fail(diag.TooLarge, first.Span(), "%s", diag.TooManyValuesMessage)
	}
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
	p.f.Signatures = append(p.f.Signatures, Signature{sig.Index, p.slabs.types.Clone(sig.Params), p.slabs.types.Clone(sig.Results), sig.Tuple})
	return p.refer(Ref{Span: at, Value: uint32(len(p.f.Signatures) - 1), Space: wasm.TypeSpace, Form: BySignature})
}

func (p *Parser) blockType() wasm.Type {
	if p.tok.Kind != Open {
		return wasm.Void
	}
	switch sig, at := p.typeUse(false); {
	case sig.Index != 0 || len(sig.Params) > 0 || len(sig.Results) > 1:
		if len(sig.Params) > 0 || len(sig.Results) > 1 {
			p.f.Uses |= wasm.MultiValue
		}
		return wasm.ListOf(p.useType(sig, at))
	case len(sig.Results) == 1:
		return sig.Results[0]
	}
	return wasm.Void
}
