package lsp_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"wattle/internal/editor"
	"wattle/internal/fixture"
)

var (
	comment     = regexp.MustCompile(`;;[^\r\n]*|\(;.*?;\)`)
	lineComment = regexp.MustCompile(`;;(.*)`)
	lineBreak   = regexp.MustCompile(`\n\s*`)
)

func comments(text string) []string {
	return slices.Sorted(slices.Values(comment.FindAllString(text, -1)))
}

func codes(diagnostics []editor.Diagnostic) string {
	var codes []string
	for _, d := range diagnostics {
		codes = append(codes, d.Code)
	}
	return strings.Join(codes, " ")
}

// fixed is the outcome of a quick fix.
type fixed struct{ title, text, left string }

// fixAll takes each quick fix for the first problem in a text.
func fixAll(t *testing.T, name, text string) (outcomes []fixed) {
	d := editor.Connect(t).Initialize(modern).Open(name, text)
	problems := d.Pull()
	if len(problems) == 0 {
		t.Fatalf("nothing is wrong with\n%s", text)
	}
	for _, action := range d.Actions(d.Offset(problems[0].Range.Start), "quickfix") {
		after := d.Applied(action.Edit)
		left := d.Open(name+name[strings.LastIndex(name, "."):], after).Pull()
		if slices.ContainsFunc(left, func(d editor.Diagnostic) bool {
			return d.Message == problems[0].Message && d.Range == problems[0].Range
		}) {
			t.Errorf("%s leaves %+v in\n%s", action.Title, left, after)
		}
		if !slices.Equal(comments(text), comments(after)) {
			t.Errorf("%s changes the comments:\n%s", action.Title, after)
		}
		outcomes = append(outcomes, fixed{action.Title, after, codes(left)})
	}
	return outcomes
}

func TestQuickFixes(t *testing.T) {
	same := func(text string) string { return text }
	layouts := []struct {
		name     string
		layOut   func(string) string
		compared func(string) string
	}{
		{"file:///crlf.wat", func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }, same},
		{"file:///script.wast", func(text string) string { return "(module (; 😀 ;))\n" + text + "(module)" }, same},
		{"file:///line.wat", func(text string) string {
			return lineBreak.ReplaceAllString(lineComment.ReplaceAllStringFunc(text, func(c string) string {
				return map[bool]string{true: c + "\r", false: "(;" + c[2:] + ";)"}[strings.Contains(c, "wattle:")]
			}), " ")
		}, func(text string) string { return strings.Join(strings.Fields(comment.ReplaceAllString(text, "")), "") }},
	}
	fixture.Golden(t, "testdata/fixes.txtar", func(t *testing.T, c fixture.Case) (listed string) {
		want := fixAll(t, "file:///a.wat", c.Text)
		for _, outcome := range want {
			listed += strings.TrimSuffix("=> "+outcome.title+", which leaves "+outcome.left, ", which leaves ") + "\n" + outcome.text
		}
		for _, layout := range layouts {
			got := fixAll(t, layout.name, layout.layOut(c.Text))
			if len(got) != len(want) {
				t.Fatalf("%s has %d fixes, not %d", layout.name, len(got), len(want))
			}
			for n := range got {
				wantText(t, layout.compared(got[n].text), layout.compared(layout.layOut(want[n].text)))
			}
		}
		return listed
	})
}

func TestFixAllLeavesAssertionsAlone(t *testing.T) {
	const asserted = `(assert_malformed (module (func (param i32) get_local 0 drop)) "unknown operator")` + "\n"
	d := editor.Connect(t).Initialize(modern).Open("file:///a.wast", "(module (table 1 anyfunc))\n"+asserted+"(module (func (param i32) (set_local 0 (get_local 0))))")
	wantText(t, d.Applied(d.Actions(0, "source.fixAll")[0].Edit), "(module (table 1 funcref))\n"+asserted+"(module (func (param i32) (local.set 0 (local.get 0))))")
	if actions := d.Actions(strings.Index(d.Text, "get_local"), "quickfix"); len(actions) > 0 {
		t.Errorf("an expected error has the fix %q", actions[0].Title)
	}
}
