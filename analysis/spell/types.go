package spell

import (
	"strconv"
	"strings"

	"wattle/analysis/wasm"
)

// Names spells a reference to a defined type.
type Names func(wasm.Index) string

// TypesOf spells the types of m by name, or else by index.
func TypesOf(m *wasm.Module) Names {
	return func(i wasm.Index) string { return Index(m, wasm.TypeSpace, i) }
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
