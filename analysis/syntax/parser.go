package syntax

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"wattle/analysis/diag"
	"wattle/analysis/slab"
	"wattle/analysis/wasm"
	"wattle/analysis/words"
)

// Parser parses chunks one after another, reusing its memory.
type Parser struct {
	lexer
	f        Field // its lists are scratch space until finish copies them
	inHeader bool
	frames   []frame
	labels   words.Names // the depth of the innermost block with each name
	depth    int         // of blocks
	members  words.Names // parameters and locals, or fields, by name
	params   int         // how many the function has, or -1 if only its type knows
	types    []wasm.Type
	decl     int // the declaration being read
	rare     Rare
	anyNaN   bool // a script's patterns for NaNs are allowed
	between  trivia
	draft    *Draft // nil unless errors are to be read past
	exacts   int    // how many exact types have been read
	seen     int    // how many annotations have been dealt with
	learnt   progress
	slabs    slabs
	inner    *Parser // for the inside of annotations
}

// slabs hold what most fields have.
type slabs struct {
	fields     slab.Of[Field]
	decls      slab.Of[Decl]
	refs       slab.Of[Ref]
	marks      slab.Of[Mark]
	signatures slab.Of[Signature]
	types      slab.Of[wasm.Type]
	instrs     slab.Of[wasm.Instr]
	names      slab.Of[wasm.Name]
}

// bailout unwinds the parser from a syntax error.
type bailout struct{}

// Parse parses one chunk.
func (p *Parser) Parse(text string) *Field {
	p.reset(text)
	if !p.attempt(p.chunk) {
		p.recoverFromError()
	}
	if p.f.ASCII = isASCII(text); !p.f.ASCII && !utf8.ValidString(text) {
		p.reportEncoding()
	}
	return p.finish()
}

func (p *Parser) reset(text string) {
	old := &p.f
	p.f = Field{
		Text: text, Decls: old.Decls[:0], Refs: old.Refs[:0], Signatures: old.Signatures[:0], Marks: old.Marks[:0],
		Body: old.Body, Rare: &p.rare,
	}
	p.f.Body.Reset()
	p.rare, p.between, p.seen, p.decl = Rare{}, trivia{annotations: p.between.annotations[:0]}, 0, 0
	p.learnt = progress{trivia: &p.between}
	p.lexer = lexer{text: text, progress: &p.learnt}
	p.seek(0)
	p.inHeader, p.frames, p.depth, p.params, p.exacts = true, p.frames[:0], 0, 0, 0
	p.labels.Reset()
	p.members.Reset()
}

func (p *Parser) finish() *Field {
	p.endHeader()
	p.orderMarks()
	p.f.Annotated, p.f.Foreign = len(p.between.annotations) > 0, p.f.Foreign || p.seen < len(p.between.annotations)
	if p.f.Uses&wasm.ExactTypes != 0 {
		p.noteExactCasts()
	}
	for _, at := range p.between.emptyNames {
		p.respell(diag.UnexpectedToken, at, "$"+emptyName, "a name cannot be empty")
	}
	s, body := &p.slabs, &p.f.Body
	f := s.fields.New(&p.f)
	f.Decls, f.Refs, f.Signatures, f.Marks = s.decls.Clone(f.Decls), s.refs.Clone(f.Refs), s.signatures.Clone(f.Signatures), s.marks.Clone(f.Marks)
	f.Body = wasm.Body{
		Instrs: s.instrs.Clone(body.Instrs), Locals: s.types.Clone(body.Locals), Names: s.names.Clone(body.Names),
		Extra: append([]uint32(nil), body.Extra...), Notes: append([]wasm.Note(nil), body.Notes...),
	}
	p.rare.Directives, f.Rare = p.between.directives, nothingRare
	if r := &p.rare; len(r.Problems)+len(r.Flaws)+len(r.Customs)+len(r.Directives) > 0 || !r.Profile.Empty() || f.Kind == ModuleKind {
		f.Rare = new(*r)
	}
	if !p.rare.Profile.Empty() {
		f.Uses &^= wasm.Dialects | wasm.ExactTypes | wasm.InferredTypes
	}
	return f
}

// endHeader says that the declarations are complete, whatever errors follow.
func (p *Parser) endHeader() {
	if p.inHeader {
		p.inHeader, p.f.HeaderRefs = false, len(p.f.Refs)
	}
}

// attempt reports whether parse ran without a syntax error.
func (p *Parser) attempt(parse func()) (ok bool) {
	defer func() {
		if ok {
			return
		}
		if cause := recover(); cause != (bailout{}) {
			panic(cause)
		}
	}()
	parse()
	return true
}

func (p *Parser) report(code diag.Code, at wasm.Span, format string, args ...any) *diag.Problem {
	return p.f.Problems.Add(code, wasm.Owner{}.At(at), format, args...)
}

// flaw records a mistake that parsing can go on from. A fix for the whole file needs every one.
func (p *Parser) flaw(code diag.Code, at wasm.Span, format string, args ...any) *diag.Problem {
	p.rare.Flaws = append(p.rare.Flaws, diag.Problem{Code: code, Message: fmt.Sprintf(format, args...), At: wasm.Owner{}.At(at), Tolerated: code == diag.LiteralRange || code == diag.UnexpectedToken})
	return &p.rare.Flaws[len(p.rare.Flaws)-1]
}

// respell records a mistake whose remedy is other text in its place.
func (p *Parser) respell(code diag.Code, at wasm.Span, text, format string, args ...any) {
	p.flaw(code, at, format, args...).Remedy(diag.Replace, wasm.Owner{}.At(at), text)
}

func (p *Parser) fail(code diag.Code, at wasm.Span, format string, args ...any) {
	p.report(code, at, format, args...)
	panic(bailout{})
}

