// Package program is the module as passes see it: valid, whole, and copied on write.
package program

import (
	"context"
	"maps"
	"slices"

	"wattle/analysis/facts"
	"wattle/analysis/parallel"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// Assumptions are what the user promises about how a module is run, and which part of it may change.
type Assumptions struct {
	// ClosedWorld promises that the host never inspects, calls, builds or casts a reference.
	ClosedWorld bool
	// TrapsNeverHappen promises that no trap is ever reached.
	TrapsNeverHappen bool
	// Only is the one function that a pass on code works on. The zero value means all.
	Only wasm.Owner
}

// Mark adds the world to words about a finding, if that is closed.
func (a Assumptions) Mark(words string) string {
	if a.ClosedWorld {
		return words + " (closed world)"
	}
	return words
}

// Whole reports whether the whole module may change.
func (a Assumptions) Whole() bool { return a.Only == wasm.Owner{} }

// Program is immutable. Indices mean the same in every program derived from it,
// and Poppy code has no pops.
type Program struct {
	*validate.Context
	// Version is the same for two programs that differ only in having summaries.
	Version *Version
	Uses    wasm.Features // whose syntax the source has
	Changes map[wasm.Owner]*Change
	// Summaries is nil until Summarized fills it.
	Summaries []facts.Code
	Parts     facts.Parts // of the summaries
	// Settled says that the pass which has made the program would find nothing more in it.
	Settled bool
	// Standardized says that what only Binaryen accepts is to go from the whole text,
	// and Inexact that this includes exact types.
	Standardized, Inexact bool

	source wasm.Code
}

// Version has no meaning but its identity.
type Version struct{ _ byte }

// Change is a body that differs from the source. An instruction that came from there has its origin.
type Change struct {
	*wasm.Body
	Layout Layout
	Heirs  []Bequest // of two from one instruction, the later holds
}

// Bequest names an instruction that is gone, and the one that does its work and so takes its comments,
// by the starts of their origins. A To of zero leaves the comments where they are.
type Bequest struct{ From, To uint32 }

// Layout says how a changed body is written.
type Layout uint8

// The layouts.
const (
	AsWritten Layout = iota
	Flat
	Folded
)

// New returns the program of a valid module.
func New(checked *validate.Context, uses wasm.Features, source wasm.Code) *Program {
	return &Program{Context: checked.WithoutPops(), Version: new(Version), Uses: uses, Parts: facts.AllParts, source: source}
}

// Code is the wasm.Code of the program.
func (p *Program) Code(owner wasm.Owner, into *wasm.Body) {
	if change, ok := p.Changes[owner]; ok {
		into.Set(change.Body)
	} else {
		p.source(owner, into)
	}
}

// Body returns a new copy of an item's code.
func (p *Program) Body(owner wasm.Owner) *wasm.Body {
	body := &wasm.Body{}
	p.Code(owner, body)
	return body
}

// With returns the program with other declarations, and some bodies replaced.
func (p *Program) With(m *wasm.Module, changes map[wasm.Owner]*Change) *Program {
	next := *p
	if next.Version, next.Summaries, next.Settled = new(Version), nil, false; m != p.Module {
		next.Context = p.Context.With(m)
	}
	if len(changes) == 0 {
		return &next
	}
	next.Changes = make(map[wasm.Owner]*Change, len(p.Changes)+len(changes))
	maps.Copy(next.Changes, p.Changes)
	for owner, change := range changes {
		if earlier := p.Changes[owner]; earlier != nil {
			if change = (&Change{change.Body, change.Layout, slices.Concat(earlier.Heirs, change.Heirs)}); change.Layout == AsWritten {
				change.Layout = earlier.Layout
			}
		}
		next.Changes[owner] = change
	}
	return &next
}

// Under returns the program under another profile.
func (p *Program) Under(profile wasm.Profile) *Program {
	next, checked := *p, *p.Context
	if checked.Profile, checked.Evidence = profile, 0; profile.Lenient() {
		checked.Allowed |= wasm.Dialects | wasm.ExactTypes
	}
	next.Context, next.Version = &checked, new(Version)
	return &next
}

// Worker holds one body, and the memory for working on it.
type Worker struct {
	*Program
	Owner wasm.Owner
	Body  wasm.Body

	builder facts.Builder
	checker validate.Checker
	trace   validate.Trace
	traced  bool
	report  Report
}

// Load makes w hold an item's code.
func (w *Worker) Load(p *Program, owner wasm.Owner) {
	w.Program, w.Owner, w.traced = p, owner, false
	p.Code(owner, &w.Body)
}

// Replace makes w hold other code for the same item.
func (w *Worker) Replace(body *wasm.Body) {
	w.Body.Set(body)
	w.traced = false
}

// Trace returns the validator's report on the body.
func (w *Worker) Trace() *validate.Trace {
	if !w.traced {
		w.checker.Code(w.Context, w.Owner, &w.Body, &w.trace)
		w.traced = true
	}
	return &w.trace
}

// Summarize returns the summary of the body.
func (w *Worker) Summarize() *facts.Summary {
	return w.builder.Summarize(w.Context, w.Owner, &w.Body, w.Parts)
}

// Flows returns the summary of its flows.
func (w *Worker) Flows() *facts.Summary { return w.builder.Flows(w.Context, w.Owner, &w.Body) }

// Holders lists the items that may have code, or only the one that is named.
func (p *Program) Holders(only wasm.Owner, spaces ...wasm.Space) []wasm.Owner {
	if only != (wasm.Owner{}) {
		return []wasm.Owner{only}
	}
	most := 0
	for _, space := range spaces {
		most += p.Module.Len(space)
	}
	owners := make([]wasm.Owner, 0, most)
	for owner, item := range p.Module.Owners(spaces...) {
		if item.Import == nil {
			owners = append(owners, owner)
		}
	}
	return owners
}

// Map calls work with each item's code, in parallel, and returns the results. They are
// incomplete if ctx is cancelled.
func (p *Program) Map[Result any](ctx context.Context, owners []wasm.Owner, work func(*Worker) Result) []Result {
	results := make([]Result, len(owners))
	_ = parallel.For(ctx, len(owners), func(w *Worker, n int) {
		if w.Load(p, owners[n]); len(w.Body.Instrs) > 0 {
			results[n] = work(w)
		}
	})
	return results
}

// Rewrite is Map for work that changes some bodies, and gives nil for the rest.
func (p *Program) Rewrite(ctx context.Context, owners []wasm.Owner, work func(*Worker) *Change) map[wasm.Owner]*Change {
	changes := map[wasm.Owner]*Change{}
	for n, change := range p.Map(ctx, owners, work) {
		if change != nil {
			changes[owners[n]] = change
		}
	}
	return changes
}

// Nameable is Writable for text that is to keep the exact types that Binaryen has inferred.
func (p *Program) Nameable(t wasm.Type) wasm.Type {
	if p.Uses&wasm.ExactTypes != 0 {
		return t
	}
	return p.Writable(t)
}

// Writable returns a type as a pass may write it: exact only where the module has custom descriptors.
func (p *Program) Writable(t wasm.Type) wasm.Type {
	if p.Proposals&wasm.CustomDescriptors == 0 {
		return t.Inexact()
	}
	return t
}
