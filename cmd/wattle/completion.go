package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"wattle/analysis/wasm"
)

// completeValues teaches shells the files that the commands take, and the values of their flags.
func completeValues(root *cobra.Command) {
	values := map[string]cobra.CompletionFunc{
		"profile":  cobra.FixedCompletions(wasm.ProfileNames, cobra.ShellCompDirectiveNoFileComp),
		"format":   cobra.FixedCompletions([]string{"text", jsonFormat}, cobra.ShellCompDirectiveNoFileComp),
		"features": completeFeature,
	}
	for _, cmd := range root.Commands() {
		cmd.ValidArgsFunction = cobra.FixedCompletions([]string{"wat", "wast", "wasm"}, cobra.ShellCompDirectiveFilterFileExt)
		for flag, complete := range values {
			_ = cmd.RegisterFlagCompletionFunc(flag, complete) // not every command has every flag
		}
	}
}

func completeFeature(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	names := slices.Collect(wasm.FeatureNames)
	for n := range names {
		names[n] = typed[:strings.LastIndexByte(typed, ',')+1] + names[n]
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
