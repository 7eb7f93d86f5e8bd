package lsp_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	old "github.com/sourcegraph/go-lsp"

	"wattle/internal/editor"
)

// encoded is for the types whose tags only encoding/json accepts.
func encoded(params any) json.RawMessage {
	data, _ := json.Marshal(params)
	return data
}

// TestOldClient uses only the types of another library, which knows an early protocol, and declares no capability.
func TestOldClient(t *testing.T) {
	const text = `(type $box (struct (field $v anyref)))
(global $g anyref (struct.new $box (ref.i31 (i32.const 1))))
(func $f (param $x i32) (result i32)
  (local.get $x))
(func (result i32) (f32.const 1))`
	e, id := editor.Connect(t), old.TextDocumentIdentifier{URI: "file:///a.wat"}
	at := func(line, character int) old.TextDocumentPositionParams {
		return old.TextDocumentPositionParams{TextDocument: id, Position: old.Position{Line: line, Character: character}}
	}
	applied := func(edit old.WorkspaceEdit) string {
		lines := strings.Split(text, "\n")
		for _, change := range slices.Backward(edit.Changes[string(id.URI)]) {
			line := &lines[change.Range.Start.Line]
			*line = (*line)[:change.Range.Start.Character] + change.NewText + (*line)[change.Range.End.Character:]
		}
		return strings.Join(lines, "\n")
	}

	var initialized old.InitializeResult
	e.Call("initialize", encoded(old.InitializeParams{RootURI: "file:///"}), &initialized)
	if c := initialized.Capabilities; !c.HoverProvider || !c.RenameProvider || !c.DefinitionProvider || !c.CodeActionProvider || c.CompletionProvider == nil {
		t.Fatalf("a provider is missing from %+v", c)
	}
	e.Notify("initialized", old.None{})
	e.Notify("textDocument/didOpen", old.DidOpenTextDocumentParams{TextDocument: old.TextDocumentItem{URI: id.URI, LanguageID: "wat", Version: 1, Text: text}})

	var published old.PublishDiagnosticsParams
	e.Await("textDocument/publishDiagnostics", &published)
	if !slices.ContainsFunc(published.Diagnostics, func(d old.Diagnostic) bool { return d.Code == "type-mismatch" && d.Range.Start.Line == 4 }) {
		t.Errorf("diagnostics: %+v", published)
	}

	var hover old.Hover
	if e.Call("textDocument/hover", at(3, 5), &hover); len(hover.Contents) != 1 || !strings.Contains(hover.Contents[0].Value, "Here [] -> [i32]") {
		t.Errorf("hover: %+v", hover)
	}

	var list old.CompletionList
	e.Call("textDocument/completion", old.CompletionParams{TextDocumentPositionParams: at(4, 5)}, &list)
	if len(list.Items) != 1 || list.Items[0].TextEdit.NewText != "func" || list.Items[0].InsertTextFormat == old.ITFSnippet {
		t.Errorf("completion: %+v", list)
	}

	var help old.SignatureHelp
	if e.Call("textDocument/signatureHelp", at(1, 35), &help); len(help.Signatures) != 1 || help.Signatures[0].Parameters[0].Label != "(param $v anyref)" {
		t.Errorf("signature help: %+v", help)
	}

	var symbols []old.SymbolInformation
	if e.Call("textDocument/documentSymbol", old.DocumentSymbolParams{TextDocument: id}, &symbols); len(symbols) != 5 || symbols[1].ContainerName != "$box" {
		t.Errorf("symbols: %+v", symbols)
	}

	var edit old.WorkspaceEdit
	e.Call("textDocument/rename", old.RenameParams{TextDocument: id, Position: at(3, 14).Position, NewName: "n"}, &edit)
	if got := applied(edit); got != strings.ReplaceAll(text, "$x", "$n") {
		t.Errorf("rename:\n%s", got)
	}

	mistake := old.Range{Start: at(4, 20).Position, End: at(4, 21).Position}
	e.Notify("textDocument/didChange", encoded(old.DidChangeTextDocumentParams{
		TextDocument:   old.VersionedTextDocumentIdentifier{TextDocumentIdentifier: id, Version: 2},
		ContentChanges: []old.TextDocumentContentChangeEvent{{Range: &mistake, Text: "i"}},
	}))
	var commands []old.Command
	field := old.Range{Start: at(0, 30).Position, End: at(0, 30).Position}
	e.Call("textDocument/codeAction", old.CodeActionParams{TextDocument: id, Range: field, Context: old.CodeActionContext{Diagnostics: []old.Diagnostic{}}}, &commands)
	n := slices.IndexFunc(commands, func(c old.Command) bool {
		return c.Command == "wattle.applyPass" && c.Arguments[0].(map[string]any)["pass"] == "type-refining"
	})
	if n < 0 {
		t.Fatalf("actions: %+v", commands)
	}
	var refined old.WorkspaceEdit
	e.Call("workspace/executeCommand", old.ExecuteCommandParams{Command: commands[n].Command, Arguments: commands[n].Arguments}, &refined)
	if got := applied(refined); !strings.Contains(got, "(field $v (ref i31))") {
		t.Errorf("type-refining:\n%s", got)
	}

	for len(e.Messages) > 0 {
		if message := <-e.Messages; message.Method != "textDocument/publishDiagnostics" {
			t.Errorf("the server sent %s, which the client did not declare", message.Method)
		}
	}
}

func TestEveryClientHearsOfEveryProvider(t *testing.T) {
	providers := func(capabilities string) (names []string) {
		var result struct{ Capabilities map[string]any }
		editor.Connect(t).Call("initialize", object{"capabilities": json.RawMessage(capabilities)}, &result)
		return slices.Sorted(maps.Keys(result.Capabilities))
	}
	if least := providers(`{}`); !slices.Equal(least, providers(rich)) || !slices.Equal(least, providers(modern)) || !slices.Contains(least, "inlayHintProvider") {
		t.Errorf("a client with no capabilities hears of %v", least)
	}
}
