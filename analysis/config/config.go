// Package config holds the options that a user can set, wherever they come from:
// wattle.toml, editor settings, a file's comments, or flags.
package config

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

// Config is the options in force for a file.
type Config struct {
	wasm.Options
	// ClosedWorld promises that the host never inspects, calls, builds or casts a reference.
	ClosedWorld bool
	// TrapsNeverHappen promises that no trap is ever reached.
	TrapsNeverHappen bool

	Format Format
	Lints  Lints
	Hints  Hints
}

// Setting is an option as a user writes it. A list has commas between its entries.
type Setting struct{ Key, Value string }

// Layers are the settings that a file's comments override, and those that override them.
type Layers struct{ Below, Above []Setting }

type setter func(c *Config, value string) error

var setters = merged(formatSetters, hintSetters, lintSetters(), map[string]setter{
	"profile": func(c *Config, value string) (err error) {
		c.Profile, err = wasm.ParseProfile(value)
		return err
	},
	"features": func(c *Config, value string) (err error) {
		c.Features, err = wasm.ParseFeatures(value)
		c.Exact = true
		return err
	},
	"closed-world":       func(c *Config, value string) error { return setFlag(&c.ClosedWorld, value) },
	"traps-never-happen": func(c *Config, value string) error { return setFlag(&c.TrapsNeverHappen, value) },
})

func merged(groups ...map[string]setter) map[string]setter {
	all := map[string]setter{}
	for _, group := range groups {
		maps.Copy(all, group)
	}
	return all
}

func setFlag(flag *bool, value string) (err error) {
	if *flag, err = strconv.ParseBool(value); err != nil {
		return fmt.Errorf("expected true or false, not %q", value)
	}
	return nil
}

func setChoice(choice *string, value string, choices ...string) error {
	if *choice = value; !slices.Contains(choices, value) {
		return fmt.Errorf("expected one of %s, not %q", strings.Join(choices, ", "), value)
	}
	return nil
}

func setNumber(number *int, value string, most int) (err error) {
	if *number, err = strconv.Atoi(value); err != nil || *number < 1 || *number > most {
		return fmt.Errorf("expected a number from 1 to %d, not %q", most, value)
	}
	return nil
}

// Set applies a setting. One that is wrong changes nothing.
func (c *Config) Set(s Setting) error {
	set, changed := setters[s.Key], *c
	if set == nil {
		if meant := diag.Nearest(s.Key, maps.Keys(setters)); meant != "" {
			return fmt.Errorf("unknown option %q; did you mean %s?", s.Key, meant)
		}
		return fmt.Errorf("unknown option %q; the options are %s", s.Key, strings.Join(siblings(s.Key), ", "))
	}
	if err := set(&changed, s.Value); err != nil {
		return err
	}
	*c = changed
	return nil
}

// Options lists the keys of all the options, sorted.
func Options() []string { return slices.Sorted(maps.Keys(setters)) }

// siblings lists the options in the group of a key, or those outside any if there is no such group.
func siblings(key string) (keys []string) {
	group := key[:strings.IndexByte(key, '.')+1]
	for _, other := range Options() {
		if name, ok := strings.CutPrefix(other, group); ok && !strings.Contains(name, ".") {
			keys = append(keys, other)
		}
	}
	if keys == nil {
		return siblings("")
	}
	return keys
}

// IsOption reports whether a key names an option.
func IsOption(key string) bool { return setters[key] != nil }

// Check returns what is wrong with the first setting that is.
func Check(settings ...Setting) error {
	for _, s := range settings {
		if err := new(Config).Set(s); err != nil {
			return err
		}
	}
	return nil
}

// With returns the options for a file whose comments have some settings.
func (l Layers) With(comments []Setting) (c Config) {
	for _, s := range slices.Concat(l.Below, comments, l.Above) {
		_ = c.Set(s) // reported where it was read
	}
	return c
}
