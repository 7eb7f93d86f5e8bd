package wasm

// Type is a value type, a packed storage type or a block type, in one word.
// A heap type is held as the non-null reference to it.
type Type uint32

const (
	payloadMask Type = 1<<27 - 1 // a constant below, or an Index
	refBit      Type = 1 << 27
	nullBit     Type = 1 << 28
	indexBit    Type = 1 << 29
	exactBit    Type = 1 << 30 // of a defined type: no subtypes
	sharedBit   Type = 1 << 31 // of an abstract type; a defined type says so itself
)

// The types that are not references.
const (
	Void Type = iota // no type: an empty block type, or an untyped select
	I32
	I64
	F32
	F64
	V128
	I8
	I16
	Bottom  // the type of no value: an operand in unreachable code
	Address // in the instruction table, the address type of the memory or table in use
)

// The abstract heap types.
const (
	Any Type = refBit + iota
	Eq
	I31
	Struct
	Array
	None
	Func
	NoFunc
	Extern
	NoExtern
	Exn
	NoExn
	Cont
	NoCont
	String
	Waitqueue
	NoWaitqueue
	BottomRef // a reference in unreachable code, which fits every hierarchy
)

// RefTo returns the non-null reference to a defined type.
func RefTo(i Index) Type { return refBit | indexBit | Type(i) }

// ListOf returns a tuple, or the block type that takes its signature from a function type.
func ListOf(i Index) Type { return indexBit | Type(i) }

// IsList reports whether t came from ListOf.
func (t Type) IsList() bool { return t&(indexBit|refBit) == indexBit }

// IsExact reports whether t admits no subtype of the type that it names.
func (t Type) IsExact() bool { return t&exactBit != 0 }

// Exact returns the reference t without its subtypes.
func (t Type) Exact() Type { return t | exactBit }

// Inexact returns the reference t with its subtypes.
func (t Type) Inexact() Type { return t &^ exactBit }

// ExactLike returns the reference t, exact if other is.
func (t Type) ExactLike(other Type) Type { return t&^exactBit | other&exactBit }

// IsShared reports whether t is a shared abstract reference.
func (t Type) IsShared() bool { return t&sharedBit != 0 }

// WithShared returns the abstract reference t, shared or not.
func (t Type) WithShared(shared bool) Type {
	if shared {
		return t | sharedBit
	}
	return t &^ sharedBit
}

// IsRef reports whether t is a reference.
func (t Type) IsRef() bool { return t&refBit != 0 }

// IsMadeUp reports whether t is that of an operand in unreachable code, which no text can name.
func (t Type) IsMadeUp() bool { return t == Bottom || t.NonNull() == BottomRef }

// IsPacked reports whether t is i8 or i16.
func (t Type) IsPacked() bool { return t == I8 || t == I16 }

// Nullable reports whether t is a reference that admits null.
func (t Type) Nullable() bool { return t&nullBit != 0 }

// Defaultable reports whether t has a zero value.
func (t Type) Defaultable() bool { return t&(refBit|nullBit) != refBit }

// HasIndex reports whether t names a defined type.
func (t Type) HasIndex() bool { return t&indexBit != 0 }

// Index returns the defined type that t names.
func (t Type) Index() Index { return Index(t & payloadMask) }

// WithIndex returns t naming another defined type.
func (t Type) WithIndex(i Index) Type { return t&^payloadMask | Type(i) }

// OrNull returns the reference t, made nullable.
func (t Type) OrNull() Type { return t | nullBit }

// NonNull returns the reference t without null, which is also its heap type.
func (t Type) NonNull() Type { return t &^ nullBit }

// WithNull returns the reference t with the given nullability.
func (t Type) WithNull(nullable bool) Type {
	if nullable {
		return t.OrNull()
	}
	return t.NonNull()
}

// Unpacked returns the type that a field of type t has on the stack.
func (t Type) Unpacked() Type {
	if t.IsPacked() {
		return I32
	}
	return t
}

// Builtin describes a type that has a keyword of its own.
type Builtin struct {
	Type      Type
	Name      string
	Shorthand string // of the nullable reference to a heap type
	Code      byte
	Feature   Features
}

// Builtins lists the number, vector, packed and abstract heap types, in the order of their constants.
var Builtins = []Builtin{
	{I32, "i32", "", 0x7F, 0},
	{I64, "i64", "", 0x7E, 0},
	{F32, "f32", "", 0x7D, 0},
	{F64, "f64", "", 0x7C, 0},
	{V128, "v128", "", 0x7B, SIMD},
	{I8, "i8", "", 0x78, GC},
	{I16, "i16", "", 0x77, GC},
	{Any, "any", "anyref", 0x6E, GC},
	{Eq, "eq", "eqref", 0x6D, GC},
	{I31, "i31", "i31ref", 0x6C, GC},
	{Struct, "struct", "structref", 0x6B, GC},
	{Array, "array", "arrayref", 0x6A, GC},
	{None, "none", "nullref", 0x71, GC},
	{Func, "func", "funcref", 0x70, ReferenceTypes},
	{NoFunc, "nofunc", "nullfuncref", 0x73, GC},
	{Extern, "extern", "externref", 0x6F, ReferenceTypes},
	{NoExtern, "noextern", "nullexternref", 0x72, GC},
	{Exn, "exn", "exnref", 0x69, Exceptions},
	{NoExn, "noexn", "nullexnref", 0x74, Exceptions},
	{Cont, "cont", "contref", 0x68, StackSwitching},
	{NoCont, "nocont", "nullcontref", 0x75, StackSwitching},
	{String, "string", "stringref", 0x67, Strings},
	{Waitqueue, "waitqueue", "", 0x5C, SharedEverything},
	{NoWaitqueue, "nowaitqueue", "", 0x5B, SharedEverything},
}

// Builtin returns the row of t, or of its heap type. Defined types have none.
func (t Type) Builtin() *Builtin {
	const firstHeap = I16
	switch n := t & payloadMask; {
	case t.HasIndex():
	case t.IsRef() && n < BottomRef-Any:
		return &Builtins[firstHeap+n]
	case !t.IsRef() && I32 <= n && n <= I16:
		return &Builtins[n-I32]
	}
	return nil
}

// Features returns what a module needs to write t.
func (t Type) Features() (features Features) {
	switch builtin := t.Builtin(); {
	case t.IsList():
		return Tuples
	case builtin != nil:
		features = builtin.Feature
	}
	if t.HasIndex() || !t.Defaultable() {
		features |= FunctionReferences
	}
	if t.IsExact() {
		features |= ExactTypes
	}
	if t.IsShared() {
		features |= SharedEverything
	}
	return features
}
