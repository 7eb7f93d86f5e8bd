package refine

import (
	"context"
	"slices"

	"wattle/analysis/facts"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/visibility"
)

// AnalyzeFlows is type-refining-gufa. It bounds each field by the values that can really reach it,
// through locals, calls, globals, tables and tags, whatever types they have on the way.
//
//	(func $box (param anyref) ... (struct.new $box (local.get 0)))  ;; only ever given a $v
//	(func $box (param anyref) ... (struct.new $box (ref.cast (ref $v) (local.get 0))))
//
// A write whose type is then too wide gets a cast, which always succeeds.
func AnalyzeFlows(ctx context.Context, p *program.Program, assumptions program.Assumptions) program.Findings {
	plain := Analyze(ctx, p, assumptions).(*Findings)
	deep := *p
	owners := make([]wasm.Owner, len(p.Summaries))
	for n, code := range p.Summaries {
		owners[n] = code.Owner
	}
	deep.Summaries = p.Map(ctx, owners, func(w *program.Worker) facts.Code {
		return facts.Code{Owner: w.Owner, Summary: w.Flows()}
	})
	if ctx.Err() != nil {
		return plain
	}
	flows := &Findings{Program: &deep, visibility: plain.visibility}
	flows.laySlots()
	for n := range flows.slots {
		flows.slots[n].fallback = plain.slots[n].refined
	}
	var s *solver
	for again := true; again; again = flows.freezeUncastable() {
		s = newSolver(flows)
		s.connectPlaces(p)
		flows.solve(s)
	}

	// With the fields known, the plain analysis says which writes fit without a cast.
	f := &Findings{Program: p, visibility: plain.visibility, slots: flows.slots, firstSlot: flows.firstSlot, flows: s.arrivals()}
	typed := &Findings{Program: p, slots: slices.Clone(f.slots), firstSlot: f.firstSlot}
	for n := range typed.slots {
		typed.slots[n].frozen, typed.slots[n].fallback = true, typed.slots[n].refined
	}
	newSolver(typed).run()
	f.firstNode, f.cells = typed.firstNode, typed.cells
	return f
}

// freezeUncastable gives up on continuation fields, if one has narrowed to a type that would take a cast. Null takes none.
func (f *Findings) freezeUncastable() bool {
	uncastable := func(s slot) bool { return !s.frozen && !f.Types.Castable(s.declared) }
	if !slices.ContainsFunc(f.slots, func(s slot) bool { return uncastable(s) && s.refined != s.fallback && !f.Types.IsBottom(s.refined) }) {
		return false
	}
	for n, s := range f.slots {
		f.slots[n].frozen = s.frozen || uncastable(s)
	}
	return true
}

var placeNode = &facts.Node{Kind: facts.Join}

// place returns the cell of a place, which it adds if there is none.
func (s *solver) place(at facts.Place) int32 {
	if at.Space == wasm.TypeSpace {
		at.Index = s.Types.Canonical(at.Index)
	}
	if _, known := s.places[at]; !known {
		s.places[at] = int32(len(s.cells))
		s.cells, s.nodes = append(s.cells, cell{value: wasm.Bottom}), append(s.nodes, nodeState{placeNode, noBody, noSlot})
	}
	return s.places[at]
}

// connectPlaces says how values get into the places that no code feeds, and from one to another.
func (s *solver) connectPlaces(p *program.Program) {
	m := s.Module
	// Where calls happen that no summary shows, a function that is named by reference can be given anything.
	opaque := p.Uses&wasm.StackSwitching != 0 || slices.ContainsFunc(m.Items[wasm.FuncSpace], func(f wasm.Item) bool { return f.Import.IsCallWithoutEffects() })
	open := map[wasm.Owner]bool{}
	for _, export := range m.Owners(wasm.ExportSpace) {
		open[wasm.Owner{Space: export.Of, Index: export.Target}] = true
	}
	for _, function := range visibility.JSCalled(p) {
		open[function] = true
	}
	referenced, callbacks := map[wasm.Owner]bool{}, visibility.Callbacks(p)
	for _, code := range p.Summaries {
		for _, ref := range code.Summary.Refs {
			referenced[ref.Owner] = referenced[ref.Owner] || ref.Op == wasm.OpRefFunc
		}
	}
	for owner, item := range m.Owners(wasm.FuncSpace, wasm.TagSpace) {
		sig := &m.Types[item.Sig]
		hidden := opaque || owner.Space == wasm.FuncSpace && s.reachesHost(item.Sig, callbacks)
		if open[owner] || item.Import != nil || hidden && (referenced[owner] || owner.Space == wasm.TagSpace) {
			s.fill(owner, sig.Params, 0)
		}
		if item.Import != nil {
			s.fill(owner, sig.Results, facts.Result)
		}
		if referenced[owner] || open[owner] && owner.Space == wasm.FuncSpace {
			s.connectCalls(wasm.TypeOwner(item.Sig), owner, sig)
		}
	}
	for i := range s.Types.Distinct {
		if def := &m.Types[i]; def.Kind == wasm.FuncKind {
			if parent, ok := s.Types.Parent(i); ok {
				s.connectCalls(wasm.TypeOwner(parent), wasm.TypeOwner(i), def)
			}
			if s.visibility.Public(i) {
				s.fill(wasm.TypeOwner(i), def.Results, facts.Result)
			}
		}
	}
	for owner, item := range m.Owners(wasm.GlobalSpace, wasm.TableSpace, wasm.ElemSpace) {
		s.connectStorage(owner, item, open[owner])
	}
}

// reachesHost reports whether a host that is given a function of a type may know how to call it.
func (s *solver) reachesHost(sig wasm.Index, callbacks []visibility.Crossing) bool {
	if visibility.IsCallback(s.Program, sig, callbacks) {
		return true
	}
	for ok := true; ok; sig, ok = s.Types.Parent(sig) {
		if s.visibility.Public(sig) {
			return true
		}
	}
	return false
}

// fill lets places hold any value of their types.
func (s *solver) fill(owner wasm.Owner, types []wasm.Type, first uint32) {
	for n, t := range types {
		if t.IsRef() && (first != facts.Result || len(types) == 1) {
			s.raise(s.place(facts.Place{Owner: owner, N: first + uint32(n)}), t, noCause)
		}
	}
}

// connectCalls lets a call of a type reach a function or subtype.
func (s *solver) connectCalls(caller, callee wasm.Owner, sig *wasm.TypeDef) {
	for n, t := range sig.Params {
		if t.IsRef() {
			s.connect(s.place(facts.Place{Owner: caller, N: uint32(n)}), s.place(facts.Place{Owner: callee, N: uint32(n)}))
		}
	}
	if len(sig.Results) == 1 && sig.Results[0].IsRef() {
		s.connect(s.place(facts.Place{Owner: callee, N: facts.Result}), s.place(facts.Place{Owner: caller, N: facts.Result}))
	}
}

func (s *solver) connectStorage(owner wasm.Owner, item *wasm.Item, exported bool) {
	_, initialized := s.SummaryOf(owner)
	switch here := (facts.Place{Owner: owner}); {
	case !item.Type.IsRef():
	case item.Import != nil || exported && (item.Mutable || owner.Space == wasm.TableSpace):
		s.raise(s.place(here), item.Type, noCause)
	case owner.Space == wasm.TableSpace && !initialized:
		s.raise(s.place(here), s.Types.Bottom(item.Type).OrNull(), noCause)
	case item.Mode == wasm.Active:
		s.connect(s.place(here), s.place(facts.Place{Space: item.Of, Index: item.Target}))
	}
}
