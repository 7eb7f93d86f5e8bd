package bind

import (
	"wattle/analysis/diag"
	"wattle/analysis/syntax"
)

// WellFormed reports whether a chunk has no syntax error, and as many closing parentheses as its place needs.
func (h *Header) WellFormed(chunk int, f *syntax.Field) bool {
	if chunk >= h.layout.end || f.Broken() {
		return false
	}
	var problems diag.List
	h.layout.check(chunk, f, &problems)
	return problems == nil
}
