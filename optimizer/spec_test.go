package optimizer_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"wattle/analysis/binary"
	"wattle/analysis/printer"
	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/internal/suite"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

func build(t *testing.T, place string, s *snapshot.Snapshot) string {
	t.Helper()
	outcome, err := optimizer.New(s).Run(t.Context(), nil, program.Assumptions{})
	if err != nil {
		diagnostics, _ := s.Diagnostics(t.Context())
		t.Fatalf("%s: %v %v\n%s", place, err, diagnostics, s.Doc.Text())
	}
	data, err := outcome.Binary(t.Context())
	if err != nil {
		t.Fatalf("%s: %v\n%s", place, err, s.Doc.Text())
	}
	return string(data)
}

func printed(t *testing.T, place, data string, options wasm.Options, fold bool) string {
	t.Helper()
	f, failure := binary.Decode(data)
	if failure != nil {
		t.Fatalf("%s: %v", place, failure)
	}
	checked, diagnostics, _ := f.Check(t.Context(), options)
	if binary.FirstError(diagnostics) != nil {
		t.Fatalf("%s: %v", place, diagnostics)
	}
	var text strings.Builder
	f.ReadNames()
	if err := printer.Print(t.Context(), &text, checked, f.Code, printer.Options{Fold: fold}); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestSpecModulesSurvivePrintAndBuild(t *testing.T) {
	for s := range suite.Scripts(t) {
		for n := 0; s.Script != nil && n < len(s.Script.Modules); n++ {
			m, options := s.Script.Modules[n], s.Config.Options
			if m.Expects() != "" {
				continue
			}
			place, data := s.Place(m), m.Source
			if m.Snapshot != nil {
				data = build(t, place, m.Snapshot)
			}
			for _, fold := range []bool{false, true} {
				first := printed(t, place, data, options, fold)
				if diff := cmp.Diff(first, printed(t, place, build(t, place, snapshot.Open(first, options)), options, fold)); diff != "" {
					t.Errorf("%s: %s", place, diff)
				}
			}
		}
	}
}

func converted(t *testing.T, place string, s *snapshot.Snapshot, pass *optimizer.Pass, profile wasm.Profile) *snapshot.Snapshot {
	t.Helper()
	outcome, err := optimizer.New(s).Run(t.Context(), []*optimizer.Pass{pass}, program.Assumptions{})
	if err != nil {
		t.Fatalf("%s: %s: %v", place, pass.Name, err)
	}
	text, err := outcome.Text(t.Context())
	if err != nil {
		t.Errorf("%s: %s: %v", place, pass.Name, err)
		return s
	}
	if before, after := strings.Count(s.Doc.Text(), ";;"), strings.Count(text.String(), ";;"); before != after {
		t.Errorf("%s: %s: %d comments became %d", place, pass.Name, before, after)
	}
	options := s.Options
	options.Profile = profile
	return snapshot.Open(text.String(), options)
}

func TestSpecModulesSurviveConversions(t *testing.T) {
	for place, s := range suite.ValidText(t) {
		poppy := converted(t, place, s, optimizer.Poppify, wasm.Poppy)
		if standard := converted(t, place, poppy, optimizer.ToStandard, wasm.Standard); build(t, place, standard) != build(t, place, poppy) {
			t.Errorf("%s: Poppy text and its standard form differ", place)
		}
		flat := converted(t, place, s, optimizer.Unfold, wasm.Standard)
		if want := build(t, place, s); build(t, place, flat) != want || build(t, place, converted(t, place, flat, optimizer.Fold, wasm.Standard)) != want {
			t.Errorf("%s: folding changes the binary", place)
		}
	}
}
