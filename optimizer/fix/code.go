package fix

import (
	"slices"
	"strings"

	"wattle/analysis/diag"
	"wattle/analysis/document"
	"wattle/analysis/spell"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/render"
	"wattle/optimizer/repair"
)

// patch returns one for the code of the chunk, as it is written.
func (f fixer) patch() *repair.Patch {
	owner, _ := f.Header().CodeOwner(f.chunk.Index, f.chunk.Field)
	var w program.Worker
	w.Load(program.New(f.Context(), 0, func(owner wasm.Owner, into *wasm.Body) { into.Set(f.Written(owner)) }), owner)
	return repair.NewPatch(&w)
}

func (f fixer) addInstructions() []document.Edit {
	p := f.patch()
	at := int32(slices.IndexFunc(p.Body.Instrs, func(in wasm.Instr) bool { return in.Origin == f.At.Span }))
	for name := range strings.FieldsSeq(f.Text) {
		if added := (wasm.Instr{Op: wasm.Named(name)}); f.Kind == diag.AddBefore {
			p.Before(at, added)
		} else {
			p.After(p.Trace().End(at), added)
		}
	}
	return render.Code(f.Snapshot, p.Program, p.Owner, p.Apply())
}

// addResult is for a function or block with no results, whose type is written inline.
func (f fixer) addResult() []document.Edit {
	written := f.chunk.Head(f.At.Span)
	if f.At.Part == wasm.TypePart {
		written = wasm.Span{Start: f.chunk.Span.Start, End: uint32(len(f.chunk.Text))}
	}
	end, depth := 0, 0
	for token := range syntax.Tokens(f.chunk.Text, written) {
		word := token.Word(f.chunk.Text)
		if depth == 0 && end > 0 && token.Kind != syntax.ID && word != "export" && word != "param" {
			if word == "type" || word == "result" {
				return nil
			}
			for trivia := range syntax.Trivia(f.chunk.Text, wasm.Span{Start: uint32(end), End: uint32(token.Start)}) {
				if strings.HasPrefix(trivia.In(f.chunk.Text), "(@name") { // it must stay next to the identifier
					end = int(trivia.End)
				}
			}
			break
		}
		if token.Kind == syntax.Open && end > 0 {
			depth++
		} else if token.Kind == syntax.Close {
			depth--
		}
		end = token.End
	}
	return []document.Edit{insertion(f.chunk.Offset+end, " "+spell.Clause("result", f.Text))}
}

// declareLocal gives the local the type of the first value that is written to it, or else the type that its first user wants.
func (f fixer) declareLocal() (string, []document.Edit) {
	p, name := f.patch(), syntax.NameOf(f.Text)
	if p.Owner.Space != wasm.FuncSpace || int(p.Trace().Len()) != len(p.Body.Instrs) {
		return "", nil
	}
	names := func(at int32) bool {
		in := &f.chunk.Body.Instrs[max(at, 0)]
		n, symbolic := syntax.RefOf(wasm.Index(in.A))
		return in.Op.Info().A == wasm.LocalSpace && symbolic && syntax.NameOf(f.chunk.Refs[n].Span.In(f.chunk.Text)) == name
	}
	var written, wanted []wasm.Type
	for at := range p.Trace().Len() {
		for _, operand := range p.Trace().Operands(at) {
			if names(at) {
				written = append(written, operand.Type)
			} else if names(operand.From) {
				wanted = append(wanted, operand.Want)
			}
		}
	}
	candidates := slices.DeleteFunc(slices.Concat(written, wanted, []wasm.Type{wasm.I32}), wasm.Type.IsMadeUp)
	t := candidates[0].Inexact()
	if t.IsRef() && (len(written) == 0 || !slices.ContainsFunc(wanted, func(t wasm.Type) bool { return !t.Defaultable() })) {
		t = t.OrNull()
	}
	p.Body.Names = append(p.Body.Names, wasm.Name{Index: wasm.Index(p.Local(t)), Text: name})
	return "Declare " + spell.Clause("local", f.Text, spell.TypesOf(p.Module).Type(t)), render.Code(f.Snapshot, p.Program, p.Owner, p.Apply())
}
