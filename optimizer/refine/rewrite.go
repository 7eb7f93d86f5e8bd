package refine

import (
	"context"
	"slices"

	"wattle/analysis/facts"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/repair"
)

// Rewrite returns the program with its fields refined and its code repaired.
func (f *Findings) Rewrite(ctx context.Context) *program.Program {
	m := f.Module.CloneTypes()
	for i := range m.Types {
		if def, index := &m.Types[i], wasm.Index(i); f.Touches(wasm.TypeOwner(index)) {
			def.Fields = slices.Clone(def.Fields)
			for n := range def.Fields {
				def.Fields[n].Type = f.refinedIn(index, n)
			}
		}
	}
	var owners []wasm.Owner
	settles := f.conclusive
	repairs := map[wasm.Owner][]narrowing{}
	for n, code := range f.Summaries {
		if needed := f.repairs(n); len(needed) > 0 {
			owners, repairs[code.Owner] = append(owners, code.Owner), needed
			settles = settles && !slices.ContainsFunc(needed, narrowing.endsCode)
		}
	}
	after := f.With(repair.Redefine(f.Context, m), f.Program.Rewrite(ctx, owners, func(w *program.Worker) *program.Change {
		patch := repair.NewPatch(w)
		for _, n := range repairs[w.Owner] {
			switch {
			case n.ofOperand:
				patch.OnOperand(n.instr, int(n.immediate), n.code...)
			case n.code != nil:
				patch.After(n.instr, n.code...)
			default:
				patch.Edit(n.instr).A = n.immediate
			}
		}
		return patch.Change()
	}))
	after.Settled = settles
	return after
}

// refinedIn returns a field's new type. One that stays keeps the declaration that it names.
func (f *Findings) refinedIn(owner wasm.Index, field int) wasm.Type {
	if s := f.slots[f.slot(owner, uint32(field))]; f.narrows(s) {
		return s.refined
	}
	return f.Module.Types[owner].Fields[field].Type
}

// narrowing is code to put after an instruction, or else another type for it to name.
type narrowing struct {
	instr     int32
	immediate uint32
	code      []wasm.Instr
	ofOperand bool // the code is for the operand that immediate counts
}

// endsCode reports whether what follows becomes unreachable, so that its writes no longer count.
func (n narrowing) endsCode() bool { return slices.Contains(n.code, repair.Unreachable) }

// demand asks that a value validate as a type that is known to hold it.
type demand struct {
	facts.Value
	want wasm.Type
}

// repairs returns what a body needs so that each write fits its refined field.
// Types are narrowed where they are written, which costs nothing at run time;
// a cast is the last resort.
func (f *Findings) repairs(body int) (patch []narrowing) {
	summary := f.Summaries[body].Summary
	var demands []demand
	for _, write := range summary.Writes {
		if !f.narrows(f.slots[f.slot(write.Type, write.Field)]) {
			continue
		}
		if want := f.refined(write.Type, write.Field); f.needsCast(body, write) {
			patch = append(patch, narrowing{write.Instr, uint32(write.Operand), repair.Narrow(f.Types, write.Value.Type, want), true})
		} else if write.Kind == facts.Operand && write.Value.Node != facts.Fixed {
			demands = append(demands, demand{write.Value, want})
		}
	}
	if len(demands) == 0 {
		return patch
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
				has = f.refined(node.Index, node.N)
			}
		}
		if f.Types.Sub(has, d.want) {
			continue
		}
		var ofInputs wasm.Type
		narrowed[d.Node], ofInputs = f.narrow(&patch, body, d, has)
		if ofInputs != wasm.Void {
			for _, input := range summary.InputsOf(node) {
				demands = append(demands, demand{input, ofInputs})
			}
		}
	}
	return patch
}

// needsCast reports whether no narrowing of the types on its way makes a written value fit.
func (f *Findings) needsCast(body int, write facts.Write) bool {
	return f.flows != nil && write.Kind == facts.Operand && !f.Types.Sub(f.bound(body, write.Value), f.refined(write.Type, write.Field))
}

// narrow meets a demand at its node. It returns the node's new type, and what its inputs must then have.
func (f *Findings) narrow(patch *[]narrowing, body int, d demand, has wasm.Type) (gives, ofInputs wasm.Type) {
	summary := f.Summaries[body].Summary
	node, bound, meet := &summary.Nodes[d.Node], f.bound(body, d.Value), f.Types.Meet(has, d.want)
	switch {
	case node.Kind == facts.NonNull:
		return meet, meet.OrNull()
	case node.Kind == facts.Null || node.Kind == facts.Cast:
		*patch = append(*patch, narrowing{instr: node.Instr, immediate: uint32(meet)})
		return meet, wasm.Void
	case node.Kind == facts.Join:
		*patch = append(*patch, narrowing{instr: node.Instr, immediate: uint32(meet)})
		return meet, meet
	case node.Kind == facts.DeadEnd || bound == wasm.Bottom:
		*patch = append(*patch, narrowing{instr: node.End, code: repair.Narrow(f.Types, has, bound)})
		return bound, wasm.Void
	case node.Kind == facts.Convert:
		return bound, f.Types.Top(summary.InputsOf(node)[0].Type)
	}
	// The read goes through a subtype, whose field is narrower.
	through := f.bound(body, summary.InputsOf(node)[0])
	*patch = append(*patch, narrowing{instr: node.Instr, immediate: uint32(through.Index())})
	return bound, through.OrNull()
}
