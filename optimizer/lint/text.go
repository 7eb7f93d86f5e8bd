package lint

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"wattle/analysis/diag"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// hasTextLints reports whether text may find something in a chunk.
func hasTextLints(chunk int, f *syntax.Field) bool { return chunk == 0 || !f.ASCII }

func (l *linter) text() {
	if l.Index == 0 && l.Kind > syntax.ModuleKind {
		l.add(diag.ImplicitModule, l.Keyword(), "these fields are not inside (module ...)")
	}
	if l.enabled.has(diag.ConfusableUnicode) && !l.ASCII {
		l.confusables()
	}
}

func runeSpan(pos int, r rune) wasm.Span {
	return wasm.Span{Start: uint32(pos), End: uint32(pos + utf8.RuneLen(r))}
}

// confusables finds what makes text look other than it is: controls of direction anywhere, and
// in a name, characters that cannot be seen, or letters of another script that look Latin.
func (l *linter) confusables() {
	for pos, r := range l.Text {
		if r >= utf8.RuneSelf && unicode.Is(unicode.Bidi_Control, r) {
			l.add(diag.ConfusableUnicode, runeSpan(pos, r), "%U changes the order in which text is shown; write it as an escape", r)
		}
	}
	for token := range syntax.Tokens(l.Text, l.Span) {
		name := token.Word(l.Text)
		if token.Kind != syntax.ID && (token.Kind != syntax.String || l.Data.Holds(uint32(token.Start)) || l.Uses&wasm.Strings != 0) {
			continue
		}
		for pos, r := range name {
			if unicode.Is(unicode.Cf, r) && !unicode.Is(unicode.Bidi_Control, r) {
				l.add(diag.ConfusableUnicode, runeSpan(token.Start+pos, r), "this name holds %U, which cannot be seen; write it as an escape", r)
			} else if r >= utf8.RuneSelf && strings.ContainsRune(looksLatin, r) && touchesLatin(name, pos, r) {
				l.add(diag.ConfusableUnicode, runeSpan(token.Start+pos, r), "%U looks like a Latin letter, but is not one", r)
			}
		}
	}
}

// looksLatin holds Cyrillic letters, and then Greek ones.
const looksLatin = "аеорсухіјѕАВЕКМНОРСТХІЈЅ" + "οΑΒΕΖΗΙΚΜΝΟΡΤΥΧ"

func touchesLatin(name string, pos int, r rune) bool {
	isLatin := func(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
	return isLatin(name[pos-1]) || isLatin(name[pos+utf8.RuneLen(r)]) // the quotes are around it
}
