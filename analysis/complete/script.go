package complete

import (
	"context"
	"maps"
	"slices"
	"strings"

	"wattle/analysis/file"
	"wattle/analysis/spell"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

var (
	commands = strings.Fields("module register invoke get assert_return assert_trap assert_exception assert_exhaustion assert_invalid assert_malformed assert_unlinkable")
	operands = strings.Fields("invoke get module i32.const i64.const f32.const f64.const v128.const ref.null ref.extern")
)

// In returns the items for the word that ends at an offset of a file, with the offsets of that file.
func In(ctx context.Context, f *file.File, offset int) List {
	n, inModule := f.ModuleAt(offset)
	if inModule {
		list := At(f.Modules[n].Snapshot, offset-f.Modules[n].Offset)
		list.Word = list.Word.Shift(f.Modules[n].Offset)
		return list
	}
	start := 0
	for _, command := range f.Script.Commands {
		if int(command.At.Start) < offset {
			start = int(command.At.Start)
		}
	}
	text := f.Doc.Slice(rangeOf(start, offset))
	tokens, c := slices.Collect(syntax.Tokens(text, wasm.Span{End: uint32(len(text))})), completer{place: &place{}}
	if last := len(tokens) - 1; last >= 0 && tokens[last].End == len(text) && tokens[last].Kind != syntax.Close && tokens[last].Kind != syntax.String {
		c.word, c.afterParen, tokens = tokens[last].Word(text), tokens[last].Kind == syntax.Open, tokens[:last]
	}
	c.Word = rangeOf(offset-len(c.word), offset)
	if c.afterParen {
		words := commands
		if depthAfter(text) > 1 {
			words = operands
		}
		for _, word := range words {
			c.add(Item{Label: word})
		}
		return c.List
	}
	module, n := "", len(tokens)-1
	if n > 0 && tokens[n].Kind == syntax.ID {
		module, n = syntax.NameOf(tokens[n].Word(text)), n-1
	}
	if n < 0 || tokens[n].Kind != syntax.Open {
		return c.List
	}
	if space, ok := actionSpaces[tokens[n].Word(text)]; ok {
		if strings.HasPrefix(c.word, `"`) && f.Doc.Slice(rangeOf(offset, min(offset+1, f.Doc.Size()))) == `"` {
			c.Word.End++ // the editor has closed the string
		}
		c.action(f.Script.Instances(ctx, start+tokens[n].Start), module, space)
	}
	return c.List
}

var actionSpaces = map[string]wasm.Space{"invoke": wasm.FuncSpace, "get": wasm.GlobalSpace}

// action adds the exports of a module, and the names of the others if none has been given.
func (c *completer) action(instances map[string]*wasm.Module, module string, space wasm.Space) {
	if m := instances[module]; m != nil {
		for _, export := range m.Owners(wasm.ExportSpace) {
			if export.Of == space {
				c.add(Item{Label: spell.String(export.Name), Space: space})
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(instances)) {
		if name != "" && module == "" {
			c.add(Item{Label: spell.ID(name)})
		}
	}
}
