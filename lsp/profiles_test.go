package lsp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.lsp.dev/uri"

	"wattle/internal/editor"
	"wattle/internal/fixture"
)

func resolvedText(d *editor.Document, action editor.Action) string {
	if action.Edit == nil {
		d.Call("codeAction/resolve", action, &action)
	}
	return d.Applied(action.Edit)
}

func diagnosticCodes(d *editor.Document) string {
	var codes []string
	for _, diagnostic := range d.Pull() {
		codes = append(codes, diagnostic.Code)
	}
	return strings.Join(codes, " ")
}

func TestBinaryenWarningsHaveFixes(t *testing.T) {
	const profile = ";; wattle: profile=binaryen\n"
	fixture.Golden(t, "testdata/binaryen-fixes.txtar", func(t *testing.T, c fixture.Case) (out string) {
		d := open(t, modern, profile+c.Text)
		warning := d.Pull()[0]
		out = fmt.Sprintf("%s: %s\n", warning.Code, warning.Message)
		for _, action := range d.Actions(d.Offset(warning.Range.Start), "quickfix") {
			fixed := resolvedText(d, action)
			out += "[" + action.Title + "]\n" + strings.TrimPrefix(fixed, profile)
			wantText(t, diagnosticCodes(open(t, modern, fixed)), "")
		}
		return out
	})
}

func TestConversionsAsActions(t *testing.T) {
	fixture.Golden(t, "testdata/conversions.txtar", func(t *testing.T, c fixture.Case) (out string) {
		text, cursors := fixture.Cursors(c.Text)
		d := open(t, modern, text)
		for _, action := range d.Actions(cursors[0], "quickfix") {
			out += "[" + action.Title + "]\n" + resolvedText(d, action)
		}
		previews := d.Actions(cursors[0], previewKind)
		for n, action := range d.Actions(cursors[0], "refactor.rewrite.optimize") {
			var p preview
			var shown struct{ Text string }
			d.Call("workspace/executeCommand", previews[n].Command, &p)
			d.Call("workspace/textDocumentContent", object{"uri": p.Preview}, &shown)
			wantText(t, shown.Text, resolvedText(d, action))
			out += "[" + action.Title + "] " + p.Title + "\n" + shown.Text
		}
		return out
	})
}

func TestPoppyHover(t *testing.T) {
	fixture.Golden(t, "testdata/poppy-hover.txtar", func(t *testing.T, c fixture.Case) (out string) {
		text, cursors := fixture.Cursors(c.Text)
		d := open(t, modern, text)
		for _, cursor := range cursors {
			var lines []string
			for line := range strings.SplitSeq(d.Hover(d.Position(cursor)), "\n") {
				if strings.Contains(line, "Stack signature") || strings.HasPrefix(line, "Its contents") {
					lines = append(lines, line)
				}
			}
			out += "[" + strings.Join(lines, " ") + "]\n"
		}
		return out
	})
}

func TestAChangeOfProfileTakesEffectAtOnce(t *testing.T) {
	folder := t.TempDir()
	d := editor.Connect(t).Initialize(modern).Open(string(uri.File(filepath.Join(folder, "a.wat"))), "(func (result i32) (i32.eqz (block (unreachable))))")
	wantText(t, diagnosticCodes(d), "missing-operand")

	if err := os.WriteFile(filepath.Join(folder, "wattle.toml"), []byte(`profile = "binaryen"`), 0o600); err != nil {
		t.Fatal(err)
	}
	d.Notify("workspace/didChangeWatchedFiles", object{"changes": []any{}})
	wantText(t, diagnosticCodes(d), "lenient")

	d.Notify("workspace/didChangeConfiguration", object{"settings": object{"wattle": object{"profile": "standard"}}})
	wantText(t, diagnosticCodes(d), "missing-operand")

	d.Replace(0, 0, ";; wattle: profile=poppy\n")
	wantText(t, diagnosticCodes(d), "poppy-operand")
}
