package lsp_test

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"wattle/internal/editor"
	"wattle/internal/suite"
)

var ownServer = []string{"../bin/wattle", "lsp"}

// spawn starts the built command, so that a benchmark pays for real pipes.
func spawn(b *testing.B, capabilities string) *editor.Editor {
	return spawnServer(b, capabilities, ownServer...)
}

func spawnServer(b *testing.B, capabilities string, command ...string) *editor.Editor {
	server := exec.CommandContext(b.Context(), command[0], command[1:]...)
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = server.Wait() })
	return editor.Attach(b, struct {
		io.Reader
		io.WriteCloser
	}{out, in}).Initialize(capabilities)
}

func BenchmarkEditor(b *testing.B) {
	suite.BenchTexts(b, func(b *testing.B, data []byte) {
		text, e := string(data), spawn(b, `{}`)
		measure := func(name string, count int, step func()) { b.ReportMetric(median(count, step), name+"-ms") }
		var d *editor.Document
		measure("open", 1, func() {
			d = e.Open("file:///bench.wat", text)
			if found := d.Pushed(); len(found) > 0 {
				b.Fatal(found[0].Message)
			}
		})
		body := d.Position(len(text)/2 + strings.Index(text[len(text)/2:], "local.get"))
		field := d.Position(strings.Index(text, "(field (ref") + 1)
		typeAndUndo := func(keys string) {
			d.Change(editor.Range{Start: body, End: body}, keys)
			d.Pushed()
			d.Change(editor.Range{Start: body, End: editor.Position{Line: body.Line, Character: body.Character + len(keys)}}, "")
			d.Pushed()
		}
		for name, keys := range map[string]string{"letter": "x", "paren": "(", "quote": `"`, "comment": "(;"} {
			measure("two-keys-"+name, 101, func() { typeAndUndo(keys) })
		}
		measure("first-hover", 1, func() { d.Hover(field) })
		measure("hover", 101, func() { d.Hover(field) })
		measure("two-keys-and-hover", 21, func() { typeAndUndo("x"); d.Hover(field) })
		b.ReportMetric(0, "ns/op")
	})
}

// BenchmarkRequests times each request in a function that it adds to a module, so that only the size
// of the file varies: the first time, again, and after a keystroke. WATTLE_PEER names another server to time.
func BenchmarkRequests(b *testing.B) {
	const added = `
(type $bench.box (sub (struct (field $value (mut anyref)) (field $count i32))))
(func $bench.make (param $n i32) (result (ref $bench.box))
  (local $box (ref $bench.box))
  (local.set $box (struct.new $bench.box (ref.null any) (local.get $n)))
  (drop (call $bench.make (i32.add (local.get $n) (i32.const 1))))
  (struct.set $bench.box $value (local.get $box) (local.get $box))
  (local.get $box))
)`
	const callee, instruction, boxType = "$bench.make (i32", "i32.add", "$bench.box (ref.null"
	requests := []struct{ name, at string }{
		{"hover:instruction", instruction}, {"hover:name", callee}, {"hover:type", boxType}, {"hover:field", "$value (local"},
		{"definition", callee}, {"typeDefinition", "$box (struct"}, {"implementation", boxType}, {"references", callee}, {"documentHighlight", callee},
		{"prepareRename", callee}, {"rename", callee}, {"prepareCallHierarchy", callee}, {"prepareTypeHierarchy", boxType}, {"selectionRange", callee},
		{"completion:instruction", instruction}, {"completion:name", "make (i32"}, {"signatureHelp", "(i32.const 1)"},
		{"inlayHint", "(local $box"}, {"semanticTokens/range", "(local $box"},
		{"semanticTokens/full", ""}, {"documentSymbol", ""}, {"foldingRange", ""}, {"codeLens", ""},
	}
	command := ownServer
	if peer := os.Getenv("WATTLE_PEER"); peer != "" {
		command = strings.Fields(peer)
	}
	suite.BenchTexts(b, func(b *testing.B, data []byte) {
		module := string(data[:bytes.LastIndexByte(data, ')')])
		d := spawnServer(b, rich, command...).Open("file:///bench.wat", module+added)
		d.Pull()
		at := func(landmark string) editor.Position {
			return d.Position(len(module) + strings.Index(added, landmark) + 1)
		}
		typed := at("(local.get $box))\n)")
		typed.Character--
		for _, request := range requests {
			method, _, _ := strings.Cut(request.name, ":")
			params := anyParams(d, at(request.at))
			params["range"] = editor.Range{Start: at(request.at), End: typed}
			ask := func() { d.Call("textDocument/"+method, params, nil) }
			count := 21
			if request.at == "" {
				count = 3
			}
			var err error
			first := median(1, func() { err = d.Try("textDocument/"+method, params, nil) })
			if err != nil && command[0] != ownServer[0] {
				continue // a peer may lack it
			}
			b.ReportMetric(first, request.name+"-first-ms")
			b.ReportMetric(median(count, ask), request.name+"-ms")
			b.ReportMetric(median(count, func() { d.Change(editor.Range{Start: typed, End: typed}, " "); ask() }), request.name+"-typing-ms")
		}
		b.ReportMetric(0, "ns/op")
	})
}

// median returns that of the times that a step takes, in milliseconds.
func median(count int, step func()) float64 {
	times := make([]time.Duration, count)
	for i := range times {
		start := time.Now()
		step()
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return times[count/2].Seconds() * 1000
}