// expected fails at the current token.
func (p *Parser) expected(what string) {
	switch found := p.word(); {
	case p.tok.Kind == Bad:
		p.fail(p.fault.code, p.fault.at, "%s", p.fault.message)
	case p.tok.Kind == EOF:
		p.fail(diag.UnexpectedToken, span(p.prevEnd, p.prevEnd), "expected %s", what)
	case found == "$":
		p.fail(diag.UnexpectedToken, p.tok.Span(), "a name cannot be empty")
	case len(found) > 1 && (found[0] == '$' || found[0] == '@') && isString(found[1:]) && !utf8.ValidString(Unquote(found[1:])):
		p.fail(diag.InvalidEncoding, p.tok.Span(), "a name must be valid UTF-8")
	case p.tok.Kind == Open:
		p.fail(diag.UnexpectedToken, p.tok.Span(), "expected %s, found `(%s`", what, excerpt(found))
	default:
		p.fail(diag.UnexpectedToken, p.tok.Span(), "expected %s, found `%s`", what, excerpt(found))
	}
}

func excerpt(token string) string {
	const longest = 60
	if runes := []rune(token[:min(len(token), 4*longest+4)]); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return token
}

// atOpen reports whether the current token opens a clause with this keyword.
func (p *Parser) atOpen(keyword string) bool { return p.tok.Kind == Open && p.word() == keyword }

// open skips the start of a clause with this keyword, if one is next.
func (p *Parser) open(keyword string) bool {
	found := p.atOpen(keyword)
	if found {
		p.next()
	}
	return found
}

func (p *Parser) close() {
	if p.tok.Kind != Close {
		p.expected("`)`")
	}
	p.next()
}

// keyword skips a bare keyword, if it is next.
func (p *Parser) keyword(word string) bool {
	found := p.tok.Kind == Word && p.word() == word
	if found {
		p.next()
	}
	return found
}

// optionalName reads an identifier, if one is next.
func (p *Parser) optionalName() (name string, at wasm.Span) {
	if p.tok.Kind == ID {
		name, at = NameOf(p.word()), p.tok.Span()
		p.next()
	}
	return name, at
}

// externalName reads the name of an import or export.
func (p *Parser) externalName() string {
	if p.tok.Kind != String {
		p.expected("a name in quotes")
	}
	name := Unquote(p.word())
	if !utf8.ValidString(name) {
		p.fail(diag.InvalidEncoding, p.tok.Span(), "a name must be valid UTF-8")
	}
	p.next()
	return name
}

func (p *Parser) atNumber() bool { return p.tok.Kind == Word && digitValue[p.text[p.tok.Start]] < 10 }

func (p *Parser) atIndex() bool { return p.tok.Kind == ID || p.atNumber() }

// number reads a literal of the given size in bits.
func (p *Parser) number(parse func(string, int) (uint64, numberStatus), size int, what string) uint64 {
	if p.tok.Kind != Word {
		p.expected(what)
	}
	value, status := parse(p.word(), size)
	if status == notANumber && (!p.anyNaN || p.word() != "nan:canonical" && p.word() != "nan:arithmetic") {
		p.expected(what)
	}
	if status == infinite {
		p.overflow(value>>(size-1) != 0, size)
	}
	if status == outOfRange {
		p.fail(diag.LiteralRange, p.tok.Span(), "%s is out of range for %s of %d bits", excerpt(p.word()), what, size)
	}
	p.next()
	return value
}

func (p *Parser) overflow(negative bool, size int) {
	infinity := "inf"
	if negative {
		infinity = "-inf"
	}
	p.respell(diag.LiteralRange, p.tok.Span(), infinity, "%s is out of range for a float of %d bits", excerpt(p.word()), size)
}

// index reads a name or a number that refers to an entry of space.
func (p *Parser) index(space wasm.Space) wasm.Index {
	at, form, value := p.tok.Span(), ByName, uint32(0)
	switch {
	case p.tok.Kind == ID:
		value = uint32(words.HashOf(NameOf(p.word())))
		p.next()
	case p.atNumber():
		form, value = ByNumber, uint32(p.number(parseUnsigned, 32, "an index"))
	default:
		p.expected("the name or index of the " + space.String())
	}
	return p.refer(Ref{at, value, space, form})
}

// optionalIndex reads an index that defaults to 0. An error about that default points at owner.
func (p *Parser) optionalIndex(space wasm.Space, present bool, owner int) wasm.Index {
	if present {
		return p.index(space)
	}
	return p.refer(Ref{Span: span(owner, owner), Space: space, Form: ByNumber})
}

func (p *Parser) refer(ref Ref) wasm.Index {
	if len(p.f.Refs) == int(wasm.Unresolved) {
		p.fail(diag.TooLarge, ref.Span, "one field can hold at most %d references", wasm.Unresolved)
	}
	p.f.Refs = slab.Append(p.f.Refs, ref)
	return IndexOf(len(p.f.Refs) - 1)
}

// mark records that a part of the current declaration runs from start to the last token read.
func (p *Parser) mark(part wasm.Part, n, start int) {
	p.markSpan(p.decl, part, n, span(start, p.prevEnd))
}

func (p *Parser) markSpan(decl int, part wasm.Part, n int, at wasm.Span) {
	if at.End > at.Start {
		p.f.Marks = slab.Append(p.f.Marks, Mark{at, uint32(decl), uint32(n), part})
	}
}

// orderMarks puts those of inline exports after those of their owner.
func (p *Parser) orderMarks() {
	if len(p.f.Decls) > 1 {
		slices.SortStableFunc(p.f.Marks, func(a, b Mark) int { return cmp.Compare(a.Decl, b.Decl) })
	}
}
