package unused

import (
	"cmp"
	"math"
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
	read     [][]bool                // by canonical type and field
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
		called: map[wasm.Type]wasm.Site{}, jsCalled: map[wasm.Owner]bool{}, read: make([][]bool, len(p.Module.Types)), guarded: map[member][]guardedRef{},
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
	for _, callback := range visibility.Callbacks(r.Program) {
		r.called[r.Types.Canon(callback.Type.Inexact())] = callback.At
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
	case own.status == held && owner.Space == wasm.FuncSpace:
		r.wait(owner, item.Sig)
	case own.status == named && owner.Space != wasm.FuncSpace:
		for _, ref := range code.Summary.Refs {
			r.raise(ref.Owner, named, owner.Instr(ref.Origin), "")
		}
	case own.status >= held:
		r.fill(owner, own.status == held)
		for _, use := range code.Summary.Uses {
			r.follow(owner, use)
		}
		for _, ref := range code.Summary.Refs {
			r.raise(ref.Owner, named, owner.Instr(ref.Origin), "")
			r.pass(guardedRef{code, ref})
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
	for ; g.ref.Guard != 0 && r.ClosedWorld; g.ref.Guard = g.in.Summary.Guards[g.ref.Guard-1].Parent {
		guard := g.in.Summary.Guards[g.ref.Guard-1]
		var through []member
		for i, ok := r.Types.Canonical(guard.Type), true; ok && int(guard.Field) < len(r.Module.Types[i].Fields); i, ok = r.Types.Parent(i) {
			through = append(through, member{i, guard.Field})
		}
		if !slices.ContainsFunc(through, r.isRead) {
			for _, m := range through {
				r.guarded[m] = append(r.guarded[m], g)
			}
			return
		}
	}
	to := used
	confined := r.ClosedWorld && !r.jsCalled[g.ref.Owner] || g.in.Space == wasm.ElemSpace && r.state(g.in.Owner).status == held
	if g.ref.Op == wasm.OpRefFunc && confined || g.ref.CallsThrough() {
		to = held
	}
	r.raise(g.ref.Owner, to, g.in.Instr(g.ref.Origin), "")
}

func (r *reach) follow(in wasm.Owner, use facts.TypeUse) {
	switch use.Kind {
	case facts.Called:
		heap := r.Types.Canon(use.Type)
		r.called[heap] = in.Instr(use.Origin)
		for _, callee := range r.waiting[heap] {
			r.call(callee, r.called[heap])
		}
		delete(r.waiting, heap)
	case facts.FieldRead:
		field := member{r.Types.Canonical(use.Type.Index()), use.Field}
		if r.isRead(field) {
			return
		}
		if r.read[field.owner] == nil {
			r.read[field.owner] = make([]bool, len(r.Module.Types[field.owner].Fields))
		}
		r.read[field.owner][field.field] = true
		waiting := r.guarded[field]
		delete(r.guarded, field)
		for _, g := range waiting {
			r.pass(g)
		}
	}
}

func (r *reach) isRead(m member) bool { return r.read[m.owner] != nil && r.read[m.owner][m.field] }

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
