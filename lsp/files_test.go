package lsp_test

import (
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"wattle/internal/editor"
)

func formatted(d *editor.Document) string {
	var edits []editor.TextEdit
	d.Call("textDocument/formatting", object{"textDocument": d.ID(), "options": object{"tabSize": 2, "insertSpaces": true}}, &edits)
	return d.Applied(&editor.WorkspaceEdit{Changes: map[string][]editor.TextEdit{d.URI: edits}})
}

func TestFormattingKeepsAByteOrderMark(t *testing.T) {
	const want = "\uFEFF(module\r\n  (func))\r\n"
	for _, capabilities := range []string{modern, utf8Only} {
		d := open(t, capabilities, "\uFEFF(module\r\n(func))\r\n")
		if got := formatted(d); got != want {
			t.Errorf("after opening: %q", got)
		}
		d.Replace(0, len(d.Text), "\uFEFF  (module\r\n(func))")
		if got := formatted(d); got != want {
			t.Errorf("after replacing everything: %q", got)
		}
	}
}

func TestNoEditsAfterAChangeThatCannotBeApplied(t *testing.T) {
	d := open(t, modern, "(module\n(func))\n")
	beforeStart := editor.Range{Start: editor.Position{Line: -1}}
	d.Notify("textDocument/didChange", object{"textDocument": d.ID(), "contentChanges": []object{{"range": beforeStart, "text": ";;"}}})
	if got := formatted(d); got != d.Text {
		t.Fatalf("a text that the editor no longer has was formatted: %q", got)
	}
	var shown struct{ Message string }
	if d.Await("window/showMessage", &shown); !strings.Contains(shown.Message, d.URI) {
		t.Errorf("the message is %q", shown.Message)
	}
	if again := d.Open(d.URI, d.Text); formatted(again) == d.Text {
		t.Error("opening the file again did not help")
	}
}

func TestOpeningReadsOnPastHalfASurrogatePair(t *testing.T) {
	d := open(t, modern, "")
	d.Notify("textDocument/didOpen", jsonrpc2.RawMessage(`{"textDocument": {"uri": "`+d.URI+`", "version": 1, "text": "(module ;; \ud800 \"\n(func))"}}`))
	d.Text = "(module ;; \uFFFD \"\n(func))"
	if got, want := formatted(d), "(module ;; \uFFFD \"\n  (func))\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
