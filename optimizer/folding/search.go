package folding

import (
	"cmp"
	"slices"

	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// fold is a set of tails that become one.
type fold struct {
	*join
	tails []tail
	input wasm.Type // that the one copy takes, or Void
	whole bool      // every way to the join is among them, so no new block is needed
	gain  int
}

// find returns folds that do not overlap. Those that need no new block come before the function's exits.
func (f *folder) find() (folds []fold) {
	for n := range f.joins {
		j := f.joins[(n+1)%len(f.joins)]
		opener := j.opener
		if opener != function && (f.places[opener].claimed || len(f.trace.Results(opener)) > 0) {
			continue
		}
		var found []fold
		switch {
		case opener == function:
			found, _ = f.search(j, j.tails)
			exits, _ := f.search(j, f.exits)
			found = append(found, exits...)
		case f.code[opener].Op == wasm.OpIf && len(j.dead) == 2 && len(j.tails) == 0:
			found, _ = f.search(j, j.dead)
		case f.code[opener].Op == wasm.OpIf && j.arms == 2, f.code[opener].Op == wasm.OpBlock:
			found, _ = f.search(j, j.tails)
		}
		for _, fold := range found {
			if f.claim(fold) {
				folds = append(folds, fold)
			}
		}
	}
	return folds
}

func (f *folder) claim(fold fold) bool {
	for _, t := range fold.tails {
		if slices.ContainsFunc(f.claims(t), func(p place) bool { return p.claimed }) {
			return false
		}
	}
	for _, t := range fold.tails {
		for n := range f.claims(t) {
			f.claims(t)[n].claimed = true
		}
		for block := f.places[t.cut].parent; block != function && !f.places[block].holds; block = f.places[block].parent {
			f.places[block].holds = true
		}
	}
	return true
}

// claims returns the places that folding a tail changes: its own, and its branch.
func (f *folder) claims(t tail) []place {
	if t.kind == branches {
		return f.places[t.cut : t.end+1]
	}
	return f.places[t.cut:t.end]
}

// search lengthens tails while they match, and returns the best folds among them: one of all, or several of some.
func (f *folder) search(j *join, tails []*tail) (best []fold, gain int) {
	for len(tails) > 1 {
		if fold := f.evaluate(j, tails); fold.gain > gain {
			fold.tails = f.tailSpace.Make(len(tails))
			for n, t := range tails {
				fold.tails[n] = *t
			}
			best, gain = append(best[:0], fold), fold.gain
		}
		groups := f.lengthen(j, tails)
		if len(groups) == 1 && len(groups[0]) == len(tails) {
			continue
		}
		var parts []fold
		total := 0
		for _, group := range groups {
			folds, gain := f.search(j, group)
			parts, total = append(parts, folds...), total+gain
		}
		if total > gain {
			return parts, total
		}
		if gain == 0 && len(groups) == 0 && tails[0].size >= worthMention {
			f.blocked(j, tails[0].cut, "no bytes would be saved", "This tail is no longer than the block and the branches that a fold would add")
		}
		break
	}
	return best, gain
}

// worthMention is the size of a match below which nobody would expect a fold.
const worthMention = 3

func (f *folder) bytes(first, end int32) int {
	return f.sizer.Size(&f.Body, f.Body.Instrs[first:end]...)
}

// ending is a tail, by the item before its cut.
type ending struct {
	hash          uint64
	length, order int32
}

// lengthen groups tails by the item before their cut, and adds that to those that share it and may move it.
// The groups are in the order of their first tails.
func (f *folder) lengthen(j *join, tails []*tail) (groups [][]*tail) {
	ends, alike := f.ends[:0], true
	for n, t := range tails {
		if t.cut == 0 || f.code[t.cut-1].Op.Opens() || f.code[t.cut-1].Op.Continues() {
			continue
		}
		start := f.trace.Opener(t.cut - 1)
		e := ending{f.hashes[t.cut] - f.hashes[start], t.cut - start, int32(n)}
		if in := &f.code[start]; e.length == 1 && in.Op.Info().A == wasm.LabelSpace {
			e.hash += uint64(in.A)
		}
		ends = append(ends, e)
		alike = alike && e.hash == ends[0].hash
	}
	if f.ends = ends; !alike {
		slices.SortFunc(ends, func(a, b ending) int {
			if a.hash != b.hash {
				return cmp.Compare(a.hash, b.hash)
			}
			return int(a.order - b.order)
		})
	}
	for len(ends) > 1 {
		var group []*tail
		if group, ends = f.firstGroup(tails, ends); group != nil {
			groups = append(groups, group)
		}
	}
	slices.SortFunc(groups, func(a, b []*tail) int { return int(a[0].end - b[0].end) })
	for n, group := range groups {
		groups[n] = slices.DeleteFunc(group, func(t *tail) bool { return !f.extend(j, t) })
	}
	return slices.DeleteFunc(groups, func(group []*tail) bool { return len(group) < 2 })
}

// firstGroup takes the tails that end as the first does, if there are several. Those with its hash follow it.
func (f *folder) firstGroup(tails []*tail, ends []ending) (group []*tail, rest []ending) {
	first, run := ends[0], 1
	for run < len(ends) && ends[run].hash == first.hash {
		run++
	}
	if run == 1 {
		return nil, ends[1:]
	}
	start := func(e ending) int32 { return tails[e.order].cut - e.length }
	group = f.groupSpace.Make(run)[:1]
	group[0] = tails[first.order]
	others := ends[:0]
	for _, e := range ends[1:run] {
		if e.length == first.length && f.same(start(first), start(e), e.length) {
			group = append(group, tails[e.order])
		} else {
			others = append(others, e)
		}
	}
	rest = ends[run-len(others):]
	if copy(rest, others); len(group) == 1 {
		return nil, rest
	}
	return group, rest
}

// extend adds the item before a tail's cut to it, if that may leave the join.
func (f *folder) extend(j *join, t *tail) bool {
	last := t.cut - 1
	start, given := f.trace.Opener(last), len(f.trace.Results(last))
	switch own := f.places[start]; {
	case own.claimed || own.holds || given > len(t.needs):
		return false
	case f.code[start].Op == wasm.OpPop:
		return f.blocked(j, start, "a pop must stay with its catch", "This takes the payload of a catch")
	case own.handler > j.opener && f.mayThrow(start, last):
		return f.blocked(j, start, "code that may throw must keep its handler", "This may throw, and would leave a try")
	}
	for at := start; at <= last; at++ {
		for label := range f.body.Labels(&f.code[at]) {
			if target := int32(*label) - 1; target < start && target >= j.opener && target != function {
				return f.blocked(j, at, "code must not leave a label that it names", "This names a label that the one copy would be outside of")
			}
		}
		if get := f.places[at].lastGet; get >= t.end {
			return f.blocked(j, get, setAroundReads, "This is unreachable, but reads the local that the tail sets")
		}
		if set := f.places[at].setAt; set > j.opener {
			t.setAt = min(t.setAt, set)
		}
	}
	t.cut, t.size, t.needs = start, t.size+int32(f.bytes(start, t.cut)), t.needs[:len(t.needs)-given]
	t.take(f, start)
	return true
}

const setAroundReads = "a non-nullable local must be set in a block around its reads"

// blocked notes the first obstacle at a join.
func (f *folder) blocked(j *join, at int32, obstacle, reason string) bool {
	if n := len(f.obstacles); f.round == 0 && (n == 0 || f.obstacles[n-1].At != f.site(j.opener)) {
		f.obstacles = append(f.obstacles, program.Finding{
			Reason:   program.Because(f.site(j.opener), "Tails match in %s, but do not fold", f.functionName()),
			Obstacle: obstacle, Why: program.Given(program.Because(f.site(at), reason)),
		})
	}
	return false
}

// The sizes of what a fold adds.
const (
	blockBytes  = 2 // without its type
	branchBytes = 2
)

// evaluate returns the fold of some tails as they are now, without its list of them. Its gain is 0 if it cannot be made.
func (f *folder) evaluate(j *join, tails []*tail) (result fold) {
	input, ok := f.input(tails)
	if !ok || tails[0].cut == tails[0].end {
		return result
	}
	if n := slices.IndexFunc(tails, func(t *tail) bool { return t.setAt < t.cut }); n >= 0 {
		f.blocked(j, tails[n].setAt, setAroundReads, "The tail reads the local that this sets")
		return result
	}
	size := int(tails[0].size)
	result = fold{join: j, input: input, gain: (len(tails)-1)*size - f.sizer.Size(&f.body, wasm.Instr{Op: wasm.OpBlock, A: uint32(input)}) + 1}
	exact := func(t *tail) bool { return t.kind == branches || int(f.places[t.cut].height) == len(t.needs) }
	result.whole = j.opener != function && j.conditional == 0 && !j.junk && len(tails) >= len(j.tails) && !slices.ContainsFunc(tails, func(t *tail) bool { return !exact(t) })
	switch {
	case result.whole:
		result.gain += f.bytes(j.opener, j.opener+1) - 1
	case j.opener != function && f.code[j.opener].Op != wasm.OpBlock:
		if j.conditional != 0 {
			f.blocked(j, j.conditional, "a conditional branch would skip the one copy", "This goes to the same end")
		}
		return fold{}
	default:
		result.gain -= blockBytes + f.leavingCost(j, tails)
	}
	return result
}

// leavingCost is that of sending tails to a new block, and of keeping the other code out of the one copy.
func (f *folder) leavingCost(j *join, tails []*tail) (cost int) {
	skipping := branchBytes
	if j.opener == function {
		skipping = 1
	}
	for _, t := range tails {
		switch {
		case f.reachesEnd(j, t):
			skipping = 0
		case t.kind == diverges:
			cost += branchBytes
		case f.code[t.end].Op == wasm.OpReturn:
			cost++
		}
	}
	return cost + skipping
}

// reachesEnd reports whether the code before a tail can simply fall into the one copy.
func (f *folder) reachesEnd(j *join, t *tail) bool {
	return t.end == j.end && int(f.places[t.cut].height) == len(t.needs)
}

// input returns the type of the one value that tails take from before them, or Void if they take none.
func (f *folder) input(tails []*tail) (wasm.Type, bool) {
	needs := tails[0].needs
	if len(needs) != 1 {
		return wasm.Void, len(needs) == 0
	}
	sameType, sameWant := true, !needs[0].asIs
	for _, t := range tails {
		sameType, sameWant = sameType && t.needs[0].Type == needs[0].Type, sameWant && t.needs[0].Want == needs[0].Want
	}
	t := needs[0].Type
	if sameWant && (!sameType || !needs[0].Want.HasIndex() || f.Writable(t) != t) {
		t = needs[0].Want
	}
	return t, (sameType || sameWant) && !t.IsMadeUp() && f.Writable(t) == t
}
