package refactor

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"wattle/analysis/document"
	"wattle/analysis/spell"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// extraction is a run, and what becomes of the locals that it mentions.
type extraction struct {
	*run
	types                    []wasm.Type // of the old function's parameters and locals
	passed, private, returns []uint32
}

// usage is what a function does with one local that a run mentions.
type usage struct {
	read, written bool // in the run
	overwritten   bool // there, before any read and on every path
	setOnTop      bool // there, outside any block
	readLater     bool // elsewhere, after the run
	setEarlier    bool // elsewhere, before the run
}

// toFunction is for a run that no branch leaves. Its operands and the locals that it needs become
// parameters, and the locals that it sets for later code follow its results.
func (r *run) toFunction() {
	x := &extraction{run: r, types: slices.Concat(r.own().Params, r.code.Locals)}
	// The new function may go after the last, and where a broken one ends is not known.
	if r.isLeftEarly() || r.own().Shared || !x.sortLocals() || x.lastFunction().Broken() {
		return
	}
	throws := slices.ContainsFunc(r.instrs(), func(in wasm.Instr) bool { return in.Op.Info().Effects&wasm.Throws != 0 })
	if len(x.returns) > 0 && throws && inTry(&r.code, r.first) { // a handler would miss what was set
		return
	}
	if len(r.gets)+len(x.returns) <= 1 || r.snapshot.Context().Allowed&wasm.MultiValue != 0 {
		r.offer(Extract, "Extract to a function", x.edits)
	}
}

func (r *run) isLeftEarly() bool {
	depth := uint32(0)
	for _, in := range r.instrs() {
		if in.Op.Closes() {
			depth--
		}
		if like := in.Op.Like(); like == wasm.OpReturn || wasm.OpReturnCall <= like && like <= wasm.OpReturnCallRef {
			return true
		}
		for label := range r.code.Labels(&in) {
			if *label >= depth {
				return true
			}
		}
		if in.Op.Opens() {
			depth++
		}
	}
	return false
}

// usages also reports whether the run is in a loop, where all the code of that comes both before and after it.
func (x *extraction) usages() (usages map[uint32]usage, repeats bool) {
	usages, depth := map[uint32]usage{}, 0
	for _, in := range x.instrs() {
		switch u := usages[in.A]; {
		case in.Op.Opens():
			depth++
		case in.Op.Closes():
			depth--
		case in.Op == wasm.OpLocalGet:
			u.read = true
			usages[in.A] = u
		case in.Op.Info().A == wasm.LocalSpace:
			u.written, u.setOnTop, u.overwritten = true, u.setOnTop || depth == 0, u.overwritten || depth == 0 && !u.read
			usages[in.A] = u
		}
	}
	later := x.end
	for _, opener := range enclosing(&x.code, x.first) {
		if x.code.Instrs[opener].Op == wasm.OpLoop {
			later, repeats = min(later, opener), true
		}
	}
	for at, in := range x.code.Instrs {
		if u, mentioned := usages[in.A]; mentioned && in.Op.Info().A == wasm.LocalSpace && (at < x.first || at >= x.end) {
			u.readLater = u.readLater || in.Op == wasm.OpLocalGet && at >= later
			u.setEarlier = u.setEarlier || in.Op != wasm.OpLocalGet && at < x.first
			usages[in.A] = u
		}
	}
	return usages, repeats
}

// initialized returns the locals that validation knows to be set where the run starts.
func (x *extraction) initialized() map[uint32]bool {
	var set []uint32
	var heights []int
	for _, in := range x.code.Instrs[:x.first] {
		switch last := len(heights) - 1; {
		case in.Op.Opens():
			heights = append(heights, len(set))
		case in.Op.Continues():
			set = set[:heights[last]]
		case in.Op.Closes():
			set, heights = set[:heights[last]], heights[:last]
		case in.Op == wasm.OpLocalSet || in.Op == wasm.OpLocalTee:
			set = append(set, in.A)
		}
	}
	known := map[uint32]bool{}
	for _, local := range set {
		known[local] = true
	}
	return known
}

// sortLocals reports false if a tuple would have to be passed or returned.
func (x *extraction) sortLocals() bool {
	usages, repeats := x.usages()
	initialized := x.initialized()
	for _, local := range slices.Sorted(maps.Keys(usages)) {
		u, isParam := usages[local], int(local) < len(x.own().Params)
		readable := isParam || x.types[local].Defaultable() || initialized[local]
		pass := readable && !u.overwritten && (u.read || u.readLater) && (isParam || u.setEarlier || repeats)
		give := u.written && (u.readLater || repeats && pass) && (readable || u.setOnTop)
		if pass {
			x.passed = append(x.passed, local)
		} else {
			x.private = append(x.private, local)
		}
		if give {
			x.returns = append(x.returns, local)
		}
		if (pass || give) && x.types[local].IsList() {
			return false
		}
	}
	return true
}

