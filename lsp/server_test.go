package lsp_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.lsp.dev/jsonrpc2"
	"pgregory.net/rapid"

	"wattle/internal/editor"
	"wattle/internal/fixture"
	"wattle/lsp"
)

const modern = `{
	"workspace": {"applyEdit": true, "workspaceEdit": {"documentChanges": true}, "textDocumentContent": {}},
	"textDocument": {
		"diagnostic": {"relatedInformation": true},
		"hover": {"contentFormat": ["markdown"]},
		"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}, "resolveSupport": {"properties": ["edit"]}}}}`

const utf8Only = `{"general": {"positionEncodings": ["utf-8"]}, "textDocument": {"diagnostic": {}}}`

type object = editor.Object

func open(t testing.TB, capabilities, text string) *editor.Document {
	return editor.Connect(t).Initialize(capabilities).Open("file:///a.wat", text)
}

func wantCode(t *testing.T, err error, code jsonrpc2.Code) {
	t.Helper()
	if failure, ok := errors.AsType[*jsonrpc2.Error](err); !ok || failure.Code != code {
		t.Errorf("got %v, want error %d", err, code)
	}
}

func TestLifecycle(t *testing.T) {
	e := editor.Connect(t)
	hover := object{"textDocument": object{"uri": "file:///closed.wat"}, "position": editor.Position{}}
	wantCode(t, e.Try("textDocument/hover", hover, nil), -32002)
	e.Initialize(`{}`)
	wantCode(t, e.Try("initialize", object{"capabilities": object{}}, nil), -32600)
	for _, method := range []string{"no/such", "$/noSuch", "textDocument/documentColor"} {
		wantCode(t, e.Try(method, object{}, nil), -32601)
	}
	wantCode(t, e.Try("textDocument/hover", object{"position": "here"}, nil), -32602)
	e.Notify("no/such", object{})
	e.Notify("textDocument/didChange", object{"textDocument": object{"uri": "file:///closed.wat", "version": 2}})
	e.Call("textDocument/hover", hover, nil)
	e.Call("shutdown", nil, nil)
	wantCode(t, e.Try("textDocument/hover", hover, nil), -32600)
	e.Notify("exit", nil)
	if err := <-e.Done; err != nil {
		t.Error(err)
	}
}

func TestServerStopsWhenItsClientGoes(t *testing.T) {
	e := editor.Connect(t).Initialize(`{}`)
	_ = e.Conn.Close()
	if err := <-e.Done; !errors.Is(err, lsp.ErrNoShutdown) {
		t.Errorf("got %v", err)
	}
}

func TestServerStopsWhenItsClientsProcessEnds(t *testing.T) {
	client := exec.Command(os.Args[0], "-test.list=none")
	if err := client.Start(); err != nil {
		t.Fatal(err)
	}
	e := editor.Connect(t)
	e.Call("initialize", object{"processId": client.Process.Pid, "capabilities": object{}}, nil)
	_ = client.Wait()
	if err := <-e.Done; !errors.Is(err, lsp.ErrNoShutdown) {
		t.Errorf("got %v", err)
	}
}

func TestNoEditsForATextThatHasChanged(t *testing.T) {
	text := "(func $f)\n" + strings.Repeat("(func  (call $f))\n", 20_000)
	for _, request := range []string{"rename", "formatting"} {
		d, err := open(t, modern, text), error(nil)
		params := object{"textDocument": d.ID(), "position": d.Position(7), "newName": "$g", "options": object{"tabSize": 2, "insertSpaces": true}}
		// An edit can lose its race with the request, so the test needs only one to win.
		for tries := 0; err == nil && tries < 20; tries++ {
			done := make(chan error, 1)
			go func() { done <- d.Try("textDocument/"+request, params, nil) }()
			for len(done) == 0 {
				d.Replace(8, 8, " ")
			}
			err = <-done
		}
		wantCode(t, err, -32801)
	}
}

func TestCancellation(t *testing.T) {
	e := editor.Connect(t).Initialize(modern)
	text := strings.Repeat("(func (drop (i32.const 1)))\n", 200_000)
	// A cancellation can lose its race with the request, so the test needs only one to win.
	for id := 2; id < 20; id++ {
		d, done := e.Open("file:///a.wat", text), make(chan error)
		go func() { done <- d.Try("textDocument/diagnostic", object{"textDocument": d.ID()}, nil) }()
		for waiting := true; waiting; {
			select {
			case err := <-done:
				if waiting = false; err != nil {
					wantCode(t, err, -32800)
					if got := d.Pull(); len(got) != 0 {
						t.Errorf("after a cancellation: %v", got)
					}
					return
				}
			default:
				e.Notify("$/cancelRequest", object{"id": id})
			}
		}
	}
	t.Error("no request was cancelled")
}

