package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"wattle/analysis/config"
	"wattle/analysis/document"
	"wattle/analysis/file"
	"wattle/analysis/format"
	"wattle/analysis/snapshot"
	"wattle/internal/fixture"
	"wattle/optimizer"
)

func seeds(f *testing.F) []string {
	return fixture.Seeds(f, "../../analysis/snapshot/testdata/*.txtar", "../../optimizer/testdata/*.txtar")
}

func openText(text string) *file.File { return file.Open("a.wat", text, config.Layers{}) }

func problems(t *testing.T, f *file.File) []snapshot.Diagnostic {
	diagnostics, _ := f.Diagnostics(t.Context())
	return diagnostics
}

// FuzzEdit compares an edited text with a fresh open.
func FuzzEdit(f *testing.F) {
	for n, text := range seeds(f) {
		f.Add(text, uint16(n), uint8(n%4), []string{"", "(", ")", `"`, "(;", ";)", "\r"}[n%7])
	}
	f.Fuzz(func(t *testing.T, text string, at uint16, length uint8, typed string) {
		before, start := openText(text), int(at)%(len(text)+1)
		problems(t, before)
		end := min(start+int(length), len(text))
		edited := before.Edit(document.Edit{Start: start, End: end, Text: typed})
		if diff := cmp.Diff(problems(t, openText(text[:start]+typed+text[end:])), problems(t, edited)); diff != "" {
			t.Fatalf("-fresh +edited:\n%s", diff)
		}
	})
}

// FuzzFormat checks that the formatter changes only blanks, and only once.
func FuzzFormat(f *testing.F) {
	for _, text := range seeds(f) {
		f.Add(text)
	}
	withoutBlanks := strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "").Replace
	f.Fuzz(func(t *testing.T, text string) {
		once, _ := format.File(t.Context(), openText(text))
		twice, _ := format.File(t.Context(), openText(once.Text()))
		if withoutBlanks(once.Text()) != withoutBlanks(text) || !once.Incomplete && twice.Changed() {
			t.Fatalf("once:\n%q\ntwice:\n%q", once.Text(), twice.Text())
		}
	})
}

// FuzzPasses relies on the optimizer's own check of its result.
func FuzzPasses(f *testing.F) {
	for n, text := range seeds(f) {
		f.Add(text, n%2 == 0)
	}
	f.Fuzz(func(t *testing.T, text string, closed bool) {
		in := &input{text: openText(text), config: config.Config{ClosedWorld: closed}}
		if snapshot.HasErrors(problems(t, in.text)) {
			return
		}
		r := run{input: in, passes: []*optimizer.Pass{optimizer.Optimize}, quiet: true}
		if _, err := r.asText(t.Context()); err != nil {
			t.Fatal(err)
		}
	})
}
