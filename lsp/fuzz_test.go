package lsp_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"wattle/internal/editor"
	"wattle/internal/fixture"
)

// FuzzRequests sends every request about a place in any text, and asks for the edit of each action there.
func FuzzRequests(f *testing.F) {
	for n, text := range fixture.Seeds(f, "../analysis/snapshot/testdata/*.txtar") {
		f.Add(text, uint16(n*7))
	}
	f.Add("(func(local(tuple i32 i64)))", uint16(1))
	f.Add(`(import "m")`, uint16(8))
	f.Add(`(import "m" (func (param i32)))`, uint16(8))
	f.Fuzz(func(t *testing.T, text string, at uint16) {
		offset := int(at) % (len(text) + 1)
		if !utf8.ValidString(text[:offset]) || !utf8.ValidString(text) {
			return
		}
		d := editor.Connect(t).Initialize(modern).Open("file:///a.wat", text)
		sweep(t, d, offset, placeRequests)
		sweep(t, d, offset, fileRequests)
		for _, action := range d.Actions(offset) {
			if err := d.Try("codeAction/resolve", action, nil); err != nil && strings.Contains(err.Error(), "internal error") {
				t.Fatalf("%s: %v", action.Title, err)
			}
		}
	})
}
