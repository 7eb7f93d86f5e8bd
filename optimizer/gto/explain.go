package gto

import (
	"wattle/analysis/facts"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/visibility"
)

// Explain has findings for each field of a type, and for its descriptor.
func (f *Findings) Explain(owner wasm.Owner) (list []program.Finding) {
	if owner.Space != wasm.TypeSpace || !f.Types.Written(owner.Index) {
		return nil
	}
	i, def := owner.Index, &f.Module.Types[owner.Index]
	if f.visibility.Public(i) && len(def.Fields) > 0 {
		return []program.Finding{f.visibility.Obstacle(i, "%s stays as it is")}
	}
	if f.isBrand(i) {
		return nil
	}
	for n := range def.Fields {
		at, member := owner.Nth(wasm.MemberTypePart, n), spell.Member(f.Module, i, n)
		switch field := f.slot(i, n); {
		case !f.is(field, kept) && f.is(field, readBelow):
			list = append(list, program.Finding{Reason: program.Because(at, "%s is read only through subtypes, which can declare it themselves", member)})
			continue
		case !f.is(field, kept) && f.is(f.root(i, n), transferred):
			list = append(list, program.Finding{Reason: program.Because(at, "%s is read only to fill fields that go, and can go too", member)})
			continue
		case !f.is(field, kept):
			list = append(list, program.Finding{Reason: program.Because(at, "%s is never read, and can go", member)})
			continue
		case def.Kind == wasm.StructKind:
			list = append(list, f.stays(program.Because(at, "%s stays", member), i, n))
		}
		if f.freezes(i, n) {
			list = append(list, program.Finding{Reason: program.Because(at, "%s is never stored to, and can be immutable", member)})
		} else if def.Fields[n].Mutable {
			list = append(list, f.staysMutable(program.Because(at, "%s stays mutable", member), i, n))
		}
	}
	if def.Descriptor != wasm.Void {
		list = append(list, f.explainDescriptor(i))
	}
	return list
}

// NeverRead reports whether no code reads a field through any type that shares it, and no host can.
func (f *Findings) NeverRead(i wasm.Index, n int) bool {
	return !f.is(f.slot(i, n), kept) && f.marks[f.root(i, n)]&(readBelow|transferred) == 0
}

// NeverStored reports whether a mutable field can be immutable.
func (f *Findings) NeverStored(i wasm.Index, n int) bool { return f.freezes(i, n) }

// frozen explains what holds for a field because of the topmost type that has it.
func (f *Findings) frozen(subject program.Reason, i wasm.Index, n int) (program.Finding, bool) {
	switch root := f.root(i, n); {
	case f.visibility.Public(f.roots[root]):
		inherited := program.Because(wasm.TypeOwner(f.roots[root]).Nth(wasm.MemberTypePart, n), "It is inherited from %s", f.TypeName(f.roots[root]))
		return program.Finding{Reason: subject, Obstacle: visibility.ObservableParent, Why: func() []program.Reason {
			return append([]program.Reason{inherited}, f.visibility.Why(f.roots[root])...)
		}}, true
	case f.is(root, pinned):
		return program.Finding{Reason: subject, Obstacle: "JavaScript takes a prototype from this place",
			Why: program.Given(program.Because(f.pins[root], "An object with this descriptor can reach JavaScript here"))}, true
	}
	return program.Finding{}, false
}

func (f *Findings) stays(subject program.Reason, i wasm.Index, n int) program.Finding {
	if finding, ok := f.frozen(subject, i, n); ok {
		return finding
	}
	return program.Finding{Reason: subject, Obstacle: "the field is read", Why: func() []program.Reason {
		for ; ; i, _ = f.Types.Parent(i) {
			switch field := f.slot(i, n); {
			case f.is(field, read):
				return []program.Reason{f.firstUse(field, read).Because(f.Module, "reads it through %s", f.TypeName(i))}
			case f.is(field, stored|readBelow):
				below := f.firstUse(field, readBelow)
				return []program.Reason{
					f.firstUse(field, stored).Because(f.Module, "stores it through %s", f.TypeName(i)),
					below.Because(f.Module, "reads it through %s", f.TypeName(below.Type.Index())),
				}
			}
		}
	}}
}

func (f *Findings) staysMutable(subject program.Reason, i wasm.Index, n int) program.Finding {
	if finding, ok := f.frozen(subject, i, n); ok {
		return finding
	}
	return program.Finding{Reason: subject, Obstacle: "the field is stored to", Why: func() []program.Reason {
		store := f.firstUse(f.root(i, n), storedAtAll)
		return []program.Reason{store.Because(f.Module, "stores it through %s", f.TypeName(store.Type.Index()))}
	}}
}

// firstUse returns the one that gave a field a mark.
func (f *Findings) firstUse(field slot, m mark) program.Use { return f.firstUses()[marked{field, m}] }

func (f *Findings) findFirstUses() map[marked]program.Use {
	marks, firsts := make([]mark, len(f.marks)), map[marked]program.Use{}
	counts := map[*facts.TypeUse]bool{}
	for _, t := range f.transfers {
		counts[t.read.TypeUse] = true
	}
	for use := range f.TypeUses {
		if use.Count > 0 || counts[use.TypeUse] {
			f.note(use, marks, firsts)
		}
	}
	return firsts
}

func (f *Findings) explainDescriptor(i wasm.Index) program.Finding {
	at, name := wasm.TypeOwner(i).Part(wasm.DescriptorPart), f.TypeName(i)
	switch reason, used := f.descriptors.needs.Descriptor(i); {
	case f.descriptors.placeholder[f.Types.Canonical(i)]:
		return program.Finding{Reason: program.Because(at, "%s needs no descriptor; a placeholder takes its place, since subtypes need theirs", name)}
	case f.loses(i):
		return program.Finding{Reason: program.Because(at, "%s needs no descriptor", name)}
	case used:
		return program.Finding{Reason: program.Because(at, "%s keeps its descriptor", name), Obstacle: "the descriptor is used", Why: program.Given(reason())}
	}
	return program.Finding{Reason: program.Because(at, "%s keeps its descriptor", name), Obstacle: "a supertype or subtype uses its descriptor"}
}
