package repair

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"wattle/analysis/types"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// Redefine finishes a clone of a module in which a pass has redefined, merged, removed or
// added private types, all copies of a type alike. Afterwards two types are the same
// exactly if they were before, or were merged.
//
// Types keep their order and their groups where they can. A group that is now
// needed earlier moves up, groups that now need each other become one, and a
// group that would equal another gets an unused type, a brand, to tell it apart.
// Each of the joined groups becomes one with the next.
func Redefine(before *validate.Context, m *wasm.Module, joined ...int) *wasm.Module {
	r := regrouper{Module: m, before: before, ties: map[int][]int{}, oldGroups: slices.Clip(before.Module.Groups), names: namesIn(m)}
	for _, g := range joined {
		r.ties[g], r.ties[g+1] = append(r.ties[g], g+1), append(r.ties[g+1], g)
	}
	r.groupOf, r.positions = make([]int, len(m.Types)), make([]wasm.Index, len(m.Types))
	for i := len(before.Module.Types); i < len(m.Types); i++ {
		r.oldGroups = append(r.oldGroups, []wasm.Index{wasm.Index(i)})
	}
	for g, group := range r.oldGroups {
		for _, i := range group {
			r.groupOf[i] = g
		}
	}
	r.findUntouched()
	hasCopies := slices.ContainsFunc(r.oldGroups, func(group []wasm.Index) bool { return len(group) > 0 && r.identity(group[0]) != group[0] })
	if r.localize(); hasCopies {
		r.mergeCopiesInCycles()
	}
	for again := true; again; again = hasCopies && r.mergeSplitCopies() {
		m.Types = m.Types[:len(r.groupOf)]
		r.regroup()
		r.brand()
	}
	declareImplicitTypes(m, r.names, nil)
	r.updateMerged()
	return m
}

// updateMerged gives each merged type the definition of the one that it stands for, since code still names it.
func (r *regrouper) updateMerged() {
	for i := range r.Types {
		if def := &r.Types[i]; def.Merged {
			old := *def
			*def = r.Types[old.Into]
			def.Name, def.Alias, def.Implicit, def.Brand, def.Removed = old.Name, old.Alias, old.Implicit, old.Brand, old.Removed
			def.Merged, def.Into = true, old.Into
		}
	}
}

type regrouper struct {
	*wasm.Module
	before    *validate.Context
	oldGroups [][]wasm.Index // and one for each new type
	groupOf   []int
	ties      map[int][]int // the groups that each is to be one with
	names     *typeNames
	positions []wasm.Index // of each type, in the last group that shape saw it in
	keys      [2][]byte
	untouched []bool // by old group: it is as it was, and so are the declarations that it names
}

func (r *regrouper) findUntouched() {
	r.untouched = make([]bool, len(r.oldGroups))
	for i := range r.Types {
		if r.Types[i].Merged {
			return
		}
	}
	for g, group := range r.before.Module.Groups {
		r.untouched[g] = !slices.ContainsFunc(group, func(i wasm.Index) bool { return r.gone(i) || !r.Types[i].Equal(&r.before.Module.Types[i]) })
	}
}

// identity returns the first declaration of the type that i was.
func (r *regrouper) identity(i wasm.Index) wasm.Index {
	if int(i) < len(r.before.Module.Types) {
		return r.before.Types.Canonical(i)
	}
	return i
}

func (r *regrouper) gone(i wasm.Index) bool { return r.Types[i].Merged || r.Types[i].Removed }

// localize makes each copy of a type refer to its own rec group, and to the first declaration of any later type.
func (r *regrouper) localize() {
	for i := range wasm.Index(len(r.before.Module.Types)) {
		if !r.before.Types.Written(i) || r.untouched[r.groupOf[i]] || r.before.Module.Types[i].Merged {
			continue
		}
		local := func(_ wasm.Space, target wasm.Index) wasm.Index {
			first := r.identity(target)
			switch own := r.groupOf[i]; {
			case first == target && r.identity(i) == i:
				return target
			case r.groupOf[target] == own || int(target) >= len(r.before.Module.Types):
				return target
			case r.groupOf[first] == r.groupOf[r.identity(i)]:
				_, position := r.before.Types.Group(first)
				return r.oldGroups[own][position]
			case r.groupOf[target] > own && !r.before.Module.Types[target].Merged:
				return first
			}
			return target
		}
		def := &r.Types[i]
		if def.Merged {
			def.Into = local(wasm.TypeSpace, def.Into)
		}
		for mentioned := range def.Mentions {
			if local(wasm.TypeSpace, mentioned) != mentioned {
				*def = wasm.Mapper(local).TypeDef(*def)
				break
			}
		}
	}
	r.shortenMerges()
}

