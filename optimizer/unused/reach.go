package unused

import (
	"cmp"
	"math"
	"slices"

	"wattle/analysis/facts"
	"wattle/analysis/slab"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/visibility"
)

// status is how much of an item is needed.
type status uint8

const (
	unreached status = iota
	named            // it must exist, but what it holds is never seen
	held             // a function whose reference is seen, but no call of it; a table or segment that is only called through
	used
)

type state struct {
	status
	by   wasm.Site // what first needed it
	note string    // why, if that is not a plain mention
}

// reach finds what the exports, the start function and the effects of instantiation need.
type reach struct {
	*program.Program
	program.Assumptions
	states    [wasm.ExportSpace][]state
	summaries [wasm.ExportSpace][]*facts.Summary
	pending   []wasm.Owner

	segments map[wasm.Owner][]wasm.Owner // the active ones of each table and memory
	waiting  map[wasm.Type][]wasm.Owner  // the held functions under each heap type
	called   map[wasm.Type]wasm.Site
	jsCalled map[wasm.Owner]bool
	fields   [][]field // by canonical type, once one of them matters
	guarded  []waiter
}

type field struct {
	read        bool
	first, last int32 // one more than positions in guarded: the references that wait for it to be read
}

// waiter is a link in a field's list.
type waiter struct {
	guardedRef
	next int32
}

type guardedRef struct {
	in    wasm.Owner
	ref   int32 // a position in its summary
	guard int32 // the innermost that it has not passed
}

func (r *reach) state(owner wasm.Owner) *state { return &r.states[owner.Space][owner.Index] }

func (r *reach) summary(owner wasm.Owner) *facts.Summary {
	return cmp.Or(r.summaries[owner.Space][owner.Index], noCode)
}

var noCode = &facts.Summary{}

func (r *reach) raise(owner wasm.Owner, to status, by wasm.Site, note string) {
	if s := r.state(owner); to > s.status {
		*s, r.pending = state{to, by, note}, append(r.pending, owner)
	}
}

func newReach(p *program.Program, a program.Assumptions) *reach {
	r := &reach{
		Program: p, Assumptions: a, segments: map[wasm.Owner][]wasm.Owner{}, waiting: map[wasm.Type][]wasm.Owner{},
		jsCalled: map[wasm.Owner]bool{}, fields: make([][]field, len(p.Module.Types)),
	}
	for space := range r.states {
		n := p.Module.Len(wasm.Space(space))
		r.states[space], r.summaries[space] = make([]state, n), make([]*facts.Summary, n)
	}
	for _, code := range p.Summaries {
		r.summaries[code.Space][code.Index] = code.Summary
	}
	r.roots()
	for len(r.pending) > 0 {
		owner := r.pending[0] // the oldest, so that the chains which explain an item are short
		r.pending = r.pending[1:]
		r.visit(owner)
	}
	return r
}

func target(item *wasm.Item) wasm.Owner { return wasm.Owner{Space: item.Of, Index: item.Target} }

func (r *reach) roots() {
	m, visible := r.Module, map[wasm.Owner]bool{}
	for owner, export := range m.Owners(wasm.ExportSpace) {
		visible[target(export)] = true
		r.raise(target(export), used, owner.Part(wasm.NamePart), "it is exported")
	}
	for owner, start := range m.Owners(wasm.StartSpace) {
		if !r.summary(target(start)).Idle {
			r.raise(target(start), used, owner.Part(wasm.TargetPart), "it is the start function")
		}
	}
	for owner, item := range m.Owners(wasm.GlobalSpace, wasm.TableSpace, wasm.ElemSpace, wasm.DataSpace) {
		summary, here := r.summary(owner), owner.Part(wasm.NamePart)
		if summary.MayTrap && !r.TrapsNeverHappen && item.Mode != wasm.Declarative {
			r.raise(owner, named, here, "its value may trap at instantiation")
		}
		if item.Mode != wasm.Active {
			continue
		}
		storage := m.Item(item.Of, item.Target)
		if summary.Size > 0 {
			r.segments[target(item)] = append(r.segments[target(item)], owner)
		}
		if summary.Size > 0 && (storage.Import != nil || visible[target(item)]) {
			r.raise(owner, used, here, "the host can see what it writes")
			for _, ref := range summary.Refs {
				r.raise(ref.Owner, used, owner.Instr(ref.Origin), "the host can find it in a table")
			}
		} else if !r.TrapsNeverHappen && summary.End > capacity(item.Of, storage) {
			r.raise(owner, named, here, "it may be out of bounds, which traps at instantiation")
		}
	}
	for _, function := range visibility.JSCalled(r.Program) {
		r.jsCalled[function] = true
	}
	r.called = callbackTypes(r.Program)
}

// callbackTypes returns the heap types that the host calls, each with an import that takes it.
func callbackTypes(p *program.Program) map[wasm.Type]wasm.Site {
	called := map[wasm.Type]wasm.Site{}
	for _, callback := range visibility.Callbacks(p) {
		called[p.Types.Canon(callback.Type.Inexact())] = callback.At
	}
	return called
}

func capacity(space wasm.Space, storage *wasm.Item) uint64 {
	if space == wasm.TableSpace {
		return storage.Limits.Min
	}
	return min(storage.Limits.Min, 1<<47) << storage.Limits.PageBits()
}

