// Package unused holds the passes that remove what nothing uses: types, and the other module elements.
package unused

import (
	"context"
	"slices"

	"wattle/analysis/facts"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/repair"
	"wattle/optimizer/visibility"
)

// types are the findings of remove-unused-types. A type that nothing used refers to goes, even from a rec
// group that stays, unless the host can observe that group: its other types would become different ones.
type types struct {
	*program.Program
	visibility *visibility.Visibility
	used       []bool // by declaration
	neighbour  []bool // it is only kept for its group
	after      *wasm.Module
}

// TypesReads are the parts of the summaries that Types needs.
const TypesReads = facts.Basics | facts.Mentions

// Types finds the types that can go.
func Types(_ context.Context, p *program.Program, a program.Assumptions) program.Findings {
	n := len(p.Module.Types)
	f := &types{Program: p, visibility: visibility.Of(p, a.ClosedWorld), used: make([]bool, n), neighbour: make([]bool, n)}
	var reached []wasm.Index
	reach := func(i wasm.Index) {
		if i = p.Module.Declaration(i); !f.used[i] {
			f.used[i], reached = true, append(reached, i)
		}
	}
	mention := wasm.Mapper(func(space wasm.Space, i wasm.Index) wasm.Index {
		if space == wasm.TypeSpace {
			reach(i)
		}
		return i
	})
	for owner, item := range p.Module.Owners(wasm.ItemSpaces...) {
		mention.Item(owner.Space, *item)
	}
	for use := range p.TypeUses {
		if use.Kind == facts.Mentioned {
			reach(use.Type.Index())
		}
	}
	for len(reached) > 0 {
		for ; len(reached) > 0; reached = reached[1:] {
			for mentioned := range p.Module.Types[reached[0]].Mentions {
				reach(mentioned)
			}
			reach(p.Types.Canonical(reached[0]))
		}
		f.completeGroups(reach)
	}
	f.remove()
	return f
}

// completeGroups keeps the whole of a public group that is used, and keeps the copies of a group alike.
func (f *types) completeGroups(reach func(wasm.Index)) {
	for _, group := range f.Module.Groups {
		if !slices.ContainsFunc(group, func(i wasm.Index) bool { return f.used[i] }) {
			continue
		}
		for _, i := range group {
			if !f.used[i] && (f.visibility.Public(i) || f.used[f.Types.Canonical(i)]) {
				f.neighbour[i] = f.visibility.Public(i)
				reach(i)
			}
		}
	}
}

// remove takes the unused types away. A group that would then need a brand joins the next, or else keeps one of its own types.
func (f *types) remove() {
	f.after = f.Module
	var joined []int
	for again := slices.ContainsFunc(slices.Concat(f.Module.Groups...), f.goes); again; {
		m := f.Module.CloneTypes()
		for i := range m.Types {
			m.Types[i].Removed = !f.used[f.Module.Declaration(wasm.Index(i))] && m.Types[i].Kind != wasm.TupleKind
		}
		f.after = repair.Redefine(f.Context, m, joined...)
		again = false
		for _, group := range f.after.Groups {
			if len(group) == 0 || int(group[len(group)-1]) < len(f.used) {
				continue
			}
			if g, _ := f.Types.Group(group[0]); f.canJoin(g) && f.canJoin(g+1) && !slices.Contains(joined, g) {
				joined, again = append(joined, g), true
			} else {
				again = f.keepAsBrand(group[0]) || again
			}
		}
	}
}

// canJoin reports whether a group is private, is written out, and stays.
func (f *types) canJoin(g int) bool {
	return g < len(f.Module.Groups) && slices.ContainsFunc(f.Module.Groups[g], func(i wasm.Index) bool {
		return f.used[i] && !f.Module.Types[i].Implicit && f.Types.Canonical(i) == i && !f.visibility.Public(i)
	})
}

func (f *types) keepAsBrand(member wasm.Index) bool {
	group, _ := f.Types.Group(member)
	for _, i := range f.Module.Groups[group] {
		selfContained := true
		for mentioned := range f.Module.Types[i].Mentions {
			selfContained = selfContained && (mentioned == i || f.used[f.Module.Declaration(mentioned)])
		}
		if !f.used[i] && selfContained {
			f.used[i], f.neighbour[i] = true, true
			return true
		}
	}
	return false
}

func (f *types) goes(i wasm.Index) bool {
	return f.Types.Written(i) && !f.Module.Types[i].Merged && !f.used[i]
}

func (f *types) Tally() program.Tally {
	tally := program.Tally{{Format: "removes %s", Noun: "type"}}
	for i := range wasm.Index(len(f.used)) {
		tally.Count(f.goes(i))
	}
	if brands := len(f.after.Types) - len(f.used); tally[0].N <= brands {
		tally[0].N = 0
	}
	return tally
}

func (f *types) Touches(owner wasm.Owner) bool {
	return owner.Space == wasm.TypeSpace && f.goes(owner.Index)
}

func (f *types) Explain(owner wasm.Owner) []program.Finding {
	switch at := owner.Part(wasm.NamePart); {
	case f.Touches(owner):
		return []program.Finding{{Reason: program.Because(at, "%s is unused", spell.Owner(f.Module, owner))}}
	case owner.Space != wasm.TypeSpace || !f.neighbour[owner.Index]:
		return nil
	case f.visibility.Public(owner.Index):
		return []program.Finding{f.visibility.Obstacle(owner.Index, "%s is unused, but stays in its rec group")}
	default:
		return []program.Finding{{
			Reason: program.Because(at, "%s is unused, but stays in its rec group", spell.Owner(f.Module, owner)), Obstacle: "the group would equal another without it",
		}}
	}
}

func (f *types) Rewrite(context.Context) *program.Program { return f.With(f.after, nil) }
