package bind

import (
	"slices"

	"wattle/analysis/diag"
	"wattle/analysis/spell"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// Indices are what the references of a field mean.
type Indices []wasm.Index

// Bind resolves the references of a field into the memory of some indices, and returns
// the field's errors of syntax and naming. It reports false if they leave nothing to validate.
func (h *Header) Bind(indices *Indices, chunk int, f *syntax.Field) (_ diag.List, ok bool) {
	if chunk >= h.layout.end {
		var problems diag.List
		if f.Kind == syntax.ModuleKind {
			problems.Add(diag.UnexpectedToken, wasm.Owner{}.At(f.Keyword()), "a .wat file holds one module, and this starts another")
		} else if chunk == h.layout.end {
			problems.Add(diag.UnexpectedToken, wasm.Owner{}.At(f.Keyword()), "this is outside the module, which the `)` before it closes")
		}
		return problems, false
	}
	if f.Broken() {
		return f.Explained(), false
	}
	r := reporter{Header: h, chunk: chunk, f: f}
	if h.layout.check(chunk, f, &r.problems); r.problems != nil {
		return r.problems, false
	}
	r.declarations()
	resolved := (*indices)[:0]
	for n := range f.Refs {
		var index wasm.Index
		ref := &f.Refs[n]
		if ref.Space == wasm.FieldSpace {
			index = h.resolveField(resolved[n-1], f, ref)
		} else {
			index = h.Resolve(chunk, f, n)
		}
		if resolved = append(resolved, index); index == wasm.Unresolved {
			r.unresolved(n)
		} else if h.IsMadeUp(ref, index) {
			at := wasm.Owner{}.At(ref.Span)
			r.problems.Add(diag.UndefinedName, at, "no %s is named %s; %s %d has no name", ref.Space, ref.Span.In(f.Text), ref.Space, index).
				Remedy(diag.Replace, at, spell.NameOr("", index)).Tolerated = true
		}
	}
	*indices = resolved
	return r.problems, true
}

// Lower puts a field's code into body, with the indices that Bind gave.
func (h *Header) Lower(body *wasm.Body, indices Indices, chunk int, f *syntax.Field) {
	body.Set(&f.Body)
	mapper := wasm.Mapper(func(_ wasm.Space, i wasm.Index) wasm.Index {
		if n, symbolic := syntax.RefOf(i); symbolic {
			return indices[n]
		}
		return i
	})
	if mapper.Body(body); f.LocalRefs {
		mapper.Locals(body)
	}
	if len(body.Names) == 0 {
		return
	}
	for i, shift := 0, h.UnwrittenParams(chunk, f); shift > 0 && i < len(body.Names); i++ {
		body.Names[i].Index += wasm.Index(shift)
	}
}

// UnwrittenParams counts the parameters of a function that only its type index gives.
func (h *Header) UnwrittenParams(chunk int, f *syntax.Field) int {
	if f.Kind != syntax.FuncKind {
		return 0
	}
	n, _ := syntax.RefOf(f.Decls[0].Sig)
	if def := h.def(h.Module.Item(wasm.FuncSpace, h.first(chunk)).Sig); def != nil && f.Refs[n].Form != syntax.BySignature {
		return len(def.Params)
	}
	return 0
}

// reporter explains the naming errors of one field.
type reporter struct {
	*Header
	chunk    int
	f        *syntax.Field
	problems diag.List
}

func (r *reporter) producersOnce() {
	first := true
	for _, custom := range r.f.Customs {
		if !r.f.IsProducers(custom) {
			continue
		}
		if !first || r.chunk != r.producers[0] {
			r.problems.Add(diag.InvalidAnnotation, wasm.Owner{}.At(custom.Span), "a module has one @producers annotation; move these entries into the first")
		}
		first = false
	}
}

func (r *reporter) declarations() {
	r.producersOnce()
	if r.f.Type == nil && len(r.f.Decls) == 0 {
		return
	}
	owner := r.Owner(r.chunk, r.f, 0)
	if r.f.Kind != syntax.ImportKind {
		r.uniqueName(owner, r.f.Name)
	}
	for n := 0; r.f.Kind == syntax.ImportKind && n < len(r.f.Decls); n++ {
		r.uniqueName(r.Owner(r.chunk, r.f, n), r.f.Decls[n].Name)
	}
	if owner.Space == wasm.StartSpace && owner.Index > 0 {
		r.problems.Add(diag.MultipleStarts, owner.Part(wasm.NamePart), "a module has at most one start function").
			Note(wasm.Owner{Space: wasm.StartSpace}.Part(wasm.NamePart), "the first is here")
	}
	if r.chunk > r.firstDefine && owner.Space.External() && r.f.Decls[0].Import != nil {
		r.problems.Add(diag.ImportOrder, owner.Part(wasm.ImportPart),
			"imports must come before the functions, tables, memories, globals and tags that the module defines").
			Remedy(diag.MoveImport, owner.Part(wasm.ImportPart), "")
	}
}

func (r *reporter) uniqueName(owner wasm.Owner, name string) {
	if name == "" || !r.repeats {
		return
	}
	if first, _ := r.Lookup(owner.Space, name); first != owner.Index {
		r.problems.Add(diag.DuplicateName, owner.Part(wasm.NamePart), "%s %s is declared twice", owner.Space, spell.ID(name)).
			Note(wasm.Owner{Space: owner.Space, Index: first}.Part(wasm.NamePart), "first declared here")
	}
}

// unresolved reports reference n, unless it fails because of another error.
func (r *reporter) unresolved(n int) {
	ref := r.f.Refs[n]
	at, text := wasm.Owner{}.At(ref.Span), ref.Span.In(r.f.Text)
	switch {
	case ref.Form == syntax.BySignature:
		r.signatureMismatch(ref)
	case ref.Space == wasm.FieldSpace:
		r.unknownField(r.Resolve(r.chunk, r.f, n-1), ref)
	case ref.Span.Empty():
		token := r.f.TokenAt(ref.Span.Start).Span()
		r.problems.Add(diag.UnknownIndex, wasm.Owner{}.At(token), "this needs a %s, and the module has none", ref.Space)
	case ref.Form == syntax.ByNumber:
		code := diag.UnknownIndex
		if slices.ContainsFunc(r.f.Signatures, func(sig syntax.Signature) bool { return sig.Index == syntax.IndexOf(n) }) {
			code = diag.SignatureMismatch
		}
		if len(r.doubtful) == 0 {
			r.problems.Add(code, at, "there is no %s %s; the module has %d", ref.Space, text, len(r.homes[ref.Space]))
		}
	case ref.Space == wasm.LocalSpace:
		r.undefined(ref, "no parameter or local is named", func(yield func(string) bool) {
			for _, name := range r.f.Body.Names {
				if !yield(name.Text) {
					return
				}
			}
		}).Remedy(diag.DeclareLocal, at, text)
	case !r.doubtful[syntax.NameOf(text)]:
		r.undefined(ref, "no "+ref.Space.String()+" is named", r.names[ref.Space].All)
	}
}

func (r *reporter) undefined(ref syntax.Ref, lead string, names func(func(string) bool)) *diag.Problem {
	text := ref.Span.In(r.f.Text)
	problem := r.problems.Add(diag.UndefinedName, wasm.Owner{}.At(ref.Span), "%s %s", lead, text)
	// A suggestion searches every name, so it must not make a keystroke depend on the module's size.
	const mostSuggestions, mostNames = 10, 2000
	if len(r.problems) > mostSuggestions || ref.Space <= wasm.TypeSpace && r.names[ref.Space].Len() > mostNames {
		return problem
	}
	if meant := diag.Nearest(syntax.NameOf(text), names); meant != "" && len(meant) > 2 {
		problem.Suggest(spell.ID(meant))
	}
	return problem
}

func (r *reporter) unknownField(owner wasm.Index, ref syntax.Ref) {
	def := r.def(owner)
	if def == nil || def.Kind != wasm.StructKind {
		return
	}
	name := spell.Index(r.Module, wasm.TypeSpace, owner)
	if ref.Form == syntax.ByNumber {
		r.problems.Add(diag.UnknownIndex, wasm.Owner{}.At(ref.Span), "there is no field %d; type %s has %d", ref.Value, name, len(def.Fields))
		return
	}
	r.undefined(ref, "type "+name+" has no field named", func(yield func(string) bool) {
		for _, field := range def.Fields {
			if !yield(field.Name) {
				return
			}
		}
	})
}

func (r *reporter) signatureMismatch(ref syntax.Ref) {
	sig := r.f.Signatures[ref.Value]
	index := r.mapper(r.chunk, r.f)(wasm.TypeSpace, sig.Index)
	if def := r.def(index); sig.Index != 0 && def != nil {
		names := spell.TypesOf(r.Module)
		sig = r.resolved(r.chunk, r.f, sig)
		defined := names.List(def.Params) + " -> " + names.List(def.Results)
		if def.Kind != wasm.FuncKind {
			defined = "not a function type"
		}
		r.problems.Add(diag.SignatureMismatch, wasm.Owner{}.At(ref.Span), "the signature here is %s -> %s, but type %s is %s",
			names.List(sig.Params), names.List(sig.Results), names(index), defined).
			Note(wasm.TypeOwner(index).Part(wasm.NamePart), "the type is declared here")
	}
}
