package convert

import (
	"context"

	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/repair"
)

func eraseExactness(ctx context.Context, p *program.Program) *program.Program {
	m := p.Module.Clone()
	for i := range m.Types {
		m.Types[i] = wasm.Mapper(func(_ wasm.Space, i wasm.Index) wasm.Index { return i }).TypeDef(m.Types[i])
		def := &m.Types[i]
		for n := range def.Fields {
			def.Fields[n].Type = def.Fields[n].Type.Inexact()
		}
		erase(def.Params)
		erase(def.Results)
	}
	for _, item := range m.Owners(wasm.CodeSpaces...) {
		item.Type = item.Type.Inexact()
	}
	after := p.With(repair.Redefine(p.Context, m), p.Rewrite(ctx, p.Holders(wasm.Owner{}, wasm.CodeSpaces...), func(w *program.Worker) *program.Change {
		patch, erased := repair.NewPatch(w), erase(w.Body.Locals)
		for at := range w.Body.Instrs {
			for _, slot := range w.Body.Instrs[at].TypeSlots() {
				if slot != nil && wasm.Type(*slot).IsExact() {
					*slot, erased = uint32(wasm.Type(*slot).Inexact()), true
				}
			}
		}
		if !erased {
			return nil
		}
		return patch.Apply()
	}))
	after.Inexact = true
	return after
}

func erase(types []wasm.Type) (erased bool) {
	for n, t := range types {
		types[n], erased = t.Inexact(), erased || t.IsExact()
	}
	return erased
}
