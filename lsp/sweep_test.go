package lsp_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.lsp.dev/jsonrpc2"
	"pgregory.net/rapid"

	"wattle/internal/editor"
	"wattle/internal/fixture"
)

var (
	placeRequests = strings.Fields(`hover definition declaration typeDefinition implementation references documentHighlight prepareRename rename
		completion signatureHelp selectionRange prepareCallHierarchy prepareTypeHierarchy inlayHint semanticTokens/range codeAction onTypeFormatting`)
	fileRequests = strings.Fields("documentSymbol foldingRange semanticTokens/full semanticTokens/full/delta codeLens diagnostic")
	// followUps take what another request gave.
	followUps = map[string][]string{
		"prepareCallHierarchy": {"callHierarchy/incomingCalls", "callHierarchy/outgoingCalls"},
		"prepareTypeHierarchy": {"typeHierarchy/supertypes", "typeHierarchy/subtypes"},
		"codeLens":             {"codeLens/resolve"},
	}
)

// anyParams suits every request about a place or a file.
func anyParams(d *editor.Document, at editor.Position) object {
	return object{
		"textDocument": d.ID(), "position": at, "positions": []editor.Position{at}, "newName": "$renamed", "previousResultId": "",
		"range":   editor.Range{Start: at, End: editor.Position{Line: at.Line + 40}},
		"context": object{"includeDeclaration": true, "diagnostics": []any{}, "triggerKind": 2, "isRetrigger": false},
	}
}

type failer interface{ Fatalf(string, ...any) }

// sweep sends some requests. The only error that it allows is a rename's refusal.
func sweep(t failer, d *editor.Document, offset int, requests []string) {
	const requestFailed = -32803
	for _, request := range requests {
		var reply json.RawMessage
		err := d.Try("textDocument/"+request, anyParams(d, d.Position(offset)), &reply)
		var items []json.RawMessage
		if followUps[request] != nil {
			_ = json.Unmarshal(reply, &items)
		}
		for _, item := range items {
			for _, method := range followUps[request] {
				var params any = object{"item": item}
				if request == "codeLens" {
					params = item
				}
				err = errors.Join(err, d.Try(method, params, nil))
			}
		}
		if failure, _ := errors.AsType[*jsonrpc2.Error](err); err != nil && (request != "rename" || failure == nil || failure.Code != requestFailed) {
			t.Fatalf("%s: %v, at the cursor in:\n%s‸%s", request, err, d.Text[:offset], d.Text[offset:])
		}
	}
}

func TestEveryRequestAtEveryPosition(t *testing.T) {
	paths, _ := filepath.Glob("testdata/sweep/*")
	if len(paths) == 0 {
		t.Fatal("no files")
	}
	for n, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			e, text := editor.Connect(t).Initialize([]string{rich, utf8Only}[n%2]), ";; wattle: hints.stack\n"+string(data)
			whole := e.Open("file:///whole/"+filepath.Base(path), text)
			sweep(t, whole, 0, fileRequests)
			for offset := range text {
				sweep(t, whole, offset, placeRequests)
				cut := e.Open("file:///cut/"+filepath.Base(path), text[:offset])
				sweep(t, cut, offset, slices.Concat(placeRequests, fileRequests))
			}
		})
	}
}

func TestRequestsAfterEditsEqualThoseAfterOpening(t *testing.T) {
	e := editor.Connect(t).Initialize(rich)
	type tokens struct {
		ResultID string
		Data     []int
		Edits    []struct {
			Start, DeleteCount int
			Data               []int
		}
	}
	fixture.Check(t, func(t *rapid.T) {
		typist := fixture.NewTypist(t)
		d, held := e.Open("file:///edited.wat", typist.Text), tokens{}
		d.Call("textDocument/semanticTokens/full", object{"textDocument": d.ID()}, &held)
		for range rapid.IntRange(1, 4).Draw(t, "edits") {
			edit := typist.Edit(t)
			d.Version, d.Text = d.Version+1, typist.Text
			d.Notify("textDocument/didChange", object{"textDocument": d.ID(), "contentChanges": []object{{"text": d.Text}}})
			fresh := e.Open("file:///fresh.wat", d.Text)
			sweep(t, d, edit.Start, placeRequests)

			var delta, want tokens
			d.Call("textDocument/semanticTokens/full/delta", object{"textDocument": d.ID(), "previousResultId": held.ResultID}, &delta)
			for _, change := range delta.Edits {
				held.Data = slices.Replace(held.Data, change.Start, change.Start+change.DeleteCount, change.Data...)
			}
			held.ResultID = delta.ResultID
			if fresh.Call("textDocument/semanticTokens/full", object{"textDocument": fresh.ID()}, &want); !slices.Equal(want.Data, held.Data) {
				t.Fatalf("the deltas do not add up to the tokens of %q", d.Text)
			}
			if diff := cmp.Diff(usesOfFirstItems(fresh), usesOfFirstItems(d)); diff != "" {
				t.Fatalf("-fresh +edited:\n%s\n%q", diff, d.Text)
			}
		}
	})
}

// usesOfFirstItems returns the counts and the references that the first few lenses stand for.
func usesOfFirstItems(d *editor.Document) (seen []string) {
	var lenses []struct {
		Range editor.Range    `json:"range"`
		Data  json.RawMessage `json:"data,omitempty"`
	}
	d.Call("textDocument/codeLens", object{"textDocument": d.ID()}, &lenses)
	for _, lens := range lenses[:min(len(lenses), 4)] {
		var resolved struct{ Command struct{ Title string } }
		var references json.RawMessage
		d.Call("codeLens/resolve", lens, &resolved)
		d.Call("textDocument/references", anyParams(d, lens.Range.Start), &references)
		seen = append(seen, resolved.Command.Title, strings.ReplaceAll(string(references), d.URI, ""))
	}
	return seen
}
