package lsp_test

import (
	"strings"
	"testing"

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
