package main

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"wattle/analysis/snapshot"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

type optFlags struct {
	moduleFlags
	program.Assumptions
	passes      []*optimizer.Pass
	output      string
	diff, write bool
}

func optCommand() *cobra.Command {
	var f optFlags
	cmd := &cobra.Command{
		Use: "opt FILE PASS...", Short: "Run passes in the order given, and keep the text's comments, names and layout",
		Example: "  wattle opt module.wat --type-refining --diff\n  wattle opt module.wat --closed-world --type-refining -o out.wat",
		Args:    cobra.ExactArgs(1), PreRun: collectRarely,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	f.register(cmd)
	flags := cmd.Flags()
	for _, pass := range optimizer.Passes {
		flags.BoolFunc(pass.Name, "pass: "+pass.Doc, func(value string) error {
			enabled, err := strconv.ParseBool(value)
			if enabled {
				f.passes = append(f.passes, pass)
			}
			return err
		})
	}
	flags.BoolVar(&f.ClosedWorld, "closed-world", false, "assume that the host never inspects, calls, builds or casts a reference")
	flags.BoolVar(&f.TrapsNeverHappen, "traps-never-happen", false, "assume that no trap is ever reached")
	flags.StringVarP(&f.output, "output", "o", "", "write the result to this `file`")
	flags.BoolVar(&f.diff, "diff", false, "print the changes as a unified diff")
	flags.BoolVar(&f.write, "write", false, "write the result over FILE")
	cmd.MarkFlagsMutuallyExclusive("output", "diff", "write")
	return cmd
}

func (f *optFlags) run(cmd *cobra.Command, path string) error {
	options, err := f.options()
	switch {
	case err != nil:
		return err
	case f.write && path == standardInput:
		return errors.New("--write needs a file, not standard input")
	case strings.EqualFold(filepath.Ext(f.output), ".wasm"):
		return errors.New("the output must be text")
	}
	in, err := load(cmd, path, options)
	if err != nil {
		return err
	}
	if snapshot.HasErrors(in.diagnostics) {
		out := bufio.NewWriter(os.Stderr)
		reportText(out, in)
		return errors.Join(errInput, out.Flush())
	}
	result, err := optimizer.New(in.Snapshot).Run(cmd.Context(), f.passes, f.Assumptions)
	if err != nil {
		return err
	}
	switch {
	case f.diff:
		diff, err := result.Diff(path)
		if err == nil {
			_, err = os.Stdout.WriteString(forTerminal(os.Stdout, diff))
		}
		return err
	case f.write && len(result.Edits) == 0:
		return nil
	case f.write:
		return writeFile(path, in.encoding.Encode(result.Text))
	case f.output != "" && f.output != standardInput:
		return writeFile(f.output, in.encoding.Encode(result.Text))
	}
	_, err = os.Stdout.Write(in.encoding.Encode(forTerminal(os.Stdout, result.Text)))
	return err
}
