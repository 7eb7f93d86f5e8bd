package optimizer_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/internal/fixture"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

// TestPasses runs each pass on the archives that are named after it. The flag closed gives a closed world.
// A comment must outlive the pass, unless it says that it goes too.
func TestPasses(t *testing.T) {
	for _, pass := range optimizer.Passes {
		if pass.Kind == optimizer.Conversion {
			continue
		}
		fixture.Golden(t, "testdata/"+pass.Name+".*txtar", func(t *testing.T, c fixture.Case) string {
			f := c.Open()
			assumptions := program.Assumptions{ClosedWorld: slices.Contains(c.Flags, "closed"), TrapsNeverHappen: f.Config.TrapsNeverHappen}
			s := f.Modules[0].Snapshot
			result := apply(t, s, assumptions, pass)
			checkShortcuts(t, "the case", c.Text, s.Options, assumptions, pass)
			if result == c.Text {
				return "unchanged\n" + obstacles(t, s, assumptions, pass)
			}
			for _, comment := range comments.FindAllString(c.Text, -1) {
				if !strings.Contains(result, comment) && !strings.Contains(comment, "goes too") {
					t.Errorf("%q is lost", comment)
				}
			}
			return result
		})
	}
}

var comments = regexp.MustCompile(`;;.*|\(;\d*[^\d;].*?;\)`) // but not the number of a declaration

// apply returns the text after some passes, which has been read back and validated.
func apply(t *testing.T, s *snapshot.Snapshot, assumptions program.Assumptions, passes ...*optimizer.Pass) string {
	t.Helper()
	outcome, err := optimizer.New(s).Run(t.Context(), passes, assumptions)
	var result *optimizer.Text
	if err == nil {
		result, err = outcome.Text(t.Context())
	}
	if err != nil {
		diagnostics, _ := s.Diagnostics(t.Context())
		t.Fatal(err, diagnostics)
	}
	return result.String()
}

// obstacles shows that a module stays as it is for the right reason.
func obstacles(t *testing.T, s *snapshot.Snapshot, assumptions program.Assumptions, pass *optimizer.Pass) string {
	explanation, err := optimizer.New(s).Explain(t.Context(), pass, assumptions)
	if err != nil {
		t.Fatal(err)
	}
	var lines strings.Builder
	for _, group := range explanation.Groups {
		for _, finding := range group.Findings {
			fmt.Fprintf(&lines, "%s: %s\n", finding.Reason, group.Obstacle)
		}
	}
	return lines.String()
}

// TestEveryPassOnEveryCase tries each case in each style, since a trap for one pass is often one for another.
func TestEveryPassOnEveryCase(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for i := 0; i < len(archive.Files); i += 2 {
			t.Run(archive.Files[i].Name, func(t *testing.T) {
				written := snapshot.Open(string(archive.Files[i].Data), wasm.Options{})
				styles := map[string]string{"tight": fixture.Tight(written.Doc.Text()), "loose": fixture.Loose(written.Doc.Text())}
				for _, style := range []*optimizer.Pass{optimizer.Fold, optimizer.Unfold, optimizer.Poppify} {
					styles[style.Name] = apply(t, written, program.Assumptions{}, style)
				}
				for style, text := range styles {
					s := snapshot.Open(text, wasm.Options{})
					for _, pass := range optimizer.Passes {
						if pass.Kind != optimizer.Conversion {
							t.Run(style+"/"+pass.Name, func(t *testing.T) { apply(t, s, program.Assumptions{ClosedWorld: true}, pass) })
						}
					}
				}
				for _, pass := range optimizer.Passes {
					checkShortcuts(t, pass.Name, written.Doc.Text(), wasm.Options{}, program.Assumptions{ClosedWorld: true}, pass)
				}
			})
		}
	}
}
