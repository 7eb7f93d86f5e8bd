package syntax

import (
	"slices"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

func (p *Parser) typeField() {
	def := &wasm.TypeDef{Name: p.f.Name, Alias: p.f.Alias}
	p.f.Type = def
	hasSub := p.open("sub")
	if hasSub {
		def.Open = !p.keyword("final")
		for p.atIndex() {
			p.markSpan(0, wasm.SuperPart, len(def.Supers), p.tok.Span())
			def.Supers = append(def.Supers, p.index(wasm.TypeSpace))
		}
	}
	if def.Shared = p.open("shared"); def.Shared {
		p.f.Uses |= wasm.SharedEverything
		p.describedType(def)
		p.close()
	} else {
		p.describedType(def)
	}
	if hasSub {
		p.close()
	}
}

// describedType reads a composite type with the clauses before it. They once were written around it.
func (p *Parser) describedType(def *wasm.TypeDef) {
	var unclosed []wasm.Span
	clause := func(keyword string, part wasm.Part) wasm.Type {
		from := p.tok.Start
		if !p.open(keyword) {
			return wasm.Void
		}
		p.f.Uses |= wasm.CustomDescriptors
		target := wasm.RefTo(p.index(wasm.TypeSpace))
		if p.tok.Kind == Open {
			unclosed = append(unclosed, span(from, p.prevEnd))
		} else {
			p.close()
		}
		p.mark(part, 0, from)
		return target
	}
	def.Describes = clause("describes", wasm.DescribesPart)
	def.Descriptor = clause("descriptor", wasm.DescriptorPart)
	p.compositeType(def)
	for _, head := range slices.Backward(unclosed) {
		p.close()
		p.flaw(diag.OldSpelling, head, "this clause now stands before the struct, not around it").
			Remedy(diag.CloseEarly, wasm.Owner{}.At(span(int(head.End), p.prevEnd)), "")
	}
}

func (p *Parser) compositeType(def *wasm.TypeDef) {
	field := func(name wasm.Name) {
		if len(def.Fields) == diag.MaxFields {
			p.fail(diag.TooLarge, p.tok.Span(), "%s", diag.TooManyFieldsMessage)
		}
		f := wasm.Field{Name: name.Text, Alias: name.Alias}
		f.Mutable = p.mutability(func() {
			start := p.tok.Start
			f.Type = p.storageType(true)
			p.mark(wasm.MemberTypePart, int(name.Index), start)
		})
		def.Fields = append(def.Fields, f)
	}
	start := p.tok.Start
	switch {
	case p.open("func"):
		params, results := p.signature(true)
		def.Kind, def.Params, def.Results = wasm.FuncKind, p.slabs.types.Clone(params), p.slabs.types.Clone(results)
		if len(results) > 1 {
			p.f.Uses |= wasm.MultiValue
		}
	case p.open("struct"):
		def.Kind, p.f.Uses = wasm.StructKind, p.f.Uses|wasm.GC
		for p.clauses("field", 0, field); p.tok.Kind != Close; p.clauses("field", len(def.Fields), field) {
			p.bareField(func() { field(wasm.Name{Index: wasm.Index(len(def.Fields))}) })
		}
	case p.open("array"):
		def.Kind, p.f.Uses = wasm.ArrayKind, p.f.Uses|wasm.GC
		field(wasm.Name{})
	case p.open("cont"):
		def.Kind, p.f.Uses = wasm.ContKind, p.f.Uses|wasm.StackSwitching
		def.Function = wasm.RefTo(p.index(wasm.TypeSpace))
	default:
		p.expected("`(func`, `(struct` or `(array`")
	}
	p.close()
	if p.mark(wasm.CompositePart, 0, start); def.Kind == wasm.ArrayKind {
		p.mark(wasm.MemberPart, 0, start)
	}
}

// bareField reads a field that is only a type, as Binaryen allows.
func (p *Parser) bareField(read func()) {
	start := p.tok.Start
	if !p.atOpen("mut") && !p.atRefType() && (p.tok.Kind != Word || valueTypes.Of(p.word()) == wasm.Void) {
		p.expected("`(field` or `)`")
	}
	read()
	at := span(start, p.prevEnd)
	p.flaw(diag.UnexpectedToken, at, "a field is written in a clause, as in (field %s)", excerpt(at.In(p.text))).Remedy(diag.Wrap, wasm.Owner{}.At(at), "field")
}