func (r *reach) visit(owner wasm.Owner) {
	item, own, code := r.Module.Item(owner.Space, owner.Index), *r.state(owner), facts.Code{Owner: owner, Summary: r.summary(owner)}
	if item.Mode == wasm.Active {
		r.raise(target(item), named, owner.Part(wasm.NamePart), "")
	}
	switch {
	case own.status == held && owner.Space == wasm.FuncSpace:
		r.wait(owner, item.Sig)
	case own.status == named && owner.Space != wasm.FuncSpace:
		for _, ref := range code.Summary.Refs {
			r.raise(ref.Owner, named, owner.Instr(ref.Origin), "")
		}
	case own.status >= held:
		r.fill(owner, own.status == held)
		for n := range code.Summary.Uses {
			r.follow(owner, &code.Summary.Uses[n])
		}
		for n := range code.Summary.Refs {
			if ref := &code.Summary.Refs[n]; r.state(ref.Owner).status < used {
				r.raise(ref.Owner, named, owner.Instr(ref.Origin), "")
				r.pass(guardedRef{owner, int32(n), ref.Guard})
			}
		}
	}
}

// fill makes the segments of a table or memory live. One that only calls look at waits for a call that fits
// one of its functions: any other traps with it or without it, unless the segment hides an earlier entry.
func (r *reach) fill(storage wasm.Owner, onlyCalled bool) {
	filled := uint64(0)
	if r.summary(storage) != noCode {
		filled = math.MaxUint64
	}
	for _, segment := range r.segments[storage] {
		summary := r.summary(segment)
		hides := summary.End-summary.Size < filled || filled > 0 && summary.End > capacity(storage.Space, r.Module.Item(storage.Space, storage.Index))
		filled = max(filled, summary.End)
		if !onlyCalled || slices.ContainsFunc(summary.Refs, r.isOpaque) || hides && !r.TrapsNeverHappen {
			r.raise(segment, used, storage.Part(wasm.NamePart), "it fills a "+storage.Space.String()+" that is used")
			continue
		}
		for _, ref := range summary.Refs {
			if ref.Space == wasm.FuncSpace {
				r.wait(segment, r.Module.Item(ref.Space, ref.Index).Sig)
			}
		}
	}
}

// isOpaque reports whether an entry may be a function of a type that is not declared for it: an import can have a subtype.
func (r *reach) isOpaque(entry facts.Ref) bool {
	item := r.Module.Item(entry.Space, entry.Index)
	if entry.Space == wasm.FuncSpace {
		return item.Import != nil && !item.Exact && r.Module.Types[item.Sig].Open
	}
	return entry.Space == wasm.GlobalSpace && item.Type.IsRef()
}

// pass makes what a reference names live, once every field that it is stored in is read.
func (r *reach) pass(g guardedRef) {
	summary := r.summary(g.in)
	for ; g.guard != 0 && r.ClosedWorld; g.guard = summary.Guards[g.guard-1].Parent {
		if !r.isRead(summary.Guards[g.guard-1]) {
			for f := range r.through(summary.Guards[g.guard-1]) {
				r.enlist(f, g)
			}
			return
		}
	}
	to, ref := used, &summary.Refs[g.ref]
	confined := r.ClosedWorld && !r.jsCalled[ref.Owner] || g.in.Space == wasm.ElemSpace && r.state(g.in).status == held
	if ref.Op == wasm.OpRefFunc && confined || ref.CallsThrough() {
		to = held
	}
	r.raise(ref.Owner, to, g.in.Instr(ref.Origin), "")
}

func (r *reach) field(i wasm.Index, n uint32) *field {
	if i = r.Types.Canonical(i); r.fields[i] == nil {
		r.fields[i] = make([]field, len(r.Module.Types[i].Fields))
	}
	return &r.fields[i][n]
}

// through yields a field as each type has it that it can be read through.
func (r *reach) through(guard facts.Guard) func(yield func(*field) bool) {
	return func(yield func(*field) bool) {
		for i, ok := guard.Type, true; ok && int(guard.Field) < len(r.Module.Types[i].Fields) && yield(r.field(i, guard.Field)); {
			i, ok = r.Types.Parent(i)
		}
	}
}

func (r *reach) isRead(guard facts.Guard) bool {
	for f := range r.through(guard) {
		if f.read {
			return true
		}
	}
	return false
}

func (r *reach) enlist(f *field, g guardedRef) {
	if r.guarded = slab.Append(r.guarded, waiter{guardedRef: g}); f.first == 0 {
		f.first = int32(len(r.guarded))
	} else {
		r.guarded[f.last-1].next = int32(len(r.guarded))
	}
	f.last = int32(len(r.guarded))
}

func (r *reach) follow(in wasm.Owner, use *facts.TypeUse) {
	switch use.Kind {
	case facts.Called:
		heap := r.Types.Canon(use.Type)
		r.called[heap] = in.Instr(use.Origin)
		for _, callee := range r.waiting[heap] {
			r.call(callee, r.called[heap])
		}
		delete(r.waiting, heap)
	case facts.FieldRead:
		if f := r.field(use.Type.Index(), use.Field); !f.read {
			f.read = true
			for n := f.first; n != 0; n = r.guarded[n-1].next {
				r.pass(r.guarded[n-1].guardedRef)
			}
		}
	}
}

func (r *reach) call(callee wasm.Owner, by wasm.Site) {
	to := used
	if callee.Space == wasm.ElemSpace {
		to = held
	}
	r.raise(callee, to, by, "this call can reach it")
}

// wait makes a held function, or a segment with one, live as soon as a call of its type or of a supertype is.
func (r *reach) wait(owner wasm.Owner, sig wasm.Index) {
	for heap := r.Types.Canon(wasm.RefTo(sig)); heap != wasm.Void; heap = r.Types.ParentHeap(heap) {
		if call, called := r.called[heap]; called {
			r.call(owner, call)
			return
		}
		r.waiting[heap] = append(r.waiting[heap], owner)
	}
}
