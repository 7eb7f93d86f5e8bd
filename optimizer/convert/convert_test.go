package convert_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/internal/fixture"
	"wattle/internal/generate"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

func convert(t *testing.T, s *snapshot.Snapshot, pass *optimizer.Pass) (string, error) {
	outcome, err := optimizer.New(s).Run(t.Context(), []*optimizer.Pass{pass}, program.Assumptions{})
	if err != nil {
		return "", err
	}
	text, err := outcome.Text(t.Context())
	if err != nil && strings.Contains(err.Error(), "internal error") {
		t.Fatal(err)
	} else if err != nil {
		return "", err
	}
	return text.String(), nil
}

// A case's flags name its conversions. Each starts from the text that the one before gave.
func TestConversions(t *testing.T) {
	fixture.Golden(t, "testdata/*.txtar", func(t *testing.T, c fixture.Case) string {
		var steps []string
		for _, flag := range c.Flags {
			if pass := optimizer.Lookup(flag); pass != nil {
				text, err := convert(t, c.Open().Modules[0].Snapshot, pass)
				if c.Text = text; err != nil {
					return "error: " + err.Error() + "\n"
				}
				steps = append(steps, text)
			}
		}
		return strings.Join(steps, "==========\n")
	})
}

func built(t *testing.T, text string) []byte {
	t.Helper()
	outcome, err := optimizer.New(snapshot.Open(text, wasm.Options{})).Run(t.Context(), nil, program.Assumptions{})
	if err != nil {
		t.Fatal(err)
	}
	data, err := outcome.Binary(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestBinariesHaveStringViews(t *testing.T) {
	const function = `(func (param stringref) (result i32) (stringview_wtf16.get_codeunit %s (i32.const 0)))`
	without, with := fmt.Sprintf(function, "(local.get 0)"), fmt.Sprintf(function, "(string.as_wtf16 (local.get 0))")
	if got := built(t, without); !slices.Equal(got, built(t, with)) || strings.Count(string(got), "\xfb\x98\x01") != 1 {
		t.Errorf("got %x", got)
	}
}

func TestRandomProgramsKeepTheirComments(t *testing.T) {
	for seed := range uint64(100) {
		text, comments := generate.Module(seed)
		for _, pass := range []*optimizer.Pass{optimizer.Fold, optimizer.Unfold, optimizer.Poppify, optimizer.ToStandard} {
			var err error
			if text, err = convert(t, snapshot.Open(text, wasm.Options{}), pass); err != nil {
				t.Fatalf("seed %d, %s: %v", seed, pass.Name, err)
			}
			for n := 1; n <= comments; n++ {
				if count := strings.Count(text, fmt.Sprintf(" note%d ", n)); count != 1 {
					t.Fatalf("seed %d, %s: note%d appears %d times in\n%s", seed, pass.Name, n, count, text)
				}
			}
		}
	}
}
