package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"wattle/analysis/diag"
	"wattle/analysis/document"
	"wattle/optimizer"
)

// run is a list of passes on a valid input.
type run struct {
	*input
	passes []*optimizer.Pass
	quiet  bool
}

func (r *run) apply(ctx context.Context, m module) (*optimizer.Outcome, error) {
	done := func() {}
	if !r.quiet {
		ctx, done = showProgress(ctx)
	}
	outcome, err := m.Run(ctx, r.passes, r.assumptions())
	if done(); err != nil {
		return nil, err
	}
	if !r.quiet {
		reportGains(ctx, outcome)
	}
	if dropped := outcome.Dropped(); len(dropped) > 0 {
		fmt.Fprintln(os.Stderr, printable("wattle: the code has moved, so the sections that point into it are dropped: "+strings.Join(dropped, ", ")))
	}
	return outcome, nil
}

// reportGains says what each pass changed, and what that does to the size of the binary.
func reportGains(ctx context.Context, outcome *optimizer.Outcome) {
	for n, step := range outcome.Steps {
		line := step.Pass.Name + ": " + step.String()
		if saved, err := outcome.Saved(ctx, n); err == nil && !step.Tally.Empty() && step.Pass.Kind != optimizer.Conversion {
			if saved >= 0 {
				line += "; saves " + diag.Count(saved, "byte")
			} else {
				line += "; adds " + diag.Count(-saved, "byte")
			}
		}
		fmt.Fprintln(os.Stderr, line)
	}
}

func (r *run) asBinary(ctx context.Context) ([]byte, error) {
	m, err := r.onlyModule()
	if err != nil {
		return nil, err
	}
	outcome, err := r.apply(ctx, m)
	if err != nil || r.text == nil && !outcome.Changed() && !outcome.Packs() {
		return r.data, err
	}
	data, err := outcome.Binary(ctx)
	if err != nil || r.text != nil {
		return data, err
	}
	if len(data) >= len(r.data) && (!outcome.Changed() || slices.Equal(r.passes, []*optimizer.Pass{optimizer.Optimize})) {
		return r.data, nil // its producer has a tighter encoding
	}
	if outcome.Packs() && !r.quiet {
		fmt.Fprintf(os.Stderr, "with the types in their best order, %s become %d\n", diag.Count(len(r.data), "byte"), len(data))
	}
	return data, nil
}

// edit returns the result as text, and the edits that make it if the input is text too.
func (r *run) edit(ctx context.Context) (*optimizer.Text, error) {
	whole := &optimizer.Text{}
	for _, m := range r.modules() {
		outcome, err := r.apply(ctx, m)
		if err != nil {
			return nil, err
		}
		text, err := outcome.Text(ctx)
		if err != nil || r.text == nil || r.text.Script == nil {
			return text, err
		}
		for _, edit := range text.Edits {
			whole.Edits = append(whole.Edits, document.Edit{Range: edit.Shift(m.offset), Text: edit.Text})
		}
	}
	whole.Text = r.text.Doc.Applied(whole.Edits)
	return whole, nil
}

func (r *run) asText(ctx context.Context) ([]byte, error) {
	result, err := r.edit(ctx)
	if err != nil {
		return nil, err
	}
	return r.encoding.Encode(result.Text), nil
}

func (r *run) asDiff(ctx context.Context) ([]byte, error) {
	after, err := r.edit(ctx)
	if err != nil {
		return nil, err
	}
	if r.text != nil {
		diff, err := optimizer.Diff(r.name, r.text.Doc.Text(), after.Edits)
		return []byte(diff), err
	}
	before, err := (&run{input: r.input, quiet: true}).edit(ctx)
	if err != nil {
		return nil, err
	}
	return []byte(udiff.Unified(r.name, r.name, before.Text, after.Text)), nil
}
