package repair

import (
	"context"
	"slices"

	"wattle/analysis/wasm"
	"wattle/optimizer/effects"
	"wattle/optimizer/program"
)

// Operands is a Patch that can take operands away from an instruction, or give it them in another order.
// Every effect still happens, and in its order. Instructions must be visited from first to last.
type Operands struct {
	*Patch
	trapsNeverHappen bool
	ranges           *effects.Ranges
	// Orphans are operands of a constant expression that had to go, and that may trap.
	Orphans []Orphan
}

// Orphan is a constant expression that needs a global of its own.
type Orphan struct {
	Body *wasm.Body
	Type wasm.Type
}

// NewOperands returns one that changes nothing yet.
func NewOperands(w *program.Worker, a program.Assumptions) *Operands {
	return &Operands{Patch: NewPatch(w), trapsNeverHappen: a.TrapsNeverHappen}
}

func (o *Operands) effects() *effects.Ranges {
	if o.ranges == nil {
		o.ranges = new(effects.Ranges)
		o.ranges.Read(&o.Body, o.Trace(), o.trapsNeverHappen)
	}
	return o.ranges
}

// discard removes operand n from the stack before the instruction, unless that needs locals.
func (o *Operands) discard(instr int32, n int) bool {
	first, last, alone := o.Alone(instr, n)
	switch producer, onTop := o.Producer(instr, n); {
	case alone && o.effects().Removable(first, last):
		o.Delete(first, last)
	case alone && o.Owner.Space != wasm.FuncSpace:
		body := &wasm.Body{Instrs: append(o.Take(first, last), wasm.Instr{Op: wasm.OpEnd}), Extra: slices.Clone(o.Body.Extra)}
		o.Orphans = append(o.Orphans, Orphan{body, o.Types.Top(o.Trace().Operands(instr)[n].Type).OrNull()})
	case onTop:
		o.After(producer, Drop)
	default:
		return false
	}
	return true
}

// Consume returns code that stands for an instruction that is gone. It takes the top n operands
// of those that the instruction had, and traps if the deepest of them is null and that is to be checked.
func (o *Operands) Consume(instr int32, count int, checksNull bool) (code []wasm.Instr) {
	operands := o.Trace().Operands(instr)
	for n := len(operands) - 1; n >= len(operands)-count; n-- {
		deepest := n == len(operands)-count
		if first, last, alone := o.Alone(instr, n); deepest && checksNull && !o.trapsNeverHappen && operands[n].Type.Nullable() {
			code = append(code, NonNull, Drop)
		} else if alone && (o.effects().Removable(first, last) || o.Owner.Space != wasm.FuncSpace) {
			o.discard(instr, n)
		} else {
			code = append(code, Drop)
		}
	}
	return code
}

// Arrange gives an instruction some of its first count operands, in the order listed. Any later ones are gone by then.
func (o *Operands) Arrange(instr int32, count int, order []int) {
	var left []int // on the stack
	for n := range count {
		if slices.Contains(order, n) || !o.discard(instr, n) {
			left = append(left, n)
		}
	}
	inPlace := func() {
		for len(order) > 0 && len(left) > 0 && left[0] == order[0] {
			left, order = left[1:], order[1:]
		}
	}
	inPlace()
	// Code that can wait is moved to where its value is wanted. The other values wait in locals.
	code := map[int][]wasm.Instr{}
	for len(order) > 0 && len(left) > 0 {
		first, last, alone := o.Alone(instr, left[0])
		if !alone || o.Owner.Space == wasm.FuncSpace && !o.effects().Postponable(first, last, instr) {
			break
		}
		code[left[0]], left = o.Take(first, last), left[1:]
		inPlace()
	}
	left = slices.DeleteFunc(left, func(n int) bool {
		first, last, alone := o.Alone(instr, n)
		if alone = alone && o.effects().Postponable(first, last, instr); alone {
			code[n] = o.Take(first, last)
		}
		return alone
	})
	operands, types := o.Trace().Operands(instr), make([]wasm.Type, len(left))
	for k, n := range left {
		types[k] = o.TypesOf(operands[n : n+1])[0]
	}
	sets, gets := o.Spill(types)
	for k, n := range left {
		code[n] = gets[k : k+1]
	}
	o.Before(instr, sets...)
	for _, n := range order {
		o.Before(instr, code[n]...)
	}
}

// RewriteOperands runs work on some bodies, and gives each orphan its global.
func RewriteOperands(ctx context.Context, p *program.Program, m *wasm.Module, owners []wasm.Owner, a program.Assumptions, work func(*Operands)) *program.Program {
	type outcome struct {
		change  *program.Change
		orphans []Orphan
		forgets bool // it is a constant that names fewer functions now
	}
	forgets := false
	changes := map[wasm.Owner]*program.Change{}
	for n, result := range program.Map(ctx, p, owners, func(w *program.Worker) outcome {
		o := NewOperands(w, a)
		work(o)
		change := o.Change()
		return outcome{change, o.Orphans, change != nil && w.Owner.Space != wasm.FuncSpace && len(referencedIn(change.Body)) < len(referencedIn(&w.Body))}
	}) {
		if forgets = forgets || result.forgets; result.change != nil {
			changes[owners[n]] = result.change
		}
		for _, orphan := range result.orphans {
			changes[m.Add(wasm.GlobalSpace, wasm.Item{Type: orphan.Type})] = &program.Change{Body: orphan.Body}
		}
	}
	if p = p.With(m, changes); forgets {
		return KeepDeclared(ctx, p)
	}
	return p
}

// DropDescriptor makes an allocation one of a type that has no descriptor.
func (o *Operands) DropDescriptor(instr int32) {
	o.Before(instr, o.Consume(instr, 1, true)...)
	if in := o.Edit(instr); in.Op == wasm.OpStructNewDesc {
		in.Op = wasm.OpStructNew
	} else {
		in.Op = wasm.OpStructNewDefault
	}
}
