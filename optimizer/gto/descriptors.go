package gto

import (
	"cmp"
	"slices"

	"wattle/analysis/facts"
	"wattle/analysis/wasm"
	"wattle/optimizer/repair"
	"wattle/optimizer/unsubtyping"
	"wattle/optimizer/visibility"
)

// A type with a descriptor and those under it form a tree, and so do their descriptors.
// If no descriptor in the tree is used, they all go. If only some subtypes use theirs, and
// nothing needs those under the others, the others' descriptors must still be descriptors.
// Each then describes an empty placeholder, which also becomes the parent of those subtypes.
type descriptors struct {
	needs       *unsubtyping.Needs
	lost        []bool // by canonical type
	placeholder []bool
}

func (f *Findings) describedParent(i wasm.Index) (wasm.Index, bool) {
	parent, ok := f.Types.Parent(i)
	return parent, ok && f.Module.Types[parent].Descriptor != wasm.Void
}

func (f *Findings) findDescriptors() {
	d := &f.descriptors
	d.lost, d.placeholder = make([]bool, len(f.plans)), make([]bool, len(f.plans))
	var described []wasm.Index
	for i := range f.Types.Distinct {
		if f.Module.Types[i].Descriptor != wasm.Void {
			described = append(described, i)
		}
	}
	if len(described) == 0 {
		f.visibility = visibility.Of(f.Program, f.assumptions.ClosedWorld)
		return
	}
	d.needs = unsubtyping.Find(f.Program, f.assumptions, unsubtyping.DescribedEdges)
	f.visibility = d.needs.Visibility

	// From the leaves up: a type keeps its descriptor if it uses it, or if a subtype that does must stay under it.
	keeps, anyKeeps, allocated := make([]bool, len(f.plans)), make([]bool, len(f.plans)), make([]bool, len(f.plans))
	reach := slices.Repeat([]int{maxDepth}, len(f.plans)) // the least depth that a type or one under it must stay under
	for use := range f.TypeUses {
		if use.Kind == facts.Allocated {
			allocated[f.Types.Canonical(use.Type.Index())] = true
		}
	}
	for _, i := range slices.Backward(described) {
		_, used := d.needs.Descriptor(i)
		keeps[i] = keeps[i] || used
		anyKeeps[i] = anyKeeps[i] || keeps[i]
		if needed, ok := d.needs.Parent(i); ok {
			reach[i] = min(reach[i], f.Types.Depth(needed))
		}
		if parent, ok := f.describedParent(i); ok {
			tied := reach[i] < f.Types.Depth(i) || f.Module.Types[i].Describes != wasm.Void
			keeps[parent], anyKeeps[parent] = keeps[parent] || keeps[i] && tied, anyKeeps[parent] || anyKeeps[i]
			reach[parent] = min(reach[parent], reach[i])
		}
	}
	// From the roots down: what is under a type that keeps its descriptor keeps its own.
	root, pays := make([]wasm.Index, len(f.plans)), make([]bool, len(f.plans))
	for _, i := range described {
		if parent, ok := f.describedParent(i); ok {
			root[i], keeps[i] = root[parent], keeps[i] || keeps[parent]
		} else {
			root[i] = i
		}
		pays[root[i]] = pays[root[i]] || !keeps[i] && allocated[i]
	}
	for _, i := range described {
		d.lost[i] = !keeps[i] && (!anyKeeps[root[i]] || pays[root[i]])
		d.placeholder[i] = d.lost[i] && anyKeeps[root[i]]
	}
}

const maxDepth = 1 << 30

func (f *Findings) loses(i wasm.Index) bool { return f.descriptors.lost[f.Types.Canonical(i)] }

// removeDescriptors changes the clone of the module.
func (f *Findings) removeDescriptors(m *wasm.Module) {
	placeholders := map[wasm.Index]wasm.Index{}
	for i := range f.Types.Distinct {
		if !f.descriptors.placeholder[i] {
			continue
		}
		old := &f.Module.Types[i]
		def := wasm.TypeDef{Kind: wasm.StructKind, Open: true, Shared: old.Shared, Descriptor: old.Descriptor}
		def.Name = repair.TypeName(m, cmp.Or(old.Name, "type")+".placeholder")
		if parent, ok := f.describedParent(i); ok {
			def.Supers = []wasm.Index{placeholders[parent]}
		}
		placeholders[i], m.Types = wasm.Index(len(m.Types)), append(m.Types, def)
	}
	for i := range wasm.Index(len(f.Module.Types)) {
		def := &m.Types[i]
		if !f.Types.Written(i) {
			continue
		}
		if f.loses(i) {
			def.Descriptor = wasm.Void
		} else if parent, ok := f.describedParent(i); ok && f.loses(parent) {
			def.Supers = []wasm.Index{placeholders[parent]}
		}
		if def.Describes == wasm.Void || !f.loses(def.Describes.Index()) {
			continue
		}
		if placeholder, ok := placeholders[f.Types.Canonical(def.Describes.Index())]; ok {
			def.Describes = wasm.RefTo(placeholder)
		} else {
			def.Describes = wasm.Void
		}
	}
}
