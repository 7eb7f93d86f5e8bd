package lsp_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"wattle/internal/editor"
	"wattle/internal/suite"
)

// spawn starts the built command, so that a benchmark pays for real pipes.
func spawn(b *testing.B, capabilities string) *editor.Editor {
	server := exec.CommandContext(b.Context(), "../bin/wattle", "lsp")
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
	paths, _ := filepath.Glob(filepath.Join(suite.Path(b, suite.ModulesVariable), "*.wat"))
	for _, path := range paths {
		b.Run(filepath.Base(path), func(b *testing.B) {
			data, err := os.ReadFile(path)
			if err != nil {
				b.Fatal(err)
			}
			text, e := string(data), spawn(b, `{}`)
			measure := func(name string, count int, step func()) {
				times := make([]time.Duration, count)
				for i := range times {
					start := time.Now()
					step()
					times[i] = time.Since(start)
				}
				slices.Sort(times)
				b.ReportMetric(times[count/2].Seconds()*1000, name+"-ms")
			}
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
}
