// Package optimizer runs passes on a module, and answers questions about what they would do.
package optimizer

import (
	"context"
	"errors"
	"fmt"

	"wattle/analysis/binary"
	"wattle/analysis/facts"
	"wattle/analysis/snapshot"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
	"wattle/optimizer/refine"
	"wattle/optimizer/visibility"
)

// ErrInvalid is the answer to any question about a module that has errors.
var ErrInvalid = errors.New("the module has errors")

// Optimizer holds the findings for one module, which is text or a binary. It is safe for concurrent use.
type Optimizer struct {
	Snapshot *snapshot.Snapshot // nil for a binary

	binary   *program.Program
	known    []facts.Code                 // some of its summaries
	programs memo[bool, *program.Program] // by whether it has summaries
	findings memo[question, Findings]

	visibilities memo[bool, *visibility.Visibility] // by whether the world is closed
	outlook      memo[struct{}, *Outlook]
	surveys      memo[question, Survey]
}

type question struct {
	pass *Pass
	program.Assumptions
}

// New returns an optimizer for text, which has done no work yet.
func New(s *snapshot.Snapshot) *Optimizer { return &Optimizer{Snapshot: s} }

// ForBinary returns an optimizer for a binary that has been checked, and is valid.
func ForBinary(f *binary.File, checked *validate.Context) *Optimizer {
	f.ReadNames()
	return &Optimizer{binary: limited(program.New(checked, f.Uses, f.Code), f.ExpectedParts()), known: f.Summaries()}
}

// limited has a new program make only the parts of its summaries that are expected, if any are.
// With descriptors, or a host that takes a search to see through, every pass reads them all.
func limited(p *program.Program, expected facts.Parts) *program.Program {
	if expected != 0 && p.Proposals&wasm.CustomDescriptors == 0 && !visibility.ReadsAllParts(p.Module) {
		p.Parts = expected
	}
	return p
}

// Program returns the module as passes see it.
func (o *Optimizer) Program(ctx context.Context) (*program.Program, error) {
	if o.binary != nil {
		return o.binary, nil
	}
	return o.programs.get(ctx, false, func() (*program.Program, error) {
		diagnostics, err := o.Snapshot.Diagnostics(ctx)
		if err != nil {
			return nil, err
		}
		if snapshot.HasErrors(diagnostics) {
			return nil, ErrInvalid
		}
		return limited(program.New(o.Snapshot.Context(), o.Snapshot.Doc.Uses(), o.Snapshot.Code), o.Snapshot.ExpectedParts()), nil
	})
}

func (o *Optimizer) summarized(ctx context.Context) (*program.Program, error) {
	return o.programs.get(ctx, true, func() (*program.Program, error) {
		p, err := o.Program(ctx)
		if err != nil {
			return nil, err
		}
		if o.Snapshot == nil {
			partly := *p
			partly.Summaries = o.known
			return p.Summarized(ctx, &partly)
		}
		summarized := *p
		summarized.Summaries, err = o.Snapshot.Summaries(ctx, p.Parts)
		return &summarized, err
	})
}

// Findings returns what a pass would change.
func (o *Optimizer) Findings(ctx context.Context, pass *Pass, assumptions program.Assumptions) (Findings, error) {
	return o.findings.get(ctx, question{pass, assumptions}, func() (Findings, error) {
		if pass.Kind == Pipeline {
			return o.pipelineFindings(ctx, assumptions)
		}
		load := o.Program
		if pass.Kind == OnModule {
			load = o.summarized
		}
		p, err := load(ctx)
		if err != nil {
			return nil, err
		}
		if o.Snapshot != nil && assumptions.Whole() {
			o.Snapshot.Work.Analyzed.Add(1)
		}
		return pass.findings(ctx, p, assumptions)
	})
}

// Field says what a field can be refined to, and why.
func (o *Optimizer) Field(ctx context.Context, member snapshot.Member, assumptions program.Assumptions) (refine.Finding, error) {
	findings, err := o.Findings(ctx, TypeRefining, assumptions)
	if err != nil {
		return refine.Finding{}, err
	}
	return findings.(*refine.Findings).Field(member.Type, member.Field), nil
}

func internal(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("internal error, so nothing was changed: %w", cause)
}
