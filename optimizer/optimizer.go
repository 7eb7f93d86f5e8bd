// Package optimizer runs passes on a snapshot, and answers questions about what they would do.
package optimizer

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/aymanbagabas/go-udiff"

	"wattle/analysis/document"
	"wattle/analysis/snapshot"
	"wattle/optimizer/program"
	"wattle/optimizer/refine"
	"wattle/optimizer/render"
)

// Pass is an optimization. Its analysis yields findings, which can rewrite the program.
type Pass struct {
	Name     string // as in wasm-opt
	Title    string
	Doc      string
	analyze  func(*program.Program, program.Assumptions) Findings
	describe func(before, after *program.Program) string
}

// Findings are what a pass can change.
type Findings = program.Findings

// TypeRefining narrows the types of fields.
var TypeRefining = &Pass{
	Name: "type-refining", Title: "Refine field types",
	Doc:      "narrow each struct field and array element to what is written to it",
	analyze:  func(p *program.Program, a program.Assumptions) Findings { return refine.Analyze(p, a) },
	describe: refine.Describe,
}

// Passes lists every pass.
var Passes = []*Pass{TypeRefining}

// ErrInvalid is the answer to any question about a module that has errors.
var ErrInvalid = errors.New("the module has errors")

// Optimizer holds the findings for one snapshot. It is safe for concurrent use.
type Optimizer struct {
	Snapshot *snapshot.Snapshot

	mu       sync.Mutex
	program  *program.Program
	findings map[question]Findings
}

type question struct {
	pass *Pass
	program.Assumptions
}

// New returns an optimizer that has done no work yet.
func New(s *snapshot.Snapshot) *Optimizer { return &Optimizer{Snapshot: s} }

// Findings returns what a pass would change.
func (o *Optimizer) Findings(ctx context.Context, pass *Pass, assumptions program.Assumptions) (Findings, error) {
	p, err := o.load(ctx)
	if err != nil {
		return nil, err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	q := question{pass, assumptions}
	if o.findings[q] == nil {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		o.findings[q] = pass.analyze(p, assumptions)
	}
	return o.findings[q], nil
}

func (o *Optimizer) load(ctx context.Context) (*program.Program, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.program != nil {
		return o.program, nil
	}
	diagnostics, err := o.Snapshot.Diagnostics(ctx)
	if err != nil {
		return nil, err
	}
	if snapshot.HasErrors(diagnostics) {
		return nil, ErrInvalid
	}
	o.findings = map[question]Findings{}
	o.program, err = program.Of(ctx, o.Snapshot)
	return o.program, err
}

// Field says what a field can be refined to, and why.
func (o *Optimizer) Field(ctx context.Context, member snapshot.Member, assumptions program.Assumptions) (refine.Finding, error) {
	findings, err := o.Findings(ctx, TypeRefining, assumptions)
	if err != nil {
		return refine.Finding{}, err
	}
	return findings.(*refine.Findings).Field(member.Type, member.Field), nil
}

// Result is the outcome of a list of passes. It has been parsed and validated.
type Result struct {
	Edits     []document.Edit
	Text      string
	Summaries []string // what each pass did

	before *document.Document
}

// Diff returns the edits as a unified diff of the file with the given name.
func (r *Result) Diff(name string) (string, error) {
	edits := make([]udiff.Edit, len(r.Edits))
	for i, edit := range r.Edits {
		edits[i] = udiff.Edit{Start: edit.Start, End: edit.End, New: edit.Text}
	}
	return udiff.ToUnified(name, name, r.before.Text(), edits, udiff.DefaultContextLines)
}

// Run applies each pass until it changes nothing, and renders the outcome once.
func (o *Optimizer) Run(ctx context.Context, passes []*Pass, assumptions program.Assumptions) (*Result, error) {
	original, err := o.load(ctx)
	if err != nil {
		return nil, err
	}
	p, result := original, &Result{before: o.Snapshot.Doc}
	for _, pass := range passes {
		before := p
		for {
			var findings Findings
			if p == original {
				findings, err = o.Findings(ctx, pass, assumptions)
			} else if err = ctx.Err(); err == nil {
				findings = pass.analyze(p, assumptions)
			}
			if err != nil {
				return nil, err
			}
			if findings.Empty() {
				break
			}
			p = findings.Rewrite()
		}
		result.Summaries = append(result.Summaries, pass.describe(before, p))
	}
	result.Edits = render.Edits(o.Snapshot, p)
	result.Text = o.Snapshot.Doc.Applied(result.Edits)
	if p == original {
		return result, nil
	}
	if err := verify(ctx, o.Snapshot, p, result.Text); err != nil {
		return nil, fmt.Errorf("internal error, so nothing was changed: %w", err)
	}
	return result, nil
}
