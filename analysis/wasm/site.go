package wasm

import "cmp"

// Span is a range of bytes, relative to the source of one declaration.
type Span struct{ Start, End uint32 }

// In returns the part of text that s covers.
func (s Span) In(text string) string { return text[s.Start:s.End] }

// Holds reports whether the byte at pos lies in s.
func (s Span) Holds(pos uint32) bool { return s.Start <= pos && pos < s.End }

// Empty reports whether s covers nothing, as for code that a pass added.
func (s Span) Empty() bool { return s.Start == s.End }

// Owner identifies a declaration.
type Owner struct {
	Space Space
	Index Index
}

// Compare orders owners by space, and then by index.
func (o Owner) Compare(other Owner) int {
	return cmp.Compare(uint64(o.Space)<<32|uint64(o.Index), uint64(other.Space)<<32|uint64(other.Index))
}

// Part is a piece of a declaration.
type Part uint8

// The parts of a declaration.
const (
	NamePart       Part = iota // its name, or else its keyword
	TypePart                   // its signature, or the type of its value or elements
	LimitsPart                 // the limits of a table or memory
	TargetPart                 // the index in an export, a start or a segment
	ImportPart                 // the word import
	SuperPart                  // supertype N
	DescribesPart              // the clause
	DescriptorPart             // the clause
	CompositePart              // the struct, array, func or cont clause of a type
	MemberPart                 // the clause that declares field, parameter or local N
	MemberNamePart             // the name in that clause
	MemberTypePart             // the value type in that clause
	InstrPart                  // the instruction at Span, without its folded operands
	SpanPart                   // exactly Span
)

// Site is a place in a module that holds for any source format.
type Site struct {
	Owner
	Part Part
	N    uint32
	Span Span
}

// Part returns the site of a piece of the declaration.
func (o Owner) Part(part Part) Site { return Site{Owner: o, Part: part} }

// Nth returns the site of a numbered piece of the declaration.
func (o Owner) Nth(part Part, n int) Site { return Site{Owner: o, Part: part, N: uint32(n)} }

// Instr returns the site of an instruction in the declaration's code.
func (o Owner) Instr(origin Span) Site { return Site{Owner: o, Part: InstrPart, Span: origin} }

// At returns the site of a range of the declaration's source.
func (o Owner) At(span Span) Site { return Site{Owner: o, Part: SpanPart, Span: span} }

// TypeOwner returns the owner that is defined type i.
func TypeOwner(i Index) Owner { return Owner{TypeSpace, i} }
