// Package complete lists what can be written at a place: keywords, types, instructions, names and snippets.
package complete

import (
	"cmp"
	"slices"
	"strings"

	"wattle/analysis/document"
	"wattle/analysis/parallel"
	"wattle/analysis/snapshot"
	"wattle/analysis/stack"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// Item is one thing to write.
type Item struct {
	Label, Detail, Doc string
	Text               string     // what replaces the word
	Snippet            string     // a fuller Text with tab stops, or ""; it holds none of the user's text
	Space              wasm.Space // of a name
	Instruction        bool
	rank               rank
	loose              bool // the word is not in the label as it is
}

// rank is how well an item suits its place.
type rank uint8

const (
	fits rank = iota
	mayFit
	misfits
	notEnabled
)

// List has the best items first.
type List struct {
	Word       document.Range
	Items      []Item
	Incomplete bool // a longer word would find others
}

type completer struct {
	*place
	List
	state stack.State // at the word
	head  stack.State // before the flat instruction that the word follows
	// What a folded instruction takes at those two places, or wasm.Void.
	wanted, headWanted wasm.Type
}

// At returns the items for the word that ends at an offset.
func At(s *snapshot.Snapshot, offset int) List {
	p, ok := placeAt(s, offset)
	if !ok {
		return List{}
	}
	c := &completer{place: p, Word: rangeOf(offset-len(p.word), offset)}
	isName := strings.HasPrefix(c.word, "$")
	var withName, withCode *syntax.Draft
	parallel.Both(func() { // each of these reads the function up to the cursor
		if c.readStack(); !isName && c.holdsCode() {
			withCode = c.probe(nop.String())
		}
	}, func() {
		if !c.afterParen {
			withName = c.probe("$?")
		}
	})
	if withName != nil {
		c.names(withName)
	}
	if !isName {
		c.keywords()
	}
	if withCode != nil {
		c.instructions(withCode)
	}
	slices.SortStableFunc(c.Items, func(a, b Item) int { return cmp.Compare(a.order(), b.order()) })
	return c.List
}

func (item *Item) order() rank {
	if item.loose {
		return item.rank + notEnabled
	}
	return item.rank
}

func rangeOf(start, end int) document.Range { return document.Range{Start: start, End: end} }

func (c *completer) readStack() {
	pos := min(c.start(), uint32(len(c.Text)))
	head, kept := min(c.top().start, pos), wasm.Span{Start: pos, End: pos}
	if c.top().isInFlatInstruction() { // any other head may lie before all the code
		kept.Start = head
	}
	code := stack.Of(c.Reading, kept)
	c.state, _ = code.Before(code.Next(pos))
	c.head, _ = code.Before(code.Next(head))
	c.wanted, c.headWanted = wantedAt(code, pos), wantedAt(code, head)
}

func wantedAt(code *stack.Code, pos uint32) wasm.Type {
	if sig, ok := code.Consumer(pos); ok && sig.Active < len(sig.Operands) && sig.Operands[sig.Active].Type != wasm.Bottom {
		return sig.Operands[sig.Active].Type
	}
	return wasm.Void
}

// suits ranks an index with which its instruction gives a value of a type.
func (c *completer) suits(t wasm.Type) rank {
	switch {
	case c.headWanted == wasm.Void || t == wasm.Bottom:
		return mayFit
	case t != wasm.Void && c.Snapshot.Context().Types.Sub(t, c.headWanted):
		return fits
	}
	return misfits
}

// add takes an item whose label has the letters of the word in order. In a keyword, the first must start a part.
func (c *completer) add(item Item) {
	if Matches(item.Label, c.word) && (item.Space != wasm.NoSpace || startsPart(item.Label, c.word[:min(len(c.word), 1)])) {
		item.Text, item.loose = cmp.Or(item.Text, item.Label), !startsPart(item.Label, c.word)
		c.Items = append(c.Items, item)
	}
}

// startsPart reports whether a label, or a part of it after a separator, starts with a word.
func startsPart(label, word string) bool {
	return strings.HasPrefix(label, word) || slices.ContainsFunc([]string{"$", ".", "_"}, func(separator string) bool { return strings.Contains(label, separator+word) })
}

// addList takes an item that is the keyword of a list, and supplies the parentheses that are missing.
func (c *completer) addList(item Item) {
	item.Text, item.Snippet = item.Label, cmp.Or(item.Snippet, item.Label+"$0")
	if !c.afterParen {
		item.Text, item.Snippet = "("+item.Text, "("+item.Snippet
	}
	if !c.afterParen || !c.closed {
		item.Snippet += ")"
	}
	c.add(item)
}

// Matches reports whether a text has the letters of a query in order, in either case.
func Matches(text, query string) bool {
	text = strings.ToLower(text)
	for _, letter := range strings.ToLower(query) {
		var found bool
		if _, text, found = strings.Cut(text, string(letter)); !found {
			return false
		}
	}
	return true
}
