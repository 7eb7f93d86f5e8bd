package script

import (
	"wattle/analysis/diag"
	"wattle/analysis/snapshot"
	"wattle/analysis/spell"
	"wattle/analysis/syntax"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// action checks an invoke or a get against the export that it names.
func (r *runner) action(c *syntax.Command) {
	action := c.Action
	v := r.find(r.instances, action.Module, c.At)
	if v.Context == nil {
		return
	}
	export := v.Context.Export(action.Export.Name)
	if export != nil && v.module.Form == "" && v.Context.Module.Item(export.Of, export.Target) != nil {
		r.links = append(r.links, Link{At: rangeOf(action.Export.At), Item: wasm.Owner{Space: export.Of, Index: export.Target}, Module: int(v.module.Span.Start)})
	}
	if snapshot.HasErrors(v.Diagnostics) {
		return
	}
	m, name, space := v.Context.Module, spell.String(action.Export.Name), wasm.GlobalSpace
	if action.Invokes {
		space = wasm.FuncSpace
	}
	if export == nil {
		r.report(diag.UnknownExport, action.Export.At, "the module exports nothing as %s%s", name, suggestion(m, action.Export.Name))
		return
	}
	if export.Of != space {
		r.report(diag.UnknownExport, action.Export.At, "%s is a %s, not a %s", name, export.Of, space)
		return
	}
	item := m.Item(space, export.Target)
	sig := &wasm.TypeDef{Results: []wasm.Type{item.Type}}
	if action.Invokes {
		sig = &m.Types[item.Sig]
	}
	r.values(v.Context, action, "takes", sig.Params, action.Arguments)
	if c.Keyword == "assert_return" {
		r.values(v.Context, action, "gives", sig.Results, c.Results)
	}
}

func suggestion(m *wasm.Module, name string) string {
	meant := diag.Nearest(name, func(yield func(string) bool) {
		for _, export := range m.Owners(wasm.ExportSpace) {
			if !yield(export.Name) {
				return
			}
		}
	})
	if meant == "" {
		return ""
	}
	return "; did you mean " + spell.String(meant) + "?"
}

func (r *runner) values(ctx *validate.Context, action *syntax.Action, verb string, types []wasm.Type, constants []syntax.Constant) {
	names, name := spell.TypesOf(ctx.Module), spell.String(action.Export.Name)
	if len(types) != len(constants) {
		r.report(diag.TypeMismatch, action.Export.At, "%s %s %s, but the command has %s", name, verb, names.List(types), diag.Count(len(constants), "value"))
		return
	}
	for n, constant := range constants {
		have, want := constant.Type, types[n]
		fits := have == want || have == wasm.Bottom
		if have.IsRef() && want.IsRef() { // a script gives only the hierarchy of a reference, and whether it is null
			fits = ctx.Types.Top(have).WithShared(false) == ctx.Types.Top(want).WithShared(false) && (want.Nullable() || !have.Nullable())
		}
		if !fits {
			r.report(diag.TypeMismatch, constant.At, "%s %s %s as value %d, but this is %s", name, verb, names.Type(want), n+1, names.Type(have))
			return
		}
	}
}
