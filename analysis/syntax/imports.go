package syntax

import (
	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

func (p *Parser) importField(opener Token) {
	from, compact, empty := &wasm.Import{}, false, false
	// Look past a mistake in the names, since what is imported matters more.
	named := p.attempt(func() {
		from.Module = p.externalName()
		compact = p.atOpen("item")
		if empty = p.tok.Kind == Close || p.atUnnamedExternal(); !compact && !empty {
			from.Name = p.externalName()
		}
	})
	for !named && p.tok.Kind != Open && p.tok.Kind != EOF {
		p.next()
	}
	switch {
	case compact:
		p.compactImports(from.Module)
	case empty:
		p.emptyImports()
	default:
		p.imported(from, opener.Span())
	}
}

func (p *Parser) atUnnamedExternal() bool {
	ahead := p.lexer
	ahead.next()
	return p.tok.Kind == Open && kindOf(p.word()).Space().External() && ahead.tok.Kind != ID
}

// emptyImports reads a compact import with no items.
func (p *Parser) emptyImports() {
	p.flaw(diag.UnexpectedToken, p.tok.Span(), "an import has two names in quotes: that of a module, and that of what it exports").Unless = wasm.CompactImports
	if p.tok.Kind == Open {
		p.imported(&wasm.Import{}, wasm.Span{})
		p.f.Decls = p.f.Decls[:0]
	}
}

// imported reads what an import declares.
func (p *Parser) imported(from *wasm.Import, opener wasm.Span) {
	p.decl = len(p.f.Decls)
	p.members.Reset()
	p.markSpan(p.decl, wasm.ImportPart, 0, opener)
	p.declare(p.externalKind()).Import = from
	p.name()
	p.main().Name, p.main().Alias = p.f.Name, p.f.Alias
	p.external()
	p.close()
}

// compactImports reads items that each have a type, or that share the one after them.
func (p *Parser) compactImports(module string) {
	p.f.Uses |= wasm.CompactImports
	var sharing []*wasm.Import
	var openers []wasm.Span
	for opener := p.tok.Span(); p.open("item"); opener = p.tok.Span() {
		from := &wasm.Import{Module: module, Name: p.externalName(), Compact: true}
		if len(sharing) > 0 || len(p.f.Decls) == 0 && p.tok.Kind == Close {
			sharing, openers = append(sharing, from), append(openers, opener)
		} else {
			p.imported(from, opener)
		}
		p.close()
	}
	if len(sharing) == 0 {
		return
	}
	if p.tok.Kind == Open && kindOf(p.word()).Space().External() && !p.atUnnamedExternal() {
		p.next()
		p.expected("the type that these imports share, which cannot have a name")
	}
	p.imported(&wasm.Import{}, wasm.Span{})
	shared := p.f.Decls[0]
	p.f.Decls = p.f.Decls[:0]
	for n, from := range sharing {
		shared.Import = from
		p.f.Decls = append(p.f.Decls, shared)
		p.markSpan(n, wasm.ImportPart, 0, openers[n])
		p.markSpan(n, wasm.NamePart, 0, openers[n])
	}
}
