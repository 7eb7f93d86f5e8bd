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

// AppendID adds the identifier for a name to out.
func AppendID(out []byte, name string) []byte {
	if syntax.IsPlainName(name) {
		return append(append(out, '$'), name...)
	}
	return append(out, ID(name)...)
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
		for _, export := range m.Owners(wasm.ExportSpace) {
			if export.Of == owner.Space && export.Target == owner.Index {
				return fmt.Sprintf("%s %d (%s)", owner.Space, owner.Index, String(export.Name))
			}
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

// Heap spells the heap type of a reference.
func (n Names) Heap(t wasm.Type) string {
	switch {
	case t.IsExact():
		return "(exact " + n(t.Index()) + ")"
	case t.HasIndex():
		return n(t.Index())
	case t.Builtin() == nil:
		return "bot"
	case t.IsShared():
		return "(shared " + t.Builtin().Name + ")"
	}
	return t.Builtin().Name
}

// Type spells a value or storage type, or a tuple.
func (n Names) Type(t wasm.Type) string {
	switch builtin := t.Builtin(); {
	case !t.IsRef():
		return n.Heap(t)
	case !t.Nullable():
		return "(ref " + n.Heap(t) + ")"
	case builtin != nil && builtin.Shorthand != "" && !t.IsShared():
		return builtin.Shorthand
	}
	return "(ref null " + n.Heap(t) + ")"
}

// List spells a sequence of types, as in "[i32 f64]".
func (n Names) List(types []wasm.Type) string { return "[" + n.Words(types) + "]" }

// Words spells types with spaces between them.
func (n Names) Words(types []wasm.Type) string {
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
	return Clause("field", Naming(def.Fields[i].Name, def.Fields[i].Alias), n.FieldType(def.Fields[i]))
}

// ItemType spells the type of a table, memory or global.
func (n Names) ItemType(space wasm.Space, item *wasm.Item) string {
	when := func(present bool, text string) string {
		if present {
			return text
		}
		return ""
	}
	shared, limits := when(item.Shared, "shared"), item.Limits
	size := Join(when(limits.Is64, "i64"), strconv.FormatUint(limits.Min, 10), when(limits.HasMax, strconv.FormatUint(limits.Max, 10)))
	switch {
	case space == wasm.MemorySpace:
		return Join(size, shared, when(limits.HasPageSize, Clause("pagesize", strconv.FormatUint(1<<limits.PageSize, 10))))
	case space == wasm.TableSpace:
		return Join(shared, size, n.Type(item.Type))
	case item.Shared:
		return Clause(shared, when(item.Mutable, "mut"), n.Type(item.Type))
	}
	return n.FieldType(wasm.Field{Type: item.Type, Mutable: item.Mutable})
}

// Signature spells the parameters and results of a function type.
func (n Names) Signature(def *wasm.TypeDef) string {
	return Join(optionalClause("param", n.Words(def.Params)), optionalClause("result", n.Words(def.Results)))
}

// TypeDef spells the field that declares def.
func (n Names) TypeDef(def *wasm.TypeDef) string {
	return Clause("type", Naming(def.Name, def.Alias), n.Definition(def, " "))
}

// Composite spells the struct, array, func or cont clause of def, with a separator before each field.
func (n Names) Composite(def *wasm.TypeDef, separator string) string {
	switch def.Kind {
	case wasm.FuncKind:
		return Clause("func", n.Signature(def))
	case wasm.ArrayKind:
		return n.Field(def, 0)
	case wasm.ContKind:
		return Clause("cont", n.Heap(def.Function))
	}
	var out strings.Builder
	for i := range def.Fields {
		out.WriteString(separator)
		out.WriteString(n.Field(def, i))
	}
	return "(struct" + out.String() + ")"
}

// Link spells a describes or descriptor clause, or nothing if the target is wasm.Void.
func (n Names) Link(keyword string, target wasm.Type) string {
	if target == wasm.Void {
		return ""
	}
	return Clause(keyword, n.Heap(target))
}

// Definition spells what follows the name of a type.
func (n Names) Definition(def *wasm.TypeDef, separator string) string {
	composite := Join(n.Link("describes", def.Describes), n.Link("descriptor", def.Descriptor), n.Composite(def, separator))
	if def.Shared {
		composite = Clause("shared", composite)
	}
	if def.Open || len(def.Supers) > 0 {
		var parts []string
		if !def.Open {
			parts = append(parts, "final")
		}
		for _, super := range def.Supers {
			parts = append(parts, n(super))
		}
		composite = Clause("sub", append(parts, composite)...)
	}
	return composite
}

// Clause puts a keyword and the parts that are not empty in parentheses.
func Clause(keyword string, parts ...string) string {
	var room [128]byte
	return string(append(appendWords(append(append(room[:0], '('), keyword...), parts), ')'))
}

func optionalClause(keyword, contents string) string {
	if contents == "" {
		return ""
	}
	return Clause(keyword, contents)
}

// Naming spells an identifier and a @name annotation. Either may be empty.
func Naming(name, alias string) string {
	if name != "" {
		name = ID(name)
	}
	if alias != "" {
		alias = Clause("@name", String(alias))
	}
	return Join(name, alias)
}

// Join puts spaces between the parts that are not empty.
func Join(parts ...string) string {
	var room [128]byte
	return string(appendWords(room[:0], parts))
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
