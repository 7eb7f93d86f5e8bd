package syntax

import (
	"math/bits"
	"slices"
	"strings"

	"wattle/analysis/wasm"
	"wattle/analysis/words"
)

// Cut is the end of a chunk, and what that decision rests on.
type Cut struct {
	End             int
	Reach           int  // no byte from here on was looked at; past the text if its end was
	UnclosedComment bool // it also rests on the rest of the text not closing a comment
}

// Splitter finds the ends of chunks. Each depends only on the text from the
// chunk's start on, which is what lets an edit split locally.
//
// A field whose parentheses do not close ends at the next keyword that can only
// start a field. Valid text has no such keyword inside a field.
type Splitter struct{ lexer }

// NewSplitter returns a splitter of text.
func NewSplitter(text string) *Splitter { return &Splitter{lexer{text: text, progress: new(progress)}} }

// Next returns the end of the chunk that starts at start.
func (s *Splitter) Next(start int) Cut {
	s.farthest, s.sawUnclosed = 0, false
	end := s.chunkEnd(start)
	const pastToken = 2 // a token's end is known by the two bytes after it
	return Cut{end, max(s.farthest, s.tok.End) + pastToken, s.sawUnclosed}
}

func (s *Splitter) chunkEnd(start int) int {
	started := false
	for s.seek(start); s.tok.Kind != EOF; {
		if s.tok.Kind != Open {
			s.next()
			continue
		}
		kind := kindOf(s.word())
		if started && s.startsChunk(kind) {
			return AfterComments(s.text, s.prevEnd, s.tok.Start)
		}
		started = true
		if kind == ModuleKind || kind == RecKind {
			s.next()
			continue
		}
		opener := s.tok
		end, closed := s.skipGroup(kind)
		if !closed {
			return s.backUp(opener.Start, end)
		}
		s.seek(end)
	}
	return len(s.text)
}

// startsChunk decides for a parenthesis after a complete field. What can only
// stand inside a field was cut off by a parenthesis too many, and stays with it.
func (s *Splitter) startsChunk(kind Kind) bool {
	if kind != UnknownKind {
		// As a field, a clause is an error either way, so layout may decide. But an import may have no items.
		return kind == ImportKind || LineEnd(s.text[:s.tok.Start], s.prevEnd) < s.tok.Start || !s.isClause(kind)
	}
	word := s.word()
	if _, isInstr := wasm.Lookup(word); isInstr {
		return false
	}
	switch word {
	case "param", "result", "local", "field", "mut", "ref", "sub", "struct", "array", "then", "do", "item", "offset", "shared", "cont", "descriptor", "describes", "exact", "pagesize":
		return false
	}
	return true
}

// isClause tells a type use, an inline import or an inline export from the field with the same keyword.
func (s *Splitter) isClause(kind Kind) bool {
	if kind != TypeKind && kind != ImportKind && kind != ExportKind {
		return false
	}
	ahead := s.lexer
	for ahead.next(); ahead.tok.Kind == ID || ahead.tok.Kind == String; {
		ahead.next()
	}
	s.farthest = max(s.farthest, ahead.tok.End)
	if ahead.tok.Kind != Open {
		return true
	}
	if word := ahead.word(); kind == TypeKind {
		return !slices.Contains(definitionKeywords, word)
	}
	return !kindOf(ahead.word()).Space().External() && ahead.word() != "item"
}

var definitionKeywords = []string{"sub", "func", "struct", "array", "cont", "shared", "describes", "descriptor"}

// nests reports whether a field of kind outer holds one clause with the keyword of inner.
func nests(outer, inner Kind) bool {
	switch outer {
	case TypeKind:
		return inner == FuncKind
	case ImportKind, ExportKind:
		return inner.Space().External()
	case TableKind:
		return inner == ElemKind
	case MemoryKind:
		return inner == DataKind
	case ElemKind:
		return inner == TableKind
	case DataKind:
		return inner == MemoryKind
	}
	return false
}

