package main

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"wattle/analysis/config"
	"wattle/analysis/wasm"
)

func TestExtensionAgreesWithTheCommand(t *testing.T) {
	type choices struct{ Enum []string }
	var manifest struct {
		Version     string
		Contributes struct {
			Configuration []struct {
				Properties map[string]struct {
					Items      choices
					Properties map[string]choices
				}
			}
		}
	}
	if err := json.Unmarshal([]byte(contents(t, "vscode-extension/package.json")), &manifest); err != nil {
		t.Fatal(err)
	}
	if manifest.Version != version {
		t.Errorf("the extension's version is %s, not %s", manifest.Version, version)
	}
	offered := map[string]bool{}
	for _, group := range manifest.Contributes.Configuration {
		for name, setting := range group.Properties {
			key := strings.ToLower(regexp.MustCompile("[A-Z]").ReplaceAllString(strings.TrimPrefix(name, "wattle."), "-$0"))
			for member := range setting.Properties {
				offered[key+"."+member] = true
			}
			if setting.Properties == nil && !strings.HasSuffix(key, ".path") {
				offered[key] = true
			}
			if key == "features" && !slices.Equal(setting.Items.Enum, slices.Collect(wasm.FeatureNames)) {
				t.Errorf("the extension lists the features %v", setting.Items.Enum)
			}
		}
	}
	if diff := cmp.Diff(config.Options(), slices.Sorted(maps.Keys(offered))); diff != "" {
		t.Errorf("-options +settings:\n%s", diff)
	}
}
