package lsp_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.lsp.dev/uri"

	"wattle/internal/editor"
)

func TestOptionsTakeEffectAtOnce(t *testing.T) {
	folder := t.TempDir()
	save := func(toml string) {
		if err := os.WriteFile(filepath.Join(folder, "wattle.toml"), []byte(toml), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for name, text := range map[string]string{"a.wat": "(type (struct))", "a.wast": "(module (type (struct)))"} {
		save(`features = "wasm2"`)
		d := editor.Connect(t).Initialize(`{}`).Open(string(uri.File(filepath.Join(folder, "some folder", name))), text)
		configure := func(settings object) {
			d.Notify("workspace/didChangeConfiguration", object{"settings": object{"wattle": settings}})
		}
		wantText(t, codes(d.Pushed()), "feature-disabled")

		configure(object{"features": []string{"wasm2", "gc"}, "server": object{"path": "elsewhere"}})
		wantText(t, codes(d.Pushed()), "")

		const comment = ";; wattle: features=wasm1\n"
		d.Replace(0, 0, comment)
		wantText(t, codes(d.Pushed()), "feature-disabled")
		d.Replace(0, len(comment), "")
		wantText(t, codes(d.Pushed()), "")

		configure(object{"features": "wasm3", "closedWorld": "perhaps"})
		wantText(t, d.Pushed()[0].Message, `in the editor's settings: expected true or false, not "perhaps"`)
		configure(object{"features": []string{}, "profile": nil})
		wantText(t, codes(d.Pushed()), "feature-disabled")

		save("\nfeatures = 3")
		d.Notify("workspace/didChangeWatchedFiles", object{"changes": []any{}})
		if got := d.Pushed(); len(got) != 1 || !strings.Contains(got[0].Message, "wattle.toml:2: unknown feature") {
			t.Errorf("got %+v", got)
		}
		save("")
		d.Notify("textDocument/didSave", object{"textDocument": d.ID()})
		wantText(t, codes(d.Pushed()), "")
	}
}

func TestClientThatPullsIsToldToRefresh(t *testing.T) {
	d := open(t, `{"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": true}}}`, "(type (struct))")
	d.Notify("workspace/didChangeConfiguration", object{"settings": object{"features": "wasm2"}})
	for (<-d.Messages).Method != "workspace/diagnostic/refresh" {
		continue
	}
	wantText(t, codes(d.Pull()), "feature-disabled")
}

func TestEditingAScript(t *testing.T) {
	d := editor.Connect(t).Initialize(modern).Open("file:///a.wast", `(module (; 😀 ;)) (module (type $box (struct (field anyref))) (func (export "f")))`+"\r\n"+`(invoke "f")`)
	wantText(t, codes(d.Pull()), "")
	if hover := d.Hover(d.Position(strings.Index(d.Text, "anyref"))); !strings.Contains(hover, "in type $box") {
		t.Errorf("got %q", hover)
	}
	name := strings.Index(d.Text, `"f"`) + 1
	d.Replace(name, name+1, "other")
	got := d.Pull()
	wantText(t, codes(got), "unknown-export")
	wantText(t, d.Text[d.Offset(got[0].Range.Start):d.Offset(got[0].Range.End)], `"f"`)
}
