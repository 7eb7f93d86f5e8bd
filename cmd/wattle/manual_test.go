package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"wattle/analysis/config"
	"wattle/analysis/diag"
	"wattle/analysis/file"
	"wattle/analysis/wasm"
	"wattle/optimizer/lint"
)

func contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile("../../" + path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// An entry is a heading with the code, some prose, and an example that gives that code alone.
func TestEachCodeHasAnEntry(t *testing.T) {
	example := regexp.MustCompile("(?s)```(wat|wast)( repeated)?\n(.*?)```")
	entries := map[string][]string{}
	for _, entry := range strings.Split(contents(t, "docs/diagnostics.md"), "\n### ")[1:] {
		code, _, _ := strings.Cut(entry, "\n")
		entries[code] = example.FindStringSubmatch(entry)
	}
	for _, declared := range regexp.MustCompile(`Code = "(.*)"`).FindAllStringSubmatch(contents(t, "analysis/diag/codes.go"), -1) {
		code, entry := declared[1], entries[declared[1]]
		if delete(entries, code); entry == nil {
			t.Errorf("%s has no entry with an example", code)
			continue
		}
		text, skipped := entry[3], 0
		if entry[2] != "" {
			text, skipped = strings.Repeat(text, diag.MaxPerFile+1), diag.MaxPerFile
		}
		got, _ := file.Open("example."+entry[1], text, config.Layers{}).Diagnostics(t.Context())
		if len(got) != skipped+1 || string(got[skipped].Code) != code {
			t.Errorf("the example of %s gives %v", code, got)
		}
	}
	for _, row := range diag.Lints {
		code, entry := string(row.Code), entries[string(row.Code)]
		if delete(entries, code); entry == nil {
			t.Errorf("%s has no entry with an example", code)
			continue
		}
		f := file.Open("example."+entry[1], entry[3], config.Layers{Above: []config.Setting{{Key: "lint." + code, Value: "hint"}}})
		problems, _ := f.Diagnostics(t.Context())
		report, _ := lint.File(t.Context(), f, diag.Hint, nil)
		if got := report.After(problems); len(got) != 1 || got[0].Code != row.Code {
			t.Errorf("the example of %s gives %v", code, got)
		}
	}
	for code := range entries {
		t.Errorf("%s is not a code", code)
	}
}

func TestEachFeatureIsListed(t *testing.T) {
	page := contents(t, "docs/configuration.md")
	for _, name := range slices.Concat(slices.Collect(wasm.FeatureNames), wasm.ProfileNames) {
		if !strings.Contains(page, "`"+name+"`") {
			t.Errorf("%s is not listed", name)
		}
	}
}
