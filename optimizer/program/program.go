// Package program is the module as passes see it: valid, whole, and copied on write.
package program

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"wattle/analysis/facts"
	"wattle/analysis/snapshot"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// Assumptions are what the user promises about how a module is run.
type Assumptions struct {
	// ClosedWorld promises that the host never inspects, calls, builds or casts a reference.
	ClosedWorld bool
	// TrapsNeverHappen promises that no trap is ever reached.
	TrapsNeverHappen bool
}

// Program is immutable. Indices mean the same in every program derived from it.
type Program struct {
	*validate.Context
	Code []snapshot.Code
	// Changed holds the bodies that differ from the source. An instruction that
	// came from there has its origin.
	Changed map[wasm.Owner]*wasm.Body

	source func(wasm.Owner) *wasm.Body
}

// Of returns the program in a snapshot that has no errors.
func Of(ctx context.Context, s *snapshot.Snapshot) (*Program, error) {
	code, err := s.Summaries(ctx)
	if err != nil {
		return nil, err
	}
	return &Program{s.Context(), code, map[wasm.Owner]*wasm.Body{}, s.Body}, nil
}

// CodeOf returns the position in Code of an item's code, if it has any.
func (p *Program) CodeOf(owner wasm.Owner) (int, bool) {
	return slices.BinarySearchFunc(p.Code, owner, func(code snapshot.Code, owner wasm.Owner) int { return code.Compare(owner) })
}

// Body returns an item's code, which the caller must not change.
func (p *Program) Body(owner wasm.Owner) *wasm.Body {
	if body, ok := p.Changed[owner]; ok {
		return body
	}
	return p.source(owner)
}

// With returns the program with other declarations, and some bodies replaced.
func (p *Program) With(m *wasm.Module, bodies map[wasm.Owner]*wasm.Body) *Program {
	next := &Program{validate.NewContext(m, p.Features, p.Referenced), slices.Clone(p.Code), maps.Clone(p.Changed), p.source}
	maps.Copy(next.Changed, bodies)
	var builder facts.Builder
	for i, code := range next.Code {
		if body, ok := bodies[code.Owner]; ok {
			next.Code[i].Summary = builder.Summarize(next.Context, code.Owner, body)
		}
	}
	return next
}

// Reason is one sentence of an explanation, and the place that it is about.
// The author's names are kept apart from its words, so that they can be quoted safely.
type Reason struct {
	Format string   // with a %s for each piece of code
	Code   []string // text in the language of the module
	At     wasm.Site
}

// Because returns a reason.
func Because(at wasm.Site, format string, code ...string) Reason { return Reason{format, code, at} }

// Text spells the sentence, with each piece of code passed through quote.
func (r Reason) Text(quote func(string) string) string {
	quoted := make([]any, len(r.Code))
	for i, code := range r.Code {
		quoted[i] = quote(code)
	}
	return fmt.Sprintf(r.Format, quoted...)
}

// Findings are what the analysis of a pass can change.
type Findings interface {
	Empty() bool
	// Touches reports whether a type, or an item's code, would change.
	Touches(wasm.Owner) bool
	// Equal compares with findings of the same pass on the same program.
	Equal(Findings) bool
	Rewrite() *Program
}
