package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"wattle/analysis/diag"
)

// Lints holds the level that the user has given each of diag.Lints: one more than its position in levels, or 0.
type Lints [len(diag.Lints)]uint8

// levels are in the order of diag.Severity, whose zero is off.
var levels = []string{"off", "error", "warning", "info", "hint"}

// Severity returns how much a lint matters, or 0 if it is off.
func (l *Lints) Severity(lint diag.Lint) diag.Severity {
	if l[lint] == 0 {
		return diag.Lints[lint].Default
	}
	return diag.Severity(l[lint] - 1)
}

const lintPrefix = "lint."

func lintSetters() map[string]setter {
	all := map[string]setter{}
	for lint, row := range diag.Lints {
		all[lintPrefix+string(row.Code)] = func(c *Config, value string) error {
			c.Lints[lint] = uint8(slices.Index(levels, value) + 1)
			return setChoice(new(string), value, levels...)
		}
	}
	return all
}

// CheckLints returns what is wrong with a list of the codes of lints.
func CheckLints(list string) error {
	for code := range strings.SplitSeq(list, ",") {
		if setters[lintPrefix+code] != nil {
			continue
		}
		if meant, ok := strings.CutPrefix(diag.Nearest(lintPrefix+code, maps.Keys(setters)), lintPrefix); ok {
			return fmt.Errorf("unknown lint %q; did you mean %s?", code, meant)
		}
		return fmt.Errorf("unknown lint %q; name them as in allow=unused,shadowed-label", code)
	}
	return nil
}
