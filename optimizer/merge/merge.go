// Package merge is the type-merging pass. It merges private types that neither
// validation nor execution can tell apart: into their supertypes, and among siblings.
//
//	(type $a (sub (struct (field i32))))
//	(type $b (sub $a (struct (field i32))))  ;; adds nothing, and no cast tests for it
//
// Only a cast can tell two types of one shape apart, so the target of one never goes.
// The engine's check of a value from the host counts as one.
// The two kinds of merge take turns, since both at once could merge a type with its uncle.
package merge

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"wattle/analysis/facts"
	"wattle/analysis/slab"
	"wattle/analysis/types"
	"wattle/analysis/wasm"
	"wattle/analysis/words"
	"wattle/optimizer/program"
	"wattle/optimizer/repair"
	"wattle/optimizer/visibility"
)

type findings struct {
	*program.Program
	visibility  *visibility.Visibility
	into        []wasm.Index // by canonical type: itself, or one that it is merged into
	cast, exact []*test      // by canonical type
	shapes      []int32      // the first type with the same members, whichever types those name
	order       []wasm.Index // supertypes first, as they are after merging
	siblings    func() map[sibling][]wasm.Index
	after       *wasm.Module
}

// test is where values are checked against a type: in code, or else as they come from the host.
type test struct {
	use      program.Use
	crossing wasm.Site
}

func (f *findings) tested(by *test, format string, i wasm.Index) program.Reason {
	if by.use.TypeUse == nil {
		return program.Because(by.crossing, "The engine "+format+" in what the host gives", f.TypeName(i))
	}
	return by.use.Because(f.Module, format, f.TypeName(i))
}

// Reads are the parts of the summaries that Analyze needs.
const Reads = facts.Basics | program.SignatureUsers

// Analyze finds the types that can be merged.
func Analyze(ctx context.Context, p *program.Program, a program.Assumptions) program.Findings {
	n := len(p.Module.Types)
	f := &findings{p, visibility.Of(p, a.ClosedWorld), make([]wasm.Index, n), make([]*test, n), make([]*test, n), make([]int32, n), slices.Collect(p.Types.Distinct), nil, nil}
	f.siblings = sync.OnceValue(f.findSiblings)
	shapes, key := words.Names{}, []byte(nil)
	for i := range p.Types.Distinct {
		def := p.Module.Types[i]
		def.Open, def.Supers = false, nil
		key = types.AppendShape(key[:0], &def, func(wasm.Index) (wasm.Index, bool) { return 0, false })
		f.into[i], f.shapes[i] = i, shapes.Intern(key, int32(i))
	}
	for use := range p.TypeUses {
		if use.Kind == facts.Tested || use.Kind == facts.Asserted && !a.TrapsNeverHappen {
			f.pin(use.Type, test{use: use})
		}
	}
	for _, crossing := range visibility.Crossings(p) {
		if !crossing.Outgoing {
			f.pin(crossing.Type, test{crossing: crossing.At})
		}
	}
	for again := true; again && ctx.Err() == nil; {
		f.sortByDepth()
		again = f.mergeIntoSupertypes()
		again = f.mergeSiblings() || again
	}
	f.merge()
	return f
}

func (f *findings) pin(target wasm.Type, by test) {
	if !target.HasIndex() {
		return
	}
	i := f.Types.Canonical(target.Index())
	if f.cast[i] == nil {
		f.cast[i] = new(by)
	}
	if target.IsExact() {
		f.exact[i] = new(by)
	}
}

// merge makes the new module. It takes the merges back if they need as many brands as they save types.
func (f *findings) merge() {
	f.after = f.Module
	merged := f.Tally()[0].N
	if merged == 0 {
		return
	}
	m := f.Module.CloneTypes()
	for i := range wasm.Index(len(m.Types)) {
		if def := &m.Types[i]; f.Touches(wasm.TypeOwner(i)) && !def.Merged {
			def.Merged, def.Into = true, f.survivor(i)
		}
	}
	if m = repair.Redefine(f.Context, m); len(m.Types)-len(f.into) < merged {
		f.after = m
		return
	}
	f.order = slices.Collect(f.Types.Distinct)
	for _, i := range f.order {
		f.into[i] = i
	}
}

