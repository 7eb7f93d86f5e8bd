package bind

import (
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// Resolved returns a new copy of a draft's body, with its indices resolved. It reports nothing.
func (h *Header) Resolved(chunk int, d *syntax.Draft) *wasm.Body {
	body := &wasm.Body{}
	body.Set(&d.Body)
	resolve := h.mapper(chunk, d.Field)
	resolve.Body(body)
	resolve.Locals(body)
	return body
}

// Holds reports whether a chunk lies inside the module.
func (h *Header) Holds(chunk int) bool { return chunk < h.layout.end }
