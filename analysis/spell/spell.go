// Package spell writes names and types as the text format does, under the author's names.
package spell

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// String returns s as a string token.
func String(s string) string {
	var out strings.Builder
	out.WriteByte('"')
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + s[:1])
		case unicode.IsPrint(r) && (r != utf8.RuneError || size > 1):
			out.WriteString(s[:size])
		case size == 1:
			fmt.Fprintf(&out, `\%02x`, s[0])
		default:
			fmt.Fprintf(&out, `\u{%x}`, r)
		}
		s = s[size:]
	}
	out.WriteByte('"')
	return out.String()
}

// ID returns the identifier for a name.
func ID(name string) string {
	if syntax.IsPlainName(name) {
		return "$" + name
	}
	return "$" + String(name)
}

// NameOr returns the identifier for name, or the index if there is no name.
func NameOr(name string, index wasm.Index) string {
	if name == "" {
		return strconv.Itoa(int(index))
	}
	return ID(name)
}

// Names spells a reference to a defined type.
type Names func(wasm.Index) string

// TypesOf spells the types of m by name, or else by index.
func TypesOf(m *wasm.Module) Names {
	return func(i wasm.Index) string { return Index(m, wasm.TypeSpace, i) }
}

// Index spells a reference to an entry of m.
func Index(m *wasm.Module, space wasm.Space, i wasm.Index) string {
	switch {
	case i == wasm.Unresolved:
		return "?"
	case int(i) >= m.Len(space):
		return NameOr("", i)
	case space == wasm.TypeSpace:
		return NameOr(m.Types[i].Name, i)
	case space == wasm.ExportSpace:
		return String(m.Item(space, i).Name)
	}
	return NameOr(m.Item(space, i).Name, i)
}

// Owner spells a declaration with its noun, as in "function $f".
func Owner(m *wasm.Module, owner wasm.Owner) string {
	return owner.Space.String() + " " + Index(m, owner.Space, owner.Index)
}

// Member spells field n of a struct, or the element of an array, with its type.
func Member(m *wasm.Module, owner wasm.Index, n int) string {
	def, name := &m.Types[owner], Owner(m, wasm.TypeOwner(owner))
	if def.Kind == wasm.ArrayKind {
		return "the element of " + name
	}
	return "field " + NameOr(def.Fields[n].Name, wasm.Index(n)) + " of " + name
}

// Heap spells the heap type of a reference.
func (n Names) Heap(t wasm.Type) string {
	switch {
	case t.HasIndex():
		return n(t.Index())
	case t.Builtin() == nil:
		return "bot"
	}
	return t.Builtin().Name
}

// Type spells a value or storage type.
func (n Names) Type(t wasm.Type) string {
	switch builtin := t.Builtin(); {
	case !t.IsRef():
		return n.Heap(t)
	case !t.Nullable():
		return "(ref " + n.Heap(t) + ")"
	case builtin != nil:
		return builtin.Shorthand
	}
	return "(ref null " + n.Heap(t) + ")"
}

// List spells a sequence of types, as in "[i32 f64]".
func (n Names) List(types []wasm.Type) string { return "[" + n.words(types) + "]" }

func (n Names) words(types []wasm.Type) string {
	words := make([]string, len(types))
	for i, t := range types {
		words[i] = n.Type(t)
	}
	return strings.Join(words, " ")
}

// FieldType spells the type of a field, with its mutability.
func (n Names) FieldType(field wasm.Field) string {
	if field.Mutable {
		return "(mut " + n.Type(field.Type) + ")"
	}
	return n.Type(field.Type)
}

// Field spells the clause that declares field i of def, or its element.
func (n Names) Field(def *wasm.TypeDef, i int) string {
	if def.Kind == wasm.ArrayKind {
		return Clause("array", n.FieldType(def.Fields[i]))
	}
	return Clause("field", optionalID(def.Fields[i].Name), n.FieldType(def.Fields[i]))
}

// Signature spells the parameters and results of a function type.
func (n Names) Signature(def *wasm.TypeDef) string {
	return join(optionalClause("param", n.words(def.Params)), optionalClause("result", n.words(def.Results)))
}

// TypeDef spells the field that declares def.
func (n Names) TypeDef(def *wasm.TypeDef) string {
	var parts []string
	for i := range def.Fields {
		parts = append(parts, n.Field(def, i))
	}
	composite := join(parts...)
	switch def.Kind {
	case wasm.FuncKind:
		composite = Clause("func", n.Signature(def))
	case wasm.StructKind:
		composite = Clause("struct", composite)
	}
	if def.Open || len(def.Supers) > 0 {
		parts = nil
		if !def.Open {
			parts = append(parts, "final")
		}
		for _, super := range def.Supers {
			parts = append(parts, n(super))
		}
		composite = Clause("sub", append(parts, composite)...)
	}
	return Clause("type", optionalID(def.Name), composite)
}

// Clause puts a keyword and the parts that are not empty in parentheses.
func Clause(keyword string, parts ...string) string {
	return "(" + join(keyword, join(parts...)) + ")"
}

func optionalClause(keyword, contents string) string {
	if contents == "" {
		return ""
	}
	return Clause(keyword, contents)
}

func optionalID(name string) string {
	if name == "" {
		return ""
	}
	return ID(name)
}

func join(parts ...string) string {
	var out strings.Builder
	for _, part := range parts {
		if part != "" && out.Len() > 0 {
			out.WriteByte(' ')
		}
		out.WriteString(part)
	}
	return out.String()
}
