package bind

import (
	"slices"
	"strconv"
	"strings"

	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/analysis/words"
)

// Resolve returns the index that reference n of a field means, or wasm.Unresolved.
func (h *Header) Resolve(chunk int, f *syntax.Field, n int) wasm.Index {
	ref := &f.Refs[n]
	switch {
	case ref.Space == wasm.FieldSpace:
		return h.resolveField(h.Resolve(chunk, f, n-1), f, ref)
	case ref.Form == syntax.BySignature:
		sig := f.Signatures[ref.Value]
		if sig.Index == 0 {
			return h.inlineType(h.resolved(chunk, f, sig))
		}
		if index := h.mapper(chunk, f)(wasm.TypeSpace, sig.Index); h.matches(chunk, f, sig, index) {
			return index
		}
	case ref.Form == syntax.AfterParams:
		return wasm.Index(h.UnwrittenParams(chunk, f)) + wasm.Index(ref.Value)
	case ref.Space == wasm.LocalSpace: // the parser found no such name
	case ref.Form == syntax.ByNumber:
		if int(ref.Value) < len(h.homes[ref.Space]) || h.provisional && ref.Value < uint32(wasm.Unresolved) {
			return wasm.Index(ref.Value)
		}
	default:
		return h.named(ref.Space, syntax.NameOf(ref.Span.In(f.Text)), words.Hash(ref.Value))
	}
	return wasm.Unresolved
}

// Named returns the index that a name would mean in a module-wide space, or wasm.Unresolved.
func (h *Header) Named(space wasm.Space, name string) wasm.Index {
	return h.named(space, name, words.HashOf(name))
}

func (h *Header) named(space wasm.Space, name string, hash words.Hash) wasm.Index {
	if index, ok := h.names[space].Find(name, hash); ok {
		return wasm.Index(index)
	}
	return h.madeUpName(space, name)
}

// madeUpName resolves the name that Binaryen gives to an item with none. Lowering reports that.
func (h *Header) madeUpName(space wasm.Space, name string) wasm.Index {
	if space == wasm.GlobalSpace || space == wasm.TagSpace {
		name = strings.TrimPrefix(name, space.Keyword()+"$")
	}
	if n, err := strconv.ParseUint(name, 10, 26); err == nil && space.External() && int(n) < len(h.unnamed[space]) && h.unnamed[space][n] {
		return wasm.Index(n)
	}
	return wasm.Unresolved
}

// IsMadeUp reports whether a reference uses such a name for an index.
func (h *Header) IsMadeUp(ref *syntax.Ref, index wasm.Index) bool {
	return ref.Form == syntax.ByName && ref.Space.External() && h.unnamed[ref.Space][index]
}

func (h *Header) resolveField(owner wasm.Index, f *syntax.Field, ref *syntax.Ref) wasm.Index {
	if ref.Form == syntax.ByNumber {
		if def := h.def(owner); def != nil && int(ref.Value) < len(def.Fields) {
			return wasm.Index(ref.Value)
		}
	} else if owner != wasm.Unresolved {
		return h.namedField(owner, syntax.NameOf(ref.Span.In(f.Text)))
	}
	return wasm.Unresolved
}

func (h *Header) namedField(owner wasm.Index, name string) wasm.Index {
	if index, ok := h.fieldNames[owner][name]; ok {
		return index
	}
	for n, fields := 0, h.Module.Types[owner].Fields; n < len(fields) && h.fieldNames[owner] == nil; n++ {
		if fields[n].Name == name {
			return wasm.Index(n)
		}
	}
	return wasm.Unresolved
}

// def returns the definition of a type, unless an error hides it.
func (h *Header) def(index wasm.Index) *wasm.TypeDef {
	if index == wasm.Unresolved || h.Module.Types[index].Kind == wasm.BrokenKind {
		return nil
	}
	return &h.Module.Types[index]
}

// matches reports whether an inline signature repeats the type that it stands next to.
func (h *Header) matches(chunk int, f *syntax.Field, sig syntax.Signature, index wasm.Index) bool {
	def, mapper := h.def(index), h.mapper(chunk, f)
	same := func(written, defined wasm.Type) bool {
		written = mapper.Type(written)
		return written == defined || isUnresolved(written) || isUnresolved(defined)
	}
	return def != nil && slices.EqualFunc(sig.Params, def.Params, same) && slices.EqualFunc(sig.Results, def.Results, same)
}

func isUnresolved(t wasm.Type) bool { return t.HasIndex() && t.Index() == wasm.Unresolved }

// mapper resolves the symbolic indices of a field's declarations.
func (h *Header) mapper(chunk int, f *syntax.Field) wasm.Mapper {
	return func(_ wasm.Space, i wasm.Index) wasm.Index {
		if i == syntax.Self {
			return h.first(chunk)
		}
		if n, symbolic := syntax.RefOf(i); symbolic {
			return h.Resolve(chunk, f, n)
		}
		return i
	}
}
