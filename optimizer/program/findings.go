package program

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"wattle/analysis/diag"
	"wattle/analysis/facts"
	"wattle/analysis/parallel"
	"wattle/analysis/spell"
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

// Reasons returns why the finding holds. A long chain is cut in its middle.
func (f Finding) Reasons() []Reason {
	if f.Why == nil {
		return nil
	}
	return Shortened(f.Why())
}

// Shortened cuts the middle out of a long list of reasons.
func Shortened(reasons []Reason) []Reason {
	const atEachEnd = 4
	if skipped := len(reasons) - 2*atEachEnd; skipped > 1 {
		return slices.Concat(reasons[:atEachEnd], []Reason{{Format: fmt.Sprintf("%d more steps", skipped)}}, reasons[atEachEnd+skipped:])
	}
	return reasons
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

// Use is a use of a type, and the item whose code has it.
type Use struct {
	*facts.TypeUse
	In wasm.Owner
}

// TypeUses yields the uses of types in every summary.
func (p *Program) TypeUses(yield func(Use) bool) {
	for _, code := range p.Summaries {
		for n := range code.Summary.Uses {
			if !yield(Use{&code.Summary.Uses[n], code.Owner}) {
				return
			}
		}
	}
}

// Because returns a reason that starts with the instruction and where it is, as in "ref.cast in $f".
func (u Use) Because(m *wasm.Module, format string, code ...string) Reason {
	return Because(u.In.Instr(u.Origin), "%s in %s "+format, append([]string{u.Op.String(), spell.Brief(m, u.In)}, code...)...)
}

// Users lists the items with a use of a type that is wanted. It asks from several goroutines.
func (p *Program) Users(wanted func(*facts.TypeUse) bool) (owners []wasm.Owner) {
	uses := make([]bool, len(p.Summaries))
	_ = parallel.For(context.Background(), len(uses), func(_ *struct{}, n int) {
		for k, all := 0, p.Summaries[n].Summary.Uses; k < len(all) && !uses[n]; k++ {
			uses[n] = wanted(&all[k])
		}
	})
	for n, code := range p.Summaries {
		if uses[n] {
			owners = append(owners, code.Owner)
		}
	}
	return owners
}

// TypeName spells a defined type.
func (p *Program) TypeName(i wasm.Index) string { return spell.Brief(p.Module, wasm.TypeOwner(i)) }

// Count adds one to each kind of change that applies.
func (t Tally) Count(applies ...bool) {
	for n, does := range applies {
		if does {
			t[n].N++
		}
	}
}

// Report is what a pass on code has to say of one function.
type Report struct {
	Change   *Change
	Counts   Tally
	findings []Finding
}

// Found adds a finding, and how many changes of the first kind it stands for.
func (r *Report) Found(finding Finding, changes int) {
	r.findings = append(r.findings, finding)
	r.Counts[0].N += changes
}

// PerFunction runs a pass that works on one function at a time, and counts the kinds of change in an empty tally.
func PerFunction(ctx context.Context, p *Program, a Assumptions, kinds Tally, work func(*Worker, *Report)) *Outcome {
	o, changes := &Outcome{Counts: kinds, Findings: map[wasm.Owner][]Finding{}}, map[wasm.Owner]*Change{}
	owners := p.Holders(a.Only, wasm.FuncSpace)
	for n, report := range p.Map(ctx, owners, func(w *Worker) *Report {
		w.report = Report{Counts: append(w.report.Counts[:0], kinds...)}
		if work(w, &w.report); w.report.findings == nil && w.report.Change == nil {
			return nil
		}
		return &Report{w.report.Change, slices.Clone(w.report.Counts), w.report.findings}
	}) {
		if report == nil {
			continue
		}
		if report.findings != nil {
			o.Findings[owners[n]] = report.findings
		}
		if report.Change != nil && !report.Counts.Empty() {
			changes[owners[n]], o.Counts = report.Change, report.Counts.Plus(o.Counts)
		}
	}
	o.After = p.With(p.Module, changes)
	return o
}
