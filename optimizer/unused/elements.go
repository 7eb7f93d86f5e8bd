package unused

import (
	"context"
	"slices"

	"wattle/analysis/facts"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/repair"
)

// elements are the findings of remove-unused-module-elements. It keeps what the exports, the start
// function and visible segments reach, and what may trap at instantiation. In a closed world, a
// function that is referenced but that no call can reach keeps its identity and loses its body.
type elements struct{ *reach }

// ElementsReads are the parts of the summaries that Elements needs.
const ElementsReads = facts.Basics | facts.Refs

// Elements finds the items that can go.
func Elements(_ context.Context, p *program.Program, a program.Assumptions) program.Findings {
	f := elements{newReach(p, a)}
	// A declarative segment stays for the functions in it that code still names.
	referenced := make([]bool, p.Module.Len(wasm.FuncSpace))
	for _, code := range p.Summaries {
		if code.Space == wasm.FuncSpace && f.state(code.Owner).status == used {
			for _, ref := range code.Summary.Refs {
				if ref.Op == wasm.OpRefFunc {
					referenced[ref.Index] = true
				}
			}
		}
	}
	for owner, segment := range p.Module.Owners(wasm.ElemSpace) {
		if refs := f.summary(owner).Refs; segment.Mode == wasm.Declarative && f.state(owner).status == unreached &&
			slices.ContainsFunc(refs, func(ref facts.Ref) bool { return ref.Space == wasm.FuncSpace && referenced[ref.Index] }) {
			*f.state(owner) = state{status: named}
		}
	}
	return f
}

func (f elements) goes(owner wasm.Owner) bool {
	switch item := f.Module.Item(owner.Space, owner.Index); {
	case item.Removed || owner.Space == wasm.ExportSpace:
		return false
	case owner.Space == wasm.StartSpace:
		return f.summary(target(item)).Idle
	}
	return f.state(owner).status == unreached
}

func (f elements) empties(owner wasm.Owner) bool {
	return owner.Space == wasm.FuncSpace && !f.goes(owner) && f.state(owner).status != used &&
		f.Module.Item(owner.Space, owner.Index).Import == nil && !f.summary(owner).Idle && !f.summary(owner).OnlyTraps
}

func (f elements) Tally() program.Tally {
	tally := program.Tally{{Format: "removes %s", Noun: "item"}, {Format: "empties %s", Noun: "function"}}
	for owner := range f.Module.Owners(wasm.ItemSpaces...) {
		tally.Count(f.goes(owner), f.empties(owner))
	}
	return tally
}

func (f elements) Touches(owner wasm.Owner) bool {
	return owner.Space != wasm.TypeSpace && (f.goes(owner) || f.empties(owner))
}

func (f elements) Explain(owner wasm.Owner) []program.Finding {
	if owner.Space == wasm.TypeSpace || owner.Space == wasm.ExportSpace {
		return nil
	}
	at, name := owner.Part(wasm.NamePart), spell.Owner(f.Module, owner)
	switch {
	case owner.Space == wasm.StartSpace && f.goes(owner):
		return []program.Finding{{Reason: program.Because(at, "The start function does nothing")}}
	case f.goes(owner):
		return []program.Finding{{Reason: program.Because(at, "%s is unused", name)}}
	case owner.Space == wasm.StartSpace || f.state(owner).by.Space == wasm.NoSpace:
		return nil
	case f.empties(owner):
		return []program.Finding{{Reason: program.Because(at, "%s is referenced, but no call can reach it", name), Why: func() []program.Reason { return f.chain(owner) }}}
	}
	return []program.Finding{{Reason: program.Because(at, "%s stays", name), Obstacle: "it is reachable", Why: func() []program.Reason { return f.chain(owner) }}}
}

// chain leads from an item back to what keeps it whatever the code does.
func (f elements) chain(owner wasm.Owner) (reasons []program.Reason) {
	for seen := map[wasm.Owner]bool{}; owner.Space < wasm.ExportSpace && owner.Space != wasm.NoSpace && !seen[owner]; {
		s, name := f.state(owner), spell.Brief(f.Module, owner)
		if seen[owner] = true; s.note != "" {
			reasons = append(reasons, program.Because(s.by, "%s: "+s.note, name))
		} else if s.by.Space != wasm.NoSpace {
			reasons = append(reasons, program.Because(s.by, "%s is named in %s", name, spell.Brief(f.Module, s.by.Owner)))
		}
		owner = s.by.Owner
	}
	return reasons
}

func (f elements) Rewrite(ctx context.Context) *program.Program {
	m := f.Module.CloneItems()
	var changed []wasm.Owner
	for owner, item := range m.Owners(wasm.ItemSpaces...) {
		if item.Removed = f.goes(owner); !item.Removed && (f.empties(owner) || item.Mode == wasm.Declarative) {
			changed = append(changed, owner)
		}
	}
	after := repair.KeepDeclared(ctx, f.With(m, f.Program.Rewrite(ctx, changed, func(w *program.Worker) *program.Change {
		patch, end := repair.NewPatch(w), int32(len(w.Body.Instrs)-1)
		if w.Owner.Space == wasm.ElemSpace {
			f.dropElements(patch)
			return patch.Change()
		}
		patch.Delete(0, end-1)
		patch.Before(end, repair.Unreachable)
		w.Body.Locals = nil
		w.Body.Names = slices.DeleteFunc(w.Body.Names, func(name wasm.Name) bool { return int(name.Index) >= patch.Params() })
		return patch.Apply()
	})))
	after.Settled = f.settles(after)
	return after
}

// settles reports whether all that stays is needed for the same reasons afterwards. Only these
// depend on what goes: what the host can call, and which segment hides the entries of another.
func (f elements) settles(after *program.Program) bool {
	for owner, segment := range f.Module.Owners(wasm.ElemSpace) {
		if segment.Mode == wasm.Active && f.goes(owner) && !f.goes(target(segment)) {
			return false
		}
	}
	return len(f.jsCalled) == 0 && len(callbackTypes(after)) == len(callbackTypes(f.Program))
}

// dropElements takes those that name something that goes out of a declarative segment.
func (f elements) dropElements(patch *repair.Patch) {
	for first := 0; first < len(patch.Body.Instrs); {
		element, _ := wasm.CutExpression(patch.Body.Instrs[first:])
		if slices.ContainsFunc(element, func(in wasm.Instr) bool {
			space := in.Op.Info().A
			return space.External() && f.goes(wasm.Owner{Space: space, Index: wasm.Index(in.A)})
		}) {
			patch.Delete(int32(first), int32(first+len(element)-1))
		}
		first += len(element)
	}
}
