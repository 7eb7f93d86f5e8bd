package validate

import (
	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

// A valid module past one of these limits gets a warning. They are from https://webassembly.github.io/spec/js-api/#limits.
const (
	JSEntries       = 1_000_000
	JSLocals        = 50_000 // with the parameters
	JSBodyBytes     = 7_654_321
	jsMemories      = 100
	jsTableSize     = 10_000_000
	jsMemoryBytes   = 16 << 30
	jsDeclaredPages = 1<<37 - 1
	jsOperands      = 10_000 // of array.new_fixed
)

var jsEntries = [wasm.TypeSpace + 1]int{
	wasm.TypeSpace: JSEntries, wasm.FuncSpace: JSEntries, wasm.GlobalSpace: JSEntries, wasm.TagSpace: JSEntries, wasm.ExportSpace: JSEntries,
	wasm.DataSpace: 100_000, wasm.TableSpace: 100_000, wasm.MemorySpace: jsMemories,
}

func (c *Checker) enginesRefuse(at wasm.Site, what string, args ...any) {
	c.report(diag.JSLimit, at, "JavaScript engines refuse "+what, args...)
}

// entryLimit marks the first declaration that is past the limit of its space.
func (c *Checker) entryLimit() {
	if imports := c.Module.Imports; len(imports) > JSEntries && imports[JSEntries] == c.owner {
		c.enginesRefuse(c.owner.Part(wasm.ImportPart), "a module with more than %d imports", JSEntries)
	}
	space, first := c.owner.Space, int(c.owner.Index)-jsEntries[c.owner.Space]
	if jsEntries[space] == 0 || first < 0 {
		return
	}
	// Imports count only among tables and memories.
	counts := func(i int) bool {
		return !space.External() || space == wasm.TableSpace || space == wasm.MemorySpace || c.Module.Items[space][i].Import == nil
	}
	if counts(first) && (first == 0 || !counts(first-1)) {
		c.enginesRefuse(c.owner.Part(wasm.NamePart), "a module that has this %s, since it comes after %d others", space, jsEntries[space])
	}
}
