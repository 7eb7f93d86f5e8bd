package optimizer

import (
	"cmp"
	"context"
	"slices"

	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// Explanation is all that a pass finds in a module.
type Explanation struct {
	Tally  program.Tally
	Groups []Group // the changes, and then each kind of obstacle, the most frequent first
}

// Group is the findings with one obstacle, or the changes.
type Group struct {
	Obstacle string
	Findings []program.Finding
}

// Explain returns what a pass would change, and what stops the rest.
func (o *Optimizer) Explain(ctx context.Context, pass *Pass, assumptions program.Assumptions) (*Explanation, error) {
	findings, err := o.Findings(ctx, pass, assumptions)
	if err != nil {
		return nil, err
	}
	p, err := o.Program(ctx)
	if err != nil {
		return nil, err
	}
	e := &Explanation{Tally: findings.Tally()}
	add := func(owner wasm.Owner) {
		for _, finding := range findings.Explain(owner) {
			n := slices.IndexFunc(e.Groups, func(g Group) bool { return g.Obstacle == finding.Obstacle })
			if n < 0 {
				n, e.Groups = len(e.Groups), append(e.Groups, Group{Obstacle: finding.Obstacle})
			}
			e.Groups[n].Findings = append(e.Groups[n].Findings, finding)
		}
	}
	for _, i := range slices.Concat(p.Module.Groups...) {
		add(wasm.TypeOwner(i))
	}
	for owner := range p.Module.Owners(wasm.ItemSpaces...) {
		add(owner)
	}
	slices.SortStableFunc(e.Groups, func(a, b Group) int {
		return cmp.Or(min(len(a.Obstacle), 1)-min(len(b.Obstacle), 1), len(b.Findings)-len(a.Findings))
	})
	return e, ctx.Err()
}
