// Package wasm is the module that every other package works on, and the one
// table of instructions. It knows neither the text nor the binary format.
package wasm

import (
	"maps"
	"slices"
	"sync"
)

// Module holds a module's declarations. Code is kept apart, in one Body for
// each item that has any, so that an edit to code leaves the Module as it is.
//
// Wherever there is a Name, an Alias that is not empty takes its place in a binary's name section.
type Module struct {
	Name, Alias string
	Types       []TypeDef
	Groups      [][]Index // the rec groups, in the order in which types are written
	Items       [StartSpace + 1][]Item
	Imports     []Owner // in their order, across spaces
	Customs     []Custom
	Followers   map[Owner][]Index // items that a pass added, and that are written right after another

	exported struct {
		sync.Once
		names map[Owner]string
	}
}

// ExportName returns the first name under which an item is exported. Once it is asked, the exports must not change.
func (m *Module) ExportName(owner Owner) (name string, ok bool) {
	m.exported.Do(func() {
		m.exported.names = map[Owner]string{}
		for _, export := range slices.Backward(m.Items[ExportSpace]) {
			m.exported.names[Owner{export.Of, export.Target}] = export.Name
		}
	})
	name, ok = m.exported.names[owner]
	return name, ok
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

// HasImplicitTypes reports whether an inline signature has added any.
func (m *Module) HasImplicitTypes() bool {
	for i := range m.Types {
		if m.Types[len(m.Types)-1-i].Implicit {
			return true
		}
	}
	return false
}

// Owners yields the items of some spaces that have not been removed, in the order in which they are written.
func (m *Module) Owners(spaces ...Space) func(yield func(Owner, *Item) bool) {
	return func(yield func(Owner, *Item) bool) {
		visit := func(space Space, i Index) bool {
			item := &m.Items[space][i]
			return item.Removed || yield(Owner{space, i}, item)
		}
		for _, space := range spaces {
			for i := range Index(len(m.Items[space])) {
				if !m.Items[space][i].Follows && !visit(space, i) {
					return
				}
				if m.Followers == nil {
					continue
				}
				for _, follower := range m.Followers[Owner{space, i}] {
					if !visit(space, follower) {
						return
					}
				}
			}
		}
	}
}

// Clone returns a copy of m whose types and items can be replaced, and added to.
func (m *Module) Clone() *Module { return m.CloneItems().CloneTypes() }

// CloneTypes is Clone, except that items can only be added.
func (m *Module) CloneTypes() *Module {
	clone := m.Fork()
	clone.Types, clone.Groups = slices.Clone(m.Types), slices.Clone(m.Groups)
	return clone
}

// CloneItems is Clone, except that the types must stay as they are.
func (m *Module) CloneItems() *Module {
	clone := m.Fork()
	for space := range m.Items {
		clone.Items[space] = slices.Clone(m.Items[space])
	}
	return clone
}

// Fork returns a copy of m to which items can be added.
func (m *Module) Fork() *Module {
	clone := Module{
		Name: m.Name, Alias: m.Alias, Types: slices.Clip(m.Types), Groups: slices.Clip(m.Groups),
		Imports: m.Imports, Customs: m.Customs, Followers: maps.Clone(m.Followers),
	}
	for space := range m.Items {
		clone.Items[space] = slices.Clip(m.Items[space])
	}
	return &clone
}

// SharesTypes reports whether two modules have one list of types, which makes their groups the same too.
func (m *Module) SharesTypes(other *Module) bool {
	return len(m.Types) == len(other.Types) && len(m.Types) > 0 && &m.Types[0] == &other.Types[0]
}

// Add appends an item, and returns it as an owner.
func (m *Module) Add(space Space, item Item) Owner {
	m.Items[space] = append(m.Items[space], item)
	return Owner{space, Index(len(m.Items[space]) - 1)}
}

// Unpacked returns the values that a local or global of type t holds: the elements of a tuple, or t alone.
func (m *Module) Unpacked(t Type) []Type {
	if t.IsList() && int(t.Index()) < len(m.Types) {
		return m.Types[t.Index()].Results
	}
	return []Type{t}
}

// Kind tells the forms of defined type apart.
type Kind uint8

// The kinds of defined type.
const (
	BrokenKind Kind = iota // a definition with a syntax error
	FuncKind
	StructKind
	ArrayKind
	ContKind
	TupleKind // Binaryen's; it is implicit, its elements are its Results, and it is in no group
)

func (k Kind) String() string {
	return [...]string{"unknown", "function", "struct", "array", "continuation", "tuple"}[k]
}

// TypeDef is a defined type. One that is in no group is not written out.
type TypeDef struct {
	Name, Alias string
	Kind        Kind
	Open        bool // not final
	Shared      bool
	Implicit    bool // added by an inline signature
	Brand       bool // added only to tell its rec group from another
	Removed     bool // by a pass
	Merged      bool // stands for Into
	Into        Index
	// These name other types by a reference to them, or are Void.
	Describes, Descriptor, Function Type

	Supers  []Index
	Params  []Type
	Results []Type
	Fields  []Field // an array has one
}

// Equal reports whether two definitions say the same with the same indices.
func (def *TypeDef) Equal(other *TypeDef) bool {
	return def.Kind == other.Kind && def.Open == other.Open && def.Shared == other.Shared &&
		def.Describes == other.Describes && def.Descriptor == other.Descriptor && def.Function == other.Function &&
		same(def.Supers, other.Supers) && same(def.Params, other.Params) && same(def.Results, other.Results) && same(def.Fields, other.Fields)
}

// same is quick for the lists that a clone shares.
func same[T comparable](a, b []T) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.Equal(a, b))
}

