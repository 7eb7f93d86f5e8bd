package syntax

import (
	"math/bits"
	"slices"
	"strings"

	"wattle/analysis/words"
)

// LineEnd returns where the line around pos ends, before its line break.
func LineEnd(text string, pos int) int {
	for ; pos+8 <= len(text); pos += 8 {
		w := words.Load(text, pos)
		if breaks := firstOf(w, '\n') | firstOf(w, '\r'); breaks != 0 {
			return pos + bits.TrailingZeros64(breaks)>>3
		}
	}
	for pos < len(text) && text[pos] != '\n' && text[pos] != '\r' {
		pos++
	}
	return pos
}

// delimiters yields the position of each "(;" and ";)" from pos on, as a comment sees them.
func delimiters(text string, pos int) func(yield func(at int, opens bool) bool) {
	return func(yield func(int, bool) bool) {
		for {
			i := strings.IndexByte(text[pos:], ';')
			switch at := pos + i; {
			case i < 0:
				return
			case i > 0 && text[at-1] == '(':
				if pos = at + 1; !yield(at-1, true) {
					return
				}
			case strings.HasPrefix(text[at:], ";)"):
				if pos = at + 2; !yield(at, false) {
					return
				}
			default:
				pos = at + 1
			}
		}
	}
}

// commentEnd returns the end of a block comment that is open at pos.
func commentEnd(text string, pos int) (end int, closed bool) {
	depth := 1
	for at, opens := range delimiters(text, pos) {
		if opens {
			depth++
		} else if depth--; depth == 0 {
			return at + 2, true
		}
	}
	return 0, false
}

// ClosesComment reports whether text would end a block comment that was open before it.
func ClosesComment(text string) bool {
	_, closed := commentEnd(text, 0)
	return closed
}

// DirectivePrefix starts a line comment that sets options.
const DirectivePrefix = "wattle:"

// lineComment returns the end of the comment at pos.
func (l *lexer) lineComment(pos int) int {
	end := LineEnd(l.text, pos)
	if l.trivia != nil {
		for pos < end && (l.text[pos] == ';' || l.text[pos] == ' ' || l.text[pos] == '\t') {
			pos++
		}
		if options, ok := strings.CutPrefix(l.text[pos:end], DirectivePrefix); ok {
			once(&l.trivia.directives, end-len(options), end)
		}
	}
	return end
}

// blockComment returns the end of the comment at pos. One that is never closed
// ends with its line, so that the rest of the file is still read.
func (l *lexer) blockComment(pos int) (end int, closed bool) {
	if _, known := slices.BinarySearch(l.unclosed, pos); !known {
		if end, closed = commentEnd(l.text, pos+2); closed {
			return end, true
		}
		l.noteUnclosed(pos)
	}
	l.sawUnclosed = true
	return LineEnd(l.text, pos), false
}

// noteUnclosed finds every unclosed opener in one scan, where each on its own would take one.
func (l *lexer) noteUnclosed(pos int) {
	var open []int
	for at, opens := range delimiters(l.text, pos) {
		if opens {
			open = append(open, at)
		} else {
			open = open[:len(open)-1]
		}
	}
	l.unclosed = open
}
