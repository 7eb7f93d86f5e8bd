package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"wattle/analysis/snapshot"
)

func checkCommand() *cobra.Command {
	var flags moduleFlags
	var format string
	cmd := &cobra.Command{
		Use: "check PATH...", Short: "Report the errors in files, folders, or - for standard input",
		Example: "  wattle check module.wat\n  wattle check --format json src/",
		Args:    cobra.MinimumNArgs(1), PreRun: collectRarely,
		RunE: func(cmd *cobra.Command, paths []string) error {
			options, err := flags.options()
			if err != nil {
				return err
			}
			report, ok := map[string]reporter{"text": reportText, "json": reportJSON}[format]
			if !ok {
				return fmt.Errorf("unknown format %q; use text or json", format)
			}
			return check(cmd, paths, options, report)
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&format, "format", "text", "text, or json for one object a line")
	return cmd
}

// check goes on after a file that it cannot read, and fails for that at the end.
func check(cmd *cobra.Command, paths []string, options snapshot.Options, report reporter) error {
	out := bufio.NewWriter(os.Stdout)
	var failures []error
	invalid := false
	for _, path := range paths {
		files, err := expand(path)
		failures = append(failures, err)
		for _, file := range files {
			in, err := load(cmd, file, options)
			if failures = append(failures, err); err == nil {
				report(out, in)
				invalid = invalid || snapshot.HasErrors(in.diagnostics)
			}
		}
	}
	if err := errors.Join(append(failures, out.Flush())...); err != nil || !invalid {
		return err
	}
	return errInput
}
