// Package facts summarizes what one body does with the heap. A summary is cached
// with its body, and whole-module analyses merge summaries instead of reading code.
//
// A summary holds for any narrowing of field types: a value that comes from a
// field is kept as that read, not as the type that the read has today.
package facts

import "wattle/analysis/wasm"

// Code is the summary of one item's code.
type Code struct {
	wasm.Owner
	Summary *Summary
}

// Summary is immutable.
type Summary struct {
	Writes []Write
	Nodes  []Node
	Inputs []Value // of the nodes
	Uses   []TypeUse
}

// Write puts a reference into a field, or into the elements of an array.
type Write struct {
	Type   wasm.Index
	Field  uint32
	Value  Value
	Kind   WriteKind
	Op     wasm.Op
	Origin wasm.Span
}

// WriteKind says how a value gets into a field.
type WriteKind uint8

// The kinds of write.
const (
	Operand WriteKind = iota // from the stack, where a cast can narrow it
	Default                  // a null
	Segment                  // the elements of a segment
	Copy                     // the elements of an array; Value is a Read of them
)

// Value is a reference: of a fixed type, or the result of a node.
type Value struct {
	Type wasm.Type // its static type; wasm.Bottom in unreachable code
	Node int32     // Fixed, or a position in Nodes
}

// Fixed is the node of a value that no change to field types can narrow.
const Fixed = -1

// Node is an instruction whose result can be narrower than the type that it has.
type Node struct {
	Kind       NodeKind
	Instr, End int32      // End closes a block, and is otherwise Instr
	Type       wasm.Index // that a Read names
	Field      uint32
	Static     wasm.Type
	first, n   int32
}

// NodeKind says how a node's result follows from its inputs.
type NodeKind uint8

// The kinds of node.
const (
	Null    NodeKind = iota // ref.null
	Read                    // a field of its input
	NonNull                 // its input, without null
	Cast                    // its input, if that has the static type
	Convert                 // its input in the other hierarchy
	Join                    // any of its inputs: a block or a select
	DeadEnd                 // a Join that must keep its type, for a catch that is never reached
)

// InputsOf returns the values that a node depends on.
func (s *Summary) InputsOf(node *Node) []Value { return s.Inputs[node.first : node.first+node.n] }

// TypeUse is a use of a type that matters to what a host can observe.
type TypeUse struct {
	Kind   UseKind
	Type   wasm.Type
	Origin wasm.Span
}

// UseKind says how a type is used.
type UseKind uint8

// The kinds of use. A summary keeps the first of each kind for each type.
const (
	Tested       UseKind = iota // the target of a cast or an indirect call
	Referenced                  // the type of a function that ref.func names
	Externalized                // the operand of extern.convert_any
	Internalized                // the result of any.convert_extern
)
