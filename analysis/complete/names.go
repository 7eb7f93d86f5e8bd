package complete

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"wattle/analysis/describe"
	"wattle/analysis/snapshot"
	"wattle/analysis/spell"
	"wattle/analysis/symbol"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// mostNames keeps a list quick to make and to send, whatever the size of the module.
const mostNames = 100

// names adds the entries of the index space that the parser expects at the cursor, where a probe has a name.
func (c *completer) names(d *syntax.Draft) {
	at := uint32(len(c.before) + 1)
	if n := len(d.Inner) - 1; n >= 0 && d.Inner[n].Span.Start == at {
		if d.Inner[n].Space == wasm.LocalSpace {
			c.locals(d.Inner[n].Op)
		} else {
			c.labels(d, d.Inner[n].Before)
		}
		return
	}
	switch n := slices.IndexFunc(d.Refs, func(ref syntax.Ref) bool { return ref.Span.Start == at && ref.Form == syntax.ByName }); {
	case n < 0:
	case d.Refs[n].Space == wasm.FieldSpace:
		c.fields(c.Snapshot.Header().Resolve(c.Index, d.Field, n-1))
	default:
		c.items(d.Refs[n].Space)
	}
}

func (c *completer) locals(op wasm.Op) {
	for n, local := range c.Locals {
		item := Item{Label: spell.NameOr(local.Name, wasm.Index(n)), Detail: describe.Local(c.Reading, n), Space: wasm.LocalSpace}
		item.rank = c.variable(op, local.Type)
		c.add(item)
	}
}

// variable ranks a local or a global that an instruction reads or writes.
func (c *completer) variable(op wasm.Op, t wasm.Type) rank {
	if top, ok := c.operand(); ok && op != wasm.OpLocalGet && op != wasm.OpGlobalGet {
		return rankOf(c.Snapshot.Context().Types.Sub(top, t))
	}
	return c.suits(t)
}

// operand returns the type on top of the stack before the flat instruction whose immediate is being written.
func (c *completer) operand() (wasm.Type, bool) {
	if !c.top().isInFlatInstruction() || len(c.head.Values) == 0 {
		return wasm.Void, false
	}
	return c.head.Values[len(c.head.Values)-1].Type, true
}

func rankOf(fit bool) rank {
	if fit {
		return fits
	}
	return misfits
}

func (c *completer) labels(d *syntax.Draft, at int) {
	open, seen := openBlocks(d, at), map[string]bool{"": true}
	if c.top().head == "delegate" {
		open = open[:max(len(open)-1, 0)]
	}
	for n, in := range slices.Backward(open) {
		name := d.Body.Label(in)
		if seen[name] {
			name = "" // an inner block shadows it
		}
		seen[name] = true
		c.add(Item{Label: spell.NameOr(name, wasm.Index(len(open)-1-n)), Detail: in.Op.String(), Space: wasm.LabelSpace})
	}
	c.add(Item{Label: strconv.Itoa(len(open)), Detail: "the function", Space: wasm.LabelSpace})
}

func (c *completer) fields(owner wasm.Index) {
	def := c.Snapshot.Context().Types.Def(owner)
	if def == nil || def.Kind != wasm.StructKind {
		return
	}
	op, _ := wasm.Lookup(c.top().head)
	for n, field := range def.Fields {
		item := Item{Label: spell.NameOr(field.Name, wasm.Index(n)), Detail: describe.Type(c.Snapshot, symbol.Field(owner, n)), Space: wasm.FieldSpace}
		if item.rank = c.suits(field.Type.Unpacked()); op.Like().Info().Effects&wasm.Writes != 0 {
			item.rank = rankOf(field.Mutable)
		}
		c.add(item)
	}
}

type entry struct {
	label string
	index wasm.Index
}

// directory has the entries of each space, in the order of their labels.
type directory [wasm.TypeSpace + 1][]entry

func directoryOf(s *snapshot.Snapshot) *directory {
	return s.PerHeader(func() *directory {
		m, d := s.Header().Module, &directory{}
		for _, space := range append([]wasm.Space{wasm.TypeSpace}, wasm.ItemSpaces[:wasm.DataSpace]...) {
			for i := range wasm.Index(m.Len(space)) {
				if space != wasm.TypeSpace || !m.Types[i].Implicit {
					d[space] = append(d[space], entry{spell.Index(m, space, i), i})
				}
			}
			slices.SortFunc(d[space], func(a, b entry) int { return cmp.Compare(a.label, b.label) })
		}
		return d
	})
}

// items adds types or items. Of very many, it takes those that start with the word, or failing that, those that hold it.
func (c *completer) items(space wasm.Space) {
	entries, matches := directoryOf(c.Snapshot)[space], Matches
	if c.Incomplete = len(entries) > mostNames; c.Incomplete {
		prefix := c.word
		if prefix != "" && prefix[0] > '9' {
			prefix = "$" + prefix
		}
		from := func(label string) int {
			n, _ := slices.BinarySearchFunc(entries, label, func(e entry, label string) int { return cmp.Compare(e.label, label) })
			return n
		}
		if first, end := from(prefix), from(prefix+"\xff"); first < end {
			entries = entries[first:end]
		}
		matches = func(label, word string) bool { return strings.Contains(label, strings.TrimPrefix(word, "$")) }
	}
	kind, m := c.typeKind(), c.Snapshot.Header().Module
	for n := 0; n < len(entries) && len(c.Items) < mostNames; n++ {
		e := entries[n]
		if matches(e.label, c.word) && (space != wasm.TypeSpace || kind == wasm.BrokenKind || m.Types[e.index].Kind == kind) {
			of := symbol.Symbol{Space: space, Index: e.index}
			c.add(Item{Label: e.label, Detail: describe.Type(c.Snapshot, of), Space: space, rank: c.itemRank(of)})
		}
	}
}

// typeKind returns the kind that a type must have here, or wasm.BrokenKind for any.
func (c *completer) typeKind() wasm.Kind {
	switch head := c.top().head; {
	case strings.HasPrefix(head, "struct."):
		return wasm.StructKind
	case strings.HasPrefix(head, "array."), head == "type" && wasm.Named(c.parent()).Info().OnArray != 0:
		return wasm.ArrayKind
	case strings.HasPrefix(head, "cont."), strings.HasPrefix(head, "resume"), head == "switch":
		return wasm.ContKind
	case strings.HasSuffix(head, "call_ref"), head == "type", head == "cont":
		return wasm.FuncKind
	}
	return wasm.BrokenKind
}

func (c *completer) itemRank(of symbol.Symbol) rank {
	op, isInstr := wasm.Lookup(c.top().head)
	top, hasOperand := c.operand()
	switch def := symbol.Signature(c.Snapshot, of.Owner()); {
	case !isInstr:
	case of.Space == wasm.GlobalSpace:
		global := c.Snapshot.Header().Module.Item(of.Space, of.Index)
		if op == wasm.OpGlobalSet && !global.Mutable {
			return misfits
		}
		return c.variable(op.Like(), global.Type)
	case op == wasm.OpCall && def != nil && len(def.Params) > 0 && hasOperand:
		return rankOf(c.Snapshot.Context().Types.Sub(top, def.Params[len(def.Params)-1]))
	case op == wasm.OpCall && def != nil:
		return c.suits(append(slices.Clip(def.Results), wasm.Void)[0])
	case of.Space == wasm.TypeSpace && op.Allocates():
		return c.suits(wasm.RefTo(of.Index))
	case of.Space == wasm.TypeSpace && hasOperand && top.HasIndex() && top.Index() == of.Index:
		return fits
	}
	return mayFit
}
