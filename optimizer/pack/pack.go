// Package pack orders the types of a module so that its binary is small.
//
// The private types go into one rec group, the most used first, where an index takes one
// byte. Their positions there keep them distinct, so they need no brands and no copies.
package pack

import (
	"cmp"
	"math/bits"
	"slices"

	"wattle/analysis/facts"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/repair"
	"wattle/optimizer/visibility"
)

// Reads are the parts of the summaries that Types needs.
const Reads = facts.Basics | facts.Mentions

// Types returns the program with its types in the order that takes fewer bytes.
func Types(p *program.Program, a program.Assumptions) *program.Program {
	weights := weigh(p)
	m, visible := p.Module.CloneTypes(), visibility.Of(p, a.ClosedWorld)
	var private []wasm.Index
	var public [][]wasm.Index
	for _, group := range p.Module.Groups {
		switch {
		case len(group) == 0:
		case p.Types.Canonical(group[0]) != group[0]:
			for _, i := range group {
				m.Types[i].Merged, m.Types[i].Into = true, p.Types.Canonical(i)
			}
		case visible.Public(group[0]):
			public = append(public, group)
		default:
			private = append(private, slices.DeleteFunc(slices.Clone(group), func(i wasm.Index) bool { return m.Types[i].Brand })...)
		}
	}
	for i := range m.Types {
		if def := &m.Types[i]; def.Merged {
			def.Into = p.Types.Canonical(def.Into)
		}
	}
	// A supertype must come first, so it is worth as much as its best subtype.
	rank := slices.Clone(weights)
	for _, i := range slices.Backward(private) {
		if parent, ok := p.Types.Parent(i); ok {
			rank[parent] = max(rank[parent], (rank[parent]+rank[i])/2)
		}
	}
	slices.SortStableFunc(private, func(x, y wasm.Index) int { return cmp.Compare(rank[y], rank[x]) })
	m.Groups = arrange(m, append(public, repair.InOrder(m, private)), weights)
	if cost(m, weights) >= cost(p.Module, weights) {
		return p
	}
	packed := p.With(m, nil)
	// The private group may equal a public one, before it or after it.
	if slices.ContainsFunc(m.Groups, func(group []wasm.Index) bool { return packed.Types.Canonical(group[0]) != group[0] }) {
		return p
	}
	return packed
}

// weigh counts the mentions of each canonical type.
func weigh(p *program.Program) []int {
	weights := make([]int, len(p.Module.Types))
	count := wasm.Mapper(func(space wasm.Space, i wasm.Index) wasm.Index {
		if space == wasm.TypeSpace {
			weights[p.Types.Canonical(i)]++
		}
		return i
	})
	for owner, item := range p.Module.Owners(wasm.ItemSpaces...) {
		count.Item(owner.Space, *item)
	}
	for i := range p.Types.Distinct {
		for mentioned := range p.Module.Types[i].Mentions {
			count(wasm.TypeSpace, mentioned)
		}
	}
	for use := range p.TypeUses {
		if use.Kind == facts.Mentioned {
			weights[p.Types.Canonical(use.Type.Index())] += int(use.Count)
		}
	}
	return weights
}

// arrange orders groups by how much their best types are used, each after those that it needs.
func arrange(m *wasm.Module, groups [][]wasm.Index, weights []int) (ordered [][]wasm.Index) {
	groups = slices.DeleteFunc(groups, func(group []wasm.Index) bool { return len(group) == 0 })
	density := func(group []wasm.Index) (sum int) {
		for _, i := range group {
			sum += weights[i]
		}
		return sum / min(len(group), 128)
	}
	densities := map[wasm.Index]int{}
	for _, group := range groups {
		densities[group[0]] = density(group)
	}
	slices.SortStableFunc(groups, func(x, y []wasm.Index) int { return cmp.Compare(densities[y[0]], densities[x[0]]) })
	groupOf := make([]int, len(m.Types))
	for g, group := range groups {
		for _, i := range group {
			groupOf[i] = g
		}
	}
	for _, component := range repair.StronglyConnected(len(groups), func(needed []int, g int) []int {
		first := len(needed)
		for _, i := range groups[g] {
			for mentioned := range m.Types[i].Mentions {
				if other := groupOf[m.Declaration(mentioned)]; other != g {
					needed = append(needed, other)
				}
			}
		}
		slices.Sort(needed[first:])
		return needed
	}) {
		ordered = append(ordered, groups[component[0]])
	}
	return ordered
}

// cost estimates the bytes that depend on the order, in halves: an index is signed in some places, and not in others.
func cost(m *wasm.Module, weights []int) (halves int) {
	position := uint(0)
	for _, group := range m.Groups {
		if len(group) != 1 {
			halves += 4
		}
		for _, i := range group {
			width := bits.Len(position | 1)
			halves += weights[i]*((width+6)/7+(width+7)/7) + 4*(1+len(m.Types[i].Fields))
			position++
		}
	}
	return halves
}