func (x *extraction) typesOf(locals []uint32) (types []wasm.Type) {
	for _, local := range locals {
		types = append(types, x.types[local])
	}
	return types
}

func (x *extraction) lastFunction() document.Chunk {
	return x.doc.Chunk(x.snapshot.Header().Home(wasm.Owner{Space: wasm.FuncSpace, Index: wasm.Index(x.module.Len(wasm.FuncSpace) - 1)}))
}

func (x *extraction) edits() []document.Edit {
	header := x.snapshot.Header()
	name := spell.ID(fresh("extracted", func(name string) bool {
		_, taken := header.Lookup(wasm.FuncSpace, name)
		return taken
	}))
	// Where functions are known by their numbers, it goes after the last.
	above := x.field
	if strings.Contains(x.Text, "(;"+spell.NameOr("", x.owner.Index)+";)") || usesNumber(x.snapshot, wasm.FuncSpace, func(i wasm.Index) bool { return i > x.owner.Index }) {
		above = newField(x.doc, x.lastFunction())
	}
	declaration := x.doc.LineBreak() + x.newLine(int(x.Span.Start)) + x.declaration(name)
	return []document.Edit{x.set(x.text, x.call(name)), above.below(int(above.Span.End), declaration)}
}

// call spells what takes the place of the run.
func (x *extraction) call(name string) string {
	old := func(local uint32) string { return spell.NameOr(x.code.LocalName(wasm.Index(local)), wasm.Index(local)) }
	var items []string
	for _, local := range x.passed {
		items = append(items, x.item("local.get "+old(local)))
	}
	nests := x.folded && !x.poppy
	if nests {
		items = []string{spell.Clause("call "+name, items...)}
	} else {
		items = append(items, x.item("call "+name, slices.Concat(x.takes, x.typesOf(x.passed))...))
	}
	for _, local := range slices.Backward(x.returns) {
		if nests && len(x.gets)+len(x.returns) == 1 {
			return spell.Clause("local.set", old(local), items[0])
		}
		items = append(items, x.item("local.set "+old(local), x.types[local]))
	}
	return strings.Join(items, x.separator(int(x.text.Start)))
}

// declaration spells the new function.
func (x *extraction) declaration(name string) string {
	head, indent := []string{"(func", name}, x.indent(int(x.Span.Start))+x.level()
	if !x.Profile.Empty() {
		head = append(head, x.Profile.In(x.Text))
	}
	var locals, code []string
	for n, t := range x.takes {
		head, code = append(head, spell.Clause("param", x.names.Type(t))), append(code, x.item("local.get "+strconv.Itoa(n)))
	}
	numbers := map[uint32]wasm.Index{}
	for n, local := range slices.Concat(x.passed, x.private) {
		member := spell.Join(spell.Naming(x.code.LocalName(wasm.Index(local)), ""), x.names.Type(x.types[local]))
		if numbers[local] = wasm.Index(len(x.takes) + n); n < len(x.passed) {
			head = append(head, spell.Clause("param", member))
		} else {
			locals = append(locals, spell.Clause("local", member))
		}
	}
	head = append(head, x.names.Signature(&wasm.TypeDef{Results: slices.Concat(x.gets, x.typesOf(x.returns))}))
	code = append(code, x.moved(x.renumbered(numbers), indent))
	for _, local := range x.returns {
		code = append(code, x.item("local.get "+spell.NameOr(x.code.LocalName(wasm.Index(local)), numbers[local])))
	}
	return strings.Join(slices.Concat([]string{spell.Join(head...)}, locals, code), x.doc.LineBreak()+indent) + ")"
}

// renumbered returns the text of the run with new numbers for its locals.
func (x *extraction) renumbered(numbers map[uint32]wasm.Index) string {
	edits := []document.Edit{x.insert(int(x.text.Start), ""), x.insert(int(x.text.End), "")}
	for _, in := range x.instrs() {
		if t := x.from(in.Origin.Start) + 1; in.Op.Info().A == wasm.LocalSpace && x.tokens[t].Kind != syntax.ID {
			edits = append(edits, x.set(x.extent(t), spell.NameOr("", numbers[in.A])))
		}
	}
	return x.doc.Joined(inOrder(edits)).Text
}
