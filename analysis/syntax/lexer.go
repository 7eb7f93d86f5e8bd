package syntax

import (
	"math/bits"
	"strings"
	"unicode/utf8"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
	"wattle/analysis/words"
)

// TokenKind classifies a token.
type TokenKind uint8

// The kinds of token. Spaces, comments and annotations lie between tokens.
const (
	EOF      TokenKind = iota
	Open               // a parenthesis, with the keyword that follows it
	Close              // a closing parenthesis
	Word               // a keyword or a number
	ID                 // $name or $"name"
	String             // a string, with its quotes
	Reserved           // legal in annotations only
	Bad                // legal nowhere
)

// Token is a range of the text.
type Token struct {
	Kind       TokenKind
	Start, End int
	word       int // where the keyword of an Open starts; otherwise Start
}

// Span returns the range of t.
func (t Token) Span() wasm.Span { return span(t.Start, t.End) }

func span(start, end int) wasm.Span { return wasm.Span{Start: uint32(start), End: uint32(end)} }

// fault says what is wrong with a Bad token.
type fault struct {
	code    diag.Code
	at      wasm.Span
	message string
}

// lexer reads one token at a time. A copy of it is a way to look ahead.
type lexer struct {
	text         string
	tok          Token
	prevEnd      int
	fault        *fault
	inAnnotation bool
	*progress
}

// progress is what a lexer learns, even by looking ahead.
type progress struct {
	farthest    int   // the end of the last token of a lookahead
	unclosed    []int // comment openers known to have no end
	sawUnclosed bool
	trivia      *trivia // nil unless a parser wants them
}

// trivia lists what lies between tokens and yet has a meaning, in the order of the text.
type trivia struct{ annotations, directives, emptyNames []wasm.Span }

// once adds a span, unless looking ahead has added it already.
func once(list *[]wasm.Span, start, end int) {
	if n := len(*list); n == 0 || start >= int((*list)[n-1].End) {
		*list = append(*list, span(start, end))
	}
}

func newLexer(text string, pos int) lexer {
	l := lexer{text: text, progress: new(progress)}
	l.seek(pos)
	return l
}

func (l *lexer) seek(pos int) {
	l.tok.End = pos
	l.next()
}

// word returns the current token's text, or the keyword of an Open.
func (l *lexer) word() string { return l.text[l.tok.word:l.tok.End] }

func (l *lexer) next() {
	l.prevEnd = l.tok.End
	l.read(false)
}

// scan is next for a reader to whom an annotation is ordinary tokens.
func (l *lexer) scan() { l.read(true) }

// openSlowly handles annotations, and a parenthesis that stands apart from its keyword.
func (l *lexer) openSlowly() {
	l.skipAnnotations()
	if l.tok.Kind != Open || l.tok.word != l.tok.End {
		return
	}
	paren := l.tok
	l.scan()
	l.skipAnnotations()
	l.farthest = max(l.farthest, l.tok.End)
	if l.tok.Kind == Word {
		paren.word, paren.End = l.tok.Start, l.tok.End
	}
	l.tok = paren
}

func (l *lexer) skipAnnotations() {
	for l.tok.Kind == Open && isAnnotation(l.word()) {
		opener := l.tok
		l.inAnnotation = true
		var first *fault
		for depth := 1; depth > 0; {
			switch l.scan(); l.tok.Kind {
			case Open:
				depth++
			case Close:
				depth--
			case Bad:
				first = firstFault(first, l.fault)
			case EOF:
				first = firstFault(first, &fault{diag.UnclosedParen, opener.Span(), "this annotation is never closed"})
				depth = 0
			}
		}
		if l.inAnnotation = false; first != nil {
			l.tok, l.fault = Token{Bad, opener.Start, l.tok.End, opener.Start}, first
			return
		}
		if l.trivia != nil {
			once(&l.trivia.annotations, opener.Start, l.tok.End)
		}
		l.scan()
	}
}

func firstFault(a, b *fault) *fault {
	if a != nil {
		return a
	}
	return b
}

func isAnnotation(word string) bool {
	return len(word) > 1 && word[0] == '@' && (word[1] != '"' || isQuotedName(word[1:]))
}

// The classes of byte.
const (
	illegalByte = iota
	idByte
	spaceByte
	reservedByte // continues a token, but makes it reserved
	parenByte
)

var byteClass = func() (class [256]uint8) {
	for c := '!'; c <= '~'; c++ {
		class[c] = idByte
	}
	for value, set := range []string{spaceByte: " \t\n\r", reservedByte: `",;[]{}`, parenByte: "()"} {
		for _, c := range set {
			class[c] = uint8(value)
		}
	}
	return class
}()

// IsPlainName reports whether name needs no quotes after its dollar sign.
func IsPlainName(name string) bool { return name != "" && skipID(name, 0) == len(name) }

func skipID(text string, pos int) int {
	for uint(pos) < uint(len(text)) && byteClass[text[pos]] == idByte {
		pos++
	}
	return pos
}

const everyByte = 0x0101010101010101

// firstBelow sets the top bit of the first of eight bytes that is less than c. It may set those of later bytes too.
func firstBelow(eight uint64, c byte) uint64 {
	return (eight - uint64(c)*everyByte) &^ eight & (0x80 * everyByte)
}

// firstOf is firstBelow for a byte that equals c.
func firstOf(eight uint64, c byte) uint64 { return firstBelow(eight^uint64(c)*everyByte, 1) }

// SkipSpace returns the end of the spaces, tabs and line breaks at pos.
func SkipSpace(text string, pos int) int {
	for pos < len(text) && byteClass[text[pos]] == spaceByte {
		pos = skipIndentation(text, pos+1)
	}
	return pos
}

