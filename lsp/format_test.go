package lsp_test

import (
	"slices"
	"testing"

	"wattle/internal/editor"
	"wattle/internal/fixture"
)

// openCase opens a fixture in an editor, and returns the offsets of its cursors.
func openCase(t *testing.T, capabilities string, c fixture.Case) (*editor.Document, []int) {
	text, cursors := fixture.Cursors(c.Text)
	name := "file:///a.wat"
	if slices.Contains(c.Flags, "wast") {
		name = "file:///a.wast"
	}
	return editor.Connect(t).Initialize(capabilities).Open(name, text), cursors
}

func TestFormatting(t *testing.T) {
	fixture.Golden(t, "testdata/format.txtar", func(t *testing.T, c fixture.Case) string {
		d, cursors := openCase(t, `{}`, c)
		method := "textDocument/formatting"
		params := object{"textDocument": d.ID(), "options": object{"tabSize": 4, "insertSpaces": !slices.Contains(c.Flags, "tabs")}}
		if len(cursors) == 2 {
			method, params["range"] = "textDocument/rangeFormatting", editor.Range{Start: d.Position(cursors[0]), End: d.Position(cursors[1])}
		}
		var edits []editor.TextEdit
		d.Call(method, params, &edits)
		return d.Applied(&editor.WorkspaceEdit{Changes: map[string][]editor.TextEdit{d.URI: edits}})
	})
}