func (r *regrouper) shortenMerges() {
	for i := range r.Types {
		for def := &r.Types[i]; def.Merged && r.Types[def.Into].Merged; {
			def.Into = r.Types[def.Into].Into
		}
	}
}

// components orders the old groups so that each follows those it needs, where
// representative says which declaration a mention stands for.
func (r *regrouper) components(representative func(wasm.Index) wasm.Index) [][]int {
	furthest := -1 // of the groups that are needed so far
	return StronglyConnected(len(r.oldGroups), func(needed []int, group int) []int {
		if group > furthest && r.untouched[group] && len(r.ties) == 0 { // it needs only earlier ones, which have their places
			return needed
		}
		first := len(needed)
		needed = append(needed, r.ties[group]...)
		for _, member := range r.oldGroups[group] {
			if r.gone(member) {
				continue
			}
			for mentioned := range r.Types[member].Mentions {
				if other := r.groupOf[representative(mentioned)]; other != group && (len(needed) == first || needed[len(needed)-1] != other) {
					needed, furthest = append(needed, other), max(furthest, other)
				}
			}
		}
		slices.Sort(needed[first:])
		return needed
	})
}

// mergeCopiesInCycles keeps one declaration of each type that joins a new cycle.
// A copy left outside the merged group would become another type.
func (r *regrouper) mergeCopiesInCycles() {
	inCycle := make([]bool, len(r.oldGroups))
	for _, component := range r.components(func(i wasm.Index) wasm.Index { return r.identity(r.Declaration(i)) }) {
		for _, group := range component {
			inCycle[group] = len(component) > 1
		}
	}
	r.mergeCopies(func(_, first wasm.Index) bool { return inCycle[r.groupOf[first]] })
}

// mergeSplitCopies does the same for copies that have become distinct in any other way.
func (r *regrouper) mergeSplitCopies() bool {
	var store *types.Store
	return r.mergeCopies(func(i, first wasm.Index) bool {
		if store == nil {
			store = types.NewStore(r.Module)
		}
		return store.Canonical(i) != store.Canonical(first)
	})
}

func (r *regrouper) mergeCopies(should func(i, first wasm.Index) bool) (merged bool) {
	for _, group := range r.oldGroups {
		for _, i := range group {
			if first := r.identity(i); first != i && !r.gone(i) && should(i, first) {
				r.Types[i].Merged, r.Types[i].Into, merged = true, first, true
			}
		}
	}
	if merged {
		r.shortenMerges()
		clear(r.untouched)
	}
	return merged
}

func (r *regrouper) regroup() {
	r.Groups = make([][]wasm.Index, 0, len(r.oldGroups))
	all := make([]wasm.Index, 0, len(r.Types))
	for _, component := range r.components(r.Declaration) {
		slices.Sort(component)
		first := len(all)
		for _, group := range component {
			all = append(all, r.oldGroups[group]...)
		}
		members := all[first:]
		if kept := slices.DeleteFunc(members, r.gone); len(kept) > 0 || len(members) == 0 {
			r.Groups = append(r.Groups, slices.Clip(InOrder(r.Module, kept)))
		}
	}
}

// InOrder returns the members of a rec group with each after its supertype and
// the type that it describes, and otherwise as they are.
func InOrder(m *wasm.Module, members []wasm.Index) []wasm.Index {
	mayBeEarly := func(i wasm.Index) bool {
		def := &m.Types[i]
		return def.Describes != wasm.Void || len(def.Supers) > 0 && m.Declaration(def.Supers[0]) > i
	}
	if len(members) < 2 || slices.IsSorted(members) && !slices.ContainsFunc(members, mayBeEarly) {
		return members
	}
	position := make(map[wasm.Index]int, len(members))
	for n, i := range members {
		position[i] = n
	}
	ordered := make([]wasm.Index, 0, len(members))
	for _, component := range StronglyConnected(len(members), func(earlier []int, n int) []int {
		def := &m.Types[members[n]]
		needed := def.Supers
		if def.Describes != wasm.Void {
			needed = append(slices.Clip(needed), def.Describes.Index())
		}
		for _, i := range needed {
			if k, inGroup := position[m.Declaration(i)]; inGroup {
				earlier = append(earlier, k)
			}
		}
		return earlier
	}) {
		for _, n := range component {
			ordered = append(ordered, members[n])
		}
	}
	return ordered
}

