package unused

import (
	"slices"

	"wattle/analysis/facts"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/visibility"
)

// status is how much of an item is needed.
type status uint8

const (
	unreached status = iota
	named            // it must exist, but what it holds is never seen
	held             // a function whose reference is seen, and which no call can reach so far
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
	states  [wasm.ExportSpace][]state
	pending []wasm.Owner

	segments map[wasm.Owner][]wasm.Owner // the active ones of each table and memory
	waiting  map[wasm.Type][]wasm.Owner  // the held functions under each heap type
	called   map[wasm.Type]bool
	jsCalled map[wasm.Owner]bool
	read     map[member]bool
	guarded  map[member][]guardedRef // under each type that the field can be read through
}

type member struct {
	owner wasm.Index
	field uint32
}

type guardedRef struct {
	in  facts.Code
	ref facts.Ref
}

func (r *reach) state(owner wasm.Owner) *state { return &r.states[owner.Space][owner.Index] }

func (r *reach) summary(owner wasm.Owner) *facts.Summary {
	if n, ok := r.SummaryOf(owner); ok {
		return r.Summaries[n].Summary
	}
	return &facts.Summary{}
}

func (r *reach) raise(owner wasm.Owner, to status, by wasm.Site, note string) {
	if s := r.state(owner); to > s.status {
		*s, r.pending = state{to, by, note}, append(r.pending, owner)
	}
}

func newReach(p *program.Program, a program.Assumptions) *reach {
	r := &reach{
		Program: p, Assumptions: a, segments: map[wasm.Owner][]wasm.Owner{}, waiting: map[wasm.Type][]wasm.Owner{},
		called: map[wasm.Type]bool{}, jsCalled: map[wasm.Owner]bool{}, read: map[member]bool{}, guarded: map[member][]guardedRef{},
	}
	for space := range r.states {
		r.states[space] = make([]state, p.Module.Len(wasm.Space(space)))
	}
	r.roots()
	for len(r.pending) > 0 {
		owner := r.pending[len(r.pending)-1]
		r.pending = r.pending[:len(r.pending)-1]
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
	case own.status == held:
		r.wait(owner, item)
	case own.status == named && owner.Space != wasm.FuncSpace:
		for _, ref := range code.Summary.Refs {
			r.raise(ref.Owner, named, owner.Instr(ref.Origin), "")
		}
	case own.status == used:
		for _, segment := range r.segments[owner] {
			r.raise(segment, used, owner.Part(wasm.NamePart), "it fills a "+owner.Space.String()+" that is used")
		}
		for _, use := range code.Summary.Uses {
			r.follow(owner, use)
		}
		for _, ref := range code.Summary.Refs {
			r.raise(ref.Owner, named, owner.Instr(ref.Origin), "")
			r.pass(guardedRef{code, ref})
		}
	}
}

// pass makes what a reference names live, once every field that it is stored in is read.
func (r *reach) pass(g guardedRef) {
	for ; g.ref.Guard != 0 && r.ClosedWorld; g.ref.Guard = g.in.Summary.Guards[g.ref.Guard-1].Parent {
		guard := g.in.Summary.Guards[g.ref.Guard-1]
		var through []member
		for i, ok := r.Types.Canonical(guard.Type), true; ok && int(guard.Field) < len(r.Module.Types[i].Fields); i, ok = r.Types.Parent(i) {
			through = append(through, member{i, guard.Field})
		}
		if !slices.ContainsFunc(through, func(m member) bool { return r.read[m] }) {
			for _, m := range through {
				r.guarded[m] = append(r.guarded[m], g)
			}
			return
		}
	}
	to := used
	if g.ref.Op == wasm.OpRefFunc && r.ClosedWorld && !r.jsCalled[g.ref.Owner] {
		to = held
	}
	r.raise(g.ref.Owner, to, g.in.Instr(g.ref.Origin), "")
}

func (r *reach) follow(in wasm.Owner, use facts.TypeUse) {
	switch heap := r.Types.Canon(use.Type); use.Kind {
	case facts.Called:
		r.called[heap] = true
		for _, function := range r.waiting[heap] {
			r.raise(function, used, in.Instr(use.Origin), "this call can reach it")
		}
		delete(r.waiting, heap)
	case facts.FieldRead:
		field := member{heap.Index(), use.Field}
		waiting := r.guarded[field]
		r.read[field] = true
		delete(r.guarded, field)
		for _, g := range waiting {
			r.pass(g)
		}
	}
}

// wait makes a held function live as soon as a call of its type, or of a supertype, is.
func (r *reach) wait(owner wasm.Owner, function *wasm.Item) {
	for heap := r.Types.Canon(wasm.RefTo(function.Sig)); heap != wasm.Void; heap = r.Types.ParentHeap(heap) {
		if r.called[heap] {
			r.raise(owner, used, r.state(owner).by, "")
			return
		}
		r.waiting[heap] = append(r.waiting[heap], owner)
	}
}
