package main

import (
	"io"
	"log/slog"
	"os"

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
