// Package graph draws the control flow of a function.
package graph

import (
	"slices"
	"strconv"
	"strings"

	"wattle/analysis/document"
	"wattle/analysis/snapshot"
	"wattle/analysis/spell"
	"wattle/analysis/wasm"
)

// node is a run of instructions that is entered only at its start.
type node struct {
	lines []string
	edges []edge
	fixed bool // it is no code, but an entry, an exit, or the choice of a handler
}

type edge struct {
	to     *node
	label  string
	thrown bool
}

func (n *node) link(e edge) {
	if !slices.Contains(n.edges, e) {
		n.edges = append(n.edges, e)
	}
}

// block is one that is open.
type block struct {
	target, after *node
	handler       *node // where an exception goes from here
	fork          *node // of an if with no else so far, or the handler of a try with no catch_all so far
	op            wasm.Op
}

type builder struct {
	chunk   document.Chunk
	module  *wasm.Module
	body    *wasm.Body
	nodes   []*node // in the order of the text
	current *node
	blocks  []block
	escape  *node
}

// DOT returns the graph of a function in the language of Graphviz. It is empty if the function has a syntax error.
func DOT(s *snapshot.Snapshot, function wasm.Owner) string {
	b := builder{chunk: s.Doc.Chunk(s.Header().Home(function)), module: s.Header().Module, body: s.Written(function), escape: fixed("throw")}
	if len(b.body.Instrs) == 0 {
		return ""
	}
	exit := fixed("return")
	b.blocks = []block{{target: exit, after: exit, handler: b.escape}}
	b.start(fixed("entry"))
	b.fallInto(&node{}, "")
	for n := range b.body.Instrs {
		if in := &b.body.Instrs[n]; in.Op.Structural() {
			b.structure(in)
		} else if in.Op != wasm.OpPop {
			b.instruction(in)
		}
	}
	return write(spell.Owner(b.module, function), append(b.nodes, b.escape))
}

func fixed(text string) *node { return &node{lines: []string{text}, fixed: true} }

func (b *builder) start(n *node) { b.nodes, b.current = append(b.nodes, n), n }

func (b *builder) fallInto(n *node, label string) {
	b.current.link(edge{to: n, label: label})
	b.start(n)
}

// outer returns the block that a label names. A wrong one stands for the function.
func (b *builder) outer(label uint32) *block {
	return &b.blocks[max(len(b.blocks)-1-int(label), 0)]
}

func (b *builder) add(in *wasm.Instr) {
	b.current.lines = append(b.current.lines, strings.Join(strings.Fields(b.chunk.Head(in.Origin).In(b.chunk.Text)), " "))
}

func (b *builder) instruction(in *wasm.Instr) {
	b.add(in)
	effects, handler := in.Op.Info().Effects, b.outer(0).handler
	leaves := effects&wasm.Branches != 0 && effects&wasm.Diverges != 0
	if effects&wasm.Throws != 0 && !leaves && (handler != b.escape || effects&wasm.Diverges != 0) {
		b.current.link(edge{to: handler, thrown: true})
	}
	labels := slices.Collect(b.body.Labels(in))
	for n, label := range labels {
		e := edge{to: b.outer(*label).target}
		switch {
		case in.Op == wasm.OpRethrow:
			continue
		case in.Op == wasm.OpBrTable && n == len(labels)-1:
			e.label = "default"
		case in.Op == wasm.OpBrTable:
			e.label = strconv.Itoa(n)
		case !leaves:
			e.label = "taken"
		}
		b.current.edges = append(b.current.edges, e)
	}
	if leaves && labels == nil {
		b.current.link(edge{to: b.blocks[0].target})
	}
	if effects&wasm.Diverges != 0 {
		b.start(&node{})
	} else if labels != nil {
		b.fallInto(&node{}, "")
	}
}

func (b *builder) structure(in *wasm.Instr) {
	if in.Op.Opens() {
		b.open(in)
		return
	}
	top := b.outer(0)
	b.current.link(edge{to: top.after})
	e := edge{to: &node{}, label: "else"}
	switch {
	case in.Op == wasm.OpDelegate:
		e = edge{b.outer(in.A + 1).handler, "delegate", true}
	case in.Op == wasm.OpEnd && top.op == wasm.OpIf:
		e.to = top.after
	case in.Op == wasm.OpEnd && top.fork != nil:
		e = edge{b.outer(1).handler, "other", true}
	case top.op == wasm.OpTry && in.Op.Continues():
		e.label, top.handler = b.chunk.Head(in.Origin).In(b.chunk.Text), b.outer(1).handler
	}
	if top.fork != nil {
		top.fork.link(e)
	}
	if in.Op.Closes() {
		b.start(top.after)
		b.blocks = b.blocks[:len(b.blocks)-1]
	} else if b.start(e.to); in.Op != wasm.OpCatch {
		top.fork = nil
	}
}

func (b *builder) open(in *wasm.Instr) {
	after := &node{}
	opened := block{target: after, after: after, handler: b.outer(0).handler, op: in.Op}
	switch in.Op {
	case wasm.OpLoop:
		opened.target = &node{}
		b.fallInto(opened.target, "")
		b.add(in)
	case wasm.OpIf:
		b.add(in)
		opened.fork = b.current
		b.fallInto(&node{}, "then")
	case wasm.OpTry, wasm.OpTryTable:
		opened.handler = fixed("catch")
		opened.fork, b.nodes = opened.handler, append(b.nodes, opened.handler)
		b.fallInto(&node{}, "")
		if in.Op == wasm.OpTryTable {
			b.clauses(in, &opened)
		}
	}
	b.blocks = append(b.blocks, opened)
}

func (b *builder) clauses(in *wasm.Instr, opened *block) {
	for clause := range b.body.Clauses(in) {
		label := wasm.CatchKeywords[clause.Kind()]
		if tag := clause.Tag(); tag != nil {
			label += " " + spell.Index(b.module, wasm.TagSpace, wasm.Index(*tag))
		} else {
			opened.fork = nil
		}
		opened.handler.link(edge{to: b.outer(*clause.Label()).target, label: label})
	}
}
