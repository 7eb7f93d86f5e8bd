package optimizer_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"wattle/analysis/document"
	"wattle/optimizer"
)

func TestDiffShowsOnlyTheLinesThatChange(t *testing.T) {
	remove := document.Edit{Start: 1, End: 3} // the second line, with the break before it
	got, err := optimizer.Diff("a", "a\nb\nc\n", []document.Edit{remove})
	if want := "--- a\n+++ a\n@@ -1,3 +1,2 @@\n a\n-b\n c\n"; got != want || err != nil {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func TestDiffAgreesWithItsEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(most int) string {
		var text strings.Builder
		for range random.IntN(most) {
			text.WriteByte("abc\n\n"[random.IntN(5)])
		}
		return text.String()
	}
	for range 2000 {
		text := some(60) + "\n"
		var edits []document.Edit
		for at := random.IntN(10); at < len(text); at += 1 + random.IntN(12) {
			end := min(at+random.IntN(5), len(text)-1)
			edits, at = append(edits, document.Edit{Start: at, End: end, Text: some(5)}), end
		}
		diff, err := optimizer.Diff("a", text, edits)
		if err != nil {
			t.Fatal(err)
		}
		if got := patched(text, diff); got != document.Plain(text).Applied(edits) {
			t.Fatalf("%q with %v gives %q by way of\n%s", text, edits, got, diff)
		}
	}
}

func patched(text, diff string) string {
	var result []string
	lines, done := strings.SplitAfter(text, "\n"), 0
	for line := range strings.Lines(strings.TrimPrefix(diff, "--- a\n+++ a\n")) {
		var first int
		if _, err := fmt.Sscanf(line, "@@ -%d", &first); err == nil {
			result, done = append(result, lines[done:first-1]...), first-1
			continue
		}
		if line[0] != '-' {
			result = append(result, line[1:])
		}
		if line[0] != '+' {
			done++
		}
	}
	return strings.Join(append(result, lines[done:]...), "")
}
