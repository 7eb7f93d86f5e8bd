package lsp_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.lsp.dev/uri"

	"wattle/internal/editor"
	"wattle/internal/fixture"
)

const (
	before = "(module (; 😀 ;) (type $box (struct (field anyref))) ;; kept\r\n  (global anyref (struct.new_default $box)))"
	after  = "(module (; 😀 ;) (type $box (struct (field nullref))) ;; kept\r\n  (global anyref (struct.new_default $box)))"
)

const optimizeKind, previewKind = "refactor.rewrite.optimize.type-refining", "refactor.rewrite.preview"

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestOfferedActions(t *testing.T) {
	fixture.Golden(t, "testdata/actions.txtar", func(t *testing.T, c fixture.Case) (listed string) {
		text, cursors := fixture.Cursors(c.Text)
		d := open(t, modern, text)
		for _, cursor := range cursors {
			var titles []string
			for _, action := range d.Actions(cursor, "quickfix", "refactor.rewrite.optimize", previewKind) {
				titles = append(titles, action.Title)
			}
			listed += "[" + strings.Join(titles, "; ") + "]\n"
		}
		return listed
	})
}

func TestResolveGivesTheEdit(t *testing.T) {
	d := open(t, modern, before)
	actions := d.Actions(1, optimizeKind)
	if len(actions) != 1 || actions[0].Kind != optimizeKind || actions[0].Edit != nil {
		t.Fatalf("got %+v", actions)
	}
	var resolved editor.Action
	d.Call("codeAction/resolve", actions[0], &resolved)
	wantText(t, d.Applied(resolved.Edit), after)

	d.Replace(0, 0, " ")
	wantCode(t, d.Try("codeAction/resolve", actions[0], nil), -32801)
}

func TestClientWithoutResolveGetsTheEdit(t *testing.T) {
	d := open(t, `{"textDocument": {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": [""]}}}}}`, before)
	wantText(t, d.Applied(d.Actions(1, optimizeKind)[0].Edit), after)
}

type preview struct {
	Title, Preview, Diff string
	Apply                editor.Command
}

func TestPreviewThenApply(t *testing.T) {
	d := open(t, modern, before)
	var p preview
	d.Call("workspace/executeCommand", d.Actions(1, previewKind)[0].Command, &p)
	wantText(t, p.Title, "a.wat: type-refining saves 0 bytes, refines 1 field")
	var content struct{ Text string }
	d.Call("workspace/textDocumentContent", object{"uri": p.Preview}, &content)
	wantText(t, content.Text, after)
	if len(d.Messages) > 0 {
		t.Errorf("a preview sent %s", (<-d.Messages).Method)
	}

	var request struct{ Edit editor.WorkspaceEdit }
	d.Call("workspace/executeCommand", p.Apply, nil)
	d.Await("workspace/applyEdit", &request)
	wantText(t, d.Applied(&request.Edit), after)

	// The same version number, with other text.
	d.Notify("textDocument/didClose", object{"textDocument": d.ID()})
	d.Open(d.URI, "\n"+before)
	wantCode(t, d.Try("workspace/executeCommand", p.Apply, nil), -32801)
}

func TestPreviewAsDiffFile(t *testing.T) {
	capabilities := strings.Replace(modern, `"textDocumentContent": {}}`, `"x": 0}, "window": {"showDocument": {"support": true}}`, 1)
	d := open(t, capabilities, before)
	var shown struct{ URI uri.URI }
	d.Call("workspace/executeCommand", d.Actions(1, previewKind)[0].Command, nil)
	d.Await("window/showDocument", &shown)
	if diff, _ := os.ReadFile(shown.URI.FsPath()); !strings.Contains(string(diff), "+(module (; 😀 ;) (type $box (struct (field nullref)))") {
		t.Errorf("got %s", diff)
	}
	d.Notify("exit", nil)
	if err := <-d.Done; err == nil {
		t.Error("exit without shutdown is a failure")
	}
	if _, err := os.Stat(shown.URI.FsPath()); err == nil {
		t.Error("the diff outlived the server")
	}
}
