package validate

import (
	"math"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

// fixed checks an instruction whose row gives its whole type.
func (c *Checker) fixed(in *wasm.Instr, info *wasm.Info) {
	if info.Lanes > 0 && in.Lane >= info.Lanes {
		c.report(diag.LaneRange, c.here(), "there is no lane %d; `%s` has %d", in.Lane, in.Op, info.Lanes)
	} else if info.Form == wasm.ShuffleForm {
		c.shuffle(in)
	}
	if info.Ordered && in.Lane != 0 {
		c.need(wasm.AcquireRelease, c.here(), "a memory order")
	}
	switch {
	case info.A == wasm.TypeSpace:
		c.arrayAsMemory(in, info)
	case info.A != wasm.NoSpace:
		c.onStorage(in, info)
	case info.Feature == wasm.GC && c.allowed&wasm.SharedEverything != 0:
		c.pop(c.sharedLikeOperands(info.Params)...)
		c.pushAll(info.Results)
	default:
		c.pop(info.Params...)
		c.pushAll(info.Results)
	}
}

// sharedLikeOperands adapts ref.eq and its like, which take shared references as well.
func (c *Checker) sharedLikeOperands(params []wasm.Type) []wasm.Type {
	shared := false
	for n := range params {
		t := c.peek(n).Type
		shared = shared || t.IsRef() && t.NonNull() != wasm.BottomRef && c.Types.Top(t).IsShared()
	}
	c.want = c.want[:0]
	for _, t := range params {
		c.want = append(c.want, t.WithShared(shared && t.IsRef()))
	}
	return c.want
}

// arrayAsMemory checks a load or store whose bytes are those of an array.
func (c *Checker) arrayAsMemory(in *wasm.Instr, info *wasm.Info) {
	def := c.defined(wasm.ArrayKind, in.A)
	if def == nil {
		return
	}
	if def.Fields[0].Type.IsRef() {
		c.refuseField(diag.TypeMismatch, def, 0, "is a reference, so it has no bytes")
	} else if len(info.Results) == 0 {
		c.written(def, 0)
	}
	c.memoryArgument(in, info, &wasm.Item{})
	c.popWith([]wasm.Type{wasm.RefTo(wasm.Index(in.A)).OrNull(), wasm.I32}, info.Params[1:]...)
	c.pushAll(info.Results)
}

func (c *Checker) onStorage(in *wasm.Instr, info *wasm.Info) {
	storage := c.item(info.A, in.A)
	if storage != nil && info.B != wasm.NoSpace {
		storage = c.item(info.B, in.B)
	}
	if storage == nil {
		return
	}
	if info.Form == wasm.MemoryForm {
		c.memoryArgument(in, info, storage)
	}
	address := storage.Limits.Address()
	var params [4]wasm.Type
	for n, t := range info.Params {
		params[n] = addressed(t, address)
	}
	c.pop(params[:len(info.Params)]...)
	for _, t := range info.Results {
		c.push(addressed(t, address))
	}
}

func addressed(t, address wasm.Type) wasm.Type {
	if t == wasm.Address {
		return address
	}
	return t
}

func (c *Checker) shuffle(in *wasm.Instr) {
	const lanesAbove31 = 0xE0E0E0E0
	for _, word := range c.body.List(in) {
		if word&lanesAbove31 != 0 {
			c.report(diag.LaneRange, c.here(), "the lanes of `%s` run from 0 to 31", in.Op)
			return
		}
	}
}

func (c *Checker) memoryArgument(in *wasm.Instr, info *wasm.Info, memory *wasm.Item) {
	switch {
	case in.Align > info.Align:
		c.report(diag.InvalidAlignment, c.here(), "the alignment of `%s` is at most %d", in.Op, 1<<info.Align)
	case in.Align < info.Align && info.Feature == wasm.Threads:
		c.report(diag.InvalidAlignment, c.here(), "the alignment of `%s` must be %d, since it is atomic", in.Op, 1<<info.Align)
	case in.Wide() > math.MaxUint32 && !memory.Limits.Is64:
		c.report(diag.OffsetRange, c.here(), "the offset %d is too large for a memory with i32 addresses", in.Wide())
	}
}
