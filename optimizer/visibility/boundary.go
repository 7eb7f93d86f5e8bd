package visibility

import (
	"wattle/analysis/facts"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// Crossing is a reference that goes to the host or comes from it, in any world.
type Crossing struct {
	Type     wasm.Type
	Outgoing bool
	At       wasm.Site
}

// Crossings lists the references that the module and its host hand each other.
func Crossings(p *program.Program) (crossings []Crossing) {
	m := p.Module
	add := func(types []wasm.Type, outgoing bool, at wasm.Site) {
		for _, t := range types {
			if t.IsRef() {
				crossings = append(crossings, Crossing{t.NonNull(), outgoing, at})
			}
		}
	}
	cross := func(space wasm.Space, item *wasm.Item, exported bool, at wasm.Site) {
		out, in := []wasm.Type{item.Type}, []wasm.Type{item.Type}
		switch {
		case space == wasm.FuncSpace:
			out, in = m.Types[item.Sig].Results, m.Types[item.Sig].Params
		case space == wasm.TagSpace:
			out, in = m.Types[item.Sig].Params, m.Types[item.Sig].Params
		case space == wasm.GlobalSpace && !item.Mutable:
			in = nil
		}
		add(out, exported, at)
		add(in, !exported, at)
	}
	for owner, export := range m.Owners(wasm.ExportSpace) {
		cross(export.Of, m.Item(export.Of, export.Target), true, owner.Part(wasm.NamePart))
	}
	for _, owner := range m.Imports {
		if item := m.Item(owner.Space, owner.Index); !item.Removed && !item.Import.IsCallWithoutEffects() {
			cross(owner.Space, item, false, owner.Part(wasm.ImportPart))
		}
	}
	for _, function := range JSCalled(p) {
		cross(function.Space, m.Item(function.Space, function.Index), true, function.Part(wasm.NamePart))
	}
	for _, code := range p.Summaries {
		for _, use := range code.Summary.Uses {
			if use.Kind == facts.Externalized {
				add([]wasm.Type{use.Type}, true, code.Instr(use.Origin))
			}
		}
	}
	return crossings
}

// Callbacks lists the function references that imports take. A host is given one
// in order to call it, so that is allowed for even in a closed world.
func Callbacks(p *program.Program) (callbacks []Crossing) {
	for owner, function := range p.Module.Owners(wasm.FuncSpace) {
		if function.Import == nil || function.Import.IsCallWithoutEffects() {
			continue
		}
		for _, t := range p.Module.Types[function.Sig].Params {
			if t.IsRef() && p.Types.Top(t).WithShared(false) == wasm.Func {
				callbacks = append(callbacks, Crossing{t.NonNull().Inexact(), true, owner.Part(wasm.ImportPart)})
			}
		}
	}
	return callbacks
}

// JSCalled lists the functions that JavaScript calls though they are not exported: those annotated
// so, and, if the module imports configureAll, those in the passive segments that it may be given.
func JSCalled(p *program.Program) (functions []wasm.Owner) {
	configures := false
	for _, owner := range p.Module.Imports {
		from := p.Module.Item(owner.Space, owner.Index).Import
		configures = configures || from.Module == "wasm:js-prototypes" && from.Name == "configureAll"
	}
	for _, code := range p.Summaries {
		if code.Summary.JSCalled {
			functions = append(functions, code.Owner)
		} else if configures && code.Space == wasm.ElemSpace && p.Module.Item(code.Space, code.Index).Mode == wasm.Passive {
			for _, ref := range code.Summary.Refs {
				if ref.Space == wasm.FuncSpace {
					functions = append(functions, ref.Owner)
				}
			}
		}
	}
	return functions
}

// HoldsPrototype reports whether JavaScript takes an object's prototype from a descriptor with these fields.
// A null or a string there gives the default prototype.
func HoldsPrototype(fields []wasm.Field) bool {
	return len(fields) > 0 && !fields[0].Mutable && fields[0].Type.IsRef() && fields[0].Type.NonNull().WithShared(false) == wasm.Extern
}
