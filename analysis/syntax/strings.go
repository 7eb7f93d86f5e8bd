package syntax

import (
	"cmp"
	"fmt"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
	"wattle/analysis/words"
)

// skipPlain passes over the bytes of a string that stand for themselves.
func skipPlain(text string, pos int) int {
	for ; pos+8 <= len(text); pos += 8 {
		w := words.Load(text, pos)
		if found := firstBelow(w, ' ') | firstOf(w, '"') | firstOf(w, '\\') | firstOf(w, 0x7F); found != 0 {
			return pos + bits.TrailingZeros64(found)>>3
		}
	}
	for pos < len(text) && text[pos] >= ' ' && text[pos] != '"' && text[pos] != '\\' && text[pos] != 0x7F {
		pos++
	}
	return pos
}

// isByteEscape reports whether a backslash and two hexadecimal digits are at pos. Runs of them fill data segments.
func isByteEscape(text string, pos int) bool {
	return pos+2 < len(text) && text[pos] == '\\' && digitValue[text[pos+1]]|digitValue[text[pos+2]] < 16
}

// scanString returns the end of the string at start. One with no closing quote ends with its line.
func scanString(text string, start int) (end int, first *fault) {
	pos := start + 1
	for {
		pos = skipPlain(text, pos)
		switch {
		case pos == len(text) || text[pos] == '\n' || text[pos] == '\r':
			return pos, &fault{diag.UnclosedString, span(start, pos), "this string has no closing quote on its line"}
		case text[pos] == '"':
			return pos + 1, first
		case isByteEscape(text, pos):
			for pos += 3; isByteEscape(text, pos); {
				pos += 3
			}
		case text[pos] == '\\':
			_, _, size := escape(text[pos:])
			if size == 0 && first == nil {
				first = &fault{diag.InvalidEscape, span(pos, pos+1),
					`invalid escape; write \t, \n, \r, \", \', \\, two hexadecimal digits or \u{...}`}
			}
			pos += max(size, 1)
		default:
			if first == nil {
				first = &fault{diag.InvalidCharacter, span(pos, pos+1),
					fmt.Sprintf(`a string cannot hold the control character %U; write \%02x`, text[pos], text[pos])}
			}
			pos++
		}
	}
}

// escape reads the escape at the start of s. Its size is 0 if it is invalid.
func escape(s string) (value rune, isByte bool, size int) {
	if isByteEscape(s, 0) {
		return rune(digitValue[s[1]]<<4 | digitValue[s[2]]), true, 3
	}
	if strings.HasPrefix(s, `\u{`) {
		end := 3 + digitsLen(s[3:], 16)
		n, status := parseDigits(s[3:end], 16)
		if status == numberOK && strings.HasPrefix(s[end:], "}") && n <= unicode.MaxRune && utf8.ValidRune(rune(n)) {
			return rune(n), false, end + 1
		}
	} else if len(s) > 1 {
		if i := strings.IndexByte(`tnr"'\`, s[1]); i >= 0 {
			return rune("\t\n\r\"'\\"[i]), true, 2
		}
	}
	return 0, false, 0
}

// Unquote returns the bytes that a well-formed string token stands for.
func Unquote(token string) string {
	if s := token[1 : len(token)-1]; strings.IndexByte(s, '\\') < 0 {
		return s
	}
	var out strings.Builder
	out.Grow(len(token))
	unquoteInto(&out, token)
	return out.String()
}

// unquoteInto writes the bytes of one or more strings that touch each other.
func unquoteInto(out *strings.Builder, s string) {
	for i := 0; i < len(s); {
		plain := i
		i = skipPlain(s, i)
		out.WriteString(s[plain:i])
		for i < len(s) && s[i] == '\\' {
			value, isByte, size := escape(s[i:])
			if i += size; isByte {
				out.WriteByte(byte(value))
			} else {
				out.WriteRune(value)
			}
		}
		if i < len(s) && s[i] == '"' {
			i++
		}
	}
}

// concatenated returns the bytes of the strings in a span.
func concatenated(text string, within wasm.Span) string {
	var out strings.Builder
	out.Grow(int(within.End - within.Start))
	for token := range Tokens(text, within) {
		unquoteInto(&out, token.Word(text))
	}
	return out.String()
}

func isString(token string) bool {
	end, f := scanString(token, 0)
	return token[0] == '"' && f == nil && end == len(token)
}

func isQuotedName(token string) bool {
	return isString(token) && len(token) > 2 && utf8.ValidString(Unquote(token))
}

// emptyName stands for $"", which is malformed, but which Binaryen prints.
const emptyName = "<empty>"

// NameOf returns the name in an identifier: $a and $"a" are both a.
func NameOf(id string) string {
	if id[1] == '"' {
		return cmp.Or(Unquote(id[1:]), emptyName)
	}
	return id[1:]
}

func isASCII(text string) bool {
	var seen uint64
	for ; len(text) >= 32; text = text[32:] {
		seen |= words.Load(text, 0) | words.Load(text, 8) | words.Load(text, 16) | words.Load(text, 24)
	}
	for n := range len(text) {
		seen |= uint64(text[n])
	}
	return seen&(0x80*everyByte) == 0
}

func illegalCharacter(text string, pos int) fault {
	r, size := utf8.DecodeRuneInString(text[pos:])
	f := fault{diag.InvalidCharacter, span(pos, pos+size), ""}
	switch {
	case r == utf8.RuneError && size == 1:
		f.code, f.message = diag.InvalidEncoding, fmt.Sprintf("byte 0x%02X is not valid UTF-8; save the file as UTF-8", text[pos])
	case r == 0:
		f.message = "U+0000 can stand only in a string or a comment; if the file is UTF-32, or UTF-16 without a byte-order mark, save it as UTF-8"
	case r == '\uFEFF':
		f.message = "U+FEFF is a byte-order mark, which can stand only at the start of a file; delete it"
	case unicode.Is(unicode.Quotation_Mark, r):
		f.message = fmt.Sprintf(`%#U is a typographic quote; write a plain "`, r)
	case unicode.IsSpace(r):
		f.message = fmt.Sprintf("%U is not a plain space; replace it with one", r)
	default:
		f.message = fmt.Sprintf("%#U can stand only in a string or a comment", r)
	}
	return f
}
