// Command wattle checks and optimizes WebAssembly text, and is its language server.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// version is also the extension's.
const version = "0.1.0"

// errInput ends a command with status 1, after the input's errors have been shown.
// Any other error is a wrong call or an I/O failure, and gives status 2.
var errInput = errors.New("the input has errors")

func main() {
	root := &cobra.Command{
		Use: "wattle", Short: "Check and optimize WebAssembly text", Version: version,
		Example:      "  wattle check src/\n  wattle explain module.wat\n  wattle opt module.wat -O --diff\n  source <(wattle completion bash)",
		SilenceUsage: true, SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(checkCommand(), optCommand(), explainCommand(), fmtCommand(), buildCommand(), printCommand(), lspCommand())
	for _, cmd := range root.Commands() {
		cmd.Args = withUsage(cmd.Args)
	}
	completeValues(root)
	switch err := root.Execute(); {
	case errors.Is(err, errInput):
		os.Exit(1)
	case err != nil:
		complain(err)
		os.Exit(2)
	}
}

func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return fmt.Errorf("%w; the usage is %s", err, cmd.UseLine())
		}
		return nil
	}
}

func complain(err error) { fmt.Fprintln(os.Stderr, "wattle:", printable(err.Error())) }
