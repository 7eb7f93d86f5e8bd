package lsp_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"wattle/internal/editor"
)

func TestHoverInLargeModuleGetsFindingsFromTheBackground(t *testing.T) {
	const head = `(type $box (struct (field $content anyref)))
(func $wrap (param anyref) (drop (struct.new $box (local.get 0))))
(func (export "run") (call $wrap (ref.i31 (i32.const 0))))
`
	d := open(t, modern, head+strings.Repeat("(func (call $wrap (ref.i31 (i32.const 1))))\n", 8000))
	field := d.Position(strings.Index(head, "$content"))
	settled := func() string {
		for {
			if text := d.Hover(field); !strings.Contains(text, "Hover again") {
				return text
			}
		}
	}
	if text := settled(); !strings.Contains(text, "only `(ref i31)` can reach it") {
		t.Error(text)
	}
	// The first edit leaves work behind, which the second must end.
	d.Replace(len(head), len(head), "(func (call $wrap (struct.new_default $box)))")
	d.Hover(field)
	d.Replace(len(head), len(head), "(func (call $wrap (ref.null any)))")
	if text := settled(); !strings.Contains(text, "only `eqref` can reach it") {
		t.Error(text)
	}
}

func TestCursorInLargeModuleGetsOffersFromTheBackground(t *testing.T) {
	d := open(t, modern, `(type $box (struct (field anyref))) (func (export "f") (drop (struct.new_default $box)))`+strings.Repeat("\n(func (drop (i32.const 1)))", 10000))
	var automatic []editor.Action
	for !slices.ContainsFunc(automatic, func(a editor.Action) bool { return strings.HasSuffix(a.Kind, ".type-refining") }) {
		params := anyParams(d, d.Position(1))
		params["range"] = editor.Range{Start: d.Position(1), End: d.Position(1)}
		d.Call("textDocument/codeAction", params, &automatic)
	}
	asked := slices.DeleteFunc(d.Actions(1), func(a editor.Action) bool { return strings.HasSuffix(a.Kind, "gufa") })
	if diff := cmp.Diff(asked, automatic); diff != "" {
		t.Errorf("-asked +automatic:\n%s", diff)
	}
}
