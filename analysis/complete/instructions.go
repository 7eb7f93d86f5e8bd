package complete

import (
	"slices"
	"strings"
	"sync"

	"wattle/analysis/stack"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

var (
	flatSnippets = map[wasm.Op]string{
		wasm.OpBlock:    "block \\$${1:label}\n\t$0\nend",
		wasm.OpLoop:     "loop \\$${1:label}\n\t$0\nend",
		wasm.OpIf:       "if\n\t$0\nend",
		wasm.OpTryTable: "try_table (catch ${1:0} ${2:0})\n\t$0\nend",
	}
	foldedSnippets = map[wasm.Op]string{
		wasm.OpBlock:    "block \\$${1:label}\n\t$0",
		wasm.OpLoop:     "loop \\$${1:label}\n\t$0",
		wasm.OpIf:       "if ($1)\n\t(then $0)",
		wasm.OpTryTable: "try_table (catch ${1:0} ${2:0})\n\t$0",
	}
)

// holdsCode reports whether instructions can stand in the innermost list.
func (c *completer) holdsCode() bool {
	keyword := c.top().keyword
	if _, isInstr := wasm.Lookup(keyword); isInstr {
		return !slices.Contains(wasm.CatchKeywords, keyword) || c.parent() == "try"
	}
	return slices.Contains([]string{"func", "global", "table", "elem", "data", "offset", "item", "then", "do"}, keyword)
}

var nop = wasm.Named("nop")

// instructions adds those that can stand at the cursor, where a probe has a nop.
func (c *completer) instructions(d *syntax.Draft) {
	at := slices.IndexFunc(d.Body.Instrs, func(in wasm.Instr) bool { return in.Op == nop && in.Origin.Start >= c.start() })
	if at < 0 || c.lacksImmediate(d) {
		return
	}
	outer, inInstr := wasm.Lookup(c.top().keyword)
	inInstr = inInstr || c.top().keyword == "elem" || c.top().keyword == "data"
	folded := c.afterParen || inInstr && (!outer.Structural() || outer == wasm.OpIf)
	arm := flatArm(d, at)
	for op := range wasm.Ops {
		info := op.Info()
		item := Item{Label: info.Name, Detail: info.Signature, Doc: info.Doc, Instruction: true, Snippet: flatSnippets[op]}
		switch item.rank = c.instructionRank(op, folded); {
		case wasm.Named(info.Name) != op, d.Kind != syntax.FuncKind && info.Effects&wasm.Constant == 0:
		case item.rank == notEnabled && (c.Snapshot.Options.Exact || info.Feature&wasm.Dialects != 0):
		case op.Continues() || op.Closes():
			if !folded && arm != wasm.OpEnd && op.Follows(arm) {
				c.add(item)
			}
		case folded:
			if item.Snippet = foldedSnippets[op]; item.Snippet == "" && (len(shapes()[op].operands) > 0 || info.Form != wasm.PlainForm) {
				item.Snippet = info.Name + " $0"
			}
			c.addList(item)
		default:
			c.add(item)
		}
	}
}

// lacksImmediate reports whether the instruction right before the cursor is not complete.
func (c *completer) lacksImmediate(d *syntax.Draft) bool {
	op, isInstr := wasm.Lookup(c.top().head)
	return isInstr && op != wasm.OpUnreachable && slices.ContainsFunc(d.Body.Instrs, func(in wasm.Instr) bool {
		return in.Op == wasm.OpUnreachable && in.Origin.Start == c.top().start
	})
}

// flatArm returns what started the arm of the flat block around an instruction, or else wasm.OpEnd.
func flatArm(d *syntax.Draft, at int) wasm.Op {
	open := openBlocks(d, at)
	if len(open) == 0 || d.Text[open[len(open)-1].Origin.Start] == '(' {
		return wasm.OpEnd
	}
	for depth := 0; ; {
		at--
		switch op := d.Body.Instrs[at].Op; {
		case op.Closes():
			depth++
		case depth == 0 && op.Structural():
			return op
		case op.Opens():
			depth--
		}
	}
}

// instructionRank puts first what takes the values on the stack, or gives the operand that is wanted.
func (c *completer) instructionRank(op wasm.Op, folded bool) rank {
	shape, values := shapes()[op], c.state.Values
	switch {
	case !c.allows(op.Info().Feature):
		return notEnabled
	case op == wasm.OpPop:
		return rankOf(c.Snapshot.Context().ProfileOf(c.Owner) == wasm.Poppy && folded || c.top().keyword == "catch")
	case c.wanted != wasm.Void && len(shape.results) == 0:
		return misfits
	case c.wanted != wasm.Void:
		return c.gives(shape.results[0], c.wanted)
	case folded || len(shape.operands) == 0:
		return mayFit
	case len(values) < len(shape.operands) && !c.state.Open:
		return misfits
	}
	for depth := 1; depth <= min(len(values), len(shape.operands)); depth++ {
		if !c.admits(shape.operands[len(shape.operands)-depth], values[len(values)-depth].Type) {
			return misfits
		}
	}
	return fits
}

// pattern is a word in a general signature.
type pattern struct {
	bound          wasm.Type // its type if exact; otherwise the top of those that it stands for, or wasm.Void for all
	exact, several bool
}

type shape struct{ operands, results []pattern }

func (c *completer) admits(p pattern, t wasm.Type) bool {
	switch {
	case p.bound == wasm.Void || t == wasm.Bottom:
		return true
	case p.bound == wasm.Address:
		return t == wasm.I32 || t == wasm.I64 && c.Snapshot.Header().Module.Len(wasm.MemorySpace) > 0 && c.Snapshot.Header().Module.Item(wasm.MemorySpace, 0).Limits.Is64
	case p.bound == wasm.BottomRef:
		return t.IsRef()
	}
	return c.Snapshot.Context().Types.Sub(t, p.bound)
}

// gives ranks an instruction by whether its result can be of a type.
func (c *completer) gives(result pattern, t wasm.Type) rank {
	switch store := c.Snapshot.Context().Types; {
	case result.exact:
		return rankOf(store.Sub(result.bound, t))
	case result.several:
		return mayFit
	default:
		return rankOf(c.admits(result, t) || result.bound.IsRef() && store.Sub(result.bound.NonNull(), t))
	}
}

var shapes = sync.OnceValue(func() (all []shape) {
	for op := range wasm.Ops {
		operands, results := stack.General(op)
		operands = slices.DeleteFunc(operands, func(word string) bool { return word == "t*" })
		all = append(all, shape{patterns(op, operands, op.Info().Params), patterns(op, results, op.Info().Results)})
	}
	return all
})

func patterns(op wasm.Op, words []string, fixed []wasm.Type) (list []pattern) {
	for n, word := range words {
		p := pattern{several: word == "t*" && op != wasm.OpCall}
		switch family, _, _ := strings.Cut(op.String(), "."); {
		case op.Info().Fixed:
			p = pattern{bound: fixed[n], exact: fixed[n] != wasm.Address}
		case word == "i32":
			p = pattern{bound: wasm.I32, exact: true}
		case word == "addr":
			p.bound = wasm.Address
		case strings.Contains(word, "$t") && family == "struct":
			p.bound = wasm.Struct.OrNull()
		case strings.Contains(word, "$t") && family == "array":
			p.bound = wasm.Array.OrNull()
		case word == "rt" || strings.Contains(word, "ref"):
			p.bound = wasm.BottomRef
		}
		list = append(list, p)
	}
	return list
}
