package main

import (
	"github.com/spf13/cobra"
)

func buildCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "build FILE -o OUT.wasm", Short: "Check text in any profile, and write it as a binary",
		Example: "  wattle build module.wat -o module.wasm", Args: cobra.ExactArgs(1),
	}
	o, output := newOptions(cmd, false), outputFlag(cmd)
	_ = cmd.MarkFlagRequired("output")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in, err := loadValid(cmd.Context(), args[0], o)
		if err == nil {
			err = in.spare(*output, true)
		}
		if err != nil {
			return err
		}
		data, err := (&run{input: in, quiet: true}).asBinary(cmd.Context())
		if err != nil {
			return err
		}
		return generate(*output, data)
	}
	return cmd
}
