package repair

import (
	"cmp"
	"slices"

	"wattle/analysis/wasm"
)

// WithDeclared returns m with a declaration for some of its implicit types.
func WithDeclared(m *wasm.Module, implicit []wasm.Index) *wasm.Module {
	if len(implicit) == 0 {
		return m
	}
	m = m.CloneTypes()
	declareImplicitTypes(m, namesIn(m), implicit)
	return m
}

// declareImplicitTypes gives a declaration to those that are wanted, and to each that can no
// longer be left to its inline signature. It keeps the others last.
func declareImplicitTypes(m *wasm.Module, names *typeNames, wanted []wasm.Index) {
	if !m.HasImplicitTypes() {
		return
	}
	users := map[wasm.Index]string{}
	for _, function := range slices.Backward(m.Items[wasm.FuncSpace]) {
		if function.Name != "" && m.Types[function.Sig].Implicit {
			users[function.Sig] = function.Name
		}
	}
	declare := func(i wasm.Index) {
		if def := &m.Types[m.Declaration(i)]; def.Implicit {
			def.Implicit, def.Name = false, names.unused(cmp.Or(users[i], "func")+".type")
		}
	}
	for _, i := range wanted {
		declare(i)
	}
	for i := range m.Types {
		if def := &m.Types[i]; def.Merged && !def.Implicit {
			declare(def.Into)
		}
	}
	for _, group := range slices.Backward(m.Groups) {
		for _, member := range group {
			if len(group) > 1 || !m.Types[member].Inlinable() {
				declare(member)
			}
			for mentioned := range m.Types[member].Mentions {
				if !m.Types[member].Implicit {
					declare(mentioned)
				}
			}
		}
	}
	implicit := func(group []wasm.Index) bool { return len(group) == 1 && m.Types[group[0]].Implicit }
	last := slices.DeleteFunc(slices.Clone(m.Groups), func(group []wasm.Index) bool { return !implicit(group) })
	m.Groups = append(slices.DeleteFunc(m.Groups, implicit), last...)
}
