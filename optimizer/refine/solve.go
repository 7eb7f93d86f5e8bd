package refine

import (
	"wattle/analysis/facts"
	"wattle/analysis/wasm"
)

// cell bounds what a field may hold, or what a node may give. It only grows.
type cell struct {
	value wasm.Type
	limit wasm.Type // the static type of a node, or Void
	edges int32     // one more than the first edge to a cell that depends on it
	cause int32     // the cell that first gave it a value
}

const noCause, noBody = -1, -1

type edge struct{ to, next int32 }

// solver propagates values along the edges between cells until none grows.
type solver struct {
	*Findings
	edges   []edge
	nodes   []nodeState // by cell, after the slots
	places  map[facts.Place]int32
	pending []int32
}

type nodeState struct {
	*facts.Node
	body    int32
	reading int32 // the slot that a Read was last seen to read
}

func newSolver(f *Findings) *solver {
	s := &solver{Findings: f, places: map[facts.Place]int32{}}
	nodes := 0 // with room for places
	for _, code := range f.Summaries {
		nodes += len(code.Summary.Nodes) + len(code.Summary.Feeds)
	}
	s.nodes, s.edges, f.firstNode = make([]nodeState, 0, nodes), make([]edge, 0, 2*nodes+len(f.slots)), make([]int32, len(f.Summaries))
	for body, code := range f.Summaries {
		f.firstNode[body] = int32(len(f.slots) + len(s.nodes))
		for n := range code.Summary.Nodes {
			s.nodes = append(s.nodes, nodeState{&code.Summary.Nodes[n], int32(body), noSlot})
		}
	}
	f.cells = make([]cell, len(f.slots)+len(s.nodes), len(f.slots)+nodes)
	for n := range f.cells {
		f.cells[n].value = wasm.Bottom
	}
	for n, node := range s.nodes {
		f.cells[len(f.slots)+n].limit = node.Static
	}
	for n, slot := range f.slots {
		if slot.frozen && slot.declared.IsRef() {
			s.raise(int32(n), slot.fallback, noCause)
		}
		if slot.parent != noSlot && slot.holder == int32(n) {
			s.connect(int32(n), slot.parent)
		}
	}
	for n, node := range s.nodes {
		s.connectNode(int32(len(f.slots)+n), node)
	}
	for body, code := range f.Summaries {
		for _, write := range code.Summary.Writes {
			if holder := f.holder(write.Type, write.Field); !f.slots[holder].frozen {
				s.feed(body, write.Value, holder)
			}
		}
		for _, feed := range code.Summary.Feeds {
			s.feed(body, feed.Value, s.place(feed.To))
		}
	}
	return s
}

func (s *solver) connectNode(at int32, node nodeState) {
	switch node.Kind {
	case facts.Null:
		s.raise(at, s.Types.Bottom(node.Static).OrNull(), noCause)
	case facts.Source:
		s.raise(at, node.Static, noCause)
	case facts.Load:
		s.connect(s.place(node.Place), at)
	}
	for _, input := range s.Summaries[node.body].Summary.InputsOf(node.Node) {
		s.feed(int(node.body), input, at)
	}
}

func (s *solver) connect(from, to int32) {
	s.edges = append(s.edges, edge{to, s.cells[from].edges})
	s.cells[from].edges = int32(len(s.edges))
}

// feed makes a value in a body an input of a cell.
func (s *solver) feed(body int, value facts.Value, to int32) {
	if value.Node == facts.Fixed {
		s.receive(to, value.Type, noCause)
	} else {
		s.connect(s.firstNode[body]+value.Node, to)
	}
}

// raise lets a cell hold a type too. An instruction gives nothing outside its static
// type, which a cast or Binaryen's inference can make narrower than its inputs.
func (s *solver) raise(at int32, t wasm.Type, cause int32) {
	c := &s.cells[at]
	if c.limit != wasm.Void && t != c.limit {
		t = s.Types.Meet(t, c.limit)
	}
	if !s.Types.Sub(t, c.value) {
		if c.value == wasm.Bottom {
			c.cause = cause
		}
		c.value = s.Types.Join(c.value, t)
		s.pending = append(s.pending, at)
	}
}

// receive updates a cell after its input became t.
func (s *solver) receive(at int32, t wasm.Type, cause int32) {
	if t == wasm.Bottom {
		return
	}
	if int(at) < len(s.slots) {
		s.raise(at, t, cause)
		return
	}
	switch node := &s.nodes[int(at)-len(s.slots)]; node.Kind {
	case facts.Read:
		if !t.HasIndex() { // it can only be null, so the read traps
			return
		}
		if holder := s.holder(t.Index(), node.N); holder != node.reading {
			node.reading = holder
			s.connect(holder, at)
			s.raise(at, s.cells[holder].value, holder)
		}
	case facts.NonNull:
		s.raise(at, t.NonNull(), cause)
	case facts.Convert:
		s.raise(at, node.Static.WithNull(t.Nullable()), cause)
	default:
		s.raise(at, t, cause)
	}
}

func (s *solver) run() {
	for len(s.pending) > 0 {
		from := s.pending[len(s.pending)-1]
		s.pending = s.pending[:len(s.pending)-1]
		for e := s.cells[from].edges; e != 0; e = s.edges[e-1].next {
			if int(from) < len(s.slots) { // contents go as they are, to a parent or a reader
				s.raise(s.edges[e-1].to, s.cells[from].value, from)
			} else {
				s.receive(s.edges[e-1].to, s.cells[from].value, from)
			}
		}
	}
}

// bound returns the narrowest type that a value in a body is known to have.
func (f *Findings) bound(body int, value facts.Value) wasm.Type {
	if value.Node == facts.Fixed {
		return value.Type
	}
	return f.cells[f.firstNode[body]+value.Node].value
}
