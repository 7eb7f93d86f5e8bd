// Package facts summarizes what one body does with the heap, the types and the other items. A summary
// is cached with its body, and whole-module analyses merge summaries instead of reading code.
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

// Parts says what summaries hold. Each part takes time and memory, and few passes read them all.
type Parts uint8

// The parts.
const (
	Basics     Parts = 1 << iota // the traits, the transfers, and the uses of types that are in no other part
	Writes                       // with their nodes
	Refs                         // with their guards
	Mentions                     // the uses that are Mentioned
	Subtypings                   // the uses that are Relied or Required
	AllParts   Parts = 1<<iota - 1
)

// Has reports whether p includes all of some parts.
func (p Parts) Has(parts Parts) bool { return p&parts == parts }

// Summary is immutable.
type Summary struct {
	Writes    []Write
	Nodes     []Node
	Inputs    []Value // of the nodes
	Feeds     []Feed  // only in a summary of flows
	Uses      []TypeUse
	Transfers []Transfer
	Refs      []Ref
	Guards    []Guard
	Parts     Parts // that it holds
	Traits
}

// Traits are what holds for a body as a whole.
type Traits struct {
	Idle      bool   // it has no instructions
	OnlyTraps bool   // it is just unreachable
	JSCalled  bool   // it is annotated as called from JavaScript
	Lenient   bool   // it is valid only by what Binaryen infers
	Tentative bool   // a Fixed value may get narrower with the fields or blocks
	MayTrap   bool   // only of a constant expression
	Size      uint64 // of a segment
	End       uint64 // of an active segment; the largest value if its offset is not a plain constant
}

// Write puts a reference into a field, or into the elements of an array.
type Write struct {
	Type           wasm.Index
	Field          uint32
	Value          Value
	Kind           WriteKind
	Op             wasm.Op
	Instr, Operand int32
	Origin         wasm.Span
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

// Fixed is the node of a value that is taken at its static type.
const Fixed = -1

// Node is an instruction whose result can be narrower than the type that it has.
type Node struct {
	Kind       NodeKind
	Op         wasm.Op
	Instr, End int32 // End closes a block, and is otherwise Instr
	Place            // that a Read or Load names
	Static     wasm.Type
	Origin     wasm.Span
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
	Join                    // any of its inputs: a block, a select or a local
	DeadEnd                 // a Join that must keep its type, for a catch that is never reached
	Source                  // any value of the static type
	Load                    // what is in a place
)

// InputsOf returns the values that a node depends on.
func (s *Summary) InputsOf(node *Node) []Value { return s.Inputs[node.first : node.first+node.n] }

// Place holds references between bodies: a field, a global, a table, a parameter of a
// function or tag, or a function's result. With TypeSpace it is that of any function of the type.
type Place struct {
	wasm.Owner
	N uint32 // which field or parameter, or Result
}

// Result is the N of a function's only result.
const Result = ^uint32(0)

// Feed puts a value in a place.
type Feed struct {
	To    Place
	Value Value
}

// TypeUse is a use of a type that some pass must respect. A summary keeps the first of those that are alike.
type TypeUse struct {
	Kind   UseKind
	Op     wasm.Op
	Type   wasm.Type // a heap type
	Other  wasm.Type
	Field  uint32
	Count  uint32 // of those that are alike, and are no Transfer
	Origin wasm.Span
}

// UseKind says how a type is used.
type UseKind uint8

// The kinds of use.
const (
	Mentioned    UseKind = iota // by an instruction or a local
	Tested                      // the target of a cast whose failure is seen; Other is its source
	Asserted                    // likewise, for a cast or an indirect call that traps
	Relied                      // on being a subtype of Other, as a value flows there
	Required                    // likewise, though no value does
	Referenced                  // the type of a function that ref.func names
	Called                      // through a reference or a table
	Externalized                // the operand of extern.convert_any
	Internalized                // the result of any.convert_extern
	FieldRead
	FieldStored
	Allocated
	Described // its descriptor is looked at, or decides whether instantiation traps
)

// Transfer is a read of a field, from a local that is not null, straight into a field of a new struct.
// It has no effect, so it goes if the field that it fills does.
type Transfer struct {
	Read  int32 // a position in Uses
	Type  wasm.Index
	Field uint32
}

// Ref is a mention of another item.
type Ref struct {
	wasm.Owner
	Op     wasm.Op
	Guard  int32 // one more than a position in Guards, or 0
	Origin wasm.Span
}

// Guard says that a value only goes into a field of a new struct, which may in turn only go into another.
type Guard struct {
	Type   wasm.Index
	Field  uint32
	Parent int32 // as Ref.Guard
}
