package main

import (
	"io"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"wattle/lsp"
)

func lspCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "lsp", Short: "Run the language server on standard input and output", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			stdio := struct {
				io.ReadCloser
				io.Writer
			}{os.Stdin, os.Stdout}
			go returnMemory()
			if err := lsp.Serve(cmd.Context(), stdio, version, slog.New(slog.NewTextHandler(os.Stderr, nil))); err != nil {
				complain(err)
				return errInput
			}
			return nil
		},
	}
	cmd.Flags().Bool("stdio", true, "accepted because many editors pass it")
	return cmd
}

// returnMemory gives the system what a burst of work has left behind, once it is over. An idle heap is otherwise kept for minutes.
func returnMemory() {
	const burst, quiet = 8 << 20, 64 << 10
	var stats runtime.MemStats // importing runtime/metrics would slow the start of every command
	var atLastTick, atLastReturn uint64
	for range time.Tick(500 * time.Millisecond) {
		runtime.ReadMemStats(&stats)
		now := stats.TotalAlloc
		if now < atLastTick+quiet && now > atLastReturn+burst {
			runtime.GC() // the first collection only ages the pools
			debug.FreeOSMemory()
			atLastReturn = now
		}
		atLastTick = now
	}
}
