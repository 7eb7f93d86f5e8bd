package refine

import (
	"fmt"
	"slices"

	"wattle/analysis/diag"
	"wattle/analysis/facts"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/visibility"
)

// Verdict says what becomes of a field.
type Verdict uint8

// The verdicts.
const (
	Refinable    Verdict = iota
	NotReference         // only references can be refined
	Public               // the host can observe its type
	PublicParent         // it is mutable, and the host can observe the type that it comes from
	Uncastable           // a narrower type would need a cast that the language lacks
	NeverWritten
	Tight // its writes need all of its type
)

// Finding explains one field.
type Finding struct {
	Verdict           Verdict
	Declared, Refined wasm.Type
	Reasons           []program.Reason
}

// Field explains a field of a struct, or the element of an array.
func (f *Findings) Field(owner wasm.Index, field int) Finding {
	s := f.slots[f.slot(owner, uint32(field))]
	finding := Finding{Verdict: f.verdict(s), Declared: f.Module.Types[owner].Fields[field].Type, Refined: f.refinedIn(owner, field)}
	switch holder := f.slots[s.holder].owner; {
	case finding.Verdict == NotReference, finding.Verdict == Uncastable:
	case finding.Verdict == Public:
		finding.Reasons = f.visibility.Why(owner)
	case finding.Verdict == PublicParent:
		finding.Reasons = append(f.inherited("A mutable field has the type that it has in %s", holder, field), f.visibility.Why(holder)...)
	case f.flows != nil:
		finding.Reasons = f.flowReasons(owner, field)
	case f.cells[s.holder].value != wasm.Bottom:
		finding.Reasons = f.decidingWrites(owner, field, f.writesTo(owner, field))
	case finding.Verdict == Refinable:
		finding.Reasons = f.inherited("Nothing is written to it, and it must fit the refined field of %s", f.slots[s.parent].owner, field)
	}
	return finding
}

// Refined returns a field's new type and whether that is narrower, without the search for reasons.
func (f *Findings) Refined(owner wasm.Index, field int) (wasm.Type, bool) {
	return f.refinedIn(owner, field), f.narrows(f.slots[f.slot(owner, uint32(field))])
}

func (f *Findings) verdict(s slot) Verdict {
	switch {
	case f.narrows(s):
		return Refinable
	case !s.declared.IsRef():
		return NotReference
	case f.visibility.Public(s.owner):
		return Public
	case s.frozen && !f.visibility.Public(f.slots[s.holder].owner):
		return Uncastable
	case s.frozen:
		return PublicParent
	case f.flows == nil && f.cells[s.holder].value == wasm.Bottom, f.flows != nil && f.flows.contents[s.holder] == wasm.Bottom:
		return NeverWritten
	}
	return Tight
}

func (f *Findings) inherited(format string, parent wasm.Index, field int) []program.Reason {
	return []program.Reason{program.Because(wasm.TypeOwner(parent).Nth(wasm.MemberTypePart, field), format, f.typeName(parent))}
}

func (f *Findings) typeName(i wasm.Index) string { return spell.Index(f.Module, wasm.TypeSpace, i) }

// writeAt is write n in a body's summary.
type writeAt struct{ body, n int32 }

type bodyWrite struct {
	*facts.Write
	writeAt
	arrival
	in wasm.Owner
}

func (w bodyWrite) site() wasm.Site { return w.in.Instr(w.Origin) }

// written returns the narrowest type of what a write puts in its field.
func (f *Findings) written(body int, write facts.Write) wasm.Type {
	if write.Kind == facts.Copy {
		return f.refined(f.Summaries[body].Summary.Nodes[write.Value.Node].Index, 0)
	}
	return f.bound(body, write.Value)
}

// writesTo returns the writes to a field through all the types that share it.
func (f *Findings) writesTo(owner wasm.Index, field int) []bodyWrite {
	root := func(owner wasm.Index, field uint32) int32 {
		at := f.slot(owner, field)
		for f.slots[at].parent != noSlot {
			at = f.slots[at].parent
		}
		return at
	}
	f.writes.Do(func() {
		f.writes.byRoot = map[int32][]writeAt{}
		for body, code := range f.Summaries {
			for n, write := range code.Summary.Writes {
				at := root(write.Type, write.Field)
				f.writes.byRoot[at] = append(f.writes.byRoot[at], writeAt{int32(body), int32(n)})
			}
		}
	})
	places := f.writes.byRoot[root(owner, uint32(field))]
	writes := make([]bodyWrite, len(places))
	for n, at := range places {
		code := f.Summaries[at.body]
		write := &code.Summary.Writes[at.n]
		writes[n] = bodyWrite{write, at, arrival{bound: f.written(int(at.body), *write)}, code.Owner}
	}
	return writes
}

