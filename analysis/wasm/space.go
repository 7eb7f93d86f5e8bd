package wasm

import "slices"

// Index identifies an entry of an index space. Passes never renumber: an
// index stays with its entry until the module is written out.
type Index uint32

// Unresolved stands for an index whose error has been reported already.
// Whatever depends on it is accepted, so that one mistake gives one error.
const Unresolved Index = 1<<26 - 1

// Space is an index space, or another list of a module's declarations.
type Space uint8

// The spaces. Those from FuncSpace to StartSpace hold Items.
const (
	NoSpace Space = iota
	FuncSpace
	TableSpace
	MemorySpace
	GlobalSpace
	TagSpace
	ElemSpace
	DataSpace
	ExportSpace
	StartSpace
	TypeSpace
	FieldSpace
	LocalSpace
	LabelSpace
)

var spaceWords = [...]struct{ keyword, noun string }{
	FuncSpace:   {"func", "function"},
	TableSpace:  {"table", "table"},
	MemorySpace: {"memory", "memory"},
	GlobalSpace: {"global", "global"},
	TagSpace:    {"tag", "tag"},
	ElemSpace:   {"elem", "element segment"},
	DataSpace:   {"data", "data segment"},
	ExportSpace: {"export", "export"},
	StartSpace:  {"start", "start function"},
	TypeSpace:   {"type", "type"},
	FieldSpace:  {"field", "field"},
	LocalSpace:  {"local", "local"},
	LabelSpace:  {"label", "label"},
}

func (s Space) String() string { return spaceWords[s].noun }

// Keyword returns the word that declares an entry of s.
func (s Space) Keyword() string { return spaceWords[s].keyword }

// External reports whether entries of s can be imported and exported.
func (s Space) External() bool { return FuncSpace <= s && s <= TagSpace }

// IsStorage reports whether s holds tables or memories, whose index 0 the text may leave out.
func (s Space) IsStorage() bool { return s == TableSpace || s == MemorySpace }

// CodeSpaces are those whose items can have a body.
var CodeSpaces = []Space{FuncSpace, TableSpace, GlobalSpace, ElemSpace, DataSpace}

// ItemSpaces are all that hold Items.
var ItemSpaces = []Space{FuncSpace, TableSpace, MemorySpace, GlobalSpace, TagSpace, ElemSpace, DataSpace, ExportSpace, StartSpace}

// Numbering gives the number that each type and item has when a module is written
// out. That of one that is not written is Unresolved.
type Numbering [TypeSpace + 1][]Index

// Number returns the numbering of m.
func (m *Module) Number() *Numbering {
	var numbers Numbering
	for space := FuncSpace; space <= TypeSpace; space++ {
		numbers[space] = slices.Repeat([]Index{Unresolved}, m.Len(space))
	}
	var next [TypeSpace + 1]Index
	give := func(owner Owner) {
		numbers[owner.Space][owner.Index] = next[owner.Space]
		next[owner.Space]++
	}
	for _, group := range m.Groups {
		for _, i := range group {
			give(TypeOwner(i))
		}
	}
	for i := range m.Types {
		numbers[TypeSpace][i] = numbers[TypeSpace][m.Declaration(Index(i))]
	}
	for owner := range m.Owners(ItemSpaces...) {
		give(owner)
	}
	return &numbers
}

// Unchanged reports whether each index is its own number.
func (n *Numbering) Unchanged() bool {
	for _, numbers := range n {
		for i, number := range numbers {
			if number != Index(i) {
				return false
			}
		}
	}
	return true
}

// Of is a Mapper from indices to numbers. An index that is out of range stays as it is.
func (n *Numbering) Of(space Space, i Index) Index {
	if space > TypeSpace || int(i) >= len(n[space]) {
		return i
	}
	return n[space][i]
}
