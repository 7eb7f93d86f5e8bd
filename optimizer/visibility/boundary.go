package visibility

import (
	"slices"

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

type crossings []Crossing

func (c *crossings) add(types []wasm.Type, outgoing bool, at wasm.Site) {
	for _, t := range types {
		if t.IsRef() {
			*c = append(*c, Crossing{t.NonNull(), outgoing, at})
		}
	}
}

// addItem adds what crosses through an item that is exported, or else imported.
func (c *crossings) addItem(m *wasm.Module, owner wasm.Owner, exported bool, at wasm.Site) {
	item := m.Item(owner.Space, owner.Index)
	out, in := []wasm.Type{item.Type}, []wasm.Type{item.Type}
	switch {
	case owner.Space == wasm.FuncSpace:
		out, in = m.Types[item.Sig].Results, m.Types[item.Sig].Params
	case owner.Space == wasm.TagSpace:
		out, in = m.Types[item.Sig].Params, m.Types[item.Sig].Params
	case owner.Space == wasm.GlobalSpace && !item.Mutable:
		in = nil
	}
	c.add(out, exported, at)
	c.add(in, !exported, at)
}

func (c *crossings) addImports(m *wasm.Module) {
	for _, owner := range m.Imports {
		if item := m.Item(owner.Space, owner.Index); !item.Removed && !item.Import.IsCallWithoutEffects() {
			c.addItem(m, owner, false, owner.Part(wasm.ImportPart))
		}
	}
}

// Crossings lists the references that the module and its host hand each other.
func Crossings(p *program.Program) []Crossing {
	var c crossings
	for owner, export := range p.Module.Owners(wasm.ExportSpace) {
		c.addItem(p.Module, wasm.Owner{Space: export.Of, Index: export.Target}, true, owner.Part(wasm.NamePart))
	}
	c.addImports(p.Module)
	for _, function := range JSCalled(p) {
		c.addItem(p.Module, function, true, function.Part(wasm.NamePart))
	}
	callbacks, seen := Callbacks(p), map[wasm.Type]bool{}
	for use := range p.TypeUses {
		switch {
		case use.Kind == facts.Externalized:
			c.add([]wasm.Type{use.Type}, true, use.In.Instr(use.Origin))
		case use.Kind == facts.Referenced && len(callbacks) > 0 && !seen[use.Type]:
			if seen[use.Type] = true; IsCallback(p, use.Type.Index(), callbacks) {
				sig, at := &p.Module.Types[use.Type.Index()], use.In.Instr(use.Origin)
				c.add(sig.Results, true, at)
				c.add(sig.Params, false, at)
			}
		}
	}
	return c
}

// Callbacks lists the function references that imported functions take. A host is given
// one in order to call it, so that is allowed for even in a closed world.
func Callbacks(p *program.Program) []Crossing {
	var imported crossings
	imported.addImports(p.Module)
	return slices.DeleteFunc(imported, func(c Crossing) bool {
		return !c.Outgoing || c.At.Space != wasm.FuncSpace || !isFunction(p, c.Type)
	})
}

// IsCallback reports whether a function of a type can be one of the callbacks.
func IsCallback(p *program.Program, sig wasm.Index, callbacks []Crossing) bool {
	return slices.ContainsFunc(callbacks, func(c Crossing) bool { return p.Types.Sub(wasm.RefTo(sig), c.Type.Inexact()) })
}

func isFunction(p *program.Program, t wasm.Type) bool {
	return p.Types.Top(t).WithShared(false) == wasm.Func
}

// JSCalled lists the functions that JavaScript calls though they are not exported: those
// annotated so, and, if the module imports configureAll, those in the array that it may be given.
func JSCalled(p *program.Program) (functions []wasm.Owner) {
	configures := importsConfigureAll(p.Module)
	fromAnywhere := configures && computesFunctionArray(p)
	for _, code := range p.Summaries {
		if code.Summary.JSCalled {
			functions = append(functions, code.Owner)
		}
		if fromAnywhere || configures && isPassiveSegment(p, code.Owner) {
			for _, ref := range code.Summary.Refs {
				if ref.Op == wasm.OpRefFunc {
					functions = append(functions, ref.Owner)
				}
			}
		}
	}
	return functions
}

func importsConfigureAll(m *wasm.Module) bool {
	return slices.ContainsFunc(m.Imports, func(owner wasm.Owner) bool {
		from := m.Item(owner.Space, owner.Index).Import
		return from.Module == "wasm:js-prototypes" && from.Name == "configureAll"
	})
}

func isPassiveSegment(p *program.Program, owner wasm.Owner) bool {
	return owner.Space == wasm.ElemSpace && p.Module.Item(owner.Space, owner.Index).Mode == wasm.Passive
}

// computesFunctionArray reports whether a function gets into an array from the stack or a global, and not only from segments that name it.
func computesFunctionArray(p *program.Program) bool {
	return slices.ContainsFunc(p.Summaries, func(code facts.Code) bool {
		if isPassiveSegment(p, code.Owner) && isFunction(p, p.Module.Item(code.Space, code.Index).Type) {
			return slices.ContainsFunc(code.Summary.Refs, func(ref facts.Ref) bool { return ref.Space == wasm.GlobalSpace })
		}
		return slices.ContainsFunc(code.Summary.Writes, func(write facts.Write) bool {
			def := &p.Module.Types[write.Type]
			return write.Kind == facts.Operand && def.Kind == wasm.ArrayKind && isFunction(p, def.Fields[0].Type)
		})
	})
}

// HoldsPrototype reports whether JavaScript takes an object's prototype from a descriptor with these fields.
// A null or a string there gives the default prototype.
func HoldsPrototype(fields []wasm.Field) bool {
	return len(fields) > 0 && !fields[0].Mutable && fields[0].Type.IsRef() && fields[0].Type.NonNull().WithShared(false) == wasm.Extern
}
