package main

import (
	"fmt"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"wattle/analysis/config"
	"wattle/analysis/facts"
)

// options are the flags that override wattle.toml and a file's comments. Each has its setting's name.
type options struct {
	given     []config.Setting
	summaries facts.Parts // those that the command will need of the input
	folders   sync.Map    // to what finds their wattle.toml, once
}

func newOptions(cmd *cobra.Command, forPasses bool) *options {
	flags := pflag.NewFlagSet("options", pflag.ContinueOnError)
	flags.String("profile", "auto", "the `rules` to check against: auto, standard, binaryen or poppy")
	flags.String("features", "", "the exact `list` of features allowed, such as wasm2,tail-call")
	if forPasses {
		flags.Bool("closed-world", false, "assume that the host never inspects, calls, builds or casts a reference")
		flags.Bool("traps-never-happen", false, "assume that no trap is ever reached")
	}
	cmd.Flags().AddFlagSet(flags)
	o := &options{}
	cmd.PreRunE = func(*cobra.Command, []string) error {
		flags.VisitAll(func(flag *pflag.Flag) {
			if flag.Changed {
				o.given = append(o.given, config.Setting{Key: flag.Name, Value: flag.Value.String()})
			}
		})
		return config.Check(o.given...)
	}
	return o
}

// layers returns the settings for the file at a path.
func (o *options) layers(path string) (config.Layers, error) {
	folder := filepath.Dir(path)
	find, _ := o.folders.LoadOrStore(folder, sync.OnceValues(func() ([]config.Setting, error) { return config.Find(folder) }))
	below, err := find.(func() ([]config.Setting, error))()
	return config.Layers{Below: below, Above: o.given}, err
}

func outputFlag(cmd *cobra.Command) *string {
	path := new(string)
	cmd.Flags().FuncP("output", "o", "write the result to this `file`", func(value string) error {
		*path = value
		go heedInterrupts()
		return nil
	})
	return path
}

const jsonFormat = "json"

func formatFlag(cmd *cobra.Command) *string {
	format := "text"
	cmd.Flags().Func("format", "text, or json for one object a line (`name`)", func(value string) error {
		if format = value; value != "text" && value != jsonFormat {
			return fmt.Errorf("unknown format %q; use text or json", value)
		}
		return nil
	})
	return &format
}
