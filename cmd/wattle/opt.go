package main

import (
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"wattle/optimizer"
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
			return errWriteNeedsFile
		}
		o.summaries = optimizer.Reads(r.passes, !r.quiet || isStandard(*output) || isBinaryName(*output))
		if r.input, err = loadValid(cmd.Context(), args[0], o); err != nil {
			return err
		}
		produce, target := r.asText, *output
		if isBinaryName(target) == (r.text == nil) {
			*inPlace = *inPlace || r.isAt(target)
		} else if err := r.spare(target, isBinaryName(target)); err != nil {
			return err
		}
		switch keepsForm := *inPlace || isStandard(target) && !isTerminal(os.Stdout); {
		case *diff:
			return r.showDiff(cmd.Context())
		case isBinaryName(target) || keepsForm && r.text == nil:
			produce = r.asBinary
		}
		result, err := produce(cmd.Context())
		switch {
		case err != nil:
			return err
		case *inPlace:
			return r.rewrite(result.bytes())
		}
		return generate(target, result)
	}
	return cmd
}

// passFlags adds a flag for each pass. Each use of one adds to a list.
func passFlags(cmd *cobra.Command, known []*optimizer.Pass, passes *[]*optimizer.Pass) {
	for _, pass := range known {
		shorthand := ""
		if pass == optimizer.Optimize {
			shorthand = "O"
		}
		cmd.Flags().BoolFuncP(pass.Name, shorthand, "pass: "+pass.Doc, func(value string) error {
			enabled, err := strconv.ParseBool(value)
			if enabled {
				*passes = append(*passes, pass)
			}
			return err
		})
	}
}
