package optimizer

import (
	"context"
	"sync/atomic"

	"wattle/optimizer/program"
)

// mostRepeats bounds the time of a pass that keeps finding more. Real programs settle within a few.
const mostRepeats = 32

// Step is what one pass of a list did.
type Step struct {
	Pass          *Pass
	Tally         program.Tally
	Before, After *program.Program
	// Limit is one of JavaScript engines that the pass stopped short of, or "".
	Limit string

	saved    int
	measured bool
}

func (s Step) String() string {
	if s.Limit != "" {
		return s.Tally.String() + ", and stops before it passes the engines' limit on " + s.Limit
	}
	return s.Tally.String()
}

// Outcome is the program after a list of passes. It has not been written out, nor checked.
type Outcome struct {
	Steps         []Step
	Before, After *program.Program

	reordered   bool // only by ForBinary
	optimizer   *Optimizer
	assumptions program.Assumptions
	latest      *atomic.Pointer[program.Program] // that was summarized
	encoded     *memo[encoding, []byte]
}

// Changed reports whether any pass had something to do.
func (o *Outcome) Changed() bool { return o.After.Version != o.Before.Version }

// Run applies each pass until it changes nothing.
func (o *Optimizer) Run(ctx context.Context, passes []*Pass, assumptions program.Assumptions) (*Outcome, error) {
	original, err := o.Program(ctx)
	if err != nil {
		return nil, err
	}
	out := &Outcome{
		Before: original, After: original, optimizer: o, assumptions: assumptions,
		latest: new(atomic.Pointer[program.Program]), encoded: new(memo[encoding, []byte]),
	}
	for _, pass := range passes {
		if pass == Optimize {
			err = out.optimize(ctx)
		} else {
			err = out.apply(ctx, pass)
		}
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

func (o *Outcome) apply(ctx context.Context, pass *Pass) error {
	announce(ctx, pass)
	step := Step{Pass: pass, Before: o.After}
	for round := 0; round == 0 || pass.Kind == OnModule && round < mostRepeats; round++ {
		findings, err := o.analyze(ctx, pass)
		if err != nil {
			return err
		}
		tally := findings.Tally()
		if tally.Empty() {
			break
		}
		after := findings.Rewrite(ctx)
		if err := ctx.Err(); err != nil {
			return err
		}
		if pass.refuse != nil {
			if err := pass.refuse(ctx, after, o.assumptions.Only); err != nil {
				return err
			}
		}
		if err := verifyIdentity(o.After, after); err != nil {
			return internal(ctx, err)
		}
		if pass.Kind != Conversion {
			if step.Limit = pastLimit(o.After, after); step.Limit != "" {
				break
			}
		}
		if step.Tally, o.After = step.Tally.Plus(tally), after; after.Settled {
			break
		}
	}
	step.After = o.After
	o.Steps = append(o.Steps, step)
	return nil
}

func (o *Outcome) analyze(ctx context.Context, pass *Pass) (_ Findings, err error) {
	p := o.After
	if pass.Kind == OnModule {
		if p, err = o.summarized(ctx, p); err != nil {
			return nil, err
		}
	}
	if !o.Changed() {
		return o.optimizer.Findings(ctx, pass, o.assumptions)
	}
	return pass.findings(ctx, p, o.assumptions)
}

func (o *Outcome) summarized(ctx context.Context, p *program.Program) (_ *program.Program, err error) {
	switch latest := o.latest.Load(); {
	case latest != nil && latest.Version == p.Version:
		return latest, nil
	case p.Version == o.Before.Version:
		p, err = o.optimizer.summarized(ctx)
	default:
		p, err = p.Summarized(ctx, latest)
	}
	if err == nil {
		o.latest.Store(p)
	}
	return p, err
}
