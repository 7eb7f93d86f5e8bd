package complete

import (
	"strings"

	"wattle/analysis/file"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

var (
	commands = strings.Fields("module register invoke get assert_return assert_trap assert_exception assert_exhaustion assert_invalid assert_malformed assert_unlinkable")
	operands = strings.Fields("invoke get module i32.const i64.const f32.const f64.const v128.const ref.null ref.extern")
)

// In returns the items for the word that ends at an offset of a file, with the offsets of that file.
func In(f *file.File, offset int) List {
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
	text, depth, last := f.Doc.Slice(rangeOf(start, offset)), 0, syntax.Token{}
	for last = range syntax.Tokens(text, wasm.Span{End: uint32(len(text))}) {
		depth += last.Nesting()
	}
	if last.Kind != syntax.Open || last.End < len(text) {
		return List{}
	}
	c, words := completer{place: &place{word: last.Word(text)}}, commands
	if c.Word = rangeOf(offset-len(c.word), offset); depth > 1 {
		words = operands
	}
	for _, word := range words {
		c.add(Item{Label: word})
	}
	return c.List
}
