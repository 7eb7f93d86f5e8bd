package lsp_test

import (
	"fmt"
	"strings"
	"testing"

	"wattle/internal/editor"

	"github.com/google/go-cmp/cmp"
)

func TestOnlyTheLongestFoldsFitAClientsLimit(t *testing.T) {
	d := open(t, `{"textDocument": {"foldingRange": {"rangeLimit": 2}}}`, "(module\n(func\nnop\nnop)\n(func\nnop\nnop\nnop\nnop))")
	var folds []struct{ StartLine int }
	d.Call("textDocument/foldingRange", object{"textDocument": d.ID()}, &folds)
	if diff := cmp.Diff([]struct{ StartLine int }{{0}, {4}}, folds); diff != "" {
		t.Error(diff)
	}
}

func TestALargeOutlineHasFieldsButNoLocals(t *testing.T) {
	const nested = `{"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}}}`
	d := open(t, nested, "(type (struct (field $x i32))) (func (local $y i32))"+strings.Repeat(" ", 1<<20))
	var symbols []struct{ Children []any }
	d.Call("textDocument/documentSymbol", object{"textDocument": d.ID()}, &symbols)
	if len(symbols) != 2 || len(symbols[0].Children) != 1 || len(symbols[1].Children) != 0 {
		t.Errorf("got %v", symbols)
	}
}

func TestEachItemOfACompactImportHasItsOwnRange(t *testing.T) {
	d := open(t, `{"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}}}`,
		"(import \"m\"\n(item \"a\" (func $a (param $x i32)))\n(item \"b\" (func (param $y i64))))")
	var symbols []struct {
		Detail string
		Range  editor.Range
	}
	d.Call("textDocument/documentSymbol", object{"textDocument": d.ID()}, &symbols)
	var got []string
	for _, symbol := range symbols {
		got = append(got, fmt.Sprint(symbol.Range.Start.Line, symbol.Range.End.Line, " ", symbol.Detail))
	}
	if diff := cmp.Diff([]string{"1 1 (param $x i32)", "2 2 (param $y i64)"}, got); diff != "" {
		t.Error(diff)
	}
}
