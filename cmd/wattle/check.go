package main

import (
	"bytes"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"wattle/analysis/diag"
	"wattle/analysis/parallel"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "check PATH...", Short: "Report the errors in .wat, .wast and .wasm files, folders, or - for standard input",
		Example: "  wattle check module.wat\n  wattle check --format json src/",
		Args:    cobra.MinimumNArgs(1),
	}
	o, format := newOptions(cmd, false), formatFlag(cmd)
	hints := cmd.Flags().Bool("hints", false, "also run the lints that are only hints, such as those for unused code")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		report := reportText
		if *format == jsonFormat {
			report = reportJSON
		} else if wantsColour() {
			report = reportInColour
		}
		return check(cmd.Context(), paths, o, *hints, report)
	}
	return cmd
}

// check goes on after a file that it cannot read, and fails for that at the end.
func check(ctx context.Context, paths []string, o *options, hints bool, report reporter) error {
	type outcome struct {
		report  []byte
		invalid bool
		failure error
	}
	files, failures := expand(paths, append(textExtensions, binaryExtension)...)
	invalid := false
	err := parallel.Ordered(ctx, files, func(out *bytes.Buffer, path string) outcome {
		in, err := load(ctx, path, o)
		if err == nil {
			err = in.lint(ctx, hints)
		}
		if err != nil {
			return outcome{failure: err}
		}
		for n := range in.diagnostics {
			if d := &in.diagnostics[n]; d.Code == diag.Dialect { // other tools will refuse the file
				d.Severity = diag.Error
			}
		}
		out.Reset()
		report(out, in)
		return outcome{out.Bytes(), in.hasErrors(), nil}
	}, func(checked outcome) (err error) {
		if invalid = invalid || checked.invalid; !errors.Is(failures, checked.failure) {
			failures = errors.Join(failures, checked.failure)
		}
		if len(checked.report) > 0 {
			_, err = os.Stdout.Write(checked.report)
		}
		return err
	})
	if err = errors.Join(failures, err); err != nil || !invalid {
		return err
	}
	return errInput
}
