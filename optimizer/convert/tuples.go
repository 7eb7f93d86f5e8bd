package convert

import (
	"context"
	"slices"
	"strconv"

	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/repair"
)

// lowerTuples gives each element of a tuple a local or global of its own, and removes
// the instructions that only group values. The first element keeps the tuple's index.
func lowerTuples(ctx context.Context, p *program.Program, only wasm.Owner) *program.Program {
	if p.Uses&wasm.Dialects == 0 && p.Profile != wasm.Poppy && !hasAnnotatedPoppy(p) {
		return p
	}
	m, globals := p.Module, map[uint32][]uint32{}
	if only == (wasm.Owner{}) && p.Uses&wasm.Tuples != 0 {
		m = m.Clone()
		globals = splitGlobals(m)
	}
	after := p.With(m, p.Rewrite(ctx, p.Holders(only, wasm.CodeSpaces...), func(w *program.Worker) *program.Change {
		l := lowering{Patch: repair.NewPatch(w), parts: map[wasm.Space]map[uint32][]uint32{wasm.GlobalSpace: globals, wasm.LocalSpace: {}}}
		return l.body()
	}))
	return after.With(m, splitInitializers(p, after, globals))
}

func elementName(tuple string, n int, taken func(string) bool) string {
	if tuple == "" {
		return ""
	}
	name := tuple + "." + strconv.Itoa(n)
	for taken(name) {
		name += "_"
	}
	return name
}

func splitGlobals(m *wasm.Module) map[uint32][]uint32 {
	parts, names := map[uint32][]uint32{}, map[string]bool{}
	globals := slices.Clone(m.Items[wasm.GlobalSpace])
	for _, global := range globals {
		names[global.Name] = true
	}
	for i, global := range globals {
		if !global.Type.IsList() || global.Removed {
			continue
		}
		if m.Followers == nil {
			m.Followers = map[wasm.Owner][]wasm.Index{}
		}
		owner, elements := wasm.Owner{Space: wasm.GlobalSpace, Index: wasm.Index(i)}, m.Unpacked(global.Type)
		m.Item(owner.Space, owner.Index).Type, parts[uint32(i)] = elements[0], []uint32{uint32(i)}
		for n, t := range elements[1:] {
			name := elementName(global.Name, n+1, func(name string) bool { return names[name] })
			added := m.Add(owner.Space, wasm.Item{Name: name, Type: t, Mutable: global.Mutable, Follows: true}).Index
			m.Followers[owner], parts[uint32(i)] = append(m.Followers[owner], added), append(parts[uint32(i)], uint32(added))
		}
	}
	return parts
}

// splitInitializers gives each part of a global the code for its value. Every constant instruction gives one value.
func splitInitializers(before, lowered *program.Program, globals map[uint32][]uint32) map[wasm.Owner]*program.Change {
	changes := map[wasm.Owner]*program.Change{}
	var w program.Worker
	for tuple, parts := range globals {
		w.Load(lowered, wasm.Owner{Space: wasm.GlobalSpace, Index: wasm.Index(tuple)})
		patch, end := repair.NewPatch(&w), int32(len(w.Body.Instrs)-1)
		last := end - 1
		for _, part := range slices.Backward(parts[1:]) {
			first, _ := patch.Start(last)
			body := before.Body(w.Owner)
			body.Instrs, body.Notes = append(slices.Clone(w.Body.Instrs[first:last+1]), wasm.Instr{Op: wasm.OpEnd}), nil
			changes[wasm.Owner{Space: wasm.GlobalSpace, Index: wasm.Index(part)}] = &program.Change{Body: body}
			for ; last >= first; last-- {
				patch.Dissolve(last)
			}
		}
		changes[w.Owner] = patch.Apply()
	}
	return changes
}

type lowering struct {
	*repair.Patch
	parts map[wasm.Space]map[uint32][]uint32 // of each tuple
}

