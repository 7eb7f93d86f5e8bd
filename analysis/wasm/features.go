package wasm

import (
	"fmt"
	"strings"
)

// Features is a set of extensions to Wasm 1.0.
type Features uint64

// The features.
const (
	SignExtension Features = 1 << iota
	SaturatingFloatToInt
	MultiValue
	BulkMemory
	ReferenceTypes
	SIMD
	TailCall
	ExtendedConst
	FunctionReferences
	GC
	Exceptions
	MultiMemory
	Memory64
	RelaxedSIMD
	Threads
	LegacyExceptions
	CustomDescriptors
	CustomPageSizes
	WideArithmetic
	StackSwitching
	CompactImports
	SharedEverything
	AcquireRelease
	Multibyte
	HalfPrecision
	Strings

	// ExactTypes alone is not a use of custom descriptors, since Binaryen prints the types that it infers.
	ExactTypes
	// Tuples and the rest are syntax that only a dialect has.
	Tuples
	PayloadPops
	StackPops
	// InferredTypes are exact types other than in a cast. With no other trace of custom descriptors, Binaryen wrote them.
	InferredTypes
)

// Sets of features.
const (
	Wasm2           = TailCall - 1
	Wasm3           = Threads - 1
	DefaultFeatures = CustomDescriptors - 1
	AllFeatures     = Tuples - 1
	Dialects        = Tuples | PayloadPops | StackPops
)

var featureNames = []struct {
	name     string
	features Features
	needs    Features
}{
	{"sign-extension", SignExtension, 0},
	{"saturating-float-to-int", SaturatingFloatToInt, 0},
	{"multi-value", MultiValue, 0},
	{"bulk-memory", BulkMemory, 0},
	{"reference-types", ReferenceTypes, 0},
	{"simd", SIMD, 0},
	{"tail-call", TailCall, 0},
	{"extended-const", ExtendedConst, 0},
	{"function-references", FunctionReferences, ReferenceTypes},
	{"gc", GC, ReferenceTypes | FunctionReferences},
	{"exceptions", Exceptions, ReferenceTypes},
	{"multi-memory", MultiMemory, 0},
	{"memory64", Memory64, 0},
	{"relaxed-simd", RelaxedSIMD, SIMD},
	{"threads", Threads, 0},
	{"legacy-exceptions", LegacyExceptions, 0},
	{"custom-descriptors", CustomDescriptors | ExactTypes, ReferenceTypes | FunctionReferences | GC},
	{"custom-page-sizes", CustomPageSizes, 0},
	{"wide-arithmetic", WideArithmetic, MultiValue},
	{"stack-switching", StackSwitching, ReferenceTypes | FunctionReferences | Exceptions},
	{"compact-imports", CompactImports, 0},
	{"shared-everything-threads", SharedEverything, Threads},
	{"acquire-release-atomics", AcquireRelease, Threads},
	{"multibyte", Multibyte, ReferenceTypes | FunctionReferences | GC},
	{"fp16", HalfPrecision, SIMD},
	{"strings", Strings, ReferenceTypes},
	{"wasm1", 0, 0},
	{"wasm2", Wasm2, 0},
	{"wasm3", Wasm3, 0},
	{"all", AllFeatures, 0},
}

// String names the first feature in f.
func (f Features) String() string {
	for _, row := range featureNames {
		if f&row.features != 0 {
			return row.name
		}
	}
	return "wasm1"
}

// FeatureNames yields what ParseFeatures accepts.
func FeatureNames(yield func(string) bool) {
	for _, row := range featureNames {
		if !yield(row.name) {
			return
		}
	}
}

// ParseFeatures reads a comma-separated list of names. A feature brings those it builds on.
func ParseFeatures(list string) (Features, error) {
	var set Features
	known := map[string]Features{}
	var names []string
	for _, row := range featureNames {
		known[row.name] = row.features | row.needs
		names = append(names, row.name)
	}
	for name := range strings.SplitSeq(list, ",") {
		features, ok := known[strings.TrimSpace(name)]
		if !ok {
			return 0, fmt.Errorf("unknown feature %q; the features are %s", name, strings.Join(names, ", "))
		}
		set |= features
	}
	return set, nil
}