// skipIndentation goes eight spaces at a time, since they are most of a compiler dump. It may leave the last few.
func skipIndentation(text string, pos int) int {
	for ; pos+8 <= len(text); pos += 8 {
		if others := words.Load(text, pos) ^ ' '*everyByte; others != 0 {
			return pos + bits.TrailingZeros64(others)>>3
		}
	}
	return pos
}

// read reads the token after the current one.
func (l *lexer) read(raw bool) {
	text, pos := l.text, l.tok.End
	if uint(pos) < uint(len(text)) && text[pos] == ' ' {
		pos++
	}
	for uint(pos) < uint(len(text)) {
		switch c := text[pos]; byteClass[c] {
		case spaceByte:
			pos = skipIndentation(text, pos+1)
			continue
		case idByte:
			end := skipID(text, pos+1)
			l.tok = Token{Word, pos, end, pos}
			if c == '$' {
				l.tok.Kind = ID
			}
			if end < len(text) && byteClass[text[end]] == reservedByte || c == '$' && end == pos+1 {
				l.scanIrregular(pos)
			}
		case parenByte:
			if c == ')' {
				l.tok = Token{Close, pos, pos + 1, pos}
			} else if !strings.HasPrefix(text[pos:], "(;") {
				if l.scanOpen(pos); !raw && (l.tok.word == l.tok.End || text[l.tok.word] == '@') {
					l.openSlowly()
				}
			} else if end, closed := l.blockComment(pos); closed {
				pos = end
				continue
			} else {
				l.bad(pos, end, fault{diag.UnclosedComment, span(pos, pos+2), "this comment is never closed; end it with ;)"})
			}
		case reservedByte:
			if strings.HasPrefix(text[pos:], ";;") {
				pos = l.lineComment(pos)
				continue
			}
			l.scanIrregular(pos)
		default:
			l.scanIllegal(pos)
		}
		return
	}
	l.tok = Token{EOF, pos, pos, pos}
}

func (l *lexer) scanOpen(pos int) {
	end := skipID(l.text, pos+1)
	if end < len(l.text) && byteClass[l.text[end]] == reservedByte {
		if l.text[pos+1:end] == "@" && l.text[end] == '"' {
			end, _ = scanString(l.text, end)
		} else if l.text[pos+1] != '@' {
			end = pos + 1
		}
	} else if end > pos+1 && l.text[pos+1] == '$' {
		end = pos + 1
	}
	l.tok = Token{Open, pos, end, pos + 1}
}

// scanIrregular reads a token that holds a string or a reserved character.
func (l *lexer) scanIrregular(start int) {
	text, pos := l.text, start
	var first *fault
	quoteStart, quoteEnd := -1, -1
	for pos < len(text) && !strings.HasPrefix(text[pos:], ";;") {
		if class := byteClass[text[pos]]; text[pos] == '"' {
			end, f := scanString(text, pos)
			quoteStart, quoteEnd, pos, first = pos, end, end, firstFault(first, f)
		} else if class == idByte || class == reservedByte {
			pos++
		} else {
			break
		}
	}
	l.tok = Token{Reserved, start, pos, start}
	switch word := text[start:pos]; {
	case first != nil:
		l.bad(start, pos, *first)
	case quoteStart == start && quoteEnd == pos:
		l.tok.Kind = String
	case word[0] != '$':
		if IsPlainName(word) {
			l.tok.Kind = Word
		}
	case word == `$""`:
		if l.tok.Kind = ID; l.trivia != nil && !l.inAnnotation {
			once(&l.trivia.emptyNames, start, pos)
		}
	case quoteStart == start+1 && quoteEnd == pos && utf8.ValidString(Unquote(word[1:])), IsPlainName(word[1:]):
		l.tok.Kind = ID
	}
}

func (l *lexer) scanIllegal(start int) {
	end := start
	for end < len(l.text) && byteClass[l.text[end]] == illegalByte {
		end++
	}
	l.bad(start, end, illegalCharacter(l.text, start))
}

func (l *lexer) bad(start, end int, f fault) { l.tok, l.fault = Token{Bad, start, end, start}, &f }

// Tokens yields the tokens in a range of text.
func Tokens(text string, within wasm.Span) func(yield func(Token) bool) {
	return func(yield func(Token) bool) {
		l := newLexer(text[:within.End], int(within.Start)) // as the loop's own variable, it would be copied for each token
		for l.tok.Kind != EOF && yield(l.tok) {
			l.next()
		}
	}
}

// Word returns the text of t, or the keyword of an Open.
func (t Token) Word(text string) string { return text[t.word:t.End] }

// Gap returns what lies between the parenthesis of an Open and its keyword. For any other token it is empty, at the start.
func (t Token) Gap() wasm.Span {
	if t.Kind != Open {
		return span(t.Start, t.Start)
	}
	return span(t.Start+1, t.word)
}

// Trivia yields the comments and annotations in a range that has no token.
func Trivia(text string, within wasm.Span) func(yield func(wasm.Span) bool) {
	return func(yield func(wasm.Span) bool) {
		text := text[:within.End]
		for pos := SkipSpace(text, int(within.Start)); pos < len(text); {
			var end int
			switch {
			case strings.HasPrefix(text[pos:], ";;"):
				end = LineEnd(text, pos)
			case strings.HasPrefix(text[pos:], "(;"):
				end, _ = commentEnd(text, pos+2)
			default:
				l := lexer{text: text, progress: &progress{trivia: &trivia{}}}
				if l.seek(pos); len(l.trivia.annotations) > 0 {
					end = int(l.trivia.annotations[0].End)
				}
			}
			if end <= pos || !yield(span(pos, end)) {
				return
			}
			pos = SkipSpace(text, end)
		}
	}
}
