package lsp_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"wattle/internal/editor"
	"wattle/internal/fixture"
)

type lens struct {
	Range   editor.Range
	Command struct {
		Title string
		editor.Command
	}
}

// passLenses leaves out those that count references, which have no title until they are resolved.
func passLenses(d *editor.Document) (lenses []lens) {
	var all []lens
	d.Call("textDocument/codeLens", object{"textDocument": d.ID()}, &all)
	for _, l := range all {
		if l.Command.Title != "" {
			lenses = append(lenses, l)
		}
	}
	return lenses
}

func previewed(d *editor.Document, command editor.Command) (p preview, text string) {
	var content struct{ Text string }
	d.Call("workspace/executeCommand", command, &p)
	d.Call("workspace/textDocumentContent", object{"uri": p.Preview}, &content)
	return p, content.Text
}

func TestPassLenses(t *testing.T) {
	fixture.Golden(t, "testdata/pass_lenses.txtar", func(t *testing.T, c fixture.Case) (listed string) {
		d := open(t, modern, c.Text)
		for _, l := range passLenses(d) {
			if listed += fmt.Sprintf("%d: %s", l.Range.Start.Line+1, l.Command.Title); l.Command.Arguments != nil {
				p, _ := previewed(d, l.Command.Command)
				listed += " -> " + p.Title
			}
			listed += "\n"
		}
		return listed
	})
}

func TestLensPreviewsTheLatestText(t *testing.T) {
	d := open(t, modern, before)
	command := editor.Command{Command: "wattle.previewPass", Arguments: []any{object{"uri": d.URI, "pass": "type-refining"}}}
	d.Replace(0, 0, ";; new\n")
	p, text := previewed(d, command)
	wantText(t, text, ";; new\n"+after)

	d.Replace(0, 0, " ")
	wantCode(t, d.Try("workspace/executeCommand", p.Apply, nil), -32801)
}

func TestPreviewOfSeveralPasses(t *testing.T) {
	d := open(t, modern, `(module (func $lost) (func (export "f") unreachable call $lost))`)
	p, text := previewed(d, editor.Command{Command: "wattle.previewPass", Arguments: []any{object{"uri": d.URI, "pass": "dce,remove-unused-module-elements"}}})
	if !strings.HasPrefix(p.Title, "a.wat: dce, remove-unused-module-elements saves ") || strings.Contains(text, "$lost") {
		t.Errorf("got %s\n%s", p.Title, text)
	}
}

// deadCode returns a module in which dce changes one line of each function.
func deadCode(functions int) string {
	return "(module\n" + strings.Repeat("(func unreachable i32.const 1 drop)\n", functions) + ")"
}

func TestTooManyLensesLeaveThoseOfTheModule(t *testing.T) {
	for functions, wantLast := range map[int]int{400: 400, 501: 0} {
		d := open(t, modern, deadCode(functions))
		var lenses []lens
		d.Call("textDocument/codeLens", object{"textDocument": d.ID()}, &lenses)
		last := -1
		for _, l := range lenses {
			last = max(last, l.Range.Start.Line)
		}
		if last != wantLast {
			t.Errorf("with %d functions, the last lens is on line %d, want %d", functions, last, wantLast)
		}
	}
}

func TestASweepingChangeComesWithItsDiff(t *testing.T) {
	for _, c := range []struct {
		functions int
		step      bool
		added     int
		gain      string
	}{{2500, false, 0, "saves 7,501 bytes"}, {2501, false, 2501, "saves 7,504 bytes"}, {2501, true, 0, "saves 7,504 bytes"}} {
		d := open(t, modern, deadCode(c.functions))
		p, _ := previewed(d, editor.Command{Command: "wattle.previewPass", Arguments: []any{object{"uri": d.URI, "pass": "dce", "lastStep": c.step}}})
		if added := strings.Count(p.Diff, "\n+(func unreachable)"); added != c.added || !strings.Contains(p.Title, c.gain) {
			t.Errorf("%+v: %s adds %d lines", c, p.Title, added)
		}
	}
}

