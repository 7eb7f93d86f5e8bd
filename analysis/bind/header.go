// Package bind turns parsed fields into a module: it numbers the declarations,
// resolves names, and adds the types that inline signatures imply.
//
// Building a Header reports nothing. Each field's errors are found when that
// field is lowered, so they are a function of the field and the header alone.
package bind

import (
	"context"
	"slices"
	"sync/atomic"

	"wattle/analysis/parallel"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/analysis/words"
)

// Header is what the fields of a module know about each other. It is immutable,
// holds no positions, and survives every edit that it Admits.
type Header struct {
	Module *wasm.Module
	// Referenced marks the functions that are named outside code, as ref.func
	// requires. It is nil if an error hides some of them.
	Referenced []bool

	firstDecl   []int32      // by chunk: where its declarations start in indices
	indices     []wasm.Index // that each declaration got
	homes       [wasm.TypeSpace + 1][]home
	names       [wasm.TypeSpace + 1]words.Names
	unnamed     [wasm.TypeSpace + 1][]bool
	doubtful    map[string]bool         // declared by a field whose space is unknown
	repeats     bool                    // some name is declared twice
	fieldNames  []map[string]wasm.Index // by type; nil for one with few fields
	signatures  words.Names             // the type that each inline signature means, by its key
	layout      layout
	producers   []int // the chunks with a @producers annotation
	provisional bool  // the implicit types are not all known, so any type number may be right
	firstDefine int   // the first chunk that an import may not follow
}

// home is where something is declared. An implicit type has the chunk that first uses it, and no declaration.
type home struct{ chunk, decl int32 }

const noDecl = -1

// NewHeader binds the fields of one module.
func NewHeader(fields []*syntax.Field) *Header {
	h := &Header{
		Module: &wasm.Module{}, firstDecl: make([]int32, len(fields)), indices: make([]wasm.Index, 0, len(fields)), layout: layoutOf(fields),
		doubtful:    map[string]bool{},
		firstDefine: len(fields),
	}
	fields = fields[:h.layout.end]
	h.reserve(fields)
	for chunk, f := range fields {
		h.declare(chunk, f)
	}
	h.defineTypes(fields)
	h.defineItems(fields)
	return h
}

func (h *Header) reserve(fields []*syntax.Field) {
	var counts, named [wasm.TypeSpace + 1]int
	for _, f := range fields {
		for _, decl := range f.Decls {
			counts[decl.Space]++
		}
		if f.Type != nil {
			counts[wasm.TypeSpace]++
		}
		if f.Name != "" {
			named[f.Kind.Space()]++
		}
	}
	for space, n := range counts {
		h.homes[space], h.unnamed[space], h.names[space] = make([]home, 0, n), make([]bool, 0, n), words.NewNames(named[space])
		if wasm.Space(space) == wasm.TypeSpace {
			h.Module.Types, h.fieldNames = make([]wasm.TypeDef, n), make([]map[string]wasm.Index, n)
		} else {
			h.Module.Items[space] = make([]wasm.Item, n)
		}
	}
}

func (h *Header) declare(chunk int, f *syntax.Field) {
	h.firstDecl[chunk] = int32(len(h.indices))
	h.addCustoms(chunk, f)
	switch {
	case f.Type != nil:
		h.indices = append(h.indices, h.number(chunk, 0, f, wasm.TypeSpace, f.Name))
	case f.Kind == syntax.ModuleKind:
		h.Module.Name, h.Module.Alias = f.Name, f.Alias
	case len(f.Decls) == 0 && f.Broken():
		h.doubtful[f.Name] = true
	}
	for n := range f.Decls {
		decl := &f.Decls[n]
		index := h.number(chunk, n, f, decl.Space, decl.Name)
		if h.indices = append(h.indices, index); decl.Import != nil {
			h.Module.Imports = append(h.Module.Imports, wasm.Owner{Space: decl.Space, Index: index})
		}
		if decl.Space.External() && decl.Import == nil && !decl.Broken {
			h.firstDefine = min(h.firstDefine, chunk)
		}
	}
}

func (h *Header) addCustoms(chunk int, f *syntax.Field) {
	for _, custom := range f.Customs {
		if h.Module.Customs = append(h.Module.Customs, custom.Custom); f.IsProducers(custom) {
			h.producers = append(h.producers, chunk)
		}
	}
}

// number gives out the next index of a space. A name that repeats keeps its first meaning.
func (h *Header) number(chunk, decl int, f *syntax.Field, space wasm.Space, name string) wasm.Index {
	index := wasm.Index(len(h.homes[space]))
	h.homes[space], h.unnamed[space] = append(h.homes[space], home{int32(chunk), int32(decl)}), append(h.unnamed[space], name == "")
	if name != "" && space != wasm.ExportSpace {
		hash := f.NameHash
		if name != f.Name {
			hash = words.HashOf(name)
		}
		if *h.names[space].Add(name, hash, int32(index)) != int32(index) {
			h.repeats = true
		}
	}
	return index
}

func (h *Header) defineTypes(fields []*syntax.Field) {
	h.provisional = true
	homes := h.homes[wasm.TypeSpace]
	_ = parallel.For(context.Background(), len(homes), func(_ *struct{}, i int) { h.defineType(int(homes[i].chunk), fields[homes[i].chunk]) })
	h.Module.Groups = h.groups(fields)
	h.addImplicitTypes(fields)
	h.provisional = false

	types := h.Module.Types
	existing := wasm.Mapper(func(_ wasm.Space, i wasm.Index) wasm.Index {
		if int(i) >= len(types) {
			return wasm.Unresolved
		}
		return i
	})
	for i := range types {
		for mentioned := range types[i].Mentions {
			if int(mentioned) >= len(types) {
				types[i] = existing.TypeDef(types[i])
				break
			}
		}
	}
}

