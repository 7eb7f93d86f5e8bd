package repair

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"wattle/analysis/types"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// Redefine returns the module with new definitions for some private types, where
// two types are the same exactly if they were before. All copies of a type must
// be redefined alike.
//
// Types keep their order and their groups where they can. A group that is now
// needed earlier moves up, groups that now need each other become one, and a
// group that would equal another gets an unused type, a brand, to tell it apart.
func Redefine(before *validate.Context, defs map[wasm.Index]wasm.TypeDef) *wasm.Module {
	m := *before.Module
	m.Types = slices.Clone(m.Types)
	for i, def := range defs {
		m.Types[i] = def
	}
	r := regrouper{Module: &m, old: before.Types, oldGroups: m.Groups, names: map[string]bool{}}
	for _, def := range m.Types {
		r.names[def.Name] = true
	}
	r.mergeCopiesInCycles()
	r.regroup()
	r.declareImplicitTypes()
	r.brand(slices.Sorted(maps.Keys(defs)))
	return &m
}

type regrouper struct {
	*wasm.Module
	old       *types.Store
	oldGroups [][]wasm.Index
	names     map[string]bool
}

func (r *regrouper) oldGroup(i wasm.Index) int {
	group, _ := r.old.Group(i)
	return group
}

// components orders the old groups so that each follows those it needs, where
// representative says which declaration a mention stands for.
func (r *regrouper) components(representative func(wasm.Index) wasm.Index) [][]int {
	return stronglyConnected(len(r.oldGroups), func(group int) (needed []int) {
		for _, member := range r.oldGroups[group] {
			for mentioned := range r.Types[member].Mentions {
				needed = append(needed, r.oldGroup(representative(mentioned)))
			}
		}
		slices.Sort(needed)
		return slices.Compact(needed)
	})
}

// mergeCopiesInCycles keeps one declaration of each type that joins a new cycle.
// A copy left outside the merged group would become another type.
func (r *regrouper) mergeCopiesInCycles() {
	inCycle := make([]bool, len(r.oldGroups))
	for _, component := range r.components(r.old.Canonical) {
		for _, group := range component {
			inCycle[group] = len(component) > 1
		}
	}
	for i := range r.Types {
		if first := r.old.Canonical(wasm.Index(i)); first != wasm.Index(i) && inCycle[r.oldGroup(first)] {
			r.Types[i].Merged, r.Types[i].Into = true, first
		}
	}
}

func (r *regrouper) regroup() {
	r.Groups = nil
	for _, component := range r.components(r.Declaration) {
		slices.Sort(component)
		var members []wasm.Index
		for _, group := range component {
			members = append(members, r.oldGroups[group]...)
		}
		if len(members) == 0 || !r.Types[members[0]].Merged {
			r.Groups = append(r.Groups, members)
		}
	}
}

// declareImplicitTypes gives a declaration to each implicit type that can no
// longer be left to its inline signature, and keeps the others last, in their order.
func (r *regrouper) declareImplicitTypes() {
	users := map[wasm.Index]string{}
	for _, function := range slices.Backward(r.Items[wasm.FuncSpace]) {
		if function.Name != "" && r.Types[function.Sig].Implicit {
			users[function.Sig] = function.Name
		}
	}
	declare := func(i wasm.Index) {
		if def := &r.Types[i]; def.Implicit {
			def.Implicit, def.Name = false, r.unusedName(cmp.Or(users[i], "func")+".type")
		}
	}
	for _, group := range slices.Backward(r.Groups) {
		for _, member := range group {
			if len(group) > 1 || r.mentionsMerged(member) {
				declare(member)
			}
			for mentioned := range r.Types[member].Mentions {
				if !r.Types[member].Implicit {
					declare(r.Declaration(mentioned))
				}
			}
		}
	}
	rank := func(group []wasm.Index) int {
		if len(group) == 1 && r.Types[group[0]].Implicit {
			return 1 + r.oldGroup(group[0])
		}
		return 0
	}
	slices.SortStableFunc(r.Groups, func(a, b []wasm.Index) int { return cmp.Compare(rank(a), rank(b)) })
}

func (r *regrouper) mentionsMerged(i wasm.Index) bool {
	for mentioned := range r.Types[i].Mentions {
		if r.Types[mentioned].Merged {
			return true
		}
	}
	return false
}

func (r *regrouper) unusedName(base string) string {
	name := base
	for n := len(r.names); r.names[name]; n++ {
		name = base + "." + strconv.Itoa(n)
	}
	r.names[name] = true
	return name
}

// brand tells apart the groups that have become equal. Those that did not change,
// which include the public ones, are left as they are.
func (r *regrouper) brand(redefined []wasm.Index) {
	isRedefined := func(i wasm.Index) bool {
		_, found := slices.BinarySearch(redefined, i)
		return found
	}
	taken := map[string]int{} // the last brand that was tried on each shape
	var changed []int
	for g, group := range r.Groups {
		if len(group) > 0 && (len(group) != len(r.oldGroups[r.oldGroup(group[0])]) || slices.ContainsFunc(group, isRedefined)) {
			changed = append(changed, g)
		} else {
			taken[r.shape(group)] = 0
		}
	}
	brands := map[wasm.Index]int{} // copies of a group get the same
	for _, g := range changed {
		first := r.Groups[g][0]
		brand, decided := brands[r.old.Canonical(first)]
		if !decided {
			brand = freeBrand(taken, r.shape(r.Groups[g]))
			brands[r.old.Canonical(first)] = brand
		}
		if brand != 0 {
			def := brandType(brand)
			def.Name = r.unusedName(cmp.Or(r.Types[first].Name, "type") + ".brand")
			r.Groups[g] = append(r.Groups[g], wasm.Index(len(r.Types)))
			r.Types = append(r.Types, def)
		}
	}
}

// shape returns the key of a group. Types outside it have the identity that they had, and keep.
func (r *regrouper) shape(group []wasm.Index) string {
	positions := make(map[wasm.Index]wasm.Index, len(group))
	for position, member := range group {
		positions[member] = wasm.Index(position)
	}
	var key []byte
	for _, member := range group {
		key = types.AppendShape(key, &r.Types[member], func(i wasm.Index) (wasm.Index, bool) {
			if position, inGroup := positions[r.Declaration(i)]; inGroup {
				return position, true
			}
			return r.old.Canonical(i), false
		})
	}
	return string(key)
}

// freeBrand takes the first brand that makes a shape unique. Brand 0 is none.
func freeBrand(taken map[string]int, shape string) int {
	brand, collides := taken[shape]
	branded := shape
	for collides {
		brand++
		def := brandType(brand)
		branded = string(types.AppendShape([]byte(shape), &def, nil))
		_, collides = taken[branded]
	}
	taken[branded] = 0
	taken[shape] = brand
	return brand
}

// brandType spells a number from 1 up as a struct: one field for each bit after the first.
func brandType(n int) wasm.TypeDef {
	def := wasm.TypeDef{Kind: wasm.StructKind}
	for ; n > 1; n /= 2 {
		def.Fields = append(def.Fields, wasm.Field{Type: wasm.I8 + wasm.Type(n%2)})
	}
	return def
}