// survivor returns the type that i has become.
func (f *findings) survivor(i wasm.Index) wasm.Index {
	for i = f.Types.Canonical(i); f.into[i] != i; {
		i = f.into[i]
	}
	return i
}

func (f *findings) parent(i wasm.Index) (wasm.Index, bool) {
	parent, ok := f.Types.Parent(i)
	if !ok {
		return 0, false
	}
	return f.survivor(parent), true
}

func (f *findings) survivors(yield func(wasm.Index) bool) {
	for _, i := range f.order {
		if f.into[i] == i && !yield(i) {
			return
		}
	}
}

// sortByDepth puts supertypes first again, after a type has got its parent's sibling for its parent.
func (f *findings) sortByDepth() {
	depths := make([]int, len(f.into))
	for i := range f.survivors {
		for parent, ok := f.parent(i); ok; parent, ok = f.parent(parent) {
			depths[i]++
		}
	}
	f.order = slices.DeleteFunc(f.order, func(i wasm.Index) bool { return f.into[i] != i })
	slices.SortStableFunc(f.order, func(a, b wasm.Index) int { return depths[a] - depths[b] })
}

func (f *findings) pinned(i wasm.Index) bool {
	return f.cast[i] != nil || f.visibility.Public(i) || f.Module.Types[i].Brand
}

// partition gives each survivor the key that starts its class, and the types that it names as its successors.
func (f *findings) partition(withSupertypes bool, key func(wasm.Index) int32) *partition {
	keys := slices.Repeat([]int32{alone}, len(f.into))
	for i := range f.survivors {
		keys[i] = key(i)
	}
	p := newPartition(keys, func(successors []int32, i int32) []int32 {
		def := f.Module.Types[i]
		if !withSupertypes {
			def.Supers = nil
		}
		for mentioned := range def.Mentions {
			successors = slab.Append(successors, int32(f.survivor(mentioned)))
		}
		return successors
	})
	p.refine()
	return p
}

func (f *findings) mayJoinParent(i wasm.Index) (wasm.Index, bool) {
	parent, ok := f.parent(i)
	return parent, ok && !f.pinned(i) && f.exact[parent] == nil && f.shapes[i] == f.shapes[parent]
}

// mergeIntoSupertypes keeps each class a connected tree, whose topmost type survives.
func (f *findings) mergeIntoSupertypes() (merged bool) {
	top := make([]wasm.Index, len(f.into))
	p := f.partition(false, func(i wasm.Index) int32 {
		top[i] = i
		if parent, ok := f.mayJoinParent(i); ok {
			top[i] = top[parent]
		}
		return int32(top[i])
	})
	for split := true; split; p.refine() {
		trees, first := map[wasm.Index][]int32{}, slices.Repeat([]wasm.Index{wasm.Unresolved}, len(p.sizes))
		var strays []wasm.Index
		for i := range f.survivors {
			if parent, ok := f.parent(i); ok && p.class[parent] == p.class[i] {
				top[i] = top[parent]
			} else if first[p.class[i]] != wasm.Unresolved {
				top[i], strays = i, append(strays, i)
			} else {
				top[i], first[p.class[i]] = i, i
			}
			if first[p.class[i]] != top[i] {
				trees[top[i]] = append(trees[top[i]], int32(i))
			}
		}
		for _, stray := range strays {
			p.separate(trees[stray])
		}
		split = len(strays) > 0
	}
	for i := range f.survivors {
		f.into[i], merged = top[i], merged || top[i] != i
	}
	return merged
}

// mergeSiblings treats a supertype as one more successor, so that whole families merge at once.
// The survivor is one that can be extended if any can, and else one that has a declaration.
func (f *findings) mergeSiblings() (merged bool) {
	var firstOfShape [2][]int32 // one more than a type, for those without a supertype and those with one
	for n := range firstOfShape {
		firstOfShape[n] = make([]int32, len(f.into))
	}
	p := f.partition(true, func(i wasm.Index) int32 {
		if f.pinned(i) {
			return alone
		}
		first := &firstOfShape[len(f.Module.Types[i].Supers)][f.shapes[i]]
		*first = cmp.Or(*first, int32(i)+1)
		return *first - 1
	})
	first := slices.Repeat([]wasm.Index{wasm.Unresolved}, len(p.sizes))
	for i := range f.survivors {
		if known := first[p.class[i]]; known == wasm.Unresolved || f.Module.Types[i].Open && !f.Module.Types[known].Open {
			first[p.class[i]] = i
		}
	}
	for i := range f.survivors {
		f.into[i], merged = first[p.class[i]], merged || first[p.class[i]] != i
	}
	return merged
}

