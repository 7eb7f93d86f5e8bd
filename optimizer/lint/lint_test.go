package lint_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"wattle/analysis/config"
	"wattle/analysis/diag"
	"wattle/analysis/document"
	"wattle/analysis/file"
	"wattle/analysis/snapshot"
	"wattle/internal/generate"
	"wattle/internal/suite"
	"wattle/optimizer/lint"
)

func complete(t *testing.T, f *file.File) *lint.Report {
	t.Helper()
	report, err := lint.File(t.Context(), f, diag.Hint, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range report.After(nil) {
		if d.Start >= d.End || d.End > f.Doc.Size() {
			t.Fatalf("%+v marks nothing", d)
		}
	}
	return report
}

func TestCachedEqualsFresh(t *testing.T) {
	pieces, found := []string{"", "(", ")", " nop ", " unreachable ", " (local i32) ", "(func $new)", "$", `"`}, 0
	for seed := range uint64(60) {
		text, _ := generate.Module(seed)
		f, random := file.Open("a.wat", text, config.Layers{}), rand.New(rand.NewPCG(seed, 0))
		report := complete(t, f)
		for range 6 {
			start := random.IntN(f.Doc.Size())
			edited := f.Edit(document.Edit{Start: start, End: min(start+random.IntN(3), f.Doc.Size()), Text: pieces[random.IntN(len(pieces))]})
			for _, d := range report.Carry(t.Context(), edited).After(nil) {
				if d.End > edited.Doc.Size() {
					t.Fatalf("seed %d: %+v is past the end", seed, d)
				}
			}
			got := complete(t, edited).After(nil)
			if diff := cmp.Diff(complete(t, file.Open("a.wat", edited.Doc.Text(), config.Layers{})).After(nil), got); diff != "" {
				t.Fatalf("seed %d: %s", seed, diff)
			}
			found += len(got)
		}
	}
	if found == 0 {
		t.Error("nothing was found")
	}
}

func TestSpecSuite(t *testing.T) {
	seen := map[diag.Code]bool{}
	for s := range suite.Scripts(t) {
		for _, d := range complete(t, s.File).After(nil) {
			seen[d.Code] = true
		}
	}
	for _, lint := range []diag.Lint{diag.Unused, diag.UnreachableCode, diag.ShadowedLabel, diag.CastAlwaysSucceeds, diag.ConstantTrap} {
		if !seen[lint.Code()] {
			t.Errorf("%s was never found", lint.Code())
		}
	}
}

func TestKeystrokeReadsOneChunk(t *testing.T) {
	const line = "(func (local i32))\n"
	f := file.Open("a.wat", strings.Repeat(line, 5000), config.Layers{})
	report, work := complete(t, f), f.Modules[0].Work
	at, before := f.Doc.Size()-len(")\n"), work.Checked.Load()+work.Summarized.Load()
	f = f.Edit(document.Edit{Start: at, End: at, Text: " (block $b)"})
	carried := report.Carry(t.Context(), f).After(nil)
	if done := work.Checked.Load() + work.Summarized.Load() - before; done != 1 {
		t.Errorf("%d chunks were read", done)
	}
	isNew := func(d snapshot.Diagnostic) bool { return d.Code == diag.UnusedLabel.Code() }
	for most, list := range map[int][]snapshot.Diagnostic{lint.MaxCarried: carried, lint.MaxPerFile: complete(t, f).After(nil)} {
		if len(list) != most || !slices.ContainsFunc(list, isNew) {
			t.Errorf("%d lints, which should be cut around the edit", len(list))
		}
	}
}
