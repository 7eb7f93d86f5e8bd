// Package editor is a small LSP client for tests and benchmarks. It has its own
// protocol types and position arithmetic, so that it checks the server's.
package editor

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"go.lsp.dev/jsonrpc2"

	"wattle/lsp"
)

// Object is a JSON object.
type Object = map[string]any

// Message is a notification or request from the server.
type Message struct {
	Method string
	Params json.RawMessage
}

// Editor is a session with a server.
type Editor struct {
	Conn     jsonrpc2.Conn
	Messages chan Message
	Done     chan error // the result of the server, once it has stopped
	UTF8     bool
	t        testing.TB
}

// Connect starts a server in this process, and does not initialize it.
func Connect(t testing.TB) *Editor {
	ours, theirs := net.Pipe()
	e := Attach(t, ours)
	go func() { e.Done <- lsp.Serve(context.Background(), theirs, "test", slog.Default()) }()
	return e
}

// Attach talks to the server at the other end of stream.
func Attach(t testing.TB, stream io.ReadWriteCloser) *Editor {
	e := &Editor{Conn: jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(stream)), Messages: make(chan Message, 10000), Done: make(chan error, 1), t: t}
	e.Conn.Go(context.Background(), func(_ context.Context, req *jsonrpc2.Request) (any, error) {
		e.Messages <- Message{strings.Clone(req.Method()), append([]byte(nil), req.Params()...)}
		if req.IsCall() {
			return Object{"applied": true, "success": true}, nil
		}
		return nil, nil
	})
	t.Cleanup(func() { _ = stream.Close() })
	return e
}

// Initialize declares the client's capabilities, given as JSON.
func (e *Editor) Initialize(capabilities string) *Editor {
	var result struct {
		Capabilities struct{ PositionEncoding string }
	}
	e.Call("initialize", Object{"capabilities": json.RawMessage(capabilities)}, &result)
	e.Notify("initialized", Object{})
	e.UTF8 = result.Capabilities.PositionEncoding == "utf-8"
	return e
}

// Try sends a request, and returns its error.
func (e *Editor) Try(method string, params, result any) error {
	var reply jsonrpc2.RawMessage
	if _, err := e.Conn.Call(context.Background(), method, params, &reply); err != nil || result == nil || len(reply) == 0 {
		return err
	}
	return json.Unmarshal(reply, result)
}

// Call sends a request that must succeed.
func (e *Editor) Call(method string, params, result any) {
	e.t.Helper()
	if err := e.Try(method, params, result); err != nil {
		e.t.Fatalf("%s: %v", method, err)
	}
}

// Notify sends a notification.
func (e *Editor) Notify(method string, params any) {
	e.t.Helper()
	if err := e.Conn.Notify(context.Background(), method, params); err != nil {
		e.t.Fatalf("%s: %v", method, err)
	}
}

// Await returns the parameters of the next message with a method.
func (e *Editor) Await(method string, params any) {
	e.t.Helper()
	for message := range e.Messages {
		if message.Method == method {
			if err := json.Unmarshal(message.Params, params); err != nil {
				e.t.Fatal(err)
			}
			return
		}
	}
}

// Position is a place in a document.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// Range is a part of a document.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Document is an open document.
type Document struct {
	*Editor
	URI     string
	Text    string
	Version int
}

// Open opens a document.
func (e *Editor) Open(uri, text string) *Document {
	e.Notify("textDocument/didOpen", Object{"textDocument": Object{"uri": uri, "languageId": "wat", "version": 1, "text": text}})
	return &Document{e, uri, text, 1}
}

// ID identifies the document in a request.
func (d *Document) ID() Object { return Object{"uri": d.URI, "version": d.Version} }

// Position converts a byte offset.
func (d *Document) Position(offset int) Position {
	before := strings.ReplaceAll(d.Text[:offset], "\r\n", "\n")
	last := before[strings.LastIndexAny(before, "\r\n")+1:]
	position := Position{strings.Count(before, "\n") + strings.Count(before, "\r"), len(last)}
	if !d.UTF8 {
		position.Character = len(utf16.Encode([]rune(last)))
	}
	return position
}

