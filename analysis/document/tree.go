package document

import (
	"wattle/analysis/parallel"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// sums describes a run of chunks. Sums of adjacent runs combine with plus.
type sums struct {
	chunks, bytes, lines int32
	reach                int32 // how far from the run's start its cuts looked
	unclosed             int32 // chunks whose cut rests on a comment having no end
	closers              int32 // chunks that would end such a comment
	directives           int32
	uses                 wasm.Features
}

func (a sums) plus(b sums) sums {
	return sums{
		a.chunks + b.chunks, a.bytes + b.bytes, a.lines + b.lines,
		max(a.reach, a.bytes+b.reach), a.unclosed + b.unclosed, a.closers + b.closers,
		a.directives + b.directives, a.uses | b.uses,
	}
}

type leaf struct {
	field *syntax.Field
	own   sums
}

// node is an immutable, balanced tree of chunks. It changes shape only by being
// rebuilt, which happens when a field comes or goes, and so does the module's header.
type node struct {
	*leaf
	left, right *node
	total       sums
}

func build(leaves []*leaf) *Document {
	nodes, fields := make([]node, len(leaves)), make([]*syntax.Field, len(leaves))
	var link func(lo, hi int) *node
	link = func(lo, hi int) *node {
		const many = 1 << 10
		mid := (lo + hi) / 2
		switch {
		case lo == hi:
			return nil
		case hi-lo == len(leaves) && hi > many:
			var halves [2]*node
			parallel.Both(func() { halves[0] = link(lo, mid) }, func() { halves[1] = link(mid+1, hi) })
			nodes[mid] = joined(halves[0], leaves[mid], halves[1])
		default:
			nodes[mid] = joined(link(lo, mid), leaves[mid], link(mid+1, hi))
		}
		fields[mid] = leaves[mid].field
		return &nodes[mid]
	}
	d := &Document{root: link(0, len(leaves))}
	d.fields.Store(&fields)
	return d
}

func joined(left *node, l *leaf, right *node) node {
	return node{l, left, right, left.sums().plus(l.own).plus(right.sums())}
}

func (n *node) sums() sums {
	if n == nil {
		return sums{}
	}
	return n.total
}

// with returns the tree with chunk i replaced, sharing all but the path to it.
func (n *node) with(i int, l *leaf) *node {
	left, own, right := n.left, n.leaf, n.right
	switch before := int(left.sums().chunks); {
	case i < before:
		left = left.with(i, l)
	case i > before:
		right = right.with(i-before-1, l)
	default:
		own = l
	}
	copied := joined(left, own, right)
	return &copied
}

// find returns the first chunk through which the sums satisfy reached, or else
// the last chunk, and the sums before it.
func (n *node) find(reached func(sums) bool) (found *leaf, before sums) {
	for {
		upTo := before.plus(n.left.sums())
		switch through := upTo.plus(n.own); {
		case n.left != nil && reached(upTo):
			n = n.left
		case n.right == nil || reached(through):
			return n.leaf, upTo
		default:
			n, before = n.right, through
		}
	}
}

// chunk is find for the first chunk that has an index or holds an offset, which are asked for most.
func (n *node) chunk(index, offset int) Chunk {
	for before := (Chunk{}); ; n = n.right {
		for n.left != nil && (index < before.Index+int(n.left.total.chunks) || offset < before.Offset+int(n.left.total.bytes)) {
			n = n.left
		}
		if n.left != nil {
			before.Index, before.Offset = before.Index+int(n.left.total.chunks), before.Offset+int(n.left.total.bytes)
		}
		if n.right == nil || index <= before.Index || offset < before.Offset+int(n.own.bytes) {
			return Chunk{n.field, before.Index, before.Offset}
		}
		before.Index, before.Offset = before.Index+1, before.Offset+int(n.own.bytes)
	}
}

// from yields the chunks from index i on.
func (n *node) from(i int, yield func(*leaf) bool) bool {
	if n == nil {
		return true
	}
	if i <= 0 {
		return n.left.from(0, yield) && yield(n.leaf) && n.right.from(0, yield)
	}
	before := int(n.left.sums().chunks)
	return (i >= before || n.left.from(i, yield)) && (i > before || yield(n.leaf)) && n.right.from(i-before-1, yield)
}
