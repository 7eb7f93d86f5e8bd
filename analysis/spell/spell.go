// Package spell writes names and types as the text format does, under the author's names.
package spell

import (
	"fmt"
	"strconv"
	"unicode"
	"unicode/utf8"

	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// String returns s as a string token.
func String(s string) string { return string(appendString(room(), s)) }

func appendString(out []byte, s string) []byte {
	out = append(out, '"')
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', s[0])
		case ' ' <= r && r <= '~':
			out = append(out, s[0])
		case unicode.IsPrint(r) && (r != utf8.RuneError || size > 1):
			out = append(out, s[:size]...)
		case size == 1:
			out = fmt.Appendf(out, `\%02x`, s[0])
		default:
			out = fmt.Appendf(out, `\u{%x}`, r)
		}
		s = s[size:]
	}
	return append(out, '"')
}

// ID returns the identifier for a name.
func ID(name string) string { return string(AppendID(room(), name)) }

// AppendID adds the identifier for a name to out.
func AppendID(out []byte, name string) []byte {
	if out = append(out, '$'); syntax.IsPlainName(name) {
		return append(out, name...)
	}
	return appendString(out, name)
}

// AppendBytes adds data to out as a string token in which all but printable ASCII is escaped.
func AppendBytes(out []byte, data string) []byte {
	const digits = "0123456789abcdef"
	out = append(out, '"')
	for i := range len(data) {
		if c := data[i]; ' ' <= c && c <= '~' && c != '"' && c != '\\' {
			out = append(out, c)
		} else {
			out = append(out, '\\', digits[c>>4], digits[c&0xF])
		}
	}
	return append(out, '"')
}

// NameOr returns the identifier for name, or the index if there is no name.
func NameOr(name string, index wasm.Index) string {
	if name == "" {
		return strconv.Itoa(int(index))
	}
	return ID(name)
}

// Index spells a reference to an entry of m.
func Index(m *wasm.Module, space wasm.Space, i wasm.Index) string {
	switch {
	case i == wasm.Unresolved:
		return "?"
	case int(i) >= m.Len(space):
		return NameOr("", i)
	case space == wasm.TypeSpace && m.Types[i].Kind == wasm.TupleKind:
		return Clause("tuple", TypesOf(m).Words(m.Types[i].Results))
	case space == wasm.TypeSpace:
		return NameOr(m.Types[i].Name, i)
	case space == wasm.ExportSpace:
		return String(m.Item(space, i).Name)
	}
	return NameOr(m.Item(space, i).Name, i)
}

// Owner spells a declaration with its noun, as in "function $f".
// One with no name goes by its export, if it has one.
func Owner(m *wasm.Module, owner wasm.Owner) string {
	if owner.Space.External() && int(owner.Index) < m.Len(owner.Space) && m.Item(owner.Space, owner.Index).Name == "" {
		if name, exported := m.ExportName(owner); exported {
			return fmt.Sprintf("%s %d (%s)", owner.Space, owner.Index, String(name))
		}
	}
	return owner.Space.String() + " " + Index(m, owner.Space, owner.Index)
}

// Brief is Owner without the noun, where a name says enough.
func Brief(m *wasm.Module, owner wasm.Owner) string {
	if text := Index(m, owner.Space, owner.Index); text[0] == '$' {
		return text
	}
	return Owner(m, owner)
}

// Member spells field n of a struct, or the element of an array, with its type.
func Member(m *wasm.Module, owner wasm.Index, n int) string {
	def, name := &m.Types[owner], Owner(m, wasm.TypeOwner(owner))
	if def.Kind == wasm.ArrayKind {
		return "the element of " + name
	}
	return "field " + NameOr(def.Fields[n].Name, wasm.Index(n)) + " of " + name
}

// Clause puts a keyword and the parts that are not empty in parentheses.
func Clause(keyword string, parts ...string) string {
	return string(append(appendWords(append(append(room(), '('), keyword...), parts), ')'))
}

// Naming spells an identifier and a @name annotation. Either may be empty.
func Naming(name, alias string) string { return unspaced(AppendNaming(room(), name, alias)) }

// AppendNaming adds those to out, each after a space.
func AppendNaming(out []byte, name, alias string) []byte {
	if name != "" {
		out = AppendID(append(out, ' '), name)
	}
	if alias != "" {
		out = append(appendString(append(out, " (@name "...), alias), ')')
	}
	return out
}

// Join puts spaces between the parts that are not empty.
func Join(parts ...string) string {
	return string(appendWords(room(), parts))
}

func appendWords(out []byte, parts []string) []byte {
	for _, part := range parts {
		if part != "" && len(out) > 0 {
			out = append(out, ' ')
		}
		out = append(out, part...)
	}
	return out
}

func appendAll(out []byte, parts ...string) []byte {
	for _, part := range parts {
		out = append(out, part...)
	}
	return out
}

// room is enough for most spellings, and stays on its caller's stack.
func room() []byte { return make([]byte, 0, 128) }

// unspaced returns words that each follow a space, without the first of those.
func unspaced(words []byte) string { return string(words[min(len(words), 1):]) }
