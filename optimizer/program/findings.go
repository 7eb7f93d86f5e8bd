package program

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

// Findings are what the analysis of a pass can change, and what it cannot.
type Findings interface {
	Tally() Tally
	// Touches reports whether a declaration, or its code, would change.
	Touches(wasm.Owner) bool
	// Explain says what would change in a declaration, and what stands in the way of more.
	Explain(wasm.Owner) []Finding
	// Rewrite makes the changes. Its result is of no use if ctx is cancelled.
	Rewrite(ctx context.Context) *Program
}

// Finding is one change, or one obstacle.
type Finding struct {
	Reason
	// Obstacle is empty for a change. Otherwise it says in a few words what kind of obstacle this is.
	Obstacle string
	// Why, unless it is nil, gives the reasons, which can take a search.
	Why func() []Reason
}

// Reasons returns why the finding holds.
func (f Finding) Reasons() []Reason {
	if f.Why == nil {
		return nil
	}
	return f.Why()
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

// Given returns the Why of reasons that are known already.
func Given(reasons ...Reason) func() []Reason { return func() []Reason { return reasons } }

// Text spells the sentence, with each piece of code passed through quote.
func (r Reason) Text(quote func(string) string) string {
	quoted := make([]any, len(r.Code))
	for i, code := range r.Code {
		quoted[i] = quote(code)
	}
	return fmt.Sprintf(r.Format, quoted...)
}

func (r Reason) String() string { return r.Text(func(code string) string { return code }) }

// Tally counts the changes of a pass, by kind.
type Tally []Count

// Count is how often a pass does one thing. One with no words only tells findings apart.
type Count struct {
	Format string // with a %s for the number and the noun
	Noun   string
	N      int
}

// Empty reports whether the pass changes nothing.
func (t Tally) Empty() bool { return !slices.ContainsFunc(t, func(c Count) bool { return c.N > 0 }) }

// Plus adds the tally of another round of the same pass.
func (t Tally) Plus(other Tally) Tally {
	sum := slices.Clone(other)
	for n := range t {
		sum[n].N += t[n].N
	}
	return sum
}

func (t Tally) String() string {
	var parts []string
	for _, c := range t {
		if c.N > 0 && c.Format != "" {
			parts = append(parts, fmt.Sprintf(c.Format, diag.Count(c.N, c.Noun)))
		}
	}
	if len(parts) == 0 {
		return "changes nothing"
	}
	return strings.Join(parts, ", ")
}

// Outcome is the findings of a pass whose analysis is its rewrite, as for those that work on one body at a time.
type Outcome struct {
	After    *Program
	Counts   Tally
	Findings map[wasm.Owner][]Finding
}

// Tally counts the changes.
func (o *Outcome) Tally() Tally { return o.Counts }

// Touches reports whether there is a finding in a declaration that is no obstacle.
func (o *Outcome) Touches(owner wasm.Owner) bool {
	return slices.ContainsFunc(o.Findings[owner], func(f Finding) bool { return f.Obstacle == "" })
}

// Explain returns the findings in a declaration.
func (o *Outcome) Explain(owner wasm.Owner) []Finding { return o.Findings[owner] }

// Rewrite returns the changed program.
func (o *Outcome) Rewrite(context.Context) *Program { return o.After }
