package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"wattle/analysis/document"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

func optCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "opt FILE PASS...", Short: "Run passes in the order given, and keep the text's comments, names and layout",
		Example: "  wattle opt module.wat --type-refining --diff\n  wattle opt module.wat --closed-world --type-refining -o out.wasm",
		Args:    cobra.ExactArgs(1),
	}
	var r run
	o, output, flags := newOptions(cmd, true), outputFlag(cmd), cmd.Flags()
	passFlags(cmd, optimizer.Passes, &r.passes)
	diff, inPlace := flags.Bool("diff", false, "print the changes as a unified diff"), flags.Bool("write", false, "write the result over FILE")
	flags.BoolVarP(&r.quiet, "quiet", "q", false, "do not report what each pass did")
	cmd.MarkFlagsMutuallyExclusive("output", "diff", "write")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if *inPlace && args[0] == standardStream {
			return errors.New("--write needs a file, not standard input")
		}
		if r.input, err = loadValid(cmd.Context(), args[0], o); err != nil {
			return err
		}
		produce, target := r.text, *output
		if isBinaryName(target) == (r.input.text == nil) {
			*inPlace = *inPlace || r.isAt(target)
		} else if err := r.spare(target); err != nil {
			return err
		}
		switch keepsForm := *inPlace || isStandard(target) && !isTerminal(os.Stdout); {
		case *diff:
			produce = r.diff
		case isBinaryName(target) || keepsForm && r.input.text == nil:
			produce = r.binary
		}
		data, err := produce(cmd.Context(), r.assumptions())
		if err != nil {
			return err
		} else if *inPlace {
			return r.rewrite(data)
		}
		if *diff {
			return writeDiff(data)
		}
		return write(target, data)
	}
	return cmd
}

// passFlags adds a flag for each pass. Each use of one adds to a list.
func passFlags(cmd *cobra.Command, known []*optimizer.Pass, passes *[]*optimizer.Pass) {
	for _, pass := range known {
		cmd.Flags().BoolFuncP(pass.Name, map[*optimizer.Pass]string{optimizer.Optimize: "O"}[pass], "pass: "+pass.Doc, func(value string) error {
			enabled, err := strconv.ParseBool(value)
			if enabled {
				*passes = append(*passes, pass)
			}
			return err
		})
	}
}

func (in *input) assumptions() program.Assumptions {
	return program.Assumptions{ClosedWorld: in.config.ClosedWorld, TrapsNeverHappen: in.config.TrapsNeverHappen}
}

// run is a list of passes on a valid input.
type run struct {
	*input
	passes []*optimizer.Pass
	quiet  bool
}

func (r *run) apply(ctx context.Context, m module, assumptions program.Assumptions) (*optimizer.Outcome, error) {
	done := func() {}
	if !r.quiet {
		ctx, done = showProgress(ctx)
	}
	outcome, err := m.Run(ctx, r.passes, assumptions)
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

func (r *run) binary(ctx context.Context, assumptions program.Assumptions) ([]byte, error) {
	m, err := r.onlyModule()
	if err != nil {
		return nil, err
	}
	outcome, err := r.apply(ctx, m, assumptions)
	if err != nil || r.input.text == nil && !outcome.Changed() {
		return r.data, err
	}
	data, err := outcome.Binary(ctx)
	if r.input.text == nil && len(data) > len(r.data) && slices.Equal(r.passes, []*optimizer.Pass{optimizer.Optimize}) {
		return r.data, nil // its producer has a tighter encoding
	}
	return data, err
}

// edit returns the result as text, and the edits that make it if the input is text too.
func (r *run) edit(ctx context.Context, assumptions program.Assumptions) (*optimizer.Text, error) {
	whole := &optimizer.Text{}
	for _, m := range r.modules() {
		outcome, err := r.apply(ctx, m, assumptions)
		if err != nil {
			return nil, err
		}
		text, err := outcome.Text(ctx)
		if err != nil || r.input.text == nil || r.input.text.Script == nil {
			return text, err
		}
		for _, edit := range text.Edits {
			whole.Edits = append(whole.Edits, document.Edit{Range: edit.Shift(m.offset), Text: edit.Text})
		}
	}
	whole.Text = r.input.text.Doc.Applied(whole.Edits)
	return whole, nil
}

func (r *run) text(ctx context.Context, assumptions program.Assumptions) ([]byte, error) {
	result, err := r.edit(ctx, assumptions)
	if err != nil {
		return nil, err
	}
	return r.encoding.Encode(result.Text), nil
}

func (r *run) diff(ctx context.Context, assumptions program.Assumptions) ([]byte, error) {
	after, err := r.edit(ctx, assumptions)
	if err != nil {
		return nil, err
	}
	if r.input.text != nil {
		diff, err := optimizer.Diff(r.name, r.input.text.Doc.Text(), after.Edits)
		return []byte(diff), err
	}
	before, err := (&run{input: r.input, quiet: true}).edit(ctx, assumptions)
	if err != nil {
		return nil, err
	}
	return []byte(udiff.Unified(r.name, r.name, before.Text, after.Text)), nil
}
