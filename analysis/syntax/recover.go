package syntax

import (
	"slices"
	"strings"
	"unicode/utf8"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

// tail counts the parentheses that close after the field. Nothing else belongs there.
func (p *Parser) tail() {
	for ; p.tok.Kind == Close; p.next() {
		p.f.Closers++
	}
	switch {
	case p.tok.Kind == EOF:
		return
	case p.tok.Kind == Bad:
		p.endHeader()
	case p.f.Kind == FuncKind && len(p.f.Body.Instrs) <= 1 && p.misplacesHeader():
		p.inHeader = true
	}
	if p.f.Kind <= RecKind || p.tok.Kind != Open && !startsCode(&p.lexer) {
		p.endHeader()
		p.expected("a module field")
	}
	p.report(diag.UnexpectedToken, p.tok.Span(), "`%s` is outside any field; is there a `)` too many before it?", excerpt(p.word())).
		Note(wasm.Owner{}.At(span(int(p.f.Span.End)-1, int(p.f.Span.End))), "the %s ends here", p.f.Kind)
	panic(bailout{})
}

// recoverFromError keeps what other fields need from a broken one, and picks the error to show.
func (p *Parser) recoverFromError() {
	if p.inHeader {
		p.forgetHeader()
	}
	p.endHeader()
	p.f.Problems = p.f.Problems[:1]
	p.salvage()
	p.f.Span.End = uint32(p.prevEnd)

	depth, bad := 0, (*fault)(nil)
	for p.seek(0); p.tok.Kind != EOF; p.next() {
		if depth += p.tok.Nesting(); p.tok.Kind == Bad {
			bad = firstFault(bad, p.fault)
		}
	}
	if p.f.Kind == ModuleKind || p.f.Kind == RecKind {
		depth--
	}
	p.f.Closers = max(-depth, 0)
	switch first := p.f.Problems[0]; {
	case bad != nil:
		p.f.Problems = nil
		p.report(bad.code, bad.at, "%s", bad.message)
	case depth > 0 && first.Code == diag.UnexpectedToken:
		culprit, found := p.f.LikelyUnclosed()
		if found && culprit.Start <= first.At.Span.Start || first.At.Span.Empty() {
			p.f.Problems = diag.List{UnclosedProblem(culprit)}
		}
	}
}

// UnclosedProblem reports the parenthesis at the given span.
func UnclosedProblem(at wasm.Span) diag.Problem {
	return diag.Problem{Code: diag.UnclosedParen, Message: "this `(` is never closed", At: wasm.Owner{}.At(at)}
}

// forgetHeader leaves only the names of declarations that have an error.
func (p *Parser) forgetHeader() {
	if p.f.Type != nil {
		p.f.Type = &wasm.TypeDef{Name: p.f.Name}
	}
	for i, decl := range p.f.Decls {
		p.f.Decls[i].Item = wasm.Item{Name: decl.Name, Import: decl.Import, Sig: wasm.Unresolved, Broken: true}
	}
}

// salvage reads the instructions after an error for their inline signatures and
// function references, which other fields rely on, and for unknown names.
func (p *Parser) salvage() {
	for p.tok.Kind != EOF && len(p.f.Problems) <= diag.MaxPerFile {
		start, known := p.tok.Start, len(p.f.Problems)
		if p.tok.Kind == Word || p.tok.Kind == Open {
			if op, ok := wasm.Lookup(p.word()); ok && (op.Opens() || op == wasm.OpRefFunc || op.Info().Form == wasm.IndirectForm) {
				p.attempt(func() { p.instruction(op, new(wasm.Instr)) })
				p.f.Problems = p.f.Problems[:known]
			} else if !ok && looksLikeInstruction(p.word()) && p.tok.Start > int(p.f.Problems[0].At.Span.Start) {
				p.attempt(func() { p.oldInstruction() })
			}
		}
		if p.tok.Start == start {
			p.next()
		}
	}
}

func looksLikeInstruction(word string) bool {
	return word != "" && 'a' <= word[0] && word[0] <= 'z' && strings.ContainsAny(word, "._") &&
		!strings.ContainsAny(word, "=:") && !strings.HasPrefix(word, "catch_")
}

func (p *Parser) unknownInstruction() {
	word, at := p.word(), span(p.tok.word, p.tok.End)
	_, isType := valueTypes.Find(word)
	switch {
	case word == "local" || word == "param" || word == "result":
		p.fail(diag.UnexpectedToken, p.tok.Span(), "(%s ...) must come before the first instruction", word)
	case word == "" || word[0] < 'A' || isType || word == "then" || word == "do" || kindOf(word) != UnknownKind:
		p.expected("an instruction")
	}
	if advice := withdrawn[word]; advice != "" {
		p.fail(diag.UnknownInstruction, at, "`%s` was withdrawn; %s", word, advice)
	}
	p.fail(diag.UnknownInstruction, at, "unknown instruction `%s`", excerpt(word))
}

// Explained returns the problems of a field with near spellings. Each of those costs a search
// of the table, which parsing leaves out because most problems of a hopeless file are never shown.
func (f *Field) Explained() diag.List {
	const mostSuggestions = 20
	problems := slices.Clone(f.Problems)
	for n := range min(len(problems), mostSuggestions) {
		problem := &problems[n]
		if word := problem.At.Span.In(f.Text); problem.Code == diag.UnknownInstruction && withdrawn[word] == "" {
			if meant := nearestInstruction(word); meant != "" {
				problem.Remedy(diag.Replace, problem.At, meant).Message += "; did you mean `" + meant + "`?"
			}
		}
	}
	return problems
}

// nearestInstruction prefers an instruction that only adds a sign to word.
func nearestInstruction(word string) string {
	if _, ok := wasm.Lookup(word + "_s"); ok {
		return word + "_s"
	}
	return diag.Nearest(word, instructionNames)
}

func instructionNames(yield func(string) bool) {
	for op := range wasm.Ops {
		if !yield(op.String()) {
			return
		}
	}
}

// LikelyUnclosed uses layout to find the parenthesis that lacks its partner: the
// first one that is still open at a line indented no deeper than its own. Failing
// that, it returns the innermost one that is open at the end.
func (f *Field) LikelyUnclosed() (at wasm.Span, byLayout bool) {
	type opener struct {
		at     wasm.Span
		indent int
	}
	var open []opener
	indent := 0
	for l := newLexer(f.Text, 0); l.tok.Kind != EOF; l.next() {
		if width, first := Indentation(f.Text, l.tok.Start); first {
			indent = width
			if n := len(open); n > 0 && (indent < open[n-1].indent || indent == open[n-1].indent && l.tok.Kind != Close) {
				return open[n-1].at, true
			}
		}
		if l.tok.Kind == Open {
			open = append(open, opener{l.tok.Span(), indent})
		} else if l.tok.Kind == Close && len(open) > 0 {
			open = open[:len(open)-1]
		}
	}
	if len(open) == 0 {
		return f.Keyword(), false
	}
	return open[len(open)-1].at, false
}

// reportEncoding makes the first byte that is not UTF-8 the field's one error.
func (p *Parser) reportEncoding() {
	for pos, r := range p.text {
		if _, size := utf8.DecodeRuneInString(p.text[pos:]); r == utf8.RuneError && size == 1 {
			bad := illegalCharacter(p.text, pos)
			p.f.Problems = nil
			p.report(bad.code, bad.at, "%s", bad.message)
			return
		}
	}
}
