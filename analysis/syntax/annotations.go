package syntax

import (
	"slices"
	"strings"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

// The lexer passes over annotations and lists them. The parser takes each where
// it has a meaning, and one that it has gone past stands in the wrong place.

// annotation returns the name of the next annotation before pos, or "".
func (p *Parser) annotation(pos int) (name string, at wasm.Span) {
	if p.seen == len(p.between.annotations) || int(p.between.annotations[p.seen].Start) >= pos {
		return "", at
	}
	at = p.between.annotations[p.seen]
	return AnnotationName(at.In(p.text)), at
}

// AnnotationName returns the name of an annotation, or "" for a comment.
func AnnotationName(trivia string) string {
	if !strings.HasPrefix(trivia, "(@") {
		return ""
	}
	l := lexer{text: trivia}
	if l.scanOpen(0); l.word()[1] == '"' {
		return Unquote(l.word()[1:])
	}
	return l.word()[1:]
}

// inside parses the contents of the next annotation. A mistake there spoils nothing else.
func (p *Parser) inside(at wasm.Span, read func(*Parser)) bool {
	p.seen++
	if p.inner == nil {
		p.inner = new(Parser)
	}
	inner := p.inner
	inner.learnt, inner.rare, inner.f.Rare = progress{}, Rare{}, &inner.rare
	inner.lexer = lexer{text: p.text[:at.End], progress: &inner.learnt}
	inner.scanOpen(int(at.Start))
	inner.next()
	ok := inner.attempt(func() {
		read(inner)
		inner.close()
	})
	if !ok {
		p.flaw(diag.InvalidAnnotation, inner.f.Problems[0].At.Span, "%s", inner.f.Problems[0].Message).Remedy(diag.Replace, wasm.Owner{}.At(at), "")
	}
	return ok
}

func (p *Parser) refuse(at wasm.Span, format string, args ...any) {
	p.seen++
	p.flaw(diag.InvalidAnnotation, at, format, args...).Remedy(diag.Replace, wasm.Owner{}.At(at), "")
}

// annotationsUpTo deals with the annotations before pos that no name or instruction has taken.
func (p *Parser) annotationsUpTo(pos int) {
	for name, at := p.annotation(pos); name != ""; name, at = p.annotation(pos) {
		before, outside := at.Start < p.f.Span.Start, !p.f.Span.Holds(at.Start) && (p.f.Span.End > p.f.Keyword().End || p.f.Kind <= RecKind)
		if p.text[at.Start+2] == '"' {
			p.quotedAnnotation(name, at)
		}
		switch {
		case (name == "custom" || name == "producers") && (before || outside):
			p.customSection(name, at)
		case name == "custom" || name == "producers":
			p.refuse(at, "@%s belongs among the fields of the module, not inside one", name)
		case name == "name":
			p.refuse(at, "@name belongs once, right after the keyword or identifier of what it names")
		case name == wasm.BranchHint:
			p.refuse(at, "a branch hint belongs right before an `if` or `br_if`")
		case name == "profile":
			p.profile(at, p.f.Kind == FuncKind && (before || !outside))
		case wasm.IsMetadata(name) && p.f.Kind == FuncKind && before:
			p.metadata(name, at, wasm.WholeFunction)
		default:
			p.seen, p.f.Foreign = p.seen+1, true
		}
	}
}

func (p *Parser) quotedAnnotation(name string, at wasm.Span) {
	end, _ := scanString(p.text, int(at.Start)+2)
	quoted := span(int(at.Start)+2, end)
	if problem := p.flaw(diag.BinaryenCannotRead, quoted, "Binaryen cannot read an annotation whose name is in quotes"); IsPlainName(name) {
		problem.Remedy(diag.Replace, wasm.Owner{}.At(quoted), name)
	}
}

// alias reads a @name annotation, if one follows the last token.
func (p *Parser) alias() (alias string) {
	if p.seen == len(p.between.annotations) {
		return ""
	}
	p.annotationsUpTo(p.prevEnd)
	if name, at := p.annotation(p.tok.Start); name == "name" {
		p.inside(at, func(inner *Parser) { alias = inner.externalName() })
	}
	return alias
}

// annotate ties the code metadata right before an instruction to it.
func (p *Parser) annotate(in *wasm.Instr) {
	p.annotationsUpTo(p.prevEnd)
	for name, at := p.annotation(p.tok.Start); name != ""; name, at = p.annotation(p.tok.Start) {
		notes := p.f.Body.NotesOf(in)
		switch {
		case !wasm.IsMetadata(name) || in.Op == wasm.OpEnd || name == wasm.BranchHint && !in.Op.TakesHint():
			p.annotationsUpTo(int(at.End))
		case slices.ContainsFunc(notes, func(note wasm.Note) bool { return note.Kind == name }):
			p.refuse(at, "this instruction has a @%s already", name)
		default:
			p.metadata(name, at, in.Origin.Start)
		}
	}
}

func (p *Parser) metadata(name string, at wasm.Span, place uint32) {
	note := wasm.Note{At: place, Kind: name}
	ok := p.inside(at, func(inner *Parser) {
		if note.Text = inner.strings(); name == wasm.BranchHint && !wasm.IsHint(note.Text) {
			inner.fail(diag.InvalidAnnotation, at, `a branch hint is "\00" for unlikely or "\01" for likely`)
		}
	})
	if ok {
		p.f.Body.Notes = append(p.f.Body.Notes, note)
	} else if name != wasm.BranchHint { // no specification says what the others may hold
		p.rare.Flaws = p.rare.Flaws[:len(p.rare.Flaws)-1]
	}
}

// strings reads the strings up to a closing parenthesis.
func (p *Parser) strings() string {
	start := p.tok.Start
	for ; p.tok.Kind != Close; p.next() {
		if p.tok.Kind != String {
			p.expected("a string or `)`")
		}
	}
	return concatenated(p.text, span(start, p.tok.Start))
}

func (p *Parser) profile(at wasm.Span, onFunction bool) {
	if parts := strings.Fields(strings.Trim(at.In(p.text), "()")); len(parts) != 2 || parts[1] != wasm.Poppy.String() {
		p.seen++ // some other tool's
		return
	}
	if !onFunction {
		p.refuse(at, "(@profile poppy) belongs in a function, or right before one")
		return
	}
	if p.seen, p.rare.Profile = p.seen+1, at; len(p.f.Decls) > 0 {
		p.f.Decls[0].Poppy = true
	}
}

func (p *Parser) customSection(kind string, at wasm.Span) {
	custom := wasm.Custom{Name: kind, Place: wasm.Place{Section: wasm.LastSection, After: true}}
	ok := p.inside(at, func(inner *Parser) {
		if kind == "producers" {
			custom.Data = inner.producers().Encode()
			return
		}
		custom.Name = inner.externalName()
		if after := inner.atOpen("after"); after || inner.atOpen("before") {
			inner.next()
			custom.Place = inner.place(after)
		}
		custom.Data = inner.strings()
	})
	if ok {
		p.rare.Customs = append(p.rare.Customs, Custom{custom, at})
	}
}

func (p *Parser) place(after bool) wasm.Place {
	n := slices.Index(wasm.SectionKeywords, p.word())
	if section := wasm.Section(n); n < 0 || p.tok.Kind != Word || after && section == wasm.FirstSection || !after && section == wasm.LastSection {
		p.expected("a section, such as `type` or `code`")
	}
	p.next()
	p.close()
	return wasm.Place{Section: wasm.Section(n), After: after}
}

func (p *Parser) producers() (list wasm.Producers) {
	for p.tok.Kind != Close {
		field := p.word()
		if p.tok.Kind != Open || !slices.Contains(wasm.ProducerFields, field) {
			p.expected("`(language`, `(processed-by` or `(sdk`")
		}
		p.next()
		list = append(list, wasm.Producer{Field: field, Name: p.externalName(), Version: p.externalName()})
		p.close()
	}
	return list
}