func TestPushedDiagnostics(t *testing.T) {
	d := open(t, `{}`, `(func (; 😀 ;) (result i32) (f32.const 1))`)
	want := editor.Range{Start: editor.Position{Character: 29}, End: editor.Position{Character: 40}}
	if got := d.Pushed(); len(got) != 1 || got[0].Range != want || got[0].Code != "type-mismatch" || got[0].RelatedInformation != nil {
		t.Errorf("got %+v", got)
	}
	at := strings.Index(d.Text, "f32")
	if d.Replace(at, at+1, "i"); len(d.Pushed()) != 0 {
		t.Error("the error outlived its fix")
	}
	d.Version++
	d.Notify("textDocument/didChange", object{"textDocument": d.ID(), "contentChanges": []object{{"text": "(func) (func nope)"}}})
	if got := d.Pushed(); len(got) != 1 || got[0].Code != "unknown-instruction" {
		t.Errorf("after replacing the whole text: %+v", got)
	}
	d.Notify("textDocument/didClose", object{"textDocument": d.ID()})
	if d.Version = 0; len(d.Pushed()) != 0 {
		t.Error("closing must clear the diagnostics")
	}
}

func TestHeaderEditInLargeFileReportsTheEditedFieldFirst(t *testing.T) {
	d := open(t, `{}`, "(func $f )\n"+strings.Repeat("(func (drop (i32.const 1)))\n", 50_000)+"(func (call $f))")
	d.Pushed()
	d.Replace(9, 9, "(result i32)")
	if early, settled := d.Pushed(), d.Pushed(); len(early) != 1 || len(settled) != 2 {
		t.Errorf("got %v, and then %v", early, settled)
	}
}

func TestHover(t *testing.T) {
	fixture.Golden(t, "testdata/hover.txtar", func(t *testing.T, c fixture.Case) string {
		text, cursors := fixture.Cursors(c.Text)
		capabilities := modern
		if len(c.Flags) > 0 {
			capabilities = `{}`
		}
		d := open(t, capabilities, text)
		var hovers []string
		for _, cursor := range cursors {
			hovers = append(hovers, d.Hover(d.Position(cursor))+"\n")
		}
		return strings.Join(hovers, "==========\n")
	})
}

func TestEditsEqualFreshOpen(t *testing.T) {
	editors := []*editor.Editor{editor.Connect(t).Initialize(modern), editor.Connect(t).Initialize(utf8Only)}
	observe := func(d *editor.Document) (seen []string) {
		seen = append(seen, fmt.Sprint(d.Pull()))
		for _, landmark := range []string{"(field ", "(array ", "struct.get "} {
			for _, at := range []int{strings.Index(d.Text, landmark), strings.LastIndex(d.Text, landmark)} {
				seen = append(seen, strings.ReplaceAll(d.Hover(d.Position(at+1)), d.URI, ""))
			}
		}
		return seen
	}
	fixture.Check(t, func(t *rapid.T) {
		typist, e := fixture.NewTypist(t), rapid.SampledFrom(editors).Draw(t, "encoding")
		d := e.Open("file:///edited.wat", typist.Text)
		for range rapid.IntRange(1, 15).Draw(t, "edits") {
			edit := typist.Edit(t)
			// A position cannot lie inside a line break, so take the whole of one that the edit cuts.
			if edit.Start > 0 && strings.HasPrefix(d.Text[edit.Start-1:], "\r\n") {
				edit.Start, edit.Text = edit.Start-1, "\r"+edit.Text
			}
			if edit.End > 0 && strings.HasPrefix(d.Text[edit.End-1:], "\r\n") {
				edit.End, edit.Text = edit.End+1, edit.Text+"\n"
			}
			d.Replace(edit.Start, edit.End, edit.Text)
			if diff := cmp.Diff(observe(e.Open("file:///fresh.wat", typist.Text)), observe(d)); diff != "" {
				t.Fatalf("-fresh +edited:\n%s\n%q", diff, typist.Text)
			}
		}
	})
}
