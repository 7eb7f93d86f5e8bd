// Package syntax cuts WebAssembly text into chunks and parses each on its own.
//
// A chunk is one module field, one type of a rec group, or the opening of a
// module or group. It has the comments above it and the parentheses that close
// after it. Parsing a chunk needs no context and always returns a result. Names
// stay symbolic, so that the result outlives edits to the rest of the file.
package syntax

import (
	"reflect"
	"slices"
	"sort"
	"strings"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
	"wattle/analysis/words"
)

// Kind says what a chunk holds.
type Kind uint8

// The kinds of chunk.
const (
	UnknownKind Kind = iota // no field, or one with an unknown keyword
	ModuleKind
	RecKind
	TypeKind
	ImportKind
	ExportKind
	FuncKind
	TableKind
	MemoryKind
	GlobalKind
	TagKind
	ElemKind
	DataKind
	StartKind
)

var fieldKeywords = []string{"", "module", "rec", "type", "import", "export", "func", "table", "memory", "global", "tag", "elem", "data", "start"}

var fieldKinds = func() *words.Keywords[Kind] {
	kinds := words.NewKeywords[Kind](len(fieldKeywords))
	for kind, keyword := range fieldKeywords {
		kinds.Add(keyword, Kind(kind))
	}
	return kinds
}()

func kindOf(keyword string) Kind { return fieldKinds.Of(keyword) }

func (k Kind) String() string { return fieldKeywords[k] }

// Space returns the space that a field of this kind, other than an import, adds to.
func (k Kind) Space() wasm.Space { return kindSpaces[k] }

var kindSpaces = [...]wasm.Space{
	TypeKind: wasm.TypeSpace, ExportKind: wasm.ExportSpace, FuncKind: wasm.FuncSpace, TableKind: wasm.TableSpace,
	MemoryKind: wasm.MemorySpace, GlobalKind: wasm.GlobalSpace, TagKind: wasm.TagSpace, ElemKind: wasm.ElemSpace,
	DataKind: wasm.DataSpace, StartKind: wasm.StartSpace,
}

// Field is a parsed chunk. It is immutable, and its spans are relative to Text.
type Field struct {
	// What every walk over a module reads comes first, in two cache lines.
	Kind      Kind
	ASCII     bool // it has no other character
	Annotated bool // it has an annotation, of any kind
	Foreign   bool // it may have one that means nothing to the module
	LocalRefs bool // some of its Refs are to locals
	NameHash  words.Hash
	Name      string
	Type      *wasm.TypeDef // of a type field
	Decls     []Decl        // what any other field declares: itself, then its inline exports and segment
	*Rare
	Signatures []Signature
	Closers    int           // parentheses that close after the field
	Uses       wasm.Features // those whose syntax it holds

	Text       string
	Span       wasm.Span // from its opening parenthesis to its closing one
	Data       wasm.Span // the strings of a data segment
	Body       wasm.Body // belongs to the inline segment, if there is one
	Refs       []Ref
	HeaderRefs int    // how many of Refs the declarations may use
	Marks      []Mark // by declaration, and then in the order of the text
}

// Rare holds what few fields have. Those that have none of it share one.
type Rare struct {
	Problems   diag.List // syntax errors, which leave nothing to validate
	Alias      string    // of a module, or of the declaration that is being read
	Flaws      diag.List // mistakes that leave the meaning clear; the profile decides what becomes of them
	Customs    []Custom
	Directives []wasm.Span // the options in each ;; wattle: comment
	Profile    wasm.Span   // the annotation that makes a function Poppy code
}

var nothingRare = &Rare{}

// Custom is a custom section, and the annotation that gives it.
type Custom struct {
	wasm.Custom
	Span wasm.Span
}

// Decl is an item that a field declares.
type Decl struct {
	Space wasm.Space
	wasm.Item
}

// An index in a Field has the symbolic bit, and is then a position in Refs.
// Only labels and most locals are plain numbers.
const (
	symbolic wasm.Index = wasm.Unresolved + 1
	// Self is the index of the field's first declaration.
	Self = symbolic | wasm.Unresolved
)

// RefOf returns the position in Refs that a symbolic index stands for.
func RefOf(i wasm.Index) (ref int, ok bool) { return int(i &^ symbolic), i&symbolic != 0 }

// IndexOf returns the symbolic index for a position in Refs.
func IndexOf(ref int) wasm.Index { return symbolic | wasm.Index(ref) }

// Ref is a mention of an index. That of a struct field follows that of its type.
type Ref struct {
	Span  wasm.Span // empty where the text leaves index 0 out
	Value uint32
	Space wasm.Space
	Form  RefForm
}

// RefForm is a way to write an index.
type RefForm uint8

// The forms of reference.
const (
	ByName      RefForm = iota // Value is the hash of the name
	ByNumber                   // Value is the index
	BySignature                // Value is a position in Signatures
	AfterParams                // Value counts locals, after the parameters of the function's type
)

