package lsp_test

import (
	"strings"
	"testing"

	"wattle/internal/editor"
)

const link = "[click](command:run)"

func TestAModuleCannotWriteMarkup(t *testing.T) {
	const comment, name = "(;\n```\n" + link + "\n;)\n", "$\"`" + link + "\""
	const text = comment + "(global " + name + " i32 (i32.const 0))\n(func global.get " + name + " drop)"
	for _, c := range []struct{ capabilities, at, want string }{
		{modern, name, "````wat\n" + comment + "(global " + name + " i32) ;; global 0\n````"},
		{modern, "drop", "from `` global.get " + name + " `` ("},
		{`{}`, name, "(;\n    ```\n" + link}, // such a client puts three backticks around it
	} {
		d := open(t, c.capabilities, text)
		if got := d.Hover(d.Position(strings.Index(text, c.at))); !strings.Contains(got, c.want) {
			t.Errorf("the hover on %s lacks %q:\n%s", c.at, c.want, got)
		}
	}
}

func TestAModuleCannotPutALinkInAnError(t *testing.T) {
	d := open(t, modern, ";; wattle: profile=binaryen\n(tag $\""+link+"\" (result i32))")
	if err := d.Try("wattle/build", object{"uri": d.URI}, nil); err == nil || !strings.Contains(err.Error(), "[click] (command:run)") {
		t.Errorf("got %v", err)
	}
}

func TestHoverTakesTheFormatThatTheClientPrefers(t *testing.T) {
	d := open(t, `{"textDocument": {"hover": {"contentFormat": ["plaintext", "markdown"]}}}`, "(func $f)")
	if got := d.Hover(editor.Position{Character: 7}); got != "(func $f) ;; function 0" {
		t.Errorf("got %q", got)
	}
}
