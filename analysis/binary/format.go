// Package binary reads and writes the binary format:
// https://webassembly.github.io/spec/core/binary/
package binary

import (
	"strings"

	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

const (
	magic   = "\x00asm"
	version = "\x01\x00\x00\x00"
)

// Is reports whether data starts as a binary module or component does.
func Is(data string) bool { return strings.HasPrefix(data, magic) }

// sectionIDs gives the id of each section.
var sectionIDs = [wasm.LastSection]byte{
	wasm.TypeSection: 1, wasm.ImportSection: 2, wasm.FuncSection: 3, wasm.TableSection: 4, wasm.MemorySection: 5,
	wasm.GlobalSection: 6, wasm.ExportSection: 7, wasm.StartSection: 8, wasm.ElemSection: 9, wasm.CodeSection: 10,
	wasm.DataSection: 11, wasm.DataCountSection: 12, wasm.TagSection: 13, wasm.StringsSection: 14,
}

// externalSpaces gives the space of each kind of import and export.
var externalSpaces = []wasm.Space{wasm.FuncSpace, wasm.TableSpace, wasm.MemorySpace, wasm.GlobalSpace, wasm.TagSpace}

// The subsections of the name section that map the indices of a module-wide space.
var nameSpaces = [...]wasm.Space{
	1: wasm.FuncSpace, 2: wasm.LocalSpace, 3: wasm.LabelSpace, 4: wasm.TypeSpace, 5: wasm.TableSpace, 6: wasm.MemorySpace,
	7: wasm.GlobalSpace, 8: wasm.ElemSpace, 9: wasm.DataSpace, 10: wasm.FieldSpace, 11: wasm.TagSpace,
}

// Codes in types.
const (
	emptyBlock     = 0x40
	describesCode  = 0x4C
	descriptorCode = 0x4D
	recCode        = 0x4E
	finalCode      = 0x4F
	subCode        = 0x50
	contCode       = 0x5D
	arrayCode      = 0x5E
	structCode     = 0x5F
	funcCode       = 0x60
	exactCode      = 0x62
	refNullCode    = 0x63
	refCode        = 0x64
	sharedCode     = 0x65
)

// Codes in imports and tables.
const (
	exactFunction = 0x20
	sameType      = 0x7E
	sameModule    = 0x7F
	initialized   = 0x40
)

// Flags of limits, of globals, of memory arguments and of segments.
const (
	hasMax      = 1
	isShared    = 2
	is64        = 4
	hasPageSize = 8

	isMutable = 1

	hasOrder  = 0x10
	onArray   = 0x20
	hasMemory = 0x40

	notActive   = 1
	hasTarget   = 2 // or, if it is not active, is declarative
	expressions = 4
)

// Opcodes that have no row of their own.
const (
	typedSelect = 0x1C
	firstPrefix = 0xFB
	lastPrefix  = 0xFE
)

// maxLocals is the most that a function in a binary may declare, as in engines.
const maxLocals = validate.JSLocals

// maxTotalLocals bounds the work for a binary, in which a few bytes can declare maxLocals.
const maxTotalLocals = 20_000_000

func flag(set bool, bit byte) byte {
	if set {
		return bit
	}
	return 0
}
