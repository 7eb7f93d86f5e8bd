package repair

import (
	"context"
	"math"
	"slices"

	"wattle/analysis/facts"
	"wattle/analysis/parallel"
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
	scratch          []scratch
	runs
	// Orphans are operands of a constant expression that had to go, and that may trap.
	Orphans []Orphan
}

// scratch is an added local, and the last instruction that it holds an operand for.
type scratch struct {
	wasm.Type
	local uint32
	until int32
}

// Orphan is a constant expression that needs a global of its own.
type Orphan struct {
	Body *wasm.Body
	Type wasm.Type
}

// NewOperands returns one that changes nothing yet.
func NewOperands(w *program.Worker, a program.Assumptions) *Operands {
	return &Operands{Patch: NewPatch(w), trapsNeverHappen: a.TrapsNeverHappen, emptied: map[int32]int32{}}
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
		o.deleteRun(first, last)
	case alone && o.Owner.Space != wasm.FuncSpace:
		body := &wasm.Body{Instrs: o.expand(append(o.takeRun(first, last), wasm.Instr{Op: wasm.OpEnd})), Extra: slices.Clone(o.Body.Extra)}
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
	places := make([]int, count) // in order, counted from 1
	for k, n := range order {
		places[n] = k + 1
	}
	var left []int // on the stack
	for n := range count {
		if places[n] > 0 || !o.discard(instr, n) {
			left = append(left, n)
		}
	}
	staying, buried := o.staying(instr, left, order)
	left = slices.DeleteFunc(left, func(n int) bool { return 0 < places[n] && places[n] <= staying })

	// Code that can wait is moved to where its value is wanted.
	code, since := map[int][]wasm.Instr{}, instr
	for _, n := range left {
		first, last, alone := o.Alone(instr, n)
		if alone && (o.Owner.Space != wasm.FuncSpace || o.effects().Postponable(first, last, instr)) {
			code[n], since = o.takeRun(first, last), min(since, first)
		} else if n < buried {
			since = min(since, last)
		}
	}
	// The other values wait in locals.
	types := o.TypesOf(o.Trace().Operands(instr))
	for _, n := range slices.Backward(left) {
		if _, moved := code[n]; moved {
			continue
		}
		take := Drop
		if places[n] > 0 {
			take = wasm.Instr{Op: wasm.OpLocalSet, A: o.scratchLocal(types[n], since, instr)}
			code[n] = []wasm.Instr{{Op: wasm.OpLocalGet, A: take.A}}
		}
		if producer, _ := o.Producer(instr, n); n < buried {
			o.After(producer, take)
		} else {
			o.Before(instr, take)
		}
	}
	for _, n := range order[staying:] {
		o.Before(instr, code[n]...)
	}
}

// staying returns how many of the first operands that are wanted can stay on the stack. The others
// leave it as soon as they are given, except from buried up: that one is never alone on top.
func (o *Operands) staying(instr int32, left, order []int) (count, buried int) {
	for count < len(order) && (count == 0 || order[count-1] < order[count]) {
		count++
	}
	for _, n := range left {
		before, stays := slices.BinarySearch(order[:count], n)
		if _, onTop := o.Producer(instr, n); !onTop && !stays {
			return before, n
		}
	}
	return count, math.MaxInt
}

// scratchLocal returns one that no other code uses between two instructions, even if that code has moved.
func (o *Operands) scratchLocal(t wasm.Type, since, until int32) uint32 {
	n := slices.IndexFunc(o.scratch, func(s scratch) bool { return s.Type == t && s.until < since })
	if n < 0 {
		n, o.scratch = len(o.scratch), append(o.scratch, scratch{Type: t, local: o.Local(t)})
	}
	o.scratch[n].until = until
	return o.scratch[n].local
}

// RewriteOperands gives p the types of a clone, which Redefine finishes. Meanwhile it runs
// work on the bodies with a use that is affected, and gives each orphan its global.
func RewriteOperands(ctx context.Context, p *program.Program, clone *wasm.Module, affected func(*facts.TypeUse) bool, a program.Assumptions, work func(*Operands)) *program.Program {
	var retyped *program.Program
	wait := parallel.Start(func() { retyped = p.With(Redefine(p.Context, clone), nil) })
	type outcome struct {
		change  *program.Change
		orphans []Orphan
		forgets bool // it is a constant that names fewer functions now
	}
	owners := p.Users(affected)
	results := p.Map(ctx, owners, func(w *program.Worker) outcome {
		o := NewOperands(w, a)
		work(o)
		change := o.Change()
		return outcome{change, o.Orphans, change != nil && w.Owner.Space != wasm.FuncSpace && len(referencedIn(change.Body)) < len(referencedIn(&w.Body))}
	})
	wait()
	m, changes, forgets := retyped.Module.Fork(), map[wasm.Owner]*program.Change{}, false
	for n, result := range results {
		if forgets = forgets || result.forgets; result.change != nil {
			changes[owners[n]] = result.change
		}
		for _, orphan := range result.orphans {
			changes[m.Add(wasm.GlobalSpace, wasm.Item{Type: orphan.Type})] = &program.Change{Body: orphan.Body}
		}
	}
	if p = retyped.With(m, changes); forgets {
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