// Signature is a function type written inline. It may stand next to a type index.
type Signature struct {
	Index           wasm.Index // symbolic, or 0 if there is none
	Params, Results []wasm.Type
	Tuple           bool // it is a tuple of the Results instead
}

// Mark locates a part of declaration Decl.
type Mark struct {
	Span wasm.Span
	Decl uint32
	N    uint32
	Part wasm.Part
}

// Unparsed returns a field that has nothing but its text.
func Unparsed(text string) *Field { return &Field{Text: text, Rare: nothingRare} }

// Broken reports whether f has a syntax error.
func (f *Field) Broken() bool { return len(f.Problems) > 0 }

// Keyword returns the span of the field's opening parenthesis and keyword.
func (f *Field) Keyword() wasm.Span { return f.TokenAt(f.Span.Start).Span() }

// TokenAt returns the first token from pos on.
func (f *Field) TokenAt(pos uint32) Token { return newLexer(f.Text, int(pos)).tok }

// Extent returns the span of the token at pos, with all of the list that it may open.
func (f *Field) Extent(pos uint32) wasm.Span {
	l := newLexer(f.Text, int(pos))
	for depth := l.tok.Nesting(); depth > 0 && l.tok.Kind != EOF; depth += l.tok.Nesting() {
		l.next()
	}
	return span(int(pos), l.tok.End)
}

// MarksOf returns those of one declaration. A compact import can have thousands.
func (f *Field) MarksOf(decl int) []Mark {
	before := func(decl int) int {
		return sort.Search(len(f.Marks), func(n int) bool { return int(f.Marks[n].Decl) >= decl })
	}
	return f.Marks[before(decl):before(decl+1)]
}

// Find returns the span of a part of a declaration, if it is written.
func (f *Field) Find(decl int, part wasm.Part, n uint32) (wasm.Span, bool) {
	for _, m := range f.MarksOf(decl) {
		if m.Part == part && m.N == n {
			return m.Span, true
		}
	}
	return wasm.Span{}, false
}

// Head returns an instruction's name and immediates, given its origin.
func (f *Field) Head(origin wasm.Span) wasm.Span {
	l := newLexer(f.Text[:origin.End], int(origin.Start))
	if l.tok.Kind != Open {
		return origin
	}
	start, depth := l.tok.word, 0
	for l.next(); l.tok.Kind != EOF; l.next() {
		if depth == 0 && (l.tok.Kind == Close || startsCode(&l)) {
			break
		}
		depth += l.tok.Nesting()
	}
	return span(start, l.prevEnd)
}

func startsCode(l *lexer) bool {
	word := l.word()
	_, isInstr := wasm.Lookup(word)
	if !isInstr {
		_, isInstr = modernName(word)
	}
	return l.tok.Kind != Open && isInstr ||
		l.tok.Kind == Open && (word == "then" || word == "do" || isInstr && !slices.Contains(wasm.CatchKeywords, word))
}

// Nesting returns by how much a token changes the depth of parentheses.
func (t Token) Nesting() int {
	switch t.Kind {
	case Open:
		return 1
	case Close:
		return -1
	}
	return 0
}

// SameHeader reports whether f and g declare the same things in the same words.
func (f *Field) SameHeader(g *Field) bool {
	if f.Kind != g.Kind || f.Name != g.Name || f.Alias != g.Alias || f.HeaderRefs != g.HeaderRefs ||
		!reflect.DeepEqual(f.Type, g.Type) || !slices.EqualFunc(f.Decls, g.Decls, sameDecl) {
		return false
	}
	return slices.EqualFunc(f.Refs[:f.HeaderRefs], g.Refs[:g.HeaderRefs], func(a, b Ref) bool {
		if a.Space != b.Space || a.Form != b.Form {
			return false
		}
		if a.Form == BySignature {
			x, y := &f.Signatures[a.Value], &g.Signatures[b.Value]
			return x.Index == y.Index && x.Tuple == y.Tuple && slices.Equal(x.Params, y.Params) && slices.Equal(x.Results, y.Results)
		}
		return a.Span.In(f.Text) == b.Span.In(g.Text)
	})
}

// SameCustoms reports whether f and g give the same custom sections.
func (f *Field) SameCustoms(g *Field) bool {
	return slices.EqualFunc(f.Customs, g.Customs, func(a, b Custom) bool { return a.Custom == b.Custom })
}

func sameDecl(a, b Decl) bool {
	if a.Import != nil && b.Import != nil && *a.Import == *b.Import {
		a.Import = b.Import
	}
	return a == b
}

// DataBytes returns the contents of the field's data segment.
func (f *Field) DataBytes() string { return concatenated(f.Text, f.Data) }

// IsProducers reports whether a custom section is written as a @producers annotation.
func (f *Field) IsProducers(custom Custom) bool {
	return strings.HasPrefix(custom.Span.In(f.Text), "(@producers")
}
