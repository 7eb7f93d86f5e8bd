package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"wattle/analysis/diag"
	"wattle/analysis/document"
	"wattle/analysis/parallel"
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
	defer done()
	return m.Run(ctx, r.passes, r.assumptions())
}

// startReport says what the passes did, while the caller writes their result.
func (r *run) startReport(ctx context.Context, outcome *optimizer.Outcome) (wait func()) {
	return parallel.Start(func() { r.report(ctx, outcome) })
}

func (r *run) report(ctx context.Context, outcome *optimizer.Outcome) {
	for n := 0; n < len(outcome.Steps) && !r.quiet; n++ {
		fmt.Fprintln(os.Stderr, gain(ctx, outcome, n))
	}
	if dropped := outcome.Dropped(); len(dropped) > 0 {
		fmt.Fprintln(os.Stderr, printable("wattle: the code has moved, so the sections that point into it are dropped: "+strings.Join(dropped, ", ")))
	}
}

// gain says what step n changed, and what that does to the size of the binary.
func gain(ctx context.Context, outcome *optimizer.Outcome, n int) string {
	step := outcome.Steps[n]
	line := step.Pass.Name + ": " + step.String()
	if step.Tally.Empty() || step.Pass.Kind == optimizer.Conversion {
		return line
	}
	if saved, err := outcome.Saved(ctx, n); err == nil {
		line += "; " + optimizer.Saving(saved)
	}
	return line
}

func (r *run) asBinary(ctx context.Context) (content, error) {
	m, err := r.onlyModule()
	if err != nil {
		return nil, err
	}
	outcome, err := r.apply(ctx, m)
	if err != nil {
		return nil, err
	}
	mustGain := !outcome.Changed() || slices.Equal(r.passes, []*optimizer.Pass{optimizer.Optimize})
	if outcome, err = outcome.ForBinary(ctx); err != nil {
		return nil, err
	}
	data, wait := r.data, r.startReport(ctx, outcome)
	if r.text != nil || outcome.Changed() {
		data, err = outcome.Binary(ctx)
	}
	switch wait(); {
	case err != nil || r.text != nil:
	case mustGain && len(data) >= len(r.data):
		return whole(r.data), nil // its producer has a tighter encoding
	case outcome.Reorders() && !r.quiet:
		fmt.Fprintf(os.Stderr, "with the types reordered, %s become %d\n", diag.Count(len(r.data), "byte"), len(data))
	}
	return whole(data), err
}

// edit returns the result as text, and the edits that make it if the input is text too.
func (r *run) edit(ctx context.Context) (*optimizer.Text, error) {
	whole := &optimizer.Text{}
	for _, m := range r.modules() {
		outcome, err := r.apply(ctx, m)
		if err != nil {
			return nil, err
		}
		wait := r.startReport(ctx, outcome)
		text, err := outcome.Text(ctx)
		if wait(); err != nil || r.text == nil || r.text.Script == nil {
			return text, err
		}
		for _, edit := range text.Edits {
			whole.Edits = append(whole.Edits, document.Edit{Range: edit.Shift(m.offset), Text: edit.Text})
		}
	}
	whole.Doc = document.Plain(r.text.Doc.Applied(whole.Edits))
	return whole, nil
}

func (r *run) asText(ctx context.Context) (content, error) {
	result, err := r.edit(ctx)
	if err != nil {
		return nil, err
	}
	return func(w io.Writer) error { return r.encoding.Write(w, result.Doc) }, nil
}

func (r *run) showDiff(ctx context.Context) error {
	diff, err := r.asDiff(ctx)
	if err != nil {
		return err
	}
	return writeDiff(diff)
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
	diff, err := optimizer.Diff(r.name, before.String(), []document.Edit{{End: before.Doc.Size(), Text: after.String()}})
	return []byte(diff), err
}