// Inlinable reports whether an inline signature can stand for def, if def is alone in its group.
func (def *TypeDef) Inlinable() bool {
	return def.Kind == FuncKind && !def.Open && !def.Shared && len(def.Supers) == 0 && def.Describes|def.Descriptor == Void
}

// Field is a field of a struct, or the element of an array.
type Field struct {
	Name, Alias string
	Type        Type
	Mutable     bool
	Was         uint16 // one more than its position in the source, once a pass has moved it
}

// Item is any declaration other than a type. Its space decides which members count.
type Item struct {
	Name    string // an export's is its external name
	Alias   string
	Import  *Import
	Limits  Limits // table, memory
	Sig     Index  // function, tag
	Type    Type   // global; elements of a table or segment
	Target  Index  // export, start, active segment
	Of      Space  // the space of Target
	Mode    Mode   // segment
	Mutable bool   // global
	Shared  bool   // global, table, memory
	Exact   bool   // imported function
	Poppy   bool   // a function that is annotated as Poppy code
	Indices bool   // an element segment that is written as a list of functions
	Broken  bool   // has a syntax error, so only its name is known
	Follows bool   // it is among the Followers
	Removed bool   // by a pass
}

// Import names where an item comes from.
type Import struct {
	Module, Name string
	Compact      bool // it is one of several under one module name
}

// IsCallWithoutEffects reports whether i is the intrinsic that Binaryen lowers to a plain call. No host provides it.
func (i *Import) IsCallWithoutEffects() bool {
	return i != nil && i.Module == "binaryen-intrinsics" && i.Name == "call.without.effects"
}

// Limits bound the size of a table or memory.
type Limits struct {
	Min, Max    uint64
	HasMax      bool
	Is64        bool
	HasPageSize bool
	PageSize    uint8 // log2
}

// DefaultPageBits is log2 of the size of a page, unless a memory gives its own.
const DefaultPageBits = 16

// PageBits returns log2 of the size of a memory's page.
func (l Limits) PageBits() int {
	if l.HasPageSize {
		return int(l.PageSize)
	}
	return DefaultPageBits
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