// brand tells apart the groups that have become equal. Those that did not change,
// which include the public ones, are left as they are.
func (r *regrouper) brand() {
	lengths := types.GroupLengths(r.Module)
	changed, kept := []int(nil), make([]int, 0, len(r.Groups))
	sizes := map[int]bool{} // of the first types of the changed groups, which any equal group shares
	for g, group := range r.Groups {
		switch {
		case len(group) == 0:
		case len(group) > 2 && lengths[len(group)] == 1 && lengths[len(group)-1] == 0: // no other can equal it, even with a brand
		case r.keepsShape(group):
			kept = append(kept, g)
		default:
			changed, sizes[r.size(group[0])] = append(changed, g), true
		}
	}
	taken := map[string]int{} // the last brand that was tried on each shape
	for _, g := range kept {
		if sizes[r.size(r.Groups[g][0])] {
			taken[string(r.shape(0, r.Module, r.Groups[g]))] = 0
		}
	}
	brands := map[wasm.Index]int{} // copies of a group get the same
	for _, g := range changed {
		first := r.Groups[g][0]
		brand, decided := brands[r.identity(first)]
		if !decided {
			brand = freeBrand(taken, string(r.shape(0, r.Module, r.Groups[g])))
			brands[r.identity(first)] = brand
		}
		if brand != 0 {
			def := brandType(brand)
			def.Name = r.names.unused(cmp.Or(r.Types[first].Name, "type") + ".brand")
			r.Groups[g] = append(r.Groups[g], wasm.Index(len(r.Types)))
			r.Types = append(r.Types, def)
		}
	}
}

func (r *regrouper) size(i wasm.Index) int {
	def := &r.Types[i]
	return len(def.Fields)<<16 + len(def.Params)<<4 + len(def.Results)
}

// keepsShape reports whether a group has the shape of the one that its first type was in.
func (r *regrouper) keepsShape(group []wasm.Index) bool {
	old := r.groupOf[group[0]]
	if old >= len(r.before.Module.Groups) || len(group) != len(r.oldGroups[old]) {
		return false
	}
	return r.untouched[old] && slices.Equal(group, r.oldGroups[old]) || bytes.Equal(r.shape(0, r.Module, group), r.shape(1, r.before.Module, r.oldGroups[old]))
}

// shape returns the key of a group, in one of two buffers. Types outside it have the identity that they had, and keep.
func (r *regrouper) shape(buffer int, m *wasm.Module, group []wasm.Index) []byte {
	for position, member := range group {
		r.positions[member] = wasm.Index(position)
	}
	key := r.keys[buffer][:0]
	for _, member := range group {
		key = types.AppendShape(key, &m.Types[member], func(i wasm.Index) (wasm.Index, bool) {
			i = m.Declaration(i)
			if position := r.positions[i]; int(position) < len(group) && group[position] == i {
				return position, true
			}
			return r.identity(i), false
		})
	}
	r.keys[buffer] = key
	return key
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
	def := wasm.TypeDef{Kind: wasm.StructKind, Brand: true}
	for ; n > 1; n /= 2 {
		def.Fields = append(def.Fields, wasm.Field{Type: wasm.I8 + wasm.Type(n%2)})
	}
	return def
}

// HasBrandShape reports whether a type looks like a brand, and stands where one would. Text and binaries have no other mark of one.
func HasBrandShape(c *validate.Context, i wasm.Index) bool {
	def := &c.Module.Types[i]
	_, position := c.Types.Group(i)
	return position > 0 && def.Kind == wasm.StructKind && !def.Open && len(def.Supers) == 0 && def.Describes == wasm.Void && def.Descriptor == wasm.Void &&
		!slices.ContainsFunc(def.Fields, func(field wasm.Field) bool { return field.Mutable || field.Type != wasm.I8 && field.Type != wasm.I16 })
}

// typeNames are those that are taken in a module. They are listed when a new one is first needed.
type typeNames struct {
	module *wasm.Module
	taken  map[string]bool
}

func namesIn(m *wasm.Module) *typeNames { return &typeNames{module: m} }

func (names *typeNames) unused(base string) string {
	if names.taken == nil {
		names.taken = make(map[string]bool, len(names.module.Types))
		for i := range names.module.Types {
			names.taken[names.module.Types[i].Name] = true
		}
	}
	name := base
	for n := len(names.taken); names.taken[name]; n++ {
		name = base + "." + strconv.Itoa(n)
	}
	names.taken[name] = true
	return name
}

// TypeName returns a name like base that no type of m has.
func TypeName(m *wasm.Module, base string) string { return namesIn(m).unused(base) }
