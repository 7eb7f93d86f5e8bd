//go:build linux

package lsp_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"

	"wattle/internal/editor"
	"wattle/internal/suite"
)

var peerPatience = flag.Duration("patience", 30*time.Second, "how long wat_server gets for one answer")

// probed is the function that is typed in and asked about. It is added to each module, so that only what is around it varies.
const probed = `
  (type $bench.box (sub (struct (field $value (mut anyref)) (field $count i32))))
  (func $bench.make (param $n i32) (result (ref $bench.box))
    (local $box (ref $bench.box))%s
    (local.set $box (struct.new $bench.box (ref.null any) (local.get $n)))
    (drop (call $bench.make (i32.add (local.get $n) (i32.const 1))))
    (struct.set $bench.box $value (local.get $box) (local.get $box))
    nop (local.get $box))
)`

// Landmarks in probed.
const inBody, onCallee, onInstruction, onType, onField = "op (local", "bench.make (i32", "32.add (local.get $n) (i32.const 1)", "bench.box (ref.null", "value (local"

// synthetic returns a GC module of about some size, with a type for every five functions.
func synthetic(size int) string {
	var types, functions strings.Builder
	for n := 0; types.Len()+functions.Len() < size; n++ {
		if n%5 == 0 {
			fmt.Fprintf(&types, "    (type $t%d (sub (struct (field $next (mut anyref)) (field $n i32))))\n", n/5)
		}
		fmt.Fprintf(&functions, "  (func $f%d (export \"f%[1]d\") (param $n i32) (result i32)\n    (local $t (ref $t%d))\n", n, n/5)
		for step := range 4 {
			fmt.Fprintf(&functions, `    (local.set $t (struct.new $t%d (ref.i31 (local.get $n)) (i32.const %d)))
    (if (ref.is_null (struct.get $t%[1]d $next (local.get $t)))
      (then (local.set $n (call $f%[3]d (struct.get $t%[1]d $n (local.get $t))))))
`, n/5, step, n/(step+2))
		}
		functions.WriteString("    (local.get $n))\n")
	}
	return "(module\n  (rec\n" + types.String() + "  )\n" + functions.String() + ")"
}

// BenchmarkServer drives Wattle and wat_server over standard input and output, and prints a table for each text.
// Made-up modules get every row, and the outside ones the first few.
func BenchmarkServer(b *testing.B) {
	const statement = "\n  (local.set $n (i32.mul (local.get $n) (i32.const 3)))"
	for _, made := range []struct {
		name           string
		module, inside int
	}{{"50KB", 50e3, 0}, {"50MB", 50e6, 0}, {"5MB-function", 50e3, 5e6}} {
		b.Run(made.name, func(b *testing.B) {
			compare(b, synthetic(made.module), strings.Repeat(statement, made.inside/len(statement)), (*session).typing, (*session).requests)
		})
	}
	suite.EachText(b, func(b *testing.B, text string) { compare(b, text, "") })
}

func compare(b *testing.B, module, filler string, more ...func(*session)) {
	own := &session{b: b, command: []string{"../bin/wattle", "lsp"}, patience: time.Minute}
	peer := &session{b: b, command: []string{"wat_server"}, patience: *peerPatience, isPeer: true}
	module = module[:strings.LastIndexByte(module, ')')]
	for _, s := range []*session{own, peer} {
		s.text, s.probedAt, s.rows = module+fmt.Sprintf(probed, filler), len(module), map[string][]float64{}
		defer s.stop()
	}
	for b.Loop() {
		own.open()
		peer.open()
	}
	for _, s := range []*session{own, peer} {
		for _, part := range slices.Concat([]func(*session){(*session).basics}, more) {
			part(s)
		}
		if s.stop(); s == own && s.failure != nil {
			b.Fatal(s.failure)
		}
	}
	fmt.Printf("\n%-40s%9s%9s%9s%12s%9s%9s\n", fmt.Sprintf("%s, %.2f MB", filepath.Base(b.Name()), float64(len(own.text))/1e6), "wattle", "p99", "first", "wat_server", "p99", "ratio")
	for _, name := range own.order {
		line := fmt.Sprintf("%-40s%9.2f%9.2f%9.2f", name, own.percentile(name, 50), own.percentile(name, 99), own.rows[name][0])
		if peer.rows[name] != nil {
			line += fmt.Sprintf("%12.2f%9.2f%9.1f", peer.percentile(name, 50), peer.percentile(name, 99), peer.percentile(name, 50)/own.percentile(name, 50))
		}
		fmt.Println(line)
	}
	if b.ReportMetric(0, "ns/op"); peer.failure != nil {
		fmt.Println("wat_server has no more rows:", peer.failure)
	}
}

