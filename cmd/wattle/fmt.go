package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"wattle/analysis/diag"
	"wattle/analysis/format"
	"wattle/analysis/parallel"
	"wattle/analysis/snapshot"
)

func fmtCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "fmt PATH...", Short: "Lay out .wat and .wast files, folders, or - for standard input",
		Example: "  wattle fmt module.wat\n  wattle fmt --write src/\n  wattle fmt --check src/",
		Args:    cobra.MinimumNArgs(1),
	}
	f := formatter{options: newOptions(cmd, false)}
	cmd.Flags().BoolVar(&f.check, "check", false, "list the files that would change, and fail if there are any")
	cmd.Flags().BoolVar(&f.inPlace, "write", false, "write each result over its file")
	cmd.MarkFlagsMutuallyExclusive("check", "write")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if f.inPlace && slices.Contains(paths, standardStream) {
			return errWriteNeedsFile
		}
		return f.all(cmd.Context(), paths)
	}
	return cmd
}

type formatter struct {
	*options
	check, inPlace bool
}

// formatted is an input with only its syntax errors. It has no result if it is not text that can be read.
type formatted struct {
	*input
	result  *format.Result
	failure error
}

// all goes on after a file that it cannot read or write, and fails for that at the end.
func (f formatter) all(ctx context.Context, paths []string) error {
	files, failures := expand(paths, textExtensions...)
	var verdict error
	err := parallel.Ordered(ctx, files, func(_ *struct{}, path string) formatted { return f.format(ctx, path) }, func(out formatted) error {
		if out.failure == nil && out.result != nil {
			out.failure = f.emit(out)
		}
		if errors.Is(out.failure, errInput) {
			verdict = errInput
		} else if !errors.Is(failures, out.failure) {
			failures = errors.Join(failures, out.failure)
		}
		if out.input != nil && out.hasErrors() {
			verdict = out.complain()
		}
		return nil
	})
	if err = errors.Join(failures, err); err != nil {
		return err
	}
	return verdict
}

func (f formatter) format(ctx context.Context, path string) formatted {
	in, err := open(ctx, path, f.options)
	switch {
	case err != nil:
		return formatted{failure: err}
	case in.text == nil:
		return formatted{failure: fmt.Errorf("%s is a binary; `wattle print` writes it as text", path)}
	case in.hasErrors():
		return formatted{input: in}
	}
	result, err := format.File(ctx, in.text)
	if in.diagnostics = in.text.Mistakes(); err == nil && result.Incomplete {
		in.diagnostics, err = in.text.Diagnostics(ctx)
		in.diagnostics = slices.DeleteFunc(in.diagnostics, func(d snapshot.Diagnostic) bool {
			return !d.Code.Malformed() && d.Code != diag.TooLarge && d.Code != diag.InvalidOption
		})
	}
	return formatted{in, result, err}
}

func (f formatter) emit(out formatted) error {
	switch {
	case !f.check && !f.inPlace:
		return write(out.encoding.Encode(out.result.Text()))
	case !out.result.Changed():
		return nil
	case f.inPlace:
		return out.rewrite(out.encoding.Encode(out.result.Text()))
	}
	return cmp.Or(write([]byte(out.name+"\n")), errInput)
}
