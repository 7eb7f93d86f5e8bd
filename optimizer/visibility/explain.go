package visibility

import (
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// Why returns the chain from a public type back to an import or export.
func (v *Visibility) Why(i wasm.Index) (chain []program.Reason) {
	m := v.program.Module
	name := func(heap wasm.Type) string {
		if !heap.HasIndex() {
			return spell.TypesOf(m).Type(heap.OrNull())
		}
		if m.Types[heap.Index()].Name == "" {
			return spell.Owner(m, wasm.TypeOwner(heap.Index()))
		}
		return spell.TypesOf(m)(heap.Index())
	}
	for c := v.public[v.program.Types.Canonical(i)]; c != nil; c = c.from {
		subject, how := c.subject, c.how
		// Steps through abstract types, or through the signature of an import or export, say nothing new.
		for how == subtype && c.from.how == subtype || how == mentioned && c.how == how && v.isBoundarySignature(c.from) {
			c = c.from
		}
		switch c.how {
		case atBoundary:
			chain = append(chain, program.Because(c.at, "%s is in the type of %s", name(subject), boundary(m, c.at.Owner)))
		case sharedWithStrings:
			chain = append(chain, program.Because(declaration(subject), "%s is an array that the host's string builtins take", name(subject)))
		case mentioned:
			chain = append(chain, program.Because(declaration(c.from.subject), "%s is part of %s", name(subject), name(c.from.subject)))
		case neighbour:
			chain = append(chain, program.Because(declaration(c.from.subject), "%s is in one rec group with %s", name(subject), name(c.from.subject)))
		case subtype:
			chain = append(chain, program.Because(declaration(subject), "%s can reach the host as %s", name(subject), name(c.from.subject)))
		case realType:
			chain = append(chain, program.Because(declaration(subject), "%s may be the real type of a function that is imported as %s", name(subject), name(c.from.subject)))
		case externalized:
			chain = append(chain, program.Because(c.at, "%s becomes an %s", name(subject), name(wasm.Extern)))
		case internalized:
			chain = append(chain, program.Because(c.at, "%s is made from an %s", name(subject), name(wasm.Extern)))
		}
	}
	return chain
}

func (v *Visibility) isBoundarySignature(c *cause) bool {
	return c.how == atBoundary && v.program.Types.Top(c.subject) == wasm.Func
}

func declaration(heap wasm.Type) wasm.Site {
	if !heap.HasIndex() {
		return wasm.Site{}
	}
	return wasm.TypeOwner(heap.Index()).Part(wasm.NamePart)
}

func boundary(m *wasm.Module, owner wasm.Owner) string {
	if from := m.Item(owner.Space, owner.Index).Import; from != nil {
		return "import " + spell.String(from.Module) + " " + spell.String(from.Name)
	}
	return spell.Owner(m, owner)
}

// The obstacles that a type is public, and that the one which a field comes from is.
const (
	Observable       = "the host can observe the type"
	ObservableParent = "the host can observe a supertype"
)

// Obstacle is the finding that a type cannot change because it is public.
func (v *Visibility) Obstacle(i wasm.Index, format string) program.Finding {
	owner := wasm.TypeOwner(i)
	return program.Finding{
		Reason:   program.Because(owner.Part(wasm.NamePart), format, spell.Owner(v.program.Module, owner)),
		Obstacle: Observable, Why: func() []program.Reason { return v.Why(i) },
	}
}
