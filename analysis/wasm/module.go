// Package wasm is the module that every other package works on, and the one
// table of instructions. It knows neither the text nor the binary format.
package wasm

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

// Module holds a module's declarations. Code is kept apart, in one Body for
// each item that has any, so that an edit to code leaves the Module as it is.
type Module struct {
	Types  []TypeDef
	Groups [][]Index // the rec groups, in the order in which types are written
	Items  [StartSpace + 1][]Item
}

// Item returns an entry of a space, or nil if there is none.
func (m *Module) Item(space Space, i Index) *Item {
	if int(i) >= len(m.Items[space]) {
		return nil
	}
	return &m.Items[space][i]
}

// Len returns the size of a module-wide space.
func (m *Module) Len(space Space) int {
	if space == TypeSpace {
		return len(m.Types)
	}
	return len(m.Items[space])
}

// Declaration returns the type that i stands for, which is i unless that was merged.
func (m *Module) Declaration(i Index) Index {
	if m.Types[i].Merged {
		return m.Types[i].Into
	}
	return i
}

// Positions returns the number that each type has when the module is written out.
func (m *Module) Positions() []Index {
	positions, next := make([]Index, len(m.Types)), Index(0)
	for _, group := range m.Groups {
		for _, i := range group {
			positions[i] = next
			next++
		}
	}
	for i := range positions {
		positions[i] = positions[m.Declaration(Index(i))]
	}
	return positions
}

// Kind tells function, struct and array types apart.
type Kind uint8

// The kinds of defined type.
const (
	BrokenKind Kind = iota // a definition with a syntax error
	FuncKind
	StructKind
	ArrayKind
)

func (k Kind) String() string { return [...]string{"unknown", "function", "struct", "array"}[k] }

// TypeDef is a defined type.
type TypeDef struct {
	Name     string
	Kind     Kind
	Open     bool // not final
	Implicit bool // added by an inline signature
	Merged   bool // stands for Into, and is in no group
	Into     Index
	Supers   []Index
	Params   []Type
	Results  []Type
	Fields   []Field // an array has one
}

// Inlinable reports whether an inline signature can stand for def, if def is alone in its group.
func (def *TypeDef) Inlinable() bool {
	return def.Kind == FuncKind && !def.Open && len(def.Supers) == 0
}

// Field is a field of a struct, or the element of an array.
type Field struct {
	Name    string
	Type    Type
	Mutable bool
}

// Item is any declaration other than a type. Its space decides which members count.
type Item struct {
	Name    string // an export's is its external name
	Import  *Import
	Limits  Limits // table, memory
	Sig     Index  // function, tag
	Type    Type   // global; elements of a table or segment
	Target  Index  // export, start, active segment
	Of      Space  // the space of Target
	Mode    Mode   // segment
	Mutable bool   // global
	Broken  bool   // has a syntax error, so only its name is known
}

// Import names where an item comes from.
type Import struct{ Module, Name string }

// Limits bound the size of a table or memory.
type Limits struct {
	Min, Max uint64
	HasMax   bool
	Is64     bool
	Shared   bool
}

// Address returns the type that indexes the table or memory.
func (l Limits) Address() Type {
	if l.Is64 {
		return I64
	}
	return I32
}

// Mode says when a segment is used.
type Mode uint8

// The modes of a segment.
const (
	Passive Mode = iota
	Active
	Declarative
)