func TestEditEndsBackgroundWork(t *testing.T) {
	d := open(t, modern, before+strings.Repeat("\n;; padding", 10000))
	var failure error
	for edits := 0; failure == nil && edits < 100; edits++ { // a request that is sent late finds no edit after it
		replied := make(chan error)
		request := object{"textDocument": d.ID()}
		go func() { replied <- d.Try("textDocument/codeLens", request, nil) }()
		d.Pull()
		d.Replace(0, 0, " ")
		failure = <-replied
	}
	wantCode(t, failure, -32801)
}

type row struct {
	Label, Description string
	Location           *struct{ Range editor.Range }
	Preview, Children  object
}

func outline(d *editor.Document, method string, params object, indent string) (listed string) {
	var rows []row
	d.Call(method, params, &rows)
	for _, r := range rows {
		if listed += indent + r.Label + " [" + r.Description + "]"; r.Preview != nil {
			listed += " with a preview"
		}
		if listed += "\n"; r.Children != nil {
			listed += outline(d, "wattle/findings", r.Children, indent+"  ")
		}
	}
	return listed
}

func TestRowsOfAPass(t *testing.T) {
	fixture.Golden(t, "testdata/rows.txtar", func(t *testing.T, c fixture.Case) string {
		d := open(t, modern, c.Text)
		return outline(d, "wattle/gain", object{"uri": d.URI, "pass": "type-refining"}, "")
	})
}

func TestRequestsRefuseWhatIsNotThere(t *testing.T) {
	d := open(t, modern, before)
	wantCode(t, d.Try("wattle/gain", object{"uri": d.URI, "pass": "nothing"}, nil), -32602)
	wantCode(t, d.Try("wattle/build", object{"uri": d.URI, "module": 1}, nil), -32602)
	wantCode(t, d.Try("wattle/nothing", object{}, nil), -32601)
	for _, path := range [][]int{{-1}, {9}, {0, 9}} {
		wantText(t, outline(d, "wattle/findings", object{"uri": d.URI, "pass": "type-refining", "path": path}, ""), "")
	}
	d.Replace(0, 0, "(")
	wantCode(t, d.Try("wattle/gain", object{"uri": d.URI, "pass": "dce"}, nil), -32803)
	wantCode(t, d.Try("wattle/build", object{"uri": d.URI}, nil), -32803)
}

func TestStatusAndBuildFollowTheModuleAtTheCursor(t *testing.T) {
	d := editor.Connect(t).Initialize(modern).Open("file:///a.wast", ";; wattle: closed-world\n(module (func (tuple.drop 2 (tuple.make 2 (i32.const 1) (i32.const 2)))))\n(module)\n")
	for line, want := range []string{"{0 binaryen true}", "{0 binaryen true}", "{1 standard true}", "{1 standard true}"} {
		var status struct {
			Module      int
			Profile     string
			ClosedWorld bool
		}
		d.Call("wattle/status", object{"textDocument": d.ID(), "position": editor.Position{Line: line}}, &status)
		wantText(t, fmt.Sprint(status), want)
	}
	var binary []byte
	if d.Call("wattle/build", object{"uri": d.URI, "module": 1}, &binary); !bytes.Equal(binary, []byte("\x00asm\x01\x00\x00\x00")) {
		t.Errorf("got %q", binary)
	}
}

func TestPlainClientIsToldWhereThePreviewIs(t *testing.T) {
	d := open(t, `{}`, before)
	var told struct{ Message string }
	d.Call("workspace/executeCommand", editor.Command{Command: "wattle.previewPass", Arguments: []any{object{"uri": d.URI, "pass": "type-refining"}}}, nil)
	d.Await("window/showMessage", &told)
	if diff, _ := os.ReadFile(strings.TrimPrefix(told.Message, "Wattle wrote this to ")); !bytes.Contains(diff, []byte("nullref")) {
		t.Errorf("%s, which has %s", told.Message, diff)
	}
	d.Call("shutdown", nil, nil)
	d.Notify("exit", nil)
	if err := <-d.Done; err != nil {
		t.Error(err)
	}
}
