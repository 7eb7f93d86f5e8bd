package validate

import (
	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

// call checks any call, tail calls included.
func (c *Checker) call(in *wasm.Instr, info *wasm.Info) {
	callee := c.peek(0)
	sig := c.arguments(in, info)
	if sig == nil {
		c.giveUp()
		return
	}
	inferred := sig.Results
	if t := callee.Inferred(); c.lenient && info.Form == wasm.IndicesForm && info.A == wasm.TypeSpace && t.HasIndex() && c.Types.Def(t.Index()) != nil && !c.failed {
		inferred = c.Types.Def(t.Index()).Results
	}
	if info.Effects&wasm.Diverges == 0 {
		c.pushAll(sig.Results)
		for n := 0; c.lenient && n < len(inferred); n++ {
			c.infer(len(inferred)-1-n, inferred[n])
		}
	} else if own := c.frames[0].results; !c.relyOnAll(sig.Results, own) {
		c.fail(diag.TypeMismatch, c.here(), "a tail call must give this function's results %s, but the callee gives %s",
			c.names.List(own), c.names.List(sig.Results))
	}
}

// arguments takes the operands of a call, and returns the callee's type.
func (c *Checker) arguments(in *wasm.Instr, info *wasm.Info) *wasm.TypeDef {
	if info.A == wasm.FuncSpace {
		sig := c.signature(c.item(wasm.FuncSpace, in.A))
		if sig != nil {
			if c.shared && !sig.Shared {
				c.unshared(wasm.Owner{Space: wasm.FuncSpace, Index: wasm.Index(in.A)})
			}
			c.pop(sig.Params...)
		}
		return sig
	}
	sig, callee := c.defined(wasm.FuncKind, in.A), wasm.RefTo(wasm.Index(in.A)).OrNull()
	if sig == nil {
		return nil
	}
	if info.Form == wasm.IndirectForm {
		table := c.item(wasm.TableSpace, in.B)
		if table == nil {
			return nil
		}
		if callee = table.Limits.Address(); !c.Types.Sub(table.Type, wasm.Func.OrNull()) && !c.Types.Sub(table.Type, wasm.Func.WithShared(true).OrNull()) {
			c.fail(diag.TypeMismatch, c.here(), "`%s` needs a table of functions, but this one holds %s", in.Op, c.names.Type(table.Type))
		}
	}
	c.popWith(sig.Params, callee)
	return sig
}
