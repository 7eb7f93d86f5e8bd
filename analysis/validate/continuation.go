package validate

import (
	"slices"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

// The rules are those of https://github.com/WebAssembly/stack-switching.

// resumable returns the function type of a continuation type, or gives up.
func (c *Checker) resumable(index uint32) *wasm.TypeDef {
	if def := c.defined(wasm.ContKind, index); def != nil && c.Types.Signature(def) != nil {
		return c.Types.Signature(def)
	}
	c.giveUp()
	return &wasm.TypeDef{}
}

// lastResumable returns the function type of the continuation that ends a list, or gives up.
func (c *Checker) lastResumable(list []wasm.Type, what string) (rest []wasm.Type, sig *wasm.TypeDef) {
	if len(list) == 0 || !list[len(list)-1].HasIndex() {
		c.fail(diag.TypeMismatch, c.here(), "%s must end with a reference to a defined continuation type, and are %s", what, c.names.List(list))
		return nil, &wasm.TypeDef{}
	}
	return list[:len(list)-1], c.resumable(uint32(list[len(list)-1].Index()))
}

func (c *Checker) continuation(in *wasm.Instr) {
	if in.Op == wasm.OpSuspend {
		tag := c.tagType(in.A)
		c.pop(tag.Params...)
		c.pushAll(tag.Results)
		return
	}
	sig, ref := c.resumable(in.A), wasm.RefTo(wasm.Index(in.A))
	if c.failed {
		return
	}
	switch in.Op {
	case wasm.OpContNew:
		c.pop(c.Module.Types[in.A].Function.OrNull())
		c.pushNew(ref)
	case wasm.OpContBind:
		bound := c.resumable(in.B)
		given := max(len(sig.Params)-len(bound.Params), 0)
		if !c.relyOnAll(bound.Params, sig.Params[given:]) || !c.relyOnAll(sig.Results, bound.Results) {
			c.fail(diag.TypeMismatch, c.here(), "%s is not %s with its first parameters bound", c.names(wasm.Index(in.B)), c.names(ref.Index()))
		}
		c.popWith(sig.Params[:given], ref.OrNull())
		c.pushNew(wasm.RefTo(wasm.Index(in.B)))
	case wasm.OpSwitch:
		tag := c.tagType(in.B)
		params, next := c.lastResumable(sig.Params, "the parameters of a continuation that is switched to")
		if len(tag.Params) > 0 || !c.relyOnAll(sig.Results, tag.Results) || !c.relyOnAll(tag.Results, next.Results) {
			c.fail(diag.TypeMismatch, c.here(), "the tag of `switch` takes nothing, and its results lie between those of the two continuations")
		}
		c.popWith(params, ref.OrNull())
		c.pushAll(next.Params)
	default:
		c.resume(in, sig)
	}
}

func (c *Checker) resume(in *wasm.Instr, sig *wasm.TypeDef) {
	params := sig.Params
	if in.Op == wasm.OpResumeThrowRef {
		params = []wasm.Type{wasm.Exn.OrNull()}
	}
	for clause := range c.body.Clauses(in) {
		switch tag := *clause.Tag(); clause.Kind() {
		case wasm.ThrownHere:
			params = c.payload(tag)
		case wasm.OnSwitch:
			if def := c.tagType(tag); len(def.Params) > 0 || !c.relyOnAll(def.Results, sig.Results) || !c.relyOnAll(sig.Results, def.Results) {
				c.fail(diag.TypeMismatch, c.here(), "the tag of a switch handler must be [] -> %s", c.names.List(sig.Results))
			}
		default:
			c.suspensionHandler(c.tagType(tag), c.target(*clause.Label()), sig.Results)
		}
	}
	c.popWith(params, wasm.RefTo(wasm.Index(in.A)).OrNull())
	c.pushAll(sig.Results)
}

func (c *Checker) suspensionHandler(tag *wasm.TypeDef, target *frame, results []wasm.Type) {
	if target == nil {
		return
	}
	types := target.labelTypes()
	rest, next := c.lastResumable(types, "the types of a handler's label")
	if !c.relyOnAll(next.Params, tag.Results) || !c.relyOnAll(results, next.Results) {
		c.wrongLabel("on", "a continuation of "+c.names.List(tag.Results)+" -> "+c.names.List(results), target)
	}
	if !c.failed {
		c.send("on", slices.Concat(tag.Params, types[len(rest):]), target)
	}
}
