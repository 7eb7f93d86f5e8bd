package wasm

import (
	"encoding/binary"
	"strings"
)

// Custom is a custom section, other than the names and code metadata that a Module holds in their own right.
type Custom struct {
	Name, Data string
	Place      Place
}

// Section is a position in the order of a binary's sections.
type Section uint8

// The sections.
const (
	FirstSection Section = iota // holds nothing
	TypeSection
	ImportSection
	FuncSection
	TableSection
	MemorySection
	TagSection
	StringsSection
	GlobalSection
	ExportSection
	StartSection
	ElemSection
	DataCountSection
	CodeSection
	DataSection
	LastSection // holds the names
)

// SectionKeywords spells the sections.
var SectionKeywords = []string{
	"first", "type", "import", "func", "table", "memory", "tag", "strings", "global", "export", "start", "elem", "datacount", "code", "data", "last",
}

func (s Section) String() string { return SectionKeywords[s] }

// Place says where a custom section goes.
type Place struct {
	Section Section
	After   bool
}

// HoldsOffsets reports whether the section points into the code, and so is wrong once that moves.
func (c Custom) HoldsOffsets() bool {
	return strings.HasPrefix(c.Name, ".debug_") || strings.HasPrefix(c.Name, "reloc.") || IsMetadata(c.Name) ||
		c.Name == "linking" || c.Name == "sourceMappingURL" || c.Name == "external_debug_info"
}

// Producer is an entry of the producers section.
type Producer struct{ Field, Name, Version string }

// Producers are the contents of that section.
type Producers []Producer

// ProducerFields are the fields that it may have.
var ProducerFields = []string{"language", "processed-by", "sdk"}

// Encode returns the section's bytes, with the fields in the order of their first entries.
func (list Producers) Encode() string {
	var fields []string
	entries := map[string][]Producer{}
	for _, entry := range list {
		if entries[entry.Field] == nil {
			fields = append(fields, entry.Field)
		}
		entries[entry.Field] = append(entries[entry.Field], entry)
	}
	out := binary.AppendUvarint(nil, uint64(len(fields)))
	add := func(s string) { out = append(binary.AppendUvarint(out, uint64(len(s))), s...) }
	for _, field := range fields {
		add(field)
		out = binary.AppendUvarint(out, uint64(len(entries[field])))
		for _, entry := range entries[field] {
			add(entry.Name)
			add(entry.Version)
		}
	}
	return string(out)
}