func (f *findings) Tally() program.Tally {
	tally := program.Tally{{Format: "merges %s", Noun: "type"}, {Format: "adds %s", Noun: "brand", N: len(f.after.Types) - len(f.into)}}
	for i := range f.Types.Distinct {
		tally.Count(f.into[i] != i)
	}
	return tally
}

func (f *findings) Touches(owner wasm.Owner) bool {
	return owner.Space == wasm.TypeSpace && f.Types.Written(owner.Index) && f.survivor(owner.Index) != f.Types.Canonical(owner.Index)
}

func (f *findings) Rewrite(context.Context) *program.Program { return f.With(f.after, nil) }

// twin returns a type that i might be expected to merge with: its parent or else a sibling, if one has its shape.
func (f *findings) twin(i wasm.Index) (wasm.Index, bool) {
	parent, ok := f.parent(i)
	if ok && f.shapes[parent] == f.shapes[i] {
		return parent, true
	}
	siblings := f.siblings()[sibling{parent, ok, f.shapes[i]}]
	n := slices.IndexFunc(siblings, func(other wasm.Index) bool { return other != i })
	return siblings[max(n, 0)], n >= 0
}

type sibling struct {
	parent    wasm.Index
	hasParent bool
	shape     int32
}

func (f *findings) findSiblings() map[sibling][]wasm.Index {
	siblings := map[sibling][]wasm.Index{}
	for i := range f.survivors {
		parent, ok := f.parent(i)
		siblings[sibling{parent, ok, f.shapes[i]}] = append(siblings[sibling{parent, ok, f.shapes[i]}], i)
	}
	return siblings
}

func (f *findings) Explain(owner wasm.Owner) []program.Finding {
	if owner.Space != wasm.TypeSpace || !f.Types.Written(owner.Index) {
		return nil
	}
	i, at, name := f.Types.Canonical(owner.Index), owner.Part(wasm.NamePart), f.TypeName(owner.Index)
	if f.into[i] != i {
		return []program.Finding{{Reason: program.Because(at, "%s merges into %s", name, f.TypeName(f.survivor(i)))}}
	}
	twin, ok := f.twin(i)
	if !ok {
		return nil
	}
	finding := program.Finding{Reason: program.Because(at, "%s has the shape of %s, but stays apart", name, f.TypeName(twin))}
	pin, isParent := i, f.Types.Sub(wasm.RefTo(i), wasm.RefTo(twin))
	if !f.pinned(i) && !isParent {
		pin = twin
	}
	switch {
	case f.visibility.Public(pin):
		public := f.visibility.Obstacle(pin, "%s")
		finding.Obstacle, finding.Why = public.Obstacle, public.Why
	case f.cast[pin] != nil:
		finding.Obstacle, finding.Why = "a cast tells them apart", program.Given(f.tested(f.cast[pin], "tests for %s", pin))
	case isParent && f.exact[twin] != nil:
		finding.Obstacle, finding.Why = "a cast tells them apart", program.Given(f.tested(f.exact[twin], "tests for exactly %s", twin))
	case f.difference(i, twin) != nil:
		finding.Obstacle, finding.Why = "they name types that stay apart", program.Given(f.difference(i, twin)...)
	default:
		finding.Obstacle = "their rec group would then equal another"
	}
	return []program.Finding{finding}
}

func (f *findings) difference(a, b wasm.Index) []program.Reason {
	members := func(i wasm.Index) []wasm.Index {
		def := f.Module.Types[i]
		def.Supers = nil
		return slices.Collect(def.Mentions)
	}
	theirs := members(b)
	for n, ours := range members(a) {
		if f.survivor(ours) != f.survivor(theirs[n]) {
			return []program.Reason{program.Because(wasm.TypeOwner(b).Part(wasm.NamePart), "%s names %s where %s names %s",
				f.TypeName(a), f.TypeName(ours), f.TypeName(b), f.TypeName(theirs[n]))}
		}
	}
	return nil
}