func (h *Header) defineType(chunk int, f *syntax.Field) {
	index := h.first(chunk)
	h.Module.Types[index] = h.mapper(chunk, f).TypeDef(*f.Type)
	const few = 12 // a search among these beats a map
	if fields := f.Type.Fields; len(fields) > few && slices.ContainsFunc(fields, func(field wasm.Field) bool { return field.Name != "" }) {
		h.fieldNames[index] = make(map[string]wasm.Index, len(fields))
		for n := range fields {
			h.fieldNames[index][fields[n].Name] = wasm.Index(n)
		}
	}
}

func (h *Header) groups(fields []*syntax.Field) [][]wasm.Index {
	var groups [][]wasm.Index
	indices := make([]wasm.Index, len(h.Module.Types))
	for chunk, f := range fields {
		if f.Kind == syntax.RecKind || f.Type != nil && !h.layout.inGroup[chunk] {
			groups = append(groups, nil)
		}
		if f.Type != nil {
			i := h.first(chunk)
			indices[i] = i
			last := &groups[len(groups)-1]
			*last = indices[int(i)-len(*last) : i+1 : i+1]
		}
	}
	return groups
}

func (h *Header) defineItems(fields []*syntax.Field) {
	referenced := make([]atomic.Bool, h.Module.Len(wasm.FuncSpace))
	var hidden atomic.Bool
	_ = parallel.For(context.Background(), len(fields), func(_ *struct{}, chunk int) {
		f := fields[chunk]
		mapper := h.mapper(chunk, f)
		for n := range f.Decls {
			owner := h.Owner(chunk, f, n)
			*h.Module.Item(owner.Space, owner.Index) = mapper.Item(owner.Space, f.Decls[n].Item)
		}
		for index := range h.referenced(chunk, f) {
			referenced[index].Store(true)
		}
		if hidesReferences(f) {
			hidden.Store(true)
		}
	})
	if hidden.Load() {
		return
	}
	h.Referenced = make([]bool, len(referenced))
	for i := range referenced {
		h.Referenced[i] = referenced[i].Load()
	}
}

// referenced yields the functions that f names outside code.
func (h *Header) referenced(chunk int, f *syntax.Field) func(yield func(wasm.Index) bool) {
	return func(yield func(wasm.Index) bool) {
		if f.Kind == syntax.FuncKind && len(f.Decls) > 1 && !yield(h.first(chunk)) {
			return
		}
		if f.Kind == syntax.FuncKind || f.Kind == syntax.StartKind {
			return
		}
		for n, ref := range f.Refs {
			if ref.Space != wasm.FuncSpace {
				continue
			}
			if index := h.Resolve(chunk, f, n); index != wasm.Unresolved && !yield(index) {
				return
			}
		}
	}
}

func hidesReferences(f *syntax.Field) bool {
	switch f.Kind {
	case syntax.ElemKind, syntax.TableKind, syntax.ExportKind, syntax.UnknownKind:
		return f.Broken()
	}
	return len(f.Decls) > 0 && f.Decls[0].Broken
}

// Owner returns what declaration n of a chunk declares. A type is declaration 0.
func (h *Header) Owner(chunk int, f *syntax.Field, n int) wasm.Owner {
	if f.Type != nil {
		return wasm.TypeOwner(h.first(chunk))
	}
	return wasm.Owner{Space: f.Decls[n].Space, Index: h.indices[int(h.firstDecl[chunk])+n]}
}

func (h *Header) first(chunk int) wasm.Index { return h.indices[h.firstDecl[chunk]] }

// Owners yields what a chunk declares, with each declaration's number.
func (h *Header) Owners(chunk int, f *syntax.Field) func(yield func(int, wasm.Owner) bool) {
	return func(yield func(int, wasm.Owner) bool) {
		count := len(f.Decls)
		if f.Type != nil {
			count = 1
		}
		for n := 0; n < count && chunk < h.layout.end && yield(n, h.Owner(chunk, f, n)); {
			n++
		}
	}
}

// CodeOwner returns the declaration that a chunk's body belongs to, if it has one.
func (h *Header) CodeOwner(chunk int, f *syntax.Field) (owner wasm.Owner, ok bool) {
	if len(f.Body.Instrs) == 0 || chunk >= h.layout.end {
		return owner, false
	}
	if last := len(f.Decls) - 1; f.Decls[last].Space != wasm.ExportSpace {
		return h.Owner(chunk, f, last), true
	}
	return h.Owner(chunk, f, 0), true
}

// Home returns the chunk that declares owner, or that first uses an implicit type.
func (h *Header) Home(owner wasm.Owner) int { return int(h.homes[owner.Space][owner.Index].chunk) }

// Decl returns which declaration of its home an owner is. An implicit type is none.
func (h *Header) Decl(owner wasm.Owner) (n int, ok bool) {
	if owner.Space == wasm.NoSpace {
		return 0, false
	}
	n = int(h.homes[owner.Space][owner.Index].decl)
	return n, n != noDecl
}

// InGroup reports whether a chunk is a type inside a written rec group.
func (h *Header) InGroup(chunk int) bool { return h.layout.inGroup[chunk] }

// Lookup returns the entry of a module-wide space that has a name.
func (h *Header) Lookup(space wasm.Space, name string) (wasm.Index, bool) {
	index, ok := h.names[space].Of(name)
	return wasm.Index(index), ok
}

// FirstDefinition returns the first chunk that an import may not follow.
func (h *Header) FirstDefinition() int { return h.firstDefine }
