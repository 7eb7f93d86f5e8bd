// Package navigate follows the symbols of a module: to their uses, their types and their relatives, and through a rename.
package navigate

import (
	"context"
	"slices"

	"wattle/analysis/document"
	"wattle/analysis/parallel"
	"wattle/analysis/snapshot"
	"wattle/analysis/symbol"
)

// index says which chunks use each symbol. It is built once for a header, and
// the chunks that have been edited since are read again.
type index struct {
	doc    *document.Document
	users  map[symbol.Symbol][]int32 // a chunk for each use, in order
	broken []int32
}

func indexOf(s *snapshot.Snapshot) (x *index, edited []int32) {
	x = s.PerHeader(func() *index {
		x, fields := &index{doc: s.Doc, users: map[symbol.Symbol][]int32{}}, s.Fields()
		mentions := make([][]symbol.Mention, len(fields))
		_ = parallel.For(context.Background(), len(fields), func(_ *struct{}, n int) {
			mentions[n] = symbol.Mentions(s, document.Chunk{Field: fields[n], Index: n})
		})
		for chunk := range mentions {
			if fields[chunk].Broken() {
				x.broken = append(x.broken, int32(chunk))
			}
			for _, m := range mentions[chunk] {
				if m.Role != symbol.Declares {
					x.users[m.Symbol] = append(x.users[m.Symbol], int32(chunk))
				}
			}
		}
		return x
	})
	for _, chunk := range s.Doc.Differing(x.doc) {
		edited = append(edited, int32(chunk))
	}
	return x, edited
}

func appendPlaces(places []symbol.Place, chunk document.Chunk, mentions []symbol.Mention, of symbol.Symbol) []symbol.Place {
	for _, m := range mentions {
		if m.Symbol == of {
			places = append(places, symbol.Place{Mention: m, Chunk: chunk})
		}
	}
	return places
}

// References returns every mention of a symbol that r mentions, with its declaration, in the order of the text.
func References(r *symbol.Reading, of symbol.Symbol) []symbol.Place {
	if of.Inner() {
		return appendPlaces(nil, r.Chunk, r.Mentions, of)
	}
	return references(r.Snapshot, of)
}

func references(s *snapshot.Snapshot, of symbol.Symbol) []symbol.Place {
	x, edited := indexOf(s)
	chunks := slices.Concat(x.users[of], edited, []int32{int32(s.Header().Home(of.Owner()))})
	slices.Sort(chunks)
	chunks = slices.Compact(chunks)
	found := make([][]symbol.Place, len(chunks))
	_ = parallel.For(context.Background(), len(chunks), func(_ *struct{}, n int) {
		chunk := s.Doc.Chunk(int(chunks[n]))
		found[n] = appendPlaces(nil, chunk, symbol.Mentions(s, chunk), of)
	})
	return slices.Concat(found...)
}

// CountUses returns how often a type, a field or an item is mentioned, apart from its declaration.
func CountUses(s *snapshot.Snapshot, of symbol.Symbol) int {
	x, edited := indexOf(s)
	count := len(x.users[of])
	for _, chunk := range edited {
		first, _ := slices.BinarySearch(x.users[of], chunk)
		end, _ := slices.BinarySearch(x.users[of], chunk+1)
		count -= end - first
		for _, m := range symbol.Mentions(s, s.Doc.Chunk(int(chunk))) {
			if m.Symbol == of && m.Role != symbol.Declares {
				count++
			}
		}
	}
	return count
}

// Nearby returns the mentions of a symbol within a few thousand lines of r. They are asked
// for whenever the cursor moves, and so must not depend on the size of the file.
func Nearby(r *symbol.Reading, of symbol.Symbol) (places []symbol.Place) {
	if of.Inner() {
		return References(r, of)
	}
	const reach = 64 << 10
	for chunk := range r.Snapshot.Doc.Overlapping(document.Range{Start: r.Offset - reach, End: r.End() + reach}) {
		mentions := r.Mentions
		if chunk.Index != r.Index {
			mentions = symbol.Mentions(r.Snapshot, chunk)
		}
		places = appendPlaces(places, chunk, mentions, of)
	}
	return places
}
