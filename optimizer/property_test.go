package optimizer_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/internal/generate"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

var seeds = flag.Uint64("seeds", 400, "how many random programs to try")

func optimize(t *testing.T, text string, closedWorld bool, passes ...*optimizer.Pass) *optimizer.Text {
	t.Helper()
	s := snapshot.Open(text, wasm.Options{})
	outcome, err := optimizer.New(s).Run(t.Context(), passes, program.Assumptions{ClosedWorld: closedWorld})
	var result *optimizer.Text
	if err == nil {
		result, err = outcome.Text(t.Context())
	}
	if err != nil {
		diagnostics, _ := s.Diagnostics(t.Context())
		t.Fatalf("%v %v\n%s", err, diagnostics, text)
	}
	return result
}

func TestRandomProgramsStayValidAndKeepComments(t *testing.T) {
	changed := uint64(0)
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			text, comments := generate.Module(seed)
			result := optimize(t, text, seed%4 != 0, optimizer.TypeRefining)
			if result.Text != text {
				changed++
			}
			for n := 1; n <= comments; n++ {
				if count := strings.Count(result.Text, fmt.Sprintf(" note%d ", n)); count != 1 {
					t.Fatalf("note%d appears %d times in\n%s", n, count, result.Text)
				}
			}
			if strings.Contains(text, "\r\n") && strings.Count(result.Text, "\n") != strings.Count(result.Text, "\r\n") {
				t.Fatalf("mixed line ends in %q", result.Text)
			}
			if again := optimize(t, result.Text, true, optimizer.TypeRefining); seed%4 != 0 && again.Text != result.Text {
				diff, _ := optimizer.Diff("second run", result.Text, again.Edits)
				t.Fatalf("a second run changed more:\n%s\n%s", diff, text)
			}
		})
	}
	if changed < *seeds/2 {
		t.Errorf("only %d of %d programs changed", changed, *seeds)
	}
}
