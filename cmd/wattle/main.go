// Command wattle checks and optimizes WebAssembly text, and is its language server.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set when a release is built.
var version = "0.1.0"

// errInput ends a command with status 1, after the input's errors have been shown.
// Any other error is a wrong call or an I/O failure, and gives status 2.
var errInput = errors.New("the input has errors")

func main() {
	root := &cobra.Command{
		Use: "wattle", Short: "Check and optimize WebAssembly text", Version: version,
		SilenceUsage: true, SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(checkCommand(), optCommand(), fmtCommand(), buildCommand(), printCommand(), lspCommand())
	switch err := root.Execute(); {
	case errors.Is(err, errInput):
		os.Exit(1)
	case err != nil:
		complain(err)
		os.Exit(2)
	}
}

func complain(err error) { fmt.Fprintln(os.Stderr, "wattle:", printable(err.Error())) }

// collectRarely suits a command that ends soon, and keeps most of what it allocates.
func collectRarely() {
	const (
		percent = 200
		floor   = 256 << 20
	)
	debug.SetGCPercent(percent)
	ballast = make([]byte, floor/(1+percent/100))
}

// ballast is never touched, so it takes no memory, but it counts toward the heap's goal.
var ballast []byte //nolint:unused // it only has to stay alive
