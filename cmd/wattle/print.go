package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"wattle/analysis/binary"
	"wattle/analysis/diag"
	"wattle/analysis/printer"
)

func printCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "print FILE.wasm", Short: "Write a binary as text, with the names from its name section",
		Example: "  wattle print module.wasm --fold -o module.wat", Args: cobra.ExactArgs(1),
	}
	o, output := newOptions(cmd, false), outputFlag(cmd)
	fold := cmd.Flags().Bool("fold", false, "write each instruction around its operands")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in, err := load(cmd.Context(), args[0], o)
		if err == nil {
			err = in.spare(*output, false)
		}
		switch {
		case err != nil:
			return err
		case in.text != nil && len(in.data) > 0:
			return fmt.Errorf("%s is not a binary; `wattle opt --fold` and `--unfold` rewrite text", in.name)
		case in.text != nil && !in.hasErrors():
			return fmt.Errorf("%s is empty", in.name)
		case in.text != nil || !readable(binary.FirstError(in.failures)) || in.hasErrors() && !isStandard(*output):
			return in.complain()
		}
		in.binary.ReadNames()
		err = generate(*output, func(w io.Writer) error {
			return printer.Print(cmd.Context(), w, in.checked, in.binary.Code, printer.Options{Fold: *fold, Standard: true})
		})
		if err == nil && in.hasErrors() { // seeing the text is how one finds the mistake
			return in.complain()
		}
		return err
	}
	return cmd
}

func readable(first *binary.Diagnostic) bool {
	return first == nil || !first.Code.Malformed() && first.Code != diag.TooLarge
}
