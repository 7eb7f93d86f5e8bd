package unsubtyping

import (
	"slices"

	"wattle/analysis/facts"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/visibility"
)

// Needs is the least set of subtype and descriptor edges that keeps a module valid and behaving the same.
type Needs struct {
	*program.Program
	Visibility *visibility.Visibility
	purpose    Purpose
	nodes      []node // by canonical type
	pending    []edge
	sources    map[wasm.Type][]cast // by the heap type that is cast to
	hosted     map[wasm.Type]why    // the heap types that reach the host
}

// why gives a reason on demand.
type why func() program.Reason

type node struct {
	// parent is the nearest heap type that it must be under. An abstract one says that its values flow there.
	parent     wasm.Type
	why        why
	descriptor why // nil unless it must keep its descriptor
}

type edge struct {
	sub   wasm.Index
	super wasm.Type
	why   why
}

type cast struct {
	source wasm.Type
	why    why
}

// Purpose says which edges the user of a Needs is going to cut.
type Purpose uint8

// The purposes.
const (
	// AnyEdge cuts all that are not needed.
	AnyEdge Purpose = iota
	// DescribedEdges cuts only some between types with descriptors, and mends their squares itself.
	DescribedEdges
)

// Reads are the parts of the summaries that Find needs.
const Reads = facts.Basics | facts.Subtypings

// Find returns what a module needs.
func Find(p *program.Program, a program.Assumptions, purpose Purpose) *Needs {
	n := &Needs{
		Program: p, Visibility: visibility.Of(p, a.ClosedWorld), purpose: purpose,
		nodes: make([]node, len(p.Module.Types)), sources: map[wasm.Type][]cast{}, hosted: map[wasm.Type]why{},
	}
	n.fromDeclarations()
	n.fromCode(a)
	for again := true; again; again = len(n.pending) > 0 {
		n.settle()
		for i := range p.Types.Distinct {
			n.closeCasts(i)
			n.closeDescriptor(i)
		}
	}
	return n
}

// Parent returns the nearest defined type that i must stay under.
func (n *Needs) Parent(i wasm.Index) (wasm.Index, bool) {
	parent := n.nodes[n.Types.Canonical(i)].parent
	return parent.Index(), parent.HasIndex()
}

// Descriptor returns why a type must keep its descriptor, if it must.
func (n *Needs) Descriptor(i wasm.Index) (reason func() program.Reason, needed bool) {
	reason = n.nodes[n.Types.Canonical(i)].descriptor
	return reason, reason != nil
}

func (n *Needs) heap(t wasm.Type) wasm.Type { return n.Types.Canon(t.NonNull().Inexact()) }

// above returns the next heap type that one must be under, or wasm.Void.
func (n *Needs) above(heap wasm.Type) wasm.Type {
	if heap.HasIndex() {
		return n.nodes[heap.Index()].parent
	}
	return n.Types.ParentHeap(heap)
}

func (n *Needs) under(sub, super wasm.Type) bool {
	for sub != wasm.Void && sub != super {
		sub = n.above(sub)
	}
	return sub == super
}

func (n *Needs) need(sub, super wasm.Type, reason why) {
	if sub.HasIndex() && sub.IsRef() && super.IsRef() {
		if sub, super = n.heap(sub), n.heap(super); !n.under(sub, super) && n.Types.Sub(sub, super) {
			n.pending = append(n.pending, edge{sub.Index(), super, reason})
		}
	}
}

// settle adds the pending edges. All that a type must be under lie on one chain, so it points at the nearest.
func (n *Needs) settle() {
	for len(n.pending) > 0 {
		e := n.pending[len(n.pending)-1]
		n.pending = n.pending[:len(n.pending)-1]
		own := &n.nodes[e.sub]
		switch old := *own; {
		case n.under(wasm.RefTo(e.sub), e.super):
		case old.parent != wasm.Void && n.Types.Sub(old.parent, e.super):
			n.need(old.parent, e.super, e.why)
		default:
			own.parent, own.why = e.super, e.why
			if n.need(e.super, old.parent, old.why); e.super.HasIndex() {
				n.needMembers(e.sub, e.super.Index())
			}
		}
	}
}

func (n *Needs) because(i wasm.Index, format string, others ...wasm.Index) why {
	return func() program.Reason {
		names := []string{n.TypeName(i)}
		for _, other := range others {
			names = append(names, n.TypeName(other))
		}
		return program.Because(wasm.TypeOwner(i).Part(wasm.NamePart), format, names...)
	}
}

func (n *Needs) needMembers(sub, super wasm.Index) {
	a, b, reason := &n.Module.Types[sub], &n.Module.Types[super], n.because(sub, "%s stays under %s, so their members must match", super)
	for k, field := range b.Fields {
		n.need(a.Fields[k].Type, field.Type, reason)
	}
	for k, t := range b.Params {
		n.need(t, a.Params[k], reason)
	}
	for k, t := range b.Results {
		n.need(a.Results[k], t, reason)
	}
	n.need(a.Function, b.Function, reason)
}

