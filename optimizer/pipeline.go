package optimizer

import (
	"context"
	"slices"

	"wattle/analysis/diag"
	"wattle/optimizer/program"
)

// pipeline is the order in which -O tries the passes. Removing code comes first, since every other
// pass then sees fewer uses. Merging comes late, since it discards what tells types apart.
func pipeline() []*Pass {
	return []*Pass{DCE, RemoveUnusedElements, GTO, TypeRefining, Unsubtyping, TypeMerging, RemoveUnusedTypes, CodeFolding}
}

// optimize runs the pipeline while it gains, and keeps only the steps that do not make the binary larger.
func (o *Outcome) optimize(ctx context.Context) error {
	const mostRounds = 8
	size, err := o.size(ctx, o.After, true)
	passes, first, idle := pipeline(), len(o.Steps), 0
	for n := 0; err == nil && idle < len(passes) && n < mostRounds*len(passes); n++ {
		trial := *o
		trial.Steps = nil
		if err := trial.apply(ctx, passes[n%len(passes)]); err != nil {
			return err
		}
		step := trial.Steps[0]
		if idle++; step.Tally.Empty() {
			continue
		}
		var smaller int
		if smaller, err = o.size(ctx, trial.After, true); err != nil || smaller > size {
			continue
		}
		step.saved, step.measured, step.Before, step.After = size-smaller, true, nil, nil
		if k := first + slices.IndexFunc(o.Steps[first:], func(s Step) bool { return s.Pass == step.Pass }); k >= first {
			o.Steps[k].Tally, o.Steps[k].saved = o.Steps[k].Tally.Plus(step.Tally), o.Steps[k].saved+step.saved
		} else {
			o.Steps = append(o.Steps, step)
		}
		o.After, size, idle = trial.After, smaller, 1
	}
	if len(o.Steps) == first {
		o.Steps = append(o.Steps, Step{Pass: Optimize, measured: true})
	}
	return err
}

// size returns that of a program's binary. The types of one that came from text stay in their order, as for build.
func (o *Outcome) size(ctx context.Context, p *program.Program, packed bool) (int, error) {
	data, err := o.encode(ctx, p, packed && o.optimizer.Snapshot == nil)
	return len(data), err
}

// Saved returns how many bytes step n takes from the binary. That is negative if it adds some.
func (o *Outcome) Saved(ctx context.Context, n int) (int, error) {
	step := o.Steps[n]
	if step.measured || step.Tally.Empty() {
		return step.saved, nil
	}
	before, err := o.size(ctx, step.Before, o.packs())
	if err != nil {
		return 0, err
	}
	after, err := o.size(ctx, step.After, o.packs())
	return before - after, err
}

// Saving puts what Saved gives in words.
func Saving(bytes int) string {
	if bytes < 0 {
		return "adds " + diag.Count(-bytes, "byte")
	}
	return "saves " + diag.Count(bytes, "byte")
}

// pipelineFindings are those of -O, which has no way to know them but to run.
func (o *Optimizer) pipelineFindings(ctx context.Context, assumptions program.Assumptions) (Findings, error) {
	outcome, err := o.Run(ctx, []*Pass{Optimize}, assumptions)
	if err != nil {
		return nil, err
	}
	return &program.Outcome{After: outcome.After, Counts: outcome.Tally()}, nil
}

// Tally lists what all the steps changed.
func (o *Outcome) Tally() (tally program.Tally) {
	for _, step := range o.Steps {
		tally = append(tally, step.Tally...)
	}
	return tally
}

type progressKey struct{}

// WithProgress returns a context under which running passes calls report with each, as it starts.
func WithProgress(ctx context.Context, report func(*Pass)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

func announce(ctx context.Context, pass *Pass) {
	if report, ok := ctx.Value(progressKey{}).(func(*Pass)); ok {
		report(pass)
	}
}