// session is a server with one text open, and what has been measured of it. After a failure it measures nothing.
type session struct {
	*editor.Document
	b        *testing.B
	command  []string
	patience time.Duration // for one answer; it is four times that for all
	spent    time.Duration
	isPeer   bool
	process  *exec.Cmd
	text     string
	probedAt int
	failure  error
	rows     map[string][]float64
	order    []string
}

func (s *session) record(name string, value float64) {
	if s.failure != nil {
		return
	}
	if s.rows[name] == nil {
		s.order = append(s.order, name)
	}
	s.rows[name] = append(s.rows[name], value)
}

// percentile leaves out the first of several samples, which may build an index.
func (s *session) percentile(name string, percent int) float64 {
	samples := s.rows[name][min(len(s.rows[name])-1, 1):]
	return slices.Sorted(slices.Values(samples))[(len(samples)*percent-1)/100]
}

// time records how long a step takes, unless the server refuses it. One that takes too long is stopped.
func (s *session) time(name string, step func() error) {
	if s.failure != nil {
		return
	}
	start, stopped := time.Now(), make(chan error, 1)
	watch := time.AfterFunc(s.patience, func() {
		stopped <- fmt.Errorf("it was stopped after %v of %q, with a peak of %.0f MB", s.patience, name, s.memory("VmHWM")/1e6)
		_ = s.process.Process.Kill()
	})
	switch err := step(); {
	case !watch.Stop():
		s.failure = <-stopped
	case err == nil:
		s.record(name+", ms", time.Since(start).Seconds()*1000)
	case !s.isPeer: // which may lack a request
		s.failure = err
	}
	if s.spent += time.Since(start); s.failure == nil && s.spent > 4*s.patience {
		s.failure = fmt.Errorf("it has taken %v in all", s.spent.Round(time.Second))
	}
}

// repeat takes 300 samples, or as many as there is time for, but at least one.
func (s *session) repeat(sample func()) {
	for n, start := 0, time.Now(); n < 300 && s.failure == nil && time.Since(start) < 400*time.Millisecond; n++ {
		sample()
	}
}

func (s *session) stop() {
	if s.process != nil {
		_, _ = s.process.Process.Kill(), s.process.Wait()
		s.process = nil
	}
}

func (s *session) open() {
	if s.stop(); s.failure != nil {
		return
	}
	server := exec.CommandContext(s.b.Context(), s.command[0], s.command[1:]...)
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	if s.failure = server.Start(); s.failure != nil {
		return
	}
	s.process, s.Document = server, &editor.Document{URI: "file:///bench.wat", Text: s.text, Version: 1}
	s.Editor = editor.Attach(s.b, struct {
		io.Reader
		io.WriteCloser
	}{out, in}).Initialize(rich)
	encoded, _ := json.Marshal(object{"textDocument": object{"uri": s.URI, "languageId": "wat", "version": 1, "text": s.text}})
	s.time("open to diagnostics", func() error {
		_ = s.Conn.Notify(s.b.Context(), "textDocument/didOpen", jsonrpc2.RawMessage(encoded)) // the request tells if it failed
		return s.ask("diagnostic", editor.Position{})
	})
	s.record("peak memory by then, MB", s.memory("VmHWM")/1e6)
}

// memory returns one of the sizes of the process, in bytes.
func (s *session) memory(kind string) (bytes float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid))
	_, line, _ := strings.Cut(string(status), kind+":")
	_, _ = fmt.Sscan(line, &bytes)
	return bytes * 1024
}

// rest waits until the server has taken no processor time for a while.
func (s *session) rest(while time.Duration) {
	const user, system = 13, 14
	var last []string
	for idle := time.Now(); s.failure == nil && time.Since(idle) < while; time.Sleep(20 * time.Millisecond) {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.process.Process.Pid))
		if times := strings.Fields(string(stat))[user : system+1]; !slices.Equal(times, last) {
			last, idle = times, time.Now()
		}
	}
}

// settle records the memory for a large text, after a rest that is longer than any pause of the server's own.
func (s *session) settle(name string) {
	if s.failure == nil && len(s.text) >= 5e6 {
		s.rest(1500 * time.Millisecond)
		s.record(name, s.memory("VmRSS")/float64(len(s.text)))
	}
}

