package render

import (
	"slices"
	"sort"

	"wattle/analysis/document"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// element is a piece of the type section: a type, or a bracket of a rec group.
type element struct {
	kind  elementKind
	index wasm.Index // of a type
	*written
	group    int  // in the new order
	indented bool // it enters a rec group
	stays    bool
}

type elementKind uint8

const (
	openBracket elementKind = iota
	typeElement
	closeBracket
)

// written says where an element stands in the text. A new element has none.
type written struct {
	chunk document.Chunk
	span  wasm.Span // with the comments that belong to it
	core  wasm.Span // without them
	order int
	run   int // elements with no other field between them are in one run
	used  bool
}

type brackets struct{ open, close *written }

// layout moves, wraps, adds and removes type declarations, and leaves as many in place as it can.
func (r *renderer) layout() {
	types, groups, all := r.writtenTypes()
	var elements []*element
	for g, members := range r.Groups {
		if len(members) > 0 && !r.Types[members[0]].Implicit {
			elements = append(elements, r.groupElements(g, types, groups)...)
		}
	}
	keepLongestRun(elements)
	for _, w := range all {
		if w.used {
			continue
		}
		if w.chunk.Type != nil && w.core == w.chunk.Span && !r.Types[r.header.Owner(w.chunk.Index, w.chunk.Field, 0).Index].Merged {
			r.eraseLine(w.chunk, w.core)
			continue
		}
		r.eraseButComments(w.chunk, w.core) // what it says lives on
	}
	r.arrange(elements)
}

// writtenTypes finds the text of each type, and the brackets of the group of each type that has them.
func (r *renderer) writtenTypes() (types map[wasm.Index]*written, groups map[wasm.Index]*brackets, all []*written) {
	types, groups = map[wasm.Index]*written{}, map[wasm.Index]*brackets{}
	run := 0
	note := func(chunk document.Chunk, start uint32, core wasm.Span) *written {
		end := syntax.AfterComments(chunk.Text, int(core.End), len(chunk.Text))
		all = append(all, &written{chunk: chunk, span: wasm.Span{Start: start, End: uint32(end)}, core: core, order: len(all), run: run})
		return all[len(all)-1]
	}
	var group *brackets
	for chunk := range r.doc.Chunks {
		switch {
		case chunk.Kind == syntax.RecKind && chunk.Closers == 0:
			group = &brackets{open: note(chunk, 0, chunk.Span)}
		case chunk.Kind == syntax.TypeKind:
			index := r.header.Owner(chunk.Index, chunk.Field, 0).Index
			types[index], groups[index] = note(chunk, 0, chunk.Span), group
			if group != nil && chunk.Closers > 0 {
				group.close, group = note(chunk, types[index].span.End, chunk.TokenAt(chunk.Span.End).Span()), nil
			}
		default:
			run++
		}
	}
	return types, groups, all
}

// groupElements lists a new group. It forms around its largest old group, and takes that one's brackets.
func (r *renderer) groupElements(g int, types map[wasm.Index]*written, groups map[wasm.Index]*brackets) (elements []*element) {
	members := r.Groups[g]
	host, hostRun, sizes := &brackets{}, -1, map[*brackets]int{}
	for _, i := range members {
		if old := groups[i]; old != nil {
			if sizes[old]++; sizes[old] > sizes[host] {
				host, hostRun = old, old.open.run
			}
		} else if types[i] != nil && hostRun < 0 {
			hostRun = types[i].run
		}
	}
	bracketed := len(members) > 1 || host.open != nil
	add := func(e element) {
		if e.group = g; e.written != nil {
			e.used, e.stays = true, e.run == hostRun // no other field may end up inside the group
		}
		elements = append(elements, &e)
	}
	if bracketed {
		add(element{kind: openBracket, written: host.open})
	}
	for _, i := range members {
		add(element{kind: typeElement, index: i, written: types[i], indented: bracketed && groups[i] == nil})
	}
	if bracketed {
		add(element{kind: closeBracket, written: host.close})
	}
	return elements
}

// keepLongestRun lets only a longest subsequence that is already in order stay.
func keepLongestRun(elements []*element) {
	var tails []int // the last element of the best subsequence of each length
	previous := make([]int, len(elements))
	for n, e := range elements {
		if !e.stays {
			continue
		}
		e.stays = false
		length := sort.Search(len(tails), func(k int) bool { return elements[tails[k]].order > e.order })
		if previous[n] = -1; length > 0 {
			previous[n] = tails[length-1]
		}
		tails = slices.Replace(tails, length, min(length+1, len(tails)), n)
	}
	if len(tails) == 0 {
		return
	}
	for n := tails[len(tails)-1]; n >= 0; n = previous[n] {
		elements[n].stays = true
	}
}

// arrange writes the elements that do not stay next to those that do: after one in
// their own group, and otherwise before the next.
func (r *renderer) arrange(elements []*element) {
	var previous *element
	for len(elements) > 0 {
		next := slices.IndexFunc(elements, func(e *element) bool { return e.stays })
		if next < 0 && previous == nil {
			r.writeFirst(elements)
			return
		} else if next < 0 {
			r.writeAt(previous, previous.span.End, elements)
			return
		}
		trailing := 0
		for previous != nil && trailing < next && elements[trailing].group == previous.group {
			trailing++
		}
		if trailing > 0 {
			r.writeAt(previous, previous.span.End, elements[:trailing])
		}
		if previous = elements[next]; trailing < next {
			r.writeAt(previous, previous.span.Start, elements[trailing:next])
		}
		if previous.indented {
			r.indent(previous)
		}
		elements = elements[next+1:]
	}
}