func (n *Needs) fromDeclarations() {
	for i := range n.Types.Distinct {
		if parent, ok := n.Types.Parent(i); ok && n.purpose == DescribedEdges { // the edge may stay, needed or not
			n.needMembers(i, parent)
		}
		if !n.Visibility.Public(i) {
			continue
		}
		reason := n.because(i, "the host can observe %s")
		n.need(wasm.RefTo(i), n.Types.ParentHeap(wasm.RefTo(i)), reason)
		n.needDescriptor(i, reason)
	}
	for owner, segment := range n.Module.Owners(wasm.ElemSpace) {
		if segment.Mode == wasm.Active {
			n.need(segment.Type, n.Module.Item(segment.Of, segment.Target).Type, func() program.Reason {
				return program.Because(owner.Part(wasm.NamePart), "%s fills a table", spell.Owner(n.Module, owner))
			})
		}
	}
	// Even in a closed world the host may hand back what it was given, and the engine then checks its type.
	for _, crossing := range visibility.Crossings(n.Program) {
		top := n.Types.Top(crossing.Type)
		reason := func() program.Reason {
			return program.Because(crossing.At, "%s crosses to or from the host", spell.TypesOf(n.Module).Type(crossing.Type))
		}
		if crossing.Outgoing {
			n.need(crossing.Type, top, reason)
			n.hosted[n.Types.Canon(crossing.Type)] = reason
		} else {
			n.cast(top, crossing.Type, reason)
		}
	}
}

func (n *Needs) fromCode(a program.Assumptions) {
	for use := range n.TypeUses {
		switch use.Kind {
		case facts.Relied, facts.Required:
			n.need(use.Type, use.Other, func() program.Reason {
				return use.Because(n.Module, "uses %s as %s", n.heapName(use.Type), n.heapName(use.Other))
			})
			n.settle()
		case facts.Tested, facts.Asserted:
			n.cast(use.Other, use.Type, func() program.Reason {
				return use.Because(n.Module, "casts from %s to %s", n.heapName(use.Other), n.heapName(use.Type))
			})
		case facts.Allocated:
			if !a.TrapsNeverHappen && n.IsTrappingSegment(use.In) {
				n.needDescriptor(use.Type.Index(), func() program.Reason { return use.Because(n.Module, "is in a segment that may trap") })
			}
		case facts.Described:
			if !use.Op.Allocates() {
				n.needDescriptor(use.Type.Index(), func() program.Reason { return use.Because(n.Module, "looks at the descriptor") })
			} else if !a.TrapsNeverHappen {
				n.needDescriptor(use.Type.Index(), func() program.Reason { return use.Because(n.Module, "traps if the descriptor is null") })
			}
		}
	}
}

// heapName spells a heap type so that an index does not read as a number.
func (n *Needs) heapName(t wasm.Type) string {
	if t.HasIndex() {
		return n.TypeName(t.Index())
	}
	return spell.TypesOf(n.Module).Heap(t)
}

func (n *Needs) cast(source, target wasm.Type, reason why) {
	switch from, to := n.heap(source), n.heap(target); {
	case n.Types.Sub(from, to):
		n.need(from, to, reason)
	case source.IsExact() || target.IsExact() || !n.Types.Sub(to, from):
	case !slices.ContainsFunc(n.sources[to], func(c cast) bool { return c.source == from }):
		n.sources[to] = append(n.sources[to], cast{from, reason})
	}
}

// closeCasts keeps a type under each cast's target that it was under, if it can be what that cast is given.
// An abstract target counts too, since its values can go on to other casts.
func (n *Needs) closeCasts(i wasm.Index) {
	own := wasm.RefTo(i)
	if n.nodes[i].parent == wasm.Void {
		return
	}
	for target := n.Types.ParentHeap(own); target != wasm.Void; target = n.Types.ParentHeap(target) {
		for _, c := range n.sources[target] {
			if n.under(own, c.source) {
				n.need(own, target, c.why)
				break
			}
		}
	}
}

func (n *Needs) needDescriptor(i wasm.Index, reason why) {
	if own := &n.nodes[n.Types.Canonical(i)]; own.descriptor == nil && n.Module.Types[i].Descriptor != wasm.Void {
		own.descriptor = reason
		n.pending = append(n.pending, edge{n.Types.Canonical(i), wasm.RefTo(n.Types.Canonical(i)), nil}) // only asks for another round
	}
}

// closeDescriptor keeps a descriptor that holds a prototype, and completes the square of a type, its parent and their descriptors.
func (n *Needs) closeDescriptor(i wasm.Index) {
	def := &n.Module.Types[i]
	if def.Descriptor != wasm.Void && visibility.HoldsPrototype(n.Module.Types[def.Descriptor.Index()].Fields) {
		reason := n.hosted[wasm.RefTo(i).Exact()]
		for heap := wasm.RefTo(i); heap != wasm.Void && reason == nil; heap = n.above(heap) {
			reason = n.hosted[heap]
		}
		if reason != nil {
			n.needDescriptor(i, reason)
		}
	}
	parent, ok := n.Parent(i)
	if !ok || n.purpose != AnyEdge {
		return
	}
	super := &n.Module.Types[parent]
	square := func(a, b wasm.Index) (reason why, kept bool) {
		_, first := n.Descriptor(a)
		_, second := n.Descriptor(b)
		if kept = first || second; kept {
			reason = n.because(i, "%s stays under %s, and a type and its descriptor extend their parents together", parent)
			n.needDescriptor(a, reason)
			n.needDescriptor(b, reason)
		}
		return reason, kept
	}
	if super.Descriptor != wasm.Void {
		if reason, kept := square(i, parent); kept {
			n.need(def.Descriptor, super.Descriptor, reason)
		}
	}
	if super.Describes != wasm.Void {
		if reason, kept := square(def.Describes.Index(), super.Describes.Index()); kept {
			n.need(def.Describes, super.Describes, reason)
		}
	}
}