func (s *session) at(landmark string) editor.Position {
	return s.Position(s.probedAt + strings.LastIndex(s.text[s.probedAt:], landmark))
}

func (s *session) ask(method string, at editor.Position) error {
	params := anyParams(s.Document, at)
	params["range"] = editor.Range{Start: at, End: editor.Position{Line: at.Line + 3}}
	return s.Try("textDocument/"+method, params, nil)
}

// key times typing something at one place and a request at another, and then takes it back.
func (s *session) key(name, keys string, typed editor.Position, method string, asked editor.Position) {
	s.time(name, func() error {
		s.Change(editor.Range{Start: typed, End: typed}, keys)
		return s.ask(method, asked)
	})
	s.undo(typed, keys)
}

// undo takes back what was typed. It waits for the refusal of a request, which says that the server has read that.
func (s *session) undo(at editor.Position, keys string) {
	if s.failure == nil {
		s.Change(editor.Range{Start: at, End: editor.Position{Line: at.Line, Character: at.Character + len(keys)}}, "")
		_ = s.Try("$/nothing", nil, nil)
	}
}

func (s *session) keys(name, keys, typedAt, method, askedAt string) {
	if s.failure == nil {
		typed, asked := s.at(typedAt), s.at(askedAt)
		s.key(name, keys, typed, method, asked)
		s.rest(50 * time.Millisecond) // for the work that the first request has started
		s.repeat(func() { s.key(name, keys, typed, method, asked) })
	}
}

func (s *session) basics() {
	s.settle("settled memory / text")
	s.keys("key to diagnostics", "x", inBody, "diagnostic", inBody)
	if s.failure == nil {
		field := s.at(onField)
		s.time("first hover on a field", func() error { return s.ask("hover", field) })
	}
	s.settle("settled after that hover / text")
	s.keys("key to hover on a field", " ", "nop", "hover", onField)
}

func (s *session) typing() {
	for _, keys := range []string{"(", `"`, "(;"} {
		s.keys(keys+" to diagnostics", keys, "nop", "diagnostic", inBody)
	}
	s.keys("key to completion", "x", inBody, "completion", inBody)
	s.keys("key to hover on an instruction", " ", "nop", "hover", onInstruction)
	s.keys("type edit to diagnostics", "(field i64)", "(field $count", "diagnostic", inBody)
	s.keys("signature edit to diagnostics", "(param i64)", "(result", "diagnostic", inBody)
	if s.failure != nil {
		return
	}
	body, box, field := s.at("nop"), s.at("(field $count"), s.at(onField)
	s.repeat(func() {
		_ = s.ask("hover", field) // so that the write is news each time
		s.key("new write to hover on its field", "(drop (struct.new_default $bench.box))", body, "hover", field)
	})
	// Listing the actions on a type runs every pass on the module, after an edit that is news to them.
	s.repeat(func() {
		s.Change(editor.Range{Start: box, End: box}, " ")
		done, params := make(chan error, 1), anyParams(s.Document, box)
		params["context"] = object{"diagnostics": []any{}}
		go func() { done <- s.Try("textDocument/codeAction", params, nil) }()
		for busy := true; busy && s.failure == nil; busy = len(done) == 0 {
			time.Sleep(time.Millisecond)
			s.key("key to diagnostics in analysis", " ", body, "diagnostic", body)
		}
		s.undo(box, " ")
	})
}

func (s *session) requests() {
	for _, request := range [][2]string{
		{"hover name", onCallee}, {"hover type", onType}, {"definition", onCallee}, {"typeDefinition", "box (struct"}, {"implementation", onType},
		{"references", onCallee}, {"documentHighlight", onCallee}, {"prepareRename", onCallee}, {"rename", onCallee},
		{"prepareCallHierarchy", onCallee}, {"prepareTypeHierarchy", onType}, {"selectionRange", onCallee}, {"completion name", ".make (i32"},
		{"signatureHelp", "(i32.const 1)"}, {"codeAction", onField}, {"inlayHint code", onCallee}, {"inlayHint type", "(field $value"},
		{"semanticTokens/range", onCallee}, {"semanticTokens/full", onCallee}, {"documentSymbol", onCallee}, {"foldingRange", onCallee}, {"codeLens", onCallee},
	} {
		s.keys("key to "+request[0], " ", "nop", strings.Fields(request[0])[0], request[1])
	}
}