// decidingWrites explains a field's bound by a few writes, none of which the others make needless. Each follows the path of its value.
func (f *Findings) decidingWrites(owner wasm.Index, field int, writes []bodyWrite) []program.Reason {
	family := wasm.RefTo(f.slots[f.holder(owner, uint32(field))].owner)
	var deciding []bodyWrite
	total := 0
	for _, w := range writes {
		if !f.Types.Sub(wasm.RefTo(w.Type), family) {
			continue
		}
		if total++; !f.Types.Sub(w.bound, f.join(deciding)) {
			deciding = f.withoutNeedless(append(deciding, w))
		}
	}
	var reasons []program.Reason
	for _, w := range deciding {
		reasons = append(append(reasons, f.path(w.last)...), f.describeWrite(w, owner))
	}
	if rest := total - len(deciding); rest > 0 {
		reasons = append(reasons, program.Reason{Format: fmt.Sprintf("%s, within that type", diag.Count(rest, "more write"))})
	}
	return reasons
}

func (f *Findings) join(writes []bodyWrite) wasm.Type {
	bound := wasm.Bottom
	for _, w := range writes {
		bound = f.Types.Join(bound, w.bound)
	}
	return bound
}

func (f *Findings) withoutNeedless(writes []bodyWrite) []bodyWrite {
	bound := f.join(writes)
	for n := len(writes) - 2; n >= 0; n-- {
		if others := slices.Delete(slices.Clone(writes), n, n+1); f.Types.Sub(bound, f.join(others)) {
			writes = others
		}
	}
	return writes
}

func (f *Findings) where(owner wasm.Owner) string { return spell.Brief(f.Module, owner) }

func (f *Findings) describeWrite(w bodyWrite, owner wasm.Index) program.Reason {
	instr := w.Op.String()
	if w.Type != owner {
		instr += " " + f.typeName(w.Type)
	}
	at, where, what := w.site(), f.where(w.in), spell.TypesOf(f.Module).Type(w.bound)
	switch {
	case w.Kind == facts.Copy || w.Kind == facts.Segment:
		return program.Because(at, "%s in %s copies elements of type %s", instr, where, what)
	case w.bound.Nullable() && f.Types.IsBottom(w.bound):
		return program.Because(at, "%s in %s writes null", instr, where)
	}
	return program.Because(at, "%s in %s writes %s", instr, where, what)
}

var obstacles = map[Verdict]string{
	Public:       visibility.Observable,
	PublicParent: visibility.ObservableParent,
	Uncastable:   "no cast can narrow such a value",
	NeverWritten: "nothing is ever written to it",
	Tight:        "its writes need its type",
}

// Obstacle says in a few words why a field cannot be refined.
func (v Verdict) Obstacle() string { return obstacles[v] }

// Explain has a finding for each reference field of a type.
func (f *Findings) Explain(owner wasm.Owner) (findings []program.Finding) {
	if owner.Space != wasm.TypeSpace {
		return nil
	}
	names := spell.TypesOf(f.Module)
	for n := range f.Module.Types[owner.Index].Fields {
		at, member := owner.Nth(wasm.MemberTypePart, n), spell.Member(f.Module, owner.Index, n)
		finding := program.Finding{Why: func() []program.Reason { return f.Field(owner.Index, n).Reasons }}
		switch s := f.slots[f.slot(owner.Index, uint32(n))]; f.verdict(s) {
		case NotReference:
			continue
		case Refinable:
			finding.Reason = program.Because(at, "%s narrows from %s to %s", member, names.Type(s.declared), names.Type(s.refined))
		default:
			finding.Reason, finding.Obstacle = program.Because(at, "%s stays %s", member, names.Type(s.declared)), f.verdict(s).Obstacle()
		}
		findings = append(findings, finding)
	}
	return findings
}
