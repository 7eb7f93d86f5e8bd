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

// withGroups adds the options of the formatter, of the hints and of the lints to others.
func withGroups(all map[string]setter) map[string]setter {
	maps.Copy(all, formatSetters)
	maps.Copy(all, hintSetters)
	for lint, row := range diag.Lints {
		all[lintPrefix+string(row.Code)] = func(c *Config, value string) error {
			c.Lints[lint] = uint8(slices.Index(levels, value) + 1)
			return setChoice(new(string), value, levels...)
		}
	}
	return all
}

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
