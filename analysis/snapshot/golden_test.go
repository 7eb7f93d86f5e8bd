package snapshot_test

import (
	"fmt"
	"strings"
	"testing"

	"wattle/analysis/document"
	"wattle/internal/fixture"
)

func TestDiagnostics(t *testing.T) {
	fixture.Golden(t, "testdata/*.txtar", func(t *testing.T, c fixture.Case) string {
		s := c.Open()
		diagnostics, _ := s.Diagnostics(t.Context())
		show := func(r document.Range) string {
			return fmt.Sprintf("%d «%s»", s.Doc.LineOf(r.Start)+1, s.Doc.Slice(r))
		}
		var out strings.Builder
		for _, d := range diagnostics {
			fmt.Fprintf(&out, "%s %s: %s\n", show(d.Range), d.Code, d.Message)
			for _, note := range d.Notes {
				fmt.Fprintf(&out, "  %s %s\n", show(note.Range), note.Message)
			}
		}
		return out.String()
	})
}

func TestSubtypeDepth(t *testing.T) {
	text := "(type (sub (struct)))"
	for depth := 1; depth <= 70; depth++ {
		text += fmt.Sprintf("\n(type (sub %d (struct)))", depth-1)
		s := fixture.Case{Text: text}.Open()
		got, _ := s.Diagnostics(t.Context())
		if tooDeep := depth > 63; !tooDeep && len(got) > 0 || tooDeep && (len(got) != 1 || s.Doc.LineOf(got[0].Start) != 64) {
			t.Fatalf("depth %d gives %v", depth, got)
		}
	}
}
