package lsp_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"wattle/internal/editor"
	"wattle/internal/fixture"
)

// Some of these edits only move what the passes read, and some change it.
func TestFindingsAfterEditsEqualThoseAfterOpening(t *testing.T) {
	statements := []string{
		"\n", ";; note\n", "nop ", "(call $log (i32.const 1))\n", "(drop (extern.convert_any (ref.null $t1)))\n",
		"(drop (struct.new_default $t1))\n", "(drop (ref.test (ref $t1) (ref.null any)))\n", "unreachable\n",
	}
	subjects, revision := regexp.MustCompile(`\((field|type) .`), regexp.MustCompile(`"revision":\d+`)
	findings := func(d *editor.Document, requests ...string) (seen []string) {
		for _, at := range subjects.FindAllStringIndex(d.Text, 8) {
			for _, request := range requests {
				var reply json.RawMessage
				d.Call("textDocument/"+request, anyParams(d, d.Position(at[1])), &reply)
				seen = append(seen, revision.ReplaceAllString(strings.ReplaceAll(string(reply), d.URI, ""), ""))
			}
		}
		return seen
	}
	kept, fresh := editor.Connect(t).Initialize(rich), editor.Connect(t).Initialize(rich)
	fixture.Check(t, func(t *rapid.T) {
		typist := fixture.NewTypist(t)
		d := kept.Open("file:///a.wat", typist.Text)
		for range 2 {
			findings(d, "hover")
			edit := typist.Insert(t, rapid.SampledFrom(statements).Draw(t, "statement"))
			d.Replace(edit.Start, edit.End, edit.Text)
		}
		all := []string{"hover", "codeAction", "inlayHint"}
		if diff := cmp.Diff(findings(fresh.Open(d.URI, d.Text), all...), findings(d, all...)); diff != "" {
			t.Fatalf("-fresh +edited:\n%s\n%s", diff, d.Text)
		}
	})
}