// skipGroup returns the end of the group that the current token opens. If that is
// not closed, it returns where the next field starts instead.
func (s *Splitter) skipGroup(outer Kind) (end int, closed bool) {
	text, opener, nested := s.text, s.tok.Start, -1
	pos, depth := s.tok.End, 1
	for pos = skipToDelimiter(text, pos); pos < len(text); pos = skipToDelimiter(text, pos) {
		switch c := text[pos]; {
		case c == ')':
			if pos, depth = pos+1, depth-1; depth == 0 {
				return pos, true
			}
		case c == '"':
			pos, _ = scanString(text, pos)
		case strings.HasPrefix(text[pos:], ";;"):
			pos = LineEnd(text, pos)
		case c == ';':
			pos++
		case strings.HasPrefix(text[pos:], "(;"):
			pos, _ = s.blockComment(pos)
		case cannotStartField(text, pos+1):
			pos, depth = pos+1, depth+1
		default:
			if s.seek(pos); s.tok.Start > pos { // an annotation
				pos = s.tok.Start
				continue
			}
			if kind := kindOf(s.word()); s.tok.Kind == Open && kind != UnknownKind && !s.isClause(kind) {
				if nested >= 0 || !nests(outer, kind) && (outer != UnknownKind || kind == ModuleKind) {
					return earlierField(text, opener, nested, pos), false
				}
				nested = pos
			} else if outer == ImportKind && s.word() == "item" {
				nested = -1
			}
			pos, depth = s.tok.End, depth+s.tok.Nesting()
		}
		s.farthest = max(s.farthest, pos+wordProbe+1)
	}
	s.farthest = len(text)
	return earlierField(text, opener, nested, len(text)), false
}

const wordProbe = len("export.")

// cannotStartField passes over most folded instructions without reading a token.
func cannotStartField(text string, pos int) bool {
	if pos+wordProbe >= len(text) || byteClass[text[pos]] != idByte || text[pos] == '@' {
		return false
	}
	first := words.Load(text, pos)
	if !fieldPrefixes[prefixOf(first)] {
		return true
	}
	for i := pos; i < pos+wordProbe; i++ {
		if c := text[i]; c < 'a' || c > 'z' {
			return byteClass[c] == idByte
		}
	}
	return true
}

// fieldPrefixes marks how the keywords of fields start, and the items of an import.
var fieldPrefixes = func() (marked [1 << 10]bool) {
	for _, keyword := range append([]string{"item"}, fieldKeywords[1:]...) {
		marked[prefixOf(words.Load(keyword+"     ", 0))] = true
	}
	return marked
}()

// prefixOf hashes the first three of eight bytes.
func prefixOf(eight uint64) uint32 { return uint32(eight) << 8 * 0x9E3779B1 >> 22 }

// skipToDelimiter finds the next parenthesis, quote or semicolon, eight bytes at a time.
func skipToDelimiter(text string, pos int) int {
	for ; pos+8 <= len(text); pos += 8 {
		w := words.Load(text, pos)
		if found := firstOf(w|everyByte, ')') | firstOf(w, '"') | firstOf(w, ';'); found != 0 {
			return pos + bits.TrailingZeros64(found)>>3
		}
	}
	for pos < len(text) && strings.IndexByte(`()";`, text[pos]) < 0 {
		pos++
	}
	return pos
}

// earlierField prefers a nested clause as the next field, if it is laid out like one.
func earlierField(text string, opener, nested, next int) int {
	if nested < 0 {
		return next
	}
	inner, first := Indentation(text, nested)
	if outer, _ := Indentation(text, opener); first && inner <= outer {
		return nested
	}
	return next
}

// Indentation measures the blanks before pos, and reports whether they start a line.
func Indentation(text string, pos int) (width int, first bool) {
	before := strings.TrimRight(text[:pos], " \t")
	return pos - len(before), strings.HasSuffix(before, "\n") || strings.HasSuffix(before, "\r")
}

// backUp ends an unclosed field after its last token, so that the next field keeps its comments.
func (s *Splitter) backUp(opener, next int) int {
	if next == len(s.text) {
		return next
	}
	s.farthest = max(s.farthest, s.tok.End)
	for s.seek(opener); s.tok.Start < next; {
		s.next()
	}
	return AfterComments(s.text, min(s.prevEnd, next), next)
}

// AfterComments moves the end of a field past the comments that finish its line.
func AfterComments(text string, end, next int) int {
	gap := text[:next]
	for pos := end; ; {
		pos += len(gap[pos:]) - len(strings.TrimLeft(gap[pos:], " \t"))
		switch rest := gap[pos:]; {
		case strings.HasPrefix(rest, ";;"):
			return LineEnd(gap, pos)
		case strings.HasPrefix(rest, "(;"):
			var closed bool
			if pos, closed = commentEnd(gap, pos+2); !closed {
				return end
			}
		case strings.HasPrefix(rest, "\n"), strings.HasPrefix(rest, "\r"):
			return pos
		default:
			return end
		}
	}
}
