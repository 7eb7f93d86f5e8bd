package lsp_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/uri"

	"wattle/internal/editor"
	"wattle/internal/fixture"
)

var refactorKinds = []string{"refactor.rewrite.text", "refactor.extract", "refactor.inline"}

// Each case shows the lines that each action changes. With the flag select, its cursors are the ends of a selection.
func TestRefactorings(t *testing.T) {
	fixture.Golden(t, "testdata/refactor-*.txtar", func(t *testing.T, c fixture.Case) (shown string) {
		d, cursors := openCase(t, modern, c)
		size, context := 1, object{"diagnostics": []any{}, "only": refactorKinds}
		if slices.Contains(c.Flags, "select") {
			size = 2
		}
		if slices.Contains(c.Flags, "fix") {
			context = object{"diagnostics": []object{{"range": editor.Range{}, "message": "", "code": "needless-mut"}}, "only": []string{"quickfix"}}
		}
		for ends := range slices.Chunk(cursors, size) {
			var actions []editor.Action
			at := editor.Range{Start: d.Position(ends[0]), End: d.Position(ends[size-1])}
			if d.Call("textDocument/codeAction", object{"textDocument": d.ID(), "range": at, "context": context}, &actions); len(actions) == 0 {
				shown += "# nothing\n"
			}
			for _, action := range actions {
				if err := d.Try("codeAction/resolve", action, &action); err != nil {
					shown += "# " + action.Title + ": " + err.Error() + "\n"
					continue
				}
				after := d.Applied(action.Edit)
				if shown += "# " + action.Title + "\n" + changedLines(d.Text, after); !slices.Equal(comments(d.Text), comments(after)) {
					t.Errorf("%s changes the comments:\n%s", action.Title, after)
				}
			}
		}
		return shown
	})
}

// changedLines returns the new text without the lines that it starts and ends with, as the old one does.
func changedLines(before, after string) string {
	old, lines := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	for len(old) > 0 && len(lines) > 1 && old[0] == lines[0] {
		old, lines = old[1:], lines[1:]
	}
	for len(old) > 0 && len(lines) > 1 && old[len(old)-1] == lines[len(lines)-1] {
		old, lines = old[:len(old)-1], lines[:len(lines)-1]
	}
	return strings.Join(lines, "")
}

func TestRefactoringReachesEveryClient(t *testing.T) {
	const text, want = "(func (param i32 i64))", "(func (param i32) (param i64))"
	d := open(t, `{"textDocument": {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": [""]}}}}}`, text)
	wantText(t, d.Applied(d.Actions(8, refactorKinds...)[0].Edit), want)

	d = open(t, `{"workspace": {"applyEdit": true}}`, text)
	var commands []editor.Command
	var request struct{ Edit editor.WorkspaceEdit }
	at := editor.Range{Start: d.Position(8), End: d.Position(8)}
	d.Call("textDocument/codeAction", object{"textDocument": d.ID(), "range": at, "context": object{"diagnostics": []any{}, "only": refactorKinds}}, &commands)
	d.Call("workspace/executeCommand", commands[0], nil)
	d.Await("workspace/applyEdit", &request)
	wantText(t, d.Applied(&request.Edit), want)

	d.Replace(0, 0, " ")
	wantCode(t, d.Try("workspace/executeCommand", commands[0], nil), -32801)
}

func TestControlFlowGraph(t *testing.T) {
	capabilities := strings.Replace(modern, `"workspace"`, `"window": {"showDocument": {"support": true}}, "workspace"`, 1)
	fixture.Golden(t, "testdata/graph.txtar", func(t *testing.T, c fixture.Case) string {
		d, cursors := openCase(t, capabilities, c)
		var reply struct{ Dot string }
		var shown struct{ URI uri.URI }
		d.Call("workspace/executeCommand", d.Actions(cursors[0], "refactor.graph")[0].Command, &reply)
		d.Await("window/showDocument", &shown)
		opened, _ := os.ReadFile(shown.URI.FsPath())
		wantText(t, string(opened), reply.Dot)
		d.Call("shutdown", nil, nil)
		d.Notify("exit", nil)
		if err := <-d.Done; err != nil {
			t.Error(err)
		}
		return reply.Dot
	})
}
