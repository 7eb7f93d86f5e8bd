package refine

import (
	"slices"

	"wattle/analysis/diag"
	"wattle/analysis/facts"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/repair"
)

// Rewrite returns the program with its fields refined and its code repaired.
func (f *Findings) Rewrite() *program.Program {
	defs := map[wasm.Index]wasm.TypeDef{}
	for i, def := range f.Module.Types {
		index := wasm.Index(i)
		if !f.Touches(wasm.TypeOwner(index)) {
			continue
		}
		def.Fields = slices.Clone(def.Fields)
		for n := range def.Fields {
			def.Fields[n].Type = f.refinedIn(index, n)
		}
		defs[index] = def
	}
	bodies := map[wasm.Owner]*wasm.Body{}
	for n, code := range f.Code {
		if patch := f.repairs(n); !patch.Empty() {
			bodies[code.Owner] = patch.Apply(f.Body(code.Owner))
		}
	}
	return f.With(repair.Redefine(f.Context, defs), bodies)
}

// refinedIn returns a field's new type as one declaration must write it. Where a
// type is declared twice, each copy refers to its own rec group.
func (f *Findings) refinedIn(owner wasm.Index, field int) wasm.Type {
	s := f.slots[f.slot(owner, uint32(field))]
	if !f.narrows(s) {
		return f.Module.Types[owner].Fields[field].Type
	}
	if !s.refined.HasIndex() {
		return s.refined
	}
	target := s.refined.Index()
	ownGroup, _ := f.Types.Group(owner)
	ownFirst, _ := f.Types.Group(f.Types.Canonical(owner))
	if targetFirst, position := f.Types.Group(f.Types.Canonical(target)); targetFirst == ownFirst {
		target = f.Module.Groups[ownGroup][position]
	} else if !f.Types.Precedes(target, owner) {
		target = f.Types.Canonical(target)
	}
	return s.refined.WithIndex(target)
}

// demand asks that a value validate as a type that is known to hold it.
type demand struct {
	facts.Value
	want wasm.Type
}

// repairs returns what a body needs so that each write fits its refined field.
// Types are narrowed where they are written, which costs nothing at run time;
// a cast is the last resort.
func (f *Findings) repairs(body int) *repair.Patch {
	summary := f.Code[body].Summary
	patch := &repair.Patch{}
	var demands []demand
	for _, write := range summary.Writes {
		if write.Kind == facts.Operand && write.Value.Node != facts.Fixed {
			demands = append(demands, demand{write.Value, f.refined(write.Type, write.Field)})
		}
	}
	narrowed := map[int32]wasm.Type{}
	for ; len(demands) > 0; demands = demands[1:] {
		d := demands[0]
		if d.Node == facts.Fixed {
			continue
		}
		node := &summary.Nodes[d.Node]
		has, seen := narrowed[d.Node]
		if !seen {
			if has = node.Static; node.Kind == facts.Read {
				has = f.refined(node.Type, node.Field)
			}
		}
		if f.Types.Sub(has, d.want) {
			continue
		}
		var ofInputs wasm.Type
		narrowed[d.Node], ofInputs = f.narrow(patch, body, d, has)
		if ofInputs != wasm.Void {
			for _, input := range summary.InputsOf(node) {
				demands = append(demands, demand{input, ofInputs})
			}
		}
	}
	return patch
}

// narrow meets a demand at its node. It returns the node's new type, and what its inputs must then have.
func (f *Findings) narrow(patch *repair.Patch, body int, d demand, has wasm.Type) (gives, ofInputs wasm.Type) {
	summary := f.Code[body].Summary
	node, bound, meet := &summary.Nodes[d.Node], f.bound(body, d.Value), f.Types.Meet(has, d.want)
	switch {
	case node.Kind == facts.NonNull:
		return meet, meet.OrNull()
	case node.Kind == facts.Null || node.Kind == facts.Cast:
		patch.SetImmediate(node.Instr, uint32(meet))
		return meet, wasm.Void
	case node.Kind == facts.Join:
		patch.SetImmediate(node.Instr, uint32(meet))
		return meet, meet
	case node.Kind == facts.DeadEnd || bound == wasm.Bottom:
		patch.Append(node.End, repair.Narrow(f.Types, has, bound)...)
		return bound, wasm.Void
	case node.Kind == facts.Convert:
		return bound, f.Types.Top(summary.InputsOf(node)[0].Type)
	}
	// The read goes through a subtype, whose field is narrower.
	through := f.bound(body, summary.InputsOf(node)[0])
	patch.SetImmediate(node.Instr, uint32(through.Index()))
	return bound, through.OrNull()
}

// Describe says what the pass did between two programs.
func Describe(before, after *program.Program) string {
	count := 0
	for i, def := range before.Module.Types {
		for n, field := range def.Fields {
			if after.Module.Types[i].Fields[n].Type != field.Type {
				count++
			}
		}
	}
	return "refines " + diag.Count(count, "field")
}
