package spell

import (
	"strconv"

	"wattle/analysis/wasm"
)

// Names spells a reference to a defined type.
type Names func(wasm.Index) string

// TypesOf spells the types of m by name, or else by index.
func TypesOf(m *wasm.Module) Names {
	return func(i wasm.Index) string { return Index(m, wasm.TypeSpace, i) }
}

// Heap spells the heap type of a reference.
func (n Names) Heap(t wasm.Type) string { return string(n.AppendHeap(room(), t)) }

// AppendHeap adds that to out.
func (n Names) AppendHeap(out []byte, t wasm.Type) []byte {
	switch {
	case t.IsExact():
		return appendAll(out, "(exact ", n(t.Index()), ")")
	case t.HasIndex():
		return append(out, n(t.Index())...)
	case t.Builtin() == nil:
		return append(out, "bot"...)
	case t.IsShared():
		return appendAll(out, "(shared ", t.Builtin().Name, ")")
	}
	return append(out, t.Builtin().Name...)
}

// Type spells a value or storage type, or a tuple.
func (n Names) Type(t wasm.Type) string { return string(n.AppendType(room(), t)) }

// AppendType adds that to out.
func (n Names) AppendType(out []byte, t wasm.Type) []byte {
	switch builtin := t.Builtin(); {
	case !t.IsRef():
		return n.AppendHeap(out, t)
	case !t.Nullable():
		out = append(out, "(ref "...)
	case builtin != nil && builtin.Shorthand != "" && !t.IsShared():
		return append(out, builtin.Shorthand...)
	default:
		out = append(out, "(ref null "...)
	}
	return append(n.AppendHeap(out, t), ')')
}

// List spells a sequence of types, as in "[i32 f64]".
func (n Names) List(types []wasm.Type) string { return "[" + n.Words(types) + "]" }

// Words spells types with spaces between them.
func (n Names) Words(types []wasm.Type) string { return unspaced(n.appendWords(room(), types)) }

func (n Names) appendWords(out []byte, types []wasm.Type) []byte {
	for _, t := range types {
		out = n.AppendType(append(out, ' '), t)
	}
	return out
}

// AppendClause adds a space and a clause of types to out, unless there are none.
func (n Names) AppendClause(out []byte, keyword string, types []wasm.Type) []byte {
	if len(types) == 0 {
		return out
	}
	return append(n.appendWords(appendAll(out, " (", keyword), types), ')')
}

// FieldType spells the type of a field, with its mutability.
func (n Names) FieldType(field wasm.Field) string { return string(n.appendFieldType(room(), &field)) }

func (n Names) appendFieldType(out []byte, field *wasm.Field) []byte {
	if field.Mutable {
		return append(n.AppendType(append(out, "(mut "...), field.Type), ')')
	}
	return n.AppendType(out, field.Type)
}

// Field spells the clause that declares field i of def, or its element.
func (n Names) Field(def *wasm.TypeDef, i int) string { return string(n.appendField(room(), def, i)) }

func (n Names) appendField(out []byte, def *wasm.TypeDef, i int) []byte {
	if def.Kind == wasm.ArrayKind {
		out = append(out, "(array"...)
	} else {
		out = AppendNaming(append(out, "(field"...), def.Fields[i].Name, def.Fields[i].Alias)
	}
	return append(n.appendFieldType(append(out, ' '), &def.Fields[i]), ')')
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
	size := func() string {
		return Join(when(limits.Is64, "i64"), strconv.FormatUint(limits.Min, 10), when(limits.HasMax, strconv.FormatUint(limits.Max, 10)))
	}
	switch {
	case space == wasm.MemorySpace:
		return Join(size(), shared, when(limits.HasPageSize, Clause("pagesize", strconv.FormatUint(1<<limits.PageSize, 10))))
	case space == wasm.TableSpace:
		return Join(shared, size(), n.Type(item.Type))
	case item.Shared:
		return Clause(shared, when(item.Mutable, "mut"), n.Type(item.Type))
	}
	return n.FieldType(wasm.Field{Type: item.Type, Mutable: item.Mutable})
}

// Signature spells the parameters and results of a function type.
func (n Names) Signature(def *wasm.TypeDef) string { return unspaced(n.AppendSignature(room(), def)) }

// AppendSignature adds those to out, each clause after a space.
func (n Names) AppendSignature(out []byte, def *wasm.TypeDef) []byte {
	return n.AppendClause(n.AppendClause(out, "param", def.Params), "result", def.Results)
}

// TypeDef spells the field that declares def.
func (n Names) TypeDef(def *wasm.TypeDef) string {
	return Clause("type", Naming(def.Name, def.Alias), n.Definition(def, " "))
}

// Composite spells the struct, array, func or cont clause of def, with a separator before each field.
func (n Names) Composite(def *wasm.TypeDef, separator string) string {
	return string(n.appendComposite(room(), def, separator))
}

func (n Names) appendComposite(out []byte, def *wasm.TypeDef, separator string) []byte {
	switch def.Kind {
	case wasm.FuncKind:
		out = n.AppendSignature(append(out, "(func"...), def)
	case wasm.ArrayKind:
		return n.appendField(out, def, 0)
	case wasm.ContKind:
		out = n.AppendHeap(append(out, "(cont "...), def.Function)
	default:
		out = append(out, "(struct"...)
		for i := range def.Fields {
			out = n.appendField(append(out, separator...), def, i)
		}
	}
	return append(out, ')')
}

// Link spells a describes or descriptor clause.
func (n Names) Link(keyword string, target wasm.Type) string { return Clause(keyword, n.Heap(target)) }

// Definition spells what follows the name of a type.
func (n Names) Definition(def *wasm.TypeDef, separator string) string {
	return string(n.AppendDefinition(room(), def, separator))
}

// AppendDefinition adds that to out.
func (n Names) AppendDefinition(out []byte, def *wasm.TypeDef, separator string) []byte {
	open := 0
	if def.Open || len(def.Supers) > 0 {
		if out, open = append(out, "(sub "...), 1; !def.Open {
			out = append(out, "final "...)
		}
		for _, super := range def.Supers {
			out = appendAll(out, n(super), " ")
		}
	}
	if def.Shared {
		out, open = append(out, "(shared "...), open+1
	}
	if def.Describes != wasm.Void {
		out = appendAll(out, n.Link("describes", def.Describes), " ")
	}
	if def.Descriptor != wasm.Void {
		out = appendAll(out, n.Link("descriptor", def.Descriptor), " ")
	}
	return append(n.appendComposite(out, def, separator), "))"[:open]...)
}
