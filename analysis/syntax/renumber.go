package syntax

import (
	"strings"

	"wattle/analysis/wasm"
)

// Renumber returns what Parse would for a text that is old's, with other numbers of the same lengths at some spans,
// which are in order. It shares all but the references. It returns nil unless each span is an index, or a comment such as (;3;).
func (p *Parser) Renumber(old *Field, text string, changed []wasm.Span) *Field {
	if old.Rare != nothingRare || old.Annotated || old.Uses&wasm.ExactTypes != 0 { // those rest on how an index is spelled
		return nil
	}
	p.f.Refs = append(p.f.Refs[:0], old.Refs...)
	refs := p.f.Refs
	p.learnt, p.lexer = progress{}, lexer{text: text, progress: &p.learnt}
	for _, at := range changed {
		if isNumberComment(at.In(old.Text)) && isNumberComment(at.In(text)) && p.isGap(at) {
			continue
		}
		for len(refs) > 0 && (refs[0].Span != at || refs[0].Form != ByNumber) {
			refs = refs[1:]
		}
		value, isSmall := parseSmall(at.In(text))
		if len(refs) == 0 || !isSmall {
			return nil
		}
		refs[0].Value = uint32(value)
	}
	f := p.slabs.fields.New(old)
	f.Text, f.Refs = text, p.slabs.refs.Clone(p.f.Refs)
	return f
}

func isNumberComment(text string) bool {
	digits, opens := strings.CutPrefix(text, "(;")
	digits, closes := strings.CutSuffix(digits, ";)")
	_, isSmall := parseSmall(digits)
	return opens && closes && isSmall
}

// isGap reads on to a span, and reports whether no token touches it.
func (l *lexer) isGap(at wasm.Span) bool {
	for l.tok.End <= int(at.Start) {
		l.next()
	}
	return l.tok.Start >= int(at.End)
}
