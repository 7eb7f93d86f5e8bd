package lsp

import (
	"context"
	"slices"
	"strings"

	"wattle/analysis/lazy"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

// passes returns those of a target, in their order.
func (t target) passes() (passes []*optimizer.Pass, err error) {
	for name := range strings.SplitSeq(t.Pass, ",") {
		if passes = append(passes, optimizer.Lookup(name)); optimizer.Lookup(name) == nil {
			return nil, invalidParams("unknown pass")
		}
	}
	return passes, nil
}

// flags spells the passes of a target as their users know them.
func (t target) flags() string {
	return strings.NewReplacer(optimizer.Optimize.Name, "-O", ",", ", ").Replace(t.Pass)
}

// summary names the passes of a run, and says what they gain.
func (run *passRun) summary(ctx context.Context) string {
	named, first := run.target, 0
	if last := len(run.outcome.Steps) - 1; run.LastStep && !strings.HasSuffix(run.Pass, optimizer.Optimize.Name) { // -O has steps of its own
		named.Pass, first = run.outcome.Steps[last].Pass.Name, last
	}
	return named.mark(named.flags()) + " " + gainOf(ctx, run.outcome, first).String()
}

// gain is what passes do, in few enough words for a title.
type gain struct {
	changes string
	bytes   string // empty if nothing changes but how code is written
}

// gainOf adds up the steps of an outcome, from the one at first.
func gainOf(ctx context.Context, outcome *optimizer.Outcome, first int) gain {
	const mostKinds = 2
	steps := outcome.Steps[first:]
	tally := slices.DeleteFunc((&optimizer.Outcome{Steps: steps}).Tally(), func(c program.Count) bool { return c.N == 0 || c.Format == "" })
	g := gain{changes: tally[:min(len(tally), mostKinds)].String()}
	if len(tally) > mostKinds {
		g.changes += " and more"
	}
	total, optimized := 0, false
	for n, step := range steps {
		if step.Pass.Kind != optimizer.Conversion && !step.Tally.Empty() {
			saved, err := outcome.Saved(ctx, first+n)
			if err != nil { // text in a dialect may have no binary
				return g
			}
			total, optimized = total+saved, true
		}
	}
	if optimized {
		g.bytes = optimizer.Saving(total)
	}
	return g
}

func (g gain) String() string {
	if g.bytes == "" {
		return withSeparators(g.changes)
	}
	return withSeparators(g.bytes + ", " + g.changes)
}

var lastThousand = lazy.Pattern(`(\d)(\d{3})\b`)

// withSeparators groups the digits of each number in a text, as in 1,821,869.
func withSeparators(text string) string {
	for lastThousand().MatchString(text) {
		text = lastThousand().ReplaceAllString(text, "$1,$2")
	}
	return text
}
