package repair

import (
	"context"
	"slices"

	"wattle/analysis/validate"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// Strict returns the program with what only Binaryen's typing accepts made valid in some bodies.
func Strict(ctx context.Context, p *program.Program, owners []wasm.Owner) *program.Program {
	type outcome struct {
		change     *program.Change
		undeclared []wasm.Index
	}
	changes, undeclared := map[wasm.Owner]*program.Change{}, []wasm.Index{}
	for n, o := range p.Map(ctx, owners, func(w *program.Worker) (o outcome) {
		for _, l := range w.Trace().Leniencies {
			if l.Kind == validate.NeedsDeclaration {
				o.undeclared = append(o.undeclared, wasm.Index(w.Body.Instrs[l.Instr].A))
			}
		}
		o.change = StrictBody(w)
		return o
	}) {
		if undeclared = append(undeclared, o.undeclared...); o.change != nil {
			changes[owners[n]] = o.change
		}
	}
	return Declare(p.With(p.Module, changes), undeclared)
}

// StrictBody repairs the body that a worker holds, and leaves the result in the worker. It gives nil if there is nothing to repair.
func StrictBody(w *program.Worker) (change *program.Change) {
	const mostRounds = 8 // a repair can show the need for another
	for range mostRounds {
		patch := NewPatch(w)
		narrowed, nullable := map[validate.Value]bool{}, map[uint32]bool{}
		for _, l := range w.Trace().Leniencies {
			switch in := w.Body.Instrs[l.Instr]; {
			case l.Kind == validate.NeedsUnreachable:
				patch.Before(l.Instr, Unreachable)
			case l.Kind == validate.NeedsRemoval:
				patch.Replace(l.Instr, Unreachable)
			case l.Kind == validate.NeedsSelectType:
				patch.Replace(l.Instr, wasm.Instr{Op: in.Op, A: uint32(w.Writable(l.Value.Type)), B: 1, C: 1})
			case l.Kind == validate.NeedsCastTypes:
				source := w.Writable(l.Value.Type)
				patch.Edit(l.Instr).B, patch.Edit(l.Instr).C = uint32(source), uint32(w.Types.Meet(source, wasm.Type(in.C)))
			case l.Kind == validate.NeedsNullable && !w.Body.Locals[int(in.A)-patch.Params()].IsList():
				nullable[in.A] = true
			case l.Kind == validate.NeedsInitialValue:
				patch.inlineGlobal(l.Instr)
			case l.Kind == validate.NeedsNarrowing && !narrowed[l.Value]:
				narrowed[l.Value] = true
				patch.narrow(l)
			}
		}
		if patch.MakeNullable(nullable); patch.Empty() {
			break
		}
		change = patch.Apply()
		w.Replace(change.Body)
	}
	return change
}

func (p *Patch) narrow(l validate.Leniency) {
	value, known := l.Value, p.Writable(l.Value.Known)
	if op := p.Body.Instrs[value.From].Op; op == wasm.OpRefNull || op == wasm.OpRefCast {
		p.Edit(value.From).A = uint32(known)
		return
	}
	for n, operand := range p.Trace().Operands(l.Instr) {
		if operand.From == value.From && (operand.Type == value.Known || operand.Known == value.Known) {
			p.OnOperand(l.Instr, n, Narrow(p.Types, value.Type, known)...)
			return
		}
	}
}

// inlineGlobal replaces a constant's read of a global with that global's initializer: nothing can have changed it yet.
// An object cannot be made twice, and copies of several reads would multiply.
func (p *Patch) inlineGlobal(read int32) {
	initializer := p.Program.Body(wasm.Owner{Space: wasm.GlobalSpace, Index: wasm.Index(p.Body.Instrs[read].A)})
	code, reads := initializer.Instrs[:len(initializer.Instrs)-1], 0
	for n := range code {
		in := &code[n]
		if in.Op == wasm.OpGlobalGet {
			reads++
		}
		if reads > 1 || in.Op.Allocates() || in.Op == wasm.OpContNew {
			return
		}
		if in.Origin = (wasm.Span{}); in.Op.HasList() {
			p.Body.SetBytes(in, initializer.Bytes(in))
		}
	}
	p.Replace(read, code...)
}

// MakeNullable lets locals start as null, and has each read of them rule that out again.
func (p *Patch) MakeNullable(locals map[uint32]bool) {
	if len(locals) == 0 {
		return
	}
	for local := range locals {
		t := &p.Body.Locals[int(local)-p.Params()]
		*t = t.OrNull()
	}
	for at, in := range p.Body.Instrs {
		if (in.Op == wasm.OpLocalGet || in.Op == wasm.OpLocalTee) && locals[in.A] {
			e := p.at(int32(at))
			e.after = slices.Insert(e.after, 0, NonNull)
		}
	}
}

// Declare returns the program with a segment that lets ref.func name some functions.
func Declare(p *program.Program, functions []wasm.Index) *program.Program {
	if len(functions) == 0 {
		return p
	}
	slices.Sort(functions)
	m, body := p.Module.Fork(), &wasm.Body{}
	segment := m.Add(wasm.ElemSpace, wasm.Item{Mode: wasm.Declarative, Type: wasm.Func})
	referenced := slices.Clone(p.Referenced)
	for _, function := range slices.Compact(functions) {
		body.Instrs = append(body.Instrs, wasm.Instr{Op: wasm.OpRefFunc, A: uint32(function)}, wasm.Instr{Op: wasm.OpEnd})
		referenced[function] = true
	}
	next := p.With(m, map[wasm.Owner]*program.Change{segment: {Body: body}})
	next.Referenced = referenced
	return next
}
