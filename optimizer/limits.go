package optimizer

import (
	"wattle/analysis/binary"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// pastLimit names a limit of JavaScript engines that a pass has taken a module past, or gives "".
func pastLimit(before, after *program.Program) string {
	for _, space := range []wasm.Space{wasm.TypeSpace, wasm.GlobalSpace} {
		if after.Module.Len(space) > max(before.Module.Len(space), validate.JSEntries) {
			return "the number of " + space.String() + "s"
		}
	}
	var sizer binary.Sizer
	for owner, change := range after.Changes {
		if owner.Space != wasm.FuncSpace || change == before.Changes[owner] {
			continue
		}
		params := len(after.Module.Types[after.Module.Item(owner.Space, owner.Index).Sig].Params)
		if params+len(change.Locals) > validate.JSLocals && params+len(before.Body(owner).Locals) <= validate.JSLocals {
			return "the number of locals"
		}
		const mostBytesEach = 32
		if len(change.Instrs)+len(change.Extra) > validate.JSBodyBytes/mostBytesEach && sizer.Function(change.Body) > validate.JSBodyBytes && sizer.Function(before.Body(owner)) <= validate.JSBodyBytes {
			return "the size of a function"
		}
	}
	return ""
}
