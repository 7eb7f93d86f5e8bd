package lsp_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"wattle/internal/editor"
	"wattle/internal/fixture"
)

const (
	dimming = `{"textDocument": {"publishDiagnostics": {"tagSupport": {"valueSet": [1, 2]}}}}`
	pulling = `{"workspace": {"diagnostics": {"refreshSupport": true}}, "textDocument": {"diagnostic": {"tagSupport": {"valueSet": [1]}}}}`
)

func TestLints(t *testing.T) {
	fixture.Golden(t, "testdata/lint-*.txtar", func(t *testing.T, c fixture.Case) (listed string) {
		capabilities := dimming
		if slices.Contains(c.Flags, "plain") {
			capabilities = `{}`
		}
		d, _ := openCase(t, capabilities, c)
		for _, found := range d.Pushed() {
			listed += fmt.Sprintf("%d: %s[%s]", found.Range.Start.Line+1, []string{"", "error", "warning", "info", "hint"}[found.Severity], found.Code)
			for _, tag := range found.Tags {
				listed += []string{"", " dimmed", " struck"}[tag]
			}
			listed += fmt.Sprintf(" %q: %s\n", d.Text[d.Offset(found.Range.Start):d.Offset(found.Range.End)], found.Message)
		}
		return listed
	})
}

// large is too long to be linted at once. Its first function is unused, and has an unused local.
var large = "(func $first (local $x i32))\n(func (export \"f\"))\n" + strings.Repeat(";; padding\n", 2000)

func TestLargeFileIsLintedInTheBackground(t *testing.T) {
	d := open(t, dimming, large)
	d.Pushed()
	wantText(t, codes(d.Pushed()), "unused unused-local")

	// The edited field is read at once. What that means for the others follows.
	at := strings.Index(large, `"f")`) + len(`"f")`)
	d.Replace(at, at, " (block $b (call $first))")
	wantText(t, codes(d.Pushed()), "unused unused-local unused-label")
	wantText(t, codes(d.Pushed()), "unused-local unused-label")
}

func TestPullingClientIsAskedToPullAgain(t *testing.T) {
	d := editor.Connect(t).Initialize(pulling).Open("file:///a.wat", large)
	wantText(t, codes(d.Pull()), "")
	for message := range d.Messages {
		if message.Method == "workspace/diagnostic/refresh" {
			break
		}
	}
	wantText(t, codes(d.Pull()), "unused unused-local")

	d.Replace(0, 0, "(memory (export \"m\") 1)\n")
	if moved := d.Pull(); len(moved) == 0 || moved[len(moved)-1].Range.Start.Line != 1 {
		t.Errorf("got %+v", moved)
	}
}
