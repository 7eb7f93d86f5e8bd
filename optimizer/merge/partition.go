package merge

import (
	"cmp"
	"encoding/binary"
	"slices"

	"wattle/analysis/slab"
	"wattle/analysis/words"
)

// partition puts nodes in classes, and splits those until the nodes of a class
// have their successors in the same classes, as when an automaton is minimized.
type partition struct {
	class        []int32
	sizes        []int32
	successors   []int32 // of one node after another
	starts       []int32 // of each node's successors
	predecessors []int32 // by node: one more than its first link
	links        []link
	dirty        []int32 // the nodes that may no longer belong in their class
}

type link struct{ node, next int32 }

// newPartition starts with the nodes that have equal keys together. A key is less than the number of
// nodes, or else alone. Only a node that has company is asked for its successors.
func newPartition(keys []int32, appendSuccessors func(list []int32, node int32) []int32) *partition {
	p := &partition{class: make([]int32, len(keys)), starts: make([]int32, len(keys)+1), predecessors: make([]int32, len(keys))}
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
	for node := range int32(len(keys)) {
		if p.sizes[p.class[node]] > 1 {
			p.successors, p.dirty = appendSuccessors(p.successors, node), slab.Append(p.dirty, node)
		}
		p.starts[node+1] = int32(len(p.successors))
		for _, next := range p.successors[p.starts[node]:] {
			if p.sizes[p.class[next]] > 1 { // any other never moves
				p.links = slab.Append(p.links, link{node, p.predecessors[next]})
				p.predecessors[next] = int32(len(p.links))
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
		p.class[node] = int32(len(p.sizes))
		for n := p.predecessors[node]; n != 0; n = p.links[n-1].next {
			p.dirty = append(p.dirty, p.links[n-1].node)
		}
	}
	p.sizes = append(p.sizes, int32(len(nodes)))
}

// refine looks only at dirty nodes. They name a class that is new, and so differ from the others in theirs.
func (p *partition) refine() {
	var key []byte
	var keys words.Names
	for len(p.dirty) > 0 {
		slices.Sort(p.dirty)
		var groups [][]int32
		for _, node := range slices.Compact(p.dirty) {
			if p.sizes[p.class[node]] == 1 {
				continue
			}
			key = binary.LittleEndian.AppendUint32(key[:0], uint32(p.class[node]))
			for _, next := range p.successors[p.starts[node]:p.starts[node+1]] {
				key = binary.LittleEndian.AppendUint32(key, uint32(p.class[next]))
			}
			n := keys.Intern(key, int32(len(groups)))
			if int(n) == len(groups) {
				groups = slab.Append(groups, nil)
			}
			groups[n] = slab.Append(groups[n], node)
		}
		p.dirty = p.dirty[:0]
		keys.Reset()
		// The largest group goes last, and stays if it is all that is left.
		slices.SortFunc(groups, func(a, b []int32) int { return cmp.Or(len(a)-len(b), int(a[0]-b[0])) })
		for _, group := range groups {
			if int(p.sizes[p.class[group[0]]]) > len(group) {
				p.separate(group)
			}
		}
	}
}
