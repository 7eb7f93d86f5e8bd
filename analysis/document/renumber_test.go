package document_test

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"wattle/analysis/document"
	"wattle/internal/fixture"
)

const numbered = `(module
  (rec (type (;0;) (sub (struct (field (ref null 1))))) (type (;1;) (sub 0 (struct (field (ref 1)) (field i32)))))
  (import "(;2;)" "7" (func (;0;) (type 2) (param (ref 0))))
  (memory (;0;) 1 2) (data (;0;) (i32.const 8) "(;3;)\80")
  (func $f1 (;1;) (param (ref 1)) (result i32) ;; calls 0
    block (;@1;) local.get 0 call 0 br 0 end
    (i32.load 0 offset=4 (struct.get 1 0x1 (local.get 0))))
  (func (;2;) (drop (ref.cast (ref (exact 1)) (struct.new 1))))
  (func (@name "(;4;)")) (func (@other (;5;) 6)) (func (; 7 (;8;) ;) call 1)
  (type (struct (ref 1)))
  (export "e" (func 1)) (elem (;0;) func 0 1 2))`

func TestOtherNumbersGiveWhatAFreshOpenDoes(t *testing.T) {
	places := regexp.MustCompile(`\(;\d;\)|0x1|\d+`).FindAllStringIndex(numbered, -1)
	fixture.Check(t, func(t *rapid.T) {
		doc := document.Open(numbered)
		var edits []document.Edit
		for _, at := range places {
			text := rapid.SampledFrom([]string{"0", "1", "9", "$", "c3", "10", "100", "0x2", "(;6;)", "(;)1)", "12345"}).Draw(t, "text")
			if len(text) == at[1]-at[0] {
				edits = append(edits, document.Edit{Start: at[0], End: at[1], Text: text})
			}
		}
		if text := doc.Applied(edits); !reflect.DeepEqual(document.Open(text).Fields(), doc.Apply(edits).Fields()) {
			t.Fatalf("the parse differs from that of\n%s", text)
		}
	})
}

func TestOtherIndicesNeedNoParse(t *testing.T) {
	doc, number, index := document.Open(numbered), strings.LastIndex(numbered, "(;1;)"), strings.Index(numbered, "0 br")
	after := doc.Apply([]document.Edit{
		{Start: number, End: number + len("(;1;)"), Text: "(;5;)"},
		{Start: index, End: index + 1, Text: "4"},
	})
	if old, edited := doc.ChunkAt(index), after.ChunkAt(index); edited.Text == old.Text || &edited.Body.Instrs[0] != &old.Body.Instrs[0] {
		t.Errorf("the code of %q is not shared", edited.Text)
	}
}
