package repair

import (
	"context"
	"slices"

	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// KeepDeclared lets ref.func go on naming a function whose last mention outside code has been removed.
func KeepDeclared(ctx context.Context, p *program.Program) *program.Program {
	referenced := func(spaces ...wasm.Space) []wasm.Index {
		return slices.Concat(p.Map(ctx, p.Holders(wasm.Owner{}, spaces...), func(w *program.Worker) []wasm.Index { return referencedIn(&w.Body) })...)
	}
	declared := make([]bool, len(p.Referenced))
	for _, function := range referenced(wasm.TableSpace, wasm.GlobalSpace, wasm.ElemSpace) {
		declared[function] = true
	}
	for _, export := range p.Module.Owners(wasm.ExportSpace) {
		if export.Of == wasm.FuncSpace {
			declared[export.Target] = true
		}
	}
	if slices.Equal(declared, p.Referenced) {
		return p
	}
	next := p.With(p.Module.Fork(), nil)
	next.Referenced = declared
	fine := func(function wasm.Index) bool { return declared[function] || !p.Referenced[function] }
	for function := range p.Module.Owners(wasm.FuncSpace) {
		if !fine(function.Index) {
			return Declare(next, slices.DeleteFunc(referenced(wasm.FuncSpace), fine))
		}
	}
	return next
}

func referencedIn(body *wasm.Body) (functions []wasm.Index) {
	for n := range body.Instrs {
		if in := &body.Instrs[n]; in.Op == wasm.OpRefFunc {
			functions = append(functions, wasm.Index(in.A))
		}
	}
	return functions
}
