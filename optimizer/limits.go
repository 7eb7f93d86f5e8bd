package optimizer

import (
	"wattle/analysis/binary"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// These limits are from https://webassembly.github.io/spec/js-api/#limits.
const (
	jsEntries   = 1_000_000
	jsBodyBytes = 7_654_321
)

// pastLimit names a limit of JavaScript engines that a pass has taken a module past, or gives "".
func pastLimit(before, after *program.Program) string {
	for _, space := range []wasm.Space{wasm.TypeSpace, wasm.GlobalSpace} {
		if after.Module.Len(space) > max(before.Module.Len(space), jsEntries) {
			return "the number of " + space.String() + "s"
		}
	}
	var sizer binary.Sizer
	for owner, change := range after.Changes {
		if owner.Space != wasm.FuncSpace || change == before.Changes[owner] {
			continue
		}
		params := len(after.Module.Types[after.Module.Item(owner.Space, owner.Index).Sig].Params)
		if params+len(change.Locals) > binary.MaxLocals && params+len(before.Body(owner).Locals) <= binary.MaxLocals {
			return "the number of locals"
		}
		const mostBytesEach = 32
		if len(change.Instrs)+len(change.Extra) > jsBodyBytes/mostBytesEach && sizer.Function(change.Body) > jsBodyBytes && sizer.Function(before.Body(owner)) <= jsBodyBytes {
			return "the size of a function"
		}
	}
	return ""
}
