package lsp

import (
	"encoding/json/jsontext"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"wattle/internal/fixture"
)

func TestUnquotingInPlaceGivesWhatTheLibraryDoes(t *testing.T) {
	parts := rapid.SampledFrom([]string{"a", "     ", "é", "😀", `\n`, `\\`, `\"`, `\u00e9`, `\ud83d\ude00`, `\ud800`, `\\u0041`})
	fixture.Check(t, func(t *rapid.T) {
		pattern := strings.Join(rapid.SliceOfN(parts, 1, 12).Draw(t, "pattern"), "")
		contents := rapid.SampledFrom([]string{"", "x", "\xff\xff"}).Draw(t, "start") + strings.Repeat(pattern, 100_000/len(pattern))
		want, _ := jsontext.AppendUnquote(nil, `"`+contents+`"`)
		if got := quoted(contents).unquote(); got != string(want) {
			t.Fatalf("%d bytes differ from the library's %d", len(got), len(want))
		}
	})
}

func TestUnquotingCopiesNoLongRunOfEscapes(t *testing.T) {
	for _, pattern := range []string{`\\00`, `nop\n`, "nop "} {
		q := quoted(strings.Repeat(pattern, 1<<20))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		q.unquote()
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > uint64(len(q)/2) {
			t.Errorf("%d bytes of %q allocate %d", len(q), pattern, allocated)
		}
	}
}
