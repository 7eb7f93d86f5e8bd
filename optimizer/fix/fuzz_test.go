package fix_test

import (
	"testing"

	"wattle/analysis/config"
	"wattle/analysis/document"
	"wattle/analysis/file"
	"wattle/internal/fixture"
	"wattle/optimizer/fix"
)

// FuzzText checks any text, as a module and as a script, and asks for every fix.
func FuzzText(f *testing.F) {
	for _, text := range fixture.Seeds(f, "../../analysis/snapshot/testdata/*.txtar", "../../lsp/testdata/fixes.txtar") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"a.wat", "a.wast"} {
			opened := file.Open(name, text, config.Layers{})
			diagnostics, _ := opened.Diagnostics(t.Context())
			for _, d := range diagnostics {
				if d.Start > d.End || d.End > len(text) {
					t.Fatalf("%+v is outside the text", d)
				}
			}
			for _, m := range opened.Modules {
				for _, found := range append(fix.In(m.Snapshot, document.Range{End: m.Doc.Size()}), fix.Fix{Edits: fix.OldSpellings(m.Snapshot)}) {
					end := 0
					for _, edit := range found.Edits {
						if edit.Start < end || edit.End < edit.Start || edit.End > m.Doc.Size() {
							t.Fatalf("the edits of %+v are out of order", found)
						}
						end = edit.End
					}
				}
			}
		}
	})
}
