package bind

import (
	"encoding/binary"
	"slices"

	"wattle/analysis/source"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/analysis/words"
)

// addImplicitTypes gives each inline signature the first plain function type that
// is written the same, and otherwise a new type at the end.
func (h *Header) addImplicitTypes(fields []*syntax.Field) {
	m := h.Module
	var key []byte
	h.signatures = words.NewNames(len(m.Groups))
	for _, group := range m.Groups {
		if len(group) == 1 && m.Types[group[0]].Inlinable() {
			def := &m.Types[group[0]]
			key = signatureKey(key[:0], syntax.Signature{Params: def.Params, Results: def.Results})
			h.signatures.Intern(key, int32(group[0]))
		}
	}
	h.addInline(fields, wasm.FuncKind)
	if slices.ContainsFunc(fields, func(f *syntax.Field) bool { return f.Uses&wasm.Tuples != 0 || !f.Profile.Empty() }) {
		h.addInline(fields, wasm.TupleKind) // last, since they have no number
	}
}

func (h *Header) addInline(fields []*syntax.Field, kind wasm.Kind) {
	var key []byte
	for chunk, f := range fields {
		for sig := range h.inlineSignatures(chunk, f) {
			key = signatureKey(key[:0], sig)
			if next := int32(len(h.Module.Types)); sig.Tuple != (kind == wasm.TupleKind) || h.signatures.Intern(key, next) != next {
				continue
			}
			index := h.number(chunk, noDecl, f, wasm.TypeSpace, "")
			h.fieldNames = append(h.fieldNames, nil)
			h.Module.Types = append(h.Module.Types, wasm.TypeDef{Kind: kind, Implicit: true, Params: sig.Params, Results: sig.Results})
			if !sig.Tuple {
				h.Module.Groups = append(h.Module.Groups, []wasm.Index{index})
			}
		}
	}
}

// inlineSignatures yields the signatures of f that have no type index, resolved.
func (h *Header) inlineSignatures(chunk int, f *syntax.Field) func(yield func(syntax.Signature) bool) {
	return func(yield func(syntax.Signature) bool) {
		for _, sig := range f.Signatures {
			if sig.Index == 0 && !yield(h.resolved(chunk, f, sig)) {
				return
			}
		}
	}
}

func (h *Header) resolved(chunk int, f *syntax.Field, sig syntax.Signature) syntax.Signature {
	mapper := h.mapper(chunk, f)
	sig.Params, sig.Results = mapper.Types(sig.Params), mapper.Types(sig.Results)
	return sig
}

func signatureKey(key []byte, sig syntax.Signature) []byte {
	params := int64(len(sig.Params))
	if sig.Tuple {
		params = -1
	}
	key = binary.AppendVarint(key, params)
	for _, list := range [][]wasm.Type{sig.Params, sig.Results} {
		for _, t := range list {
			key = binary.LittleEndian.AppendUint32(key, uint32(t))
		}
	}
	return key
}

func (h *Header) inlineType(sig syntax.Signature) wasm.Index {
	var buffer [64]byte
	if index, ok := h.signatures.Of(source.Raw(signatureKey(buffer[:0], sig))); ok {
		return wasm.Index(index)
	}
	return wasm.Unresolved
}

// Implied lists the implicit types that f is the first to use, as the given chunk.
// One that the module lacks is wasm.Unresolved.
func (h *Header) Implied(chunk int, f *syntax.Field) (types []wasm.Index) {
	if len(f.Signatures) == 0 {
		return nil
	}
	seen := map[wasm.Index]bool{}
	for sig := range h.inlineSignatures(chunk, f) {
		index := h.inlineType(sig)
		isNew := index == wasm.Unresolved || h.Module.Types[index].Implicit && h.Home(wasm.TypeOwner(index)) >= chunk
		if isNew && !seen[index] {
			types, seen[index] = append(types, index), true
		}
	}
	return types
}