// Offset converts a position that lies in the text.
func (d *Document) Offset(position Position) int {
	for offset := range d.Text {
		if d.Position(offset) == position && (offset == 0 || !strings.HasPrefix(d.Text[offset-1:], "\r\n")) {
			return offset
		}
	}
	return len(d.Text)
}

// Replace edits the text between two byte offsets.
func (d *Document) Replace(start, end int, text string) {
	d.Change(Range{d.Position(start), d.Position(end)}, text)
	d.Text = d.Text[:start] + text + d.Text[end:]
}

// Change tells the server of an edit, and leaves Text as it is.
func (d *Document) Change(r Range, text string) {
	d.Version++
	d.Notify("textDocument/didChange", Object{"textDocument": d.ID(), "contentChanges": []Object{{"range": r, "text": text}}})
}

// Diagnostic is what the server reports.
type Diagnostic struct {
	Range              Range
	Code, Message      string
	Severity           int
	Tags               []int
	RelatedInformation []struct {
		Location struct{ Range Range }
		Message  string
	}
}

// Pull asks for the diagnostics.
func (d *Document) Pull() []Diagnostic {
	var report struct{ Items []Diagnostic }
	d.Call("textDocument/diagnostic", Object{"textDocument": d.ID()}, &report)
	return report.Items
}

// Pushed waits for the next diagnostics of the current version.
func (d *Document) Pushed() []Diagnostic {
	for {
		var report struct {
			URI         string
			Version     int
			Diagnostics []Diagnostic
		}
		if d.Await("textDocument/publishDiagnostics", &report); report.URI == d.URI && report.Version == d.Version {
			return report.Diagnostics
		}
	}
}

// Hover returns the text of the hover at a position, or "".
func (d *Document) Hover(at Position) string {
	var hover struct{ Contents json.RawMessage }
	d.Call("textDocument/hover", Object{"textDocument": d.ID(), "position": at}, &hover)
	var contents struct{ Value string }
	_ = json.Unmarshal(bytes.Trim(hover.Contents, "[]"), &contents) // the protocol's first form is a list
	return contents.Value
}

// Command is a command for the server to run.
type Command struct {
	Command   string `json:"command"`
	Arguments []any  `json:"arguments"`
}

// Action is a code action.
type Action struct {
	Title   string         `json:"title"`
	Kind    string         `json:"kind"`
	Command *Command       `json:"command,omitempty"`
	Data    any            `json:"data,omitempty"`
	Edit    *WorkspaceEdit `json:"edit,omitempty"`
}

// Actions lists the code actions at an offset.
func (d *Document) Actions(offset int, only ...string) (actions []Action) {
	at := d.Position(offset)
	context := Object{"diagnostics": []any{}, "only": append([]string{}, only...)}
	d.Call("textDocument/codeAction", Object{"textDocument": d.ID(), "range": Range{at, at}, "context": context}, &actions)
	return actions
}

// TextEdit replaces a range.
type TextEdit struct {
	Range   Range
	NewText string
}

// WorkspaceEdit holds edits in either of the protocol's forms.
type WorkspaceEdit struct {
	Changes         map[string][]TextEdit
	DocumentChanges []struct {
		TextDocument struct{ Version int }
		Edits        []TextEdit
	}
}

// Applied returns the text after an edit.
func (d *Document) Applied(edit *WorkspaceEdit) string {
	d.t.Helper()
	edits := edit.Changes[d.URI]
	for _, change := range edit.DocumentChanges {
		if edits = change.Edits; change.TextDocument.Version != d.Version {
			d.t.Fatalf("the edit is for version %d, not %d", change.TextDocument.Version, d.Version)
		}
	}
	text := d.Text
	for _, edit := range slices.Backward(edits) {
		text = text[:d.Offset(edit.Range.Start)] + edit.NewText + text[d.Offset(edit.Range.End):]
	}
	return text
}