func (l *lowering) body() *program.Change {
	if !slices.ContainsFunc(l.Body.Locals, wasm.Type.IsList) && !slices.ContainsFunc(l.Body.Instrs, func(in wasm.Instr) bool {
		return in.Op.Info().Code == wasm.NoCode || l.partsOf(in) != nil
	}) {
		return nil
	}
	if l.Owner.Space == wasm.FuncSpace {
		repair.StrictBody(l.Worker) // Binaryen infers types, and unreachability, through tuples
	}
	l.Trace() // while the locals are still tuples
	l.splitLocals()
	for at, in := range slices.Backward(l.Body.Instrs) { // so that an extract comes before its get
		switch at, parts := int32(at), l.partsOf(in); {
		case in.Op == wasm.OpPop || in.Op == wasm.OpTupleMake:
			l.Dissolve(at)
		case in.Op == wasm.OpTupleDrop:
			l.Replace(at, slices.Repeat([]wasm.Instr{repair.Drop}, int(in.A))...)
		case in.Op == wasm.OpTupleExtract:
			l.extract(at, in)
		case parts != nil && !l.extractsFrom(at):
			l.Replace(at, accesses(in.Op, parts)...)
		}
	}
	return l.Apply()
}

func (l *lowering) partsOf(in wasm.Instr) []uint32 { return l.parts[in.Op.Info().A][in.A] }

func (l *lowering) splitLocals() {
	names := map[string]bool{}
	for _, name := range l.Body.Names {
		names[name.Text] = true
	}
	for n, t := range l.Body.Locals {
		if !t.IsList() {
			continue
		}
		tuple, elements := uint32(l.Params()+n), l.Module.Unpacked(t)
		l.Body.Locals[n], l.parts[wasm.LocalSpace][tuple] = elements[0], []uint32{tuple}
		for k, element := range elements[1:] {
			local := l.Local(element)
			l.parts[wasm.LocalSpace][tuple] = append(l.parts[wasm.LocalSpace][tuple], local)
			if name := elementName(l.Body.LocalName(wasm.Index(tuple)), k+1, func(name string) bool { return names[name] }); name != "" {
				l.Body.Names = append(l.Body.Names, wasm.Name{Index: wasm.Index(local), Text: name})
			}
		}
	}
}

func accesses(op wasm.Op, parts []uint32) (code []wasm.Instr) {
	if op == wasm.OpLocalTee {
		return append(accesses(wasm.OpLocalSet, parts), accesses(wasm.OpLocalGet, parts)...)
	}
	for _, part := range parts {
		code = append(code, wasm.Instr{Op: op, A: part})
	}
	if op == wasm.OpLocalSet || op == wasm.OpGlobalSet {
		slices.Reverse(code)
	}
	return code
}

// extractsFrom reports whether an instruction reads a tuple only for the next to keep one element.
func (l *lowering) extractsFrom(at int32) bool {
	get, next := l.Body.Instrs[at], l.Body.Instrs[at+1]
	return (get.Op == wasm.OpLocalGet || get.Op == wasm.OpGlobalGet) && next.Op == wasm.OpTupleExtract && int(next.A) == len(l.partsOf(get))
}

func (l *lowering) extract(at int32, in wasm.Instr) {
	if at > 0 && l.extractsFrom(at-1) {
		l.Edit(at - 1).A = l.partsOf(l.Body.Instrs[at-1])[in.B]
		l.Dissolve(at)
		return
	}
	code, kept := slices.Repeat([]wasm.Instr{repair.Drop}, int(in.A-in.B-1)), l.Trace().Operands(at)[in.B]
	switch {
	case kept.Type.IsMadeUp():
		code = []wasm.Instr{repair.Unreachable}
	case in.B > 0:
		sets, gets := l.Spill([]wasm.Type{l.Nameable(kept.Type)})
		code = slices.Concat(code, sets, slices.Repeat([]wasm.Instr{repair.Drop}, int(in.B)), gets)
	}
	l.Replace(at, code...)
}
