package lsp_test

import (
	"slices"
	"strings"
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

// Each case has the text just after Enter. The result shows the cursor at the end of its line's indentation.
func TestIndentingNewLines(t *testing.T) {
	fixture.Golden(t, "testdata/indent.txtar", func(t *testing.T, c fixture.Case) string {
		d, cursors := openCase(t, `{}`, c)
		at := d.Position(cursors[0])
		var edits []editor.TextEdit
		d.Call("textDocument/onTypeFormatting", object{"textDocument": d.ID(), "position": at, "ch": "\n", "options": object{"tabSize": 2, "insertSpaces": true}}, &edits)
		lines := strings.Split(d.Applied(&editor.WorkspaceEdit{Changes: map[string][]editor.TextEdit{d.URI: edits}}), "\n")
		rest := strings.TrimLeft(lines[at.Line], " \t")
		lines[at.Line] = strings.TrimSuffix(lines[at.Line], rest) + "‸" + rest
		return strings.Join(lines, "\n")
	})
}
