package merge

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"wattle/analysis/slab"
)

// partition puts nodes in classes, and splits those until the nodes of a class
// have their successors in the same classes, as when an automaton is minimized.
type partition struct {
	class        []int32
	sizes        []int32
	successors   [][]int32
	predecessors [][]int32
	dirty        []int32 // the nodes that may no longer belong in their class
}

// newPartition starts with the nodes that have equal keys together. A key is less than the number of
// nodes, or else alone. Only a node that has company is asked for its successors.
func newPartition(keys []int32, appendSuccessors func(list []int32, node int32) []int32) *partition {
	p := &partition{class: make([]int32, len(keys)), successors: make([][]int32, len(keys)), predecessors: make([][]int32, len(keys))}
	p.sizes = make([]int32, 0, len(keys))
	classes := make([]int32, len(keys)) // one more than that of each key
	for node, key := range keys {
		if key == alone || classes[key] == 0 {
			p.class[node], p.sizes = int32(len(p.sizes)), append(p.sizes, 1)
		} else {
			p.class[node] = classes[key] - 1
			p.sizes[p.class[node]]++
		}
		if key != alone {
			classes[key] = p.class[node] + 1
		}
	}
	var kept slab.Of[int32]
	var list []int32
	for node := range int32(len(keys)) {
		if p.sizes[p.class[node]] == 1 {
			continue
		}
		list = appendSuccessors(list[:0], node)
		p.successors[node], p.dirty = kept.Clone(list), append(p.dirty, node)
		for _, next := range list {
			if p.sizes[p.class[next]] > 1 { // any other never moves
				p.predecessors[next] = append(p.predecessors[next], node)
			}
		}
	}
	return p
}

const alone = -1

// separate moves some nodes of a class into a new one.
func (p *partition) separate(nodes []int32) {
	p.sizes[p.class[nodes[0]]] -= int32(len(nodes))
	for _, node := range nodes {
		p.class[node], p.dirty = int32(len(p.sizes)), append(p.dirty, p.predecessors[node]...)
	}
	p.sizes = append(p.sizes, int32(len(nodes)))
}

// refine looks only at dirty nodes. They name a class that is new, and so differ from the others in theirs.
func (p *partition) refine() {
	var key []byte
	for len(p.dirty) > 0 {
		slices.Sort(p.dirty)
		groups := map[string][]int32{}
		for _, node := range slices.Compact(p.dirty) {
			if p.sizes[p.class[node]] > 1 {
				key = binary.LittleEndian.AppendUint32(key[:0], uint32(p.class[node]))
				for _, next := range p.successors[node] {
					key = binary.LittleEndian.AppendUint32(key, uint32(p.class[next]))
				}
				groups[string(key)] = append(groups[string(key)], node)
			}
		}
		p.dirty = nil
		// The largest group goes last, and stays if it is all that is left.
		for _, group := range slices.SortedFunc(maps.Values(groups), func(a, b []int32) int { return cmp.Or(len(a)-len(b), int(a[0]-b[0])) }) {
			if int(p.sizes[p.class[group[0]]]) > len(group) {
				p.separate(group)
			}
		}
	}
}
