package wasm

import "slices"

// Mapper replaces indices. It is the one place that knows where a module holds
// them. Labels are relative, and are left alone.
type Mapper func(Space, Index) Index

// Type maps the index in t, if it has one.
func (m Mapper) Type(t Type) Type {
	if t.HasIndex() {
		return t.WithIndex(m(TypeSpace, t.Index()))
	}
	return t
}

// Types returns a mapped copy of list.
func (m Mapper) Types(list []Type) []Type {
	list = slices.Clone(list)
	for i, t := range list {
		list[i] = m.Type(t)
	}
	return list
}

// TypeDef returns a mapped copy of def.
func (m Mapper) TypeDef(def TypeDef) TypeDef {
	def.Supers, def.Fields = slices.Clone(def.Supers), slices.Clone(def.Fields)
	for i, super := range def.Supers {
		def.Supers[i] = m(TypeSpace, super)
	}
	for i := range def.Fields {
		def.Fields[i].Type = m.Type(def.Fields[i].Type)
	}
	def.Params, def.Results = m.Types(def.Params), m.Types(def.Results)
	return def
}

// Item returns a mapped copy of an item of the given space.
func (m Mapper) Item(space Space, item Item) Item {
	if space == FuncSpace || space == TagSpace {
		item.Sig = m(TypeSpace, item.Sig)
	}
	if item.Of != NoSpace {
		item.Target = m(item.Of, item.Target)
	}
	item.Type = m.Type(item.Type)
	return item
}

// Body makes dst a mapped copy of src, reusing its memory.
func (m Mapper) Body(dst, src *Body) {
	dst.Instrs = append(dst.Instrs[:0], src.Instrs...)
	dst.Extra = append(dst.Extra[:0], src.Extra...)
	dst.Names = append(dst.Names[:0], src.Names...)
	dst.Locals = dst.Locals[:0]
	for _, t := range src.Locals {
		dst.Locals = append(dst.Locals, m.Type(t))
	}
	for i := range dst.Instrs {
		if in := &dst.Instrs[i]; in.Op.Info().Form >= IndicesForm {
			m.instr(dst, in)
		}
	}
}

func (m Mapper) instr(body *Body, in *Instr) {
	info := in.Op.Info()
	m.index(info.A, &in.A)
	m.index(info.B, &in.B)
	switch info.Form {
	case BlockForm, HeapForm, RefForm, SelectForm:
		m.word(&in.A)
	case BranchCastForm:
		m.word(&in.B)
		m.word(&in.C)
	case TryTableForm:
		m.word(&in.A)
		for clause := range slices.Chunk(body.List(in), CatchWords) {
			if clause[0]&CatchAll == 0 {
				m.index(TagSpace, &clause[1])
			}
		}
	}
}

func (m Mapper) index(space Space, slot *uint32) {
	if space != NoSpace && space != LabelSpace {
		*slot = uint32(m(space, Index(*slot)))
	}
}

func (m Mapper) word(slot *uint32) { *slot = uint32(m.Type(Type(*slot))) }

// Mentions yields each defined type that def refers to.
func (def *TypeDef) Mentions(yield func(Index) bool) {
	visit := func(t Type) bool { return !t.HasIndex() || yield(t.Index()) }
	for _, super := range def.Supers {
		if !yield(super) {
			return
		}
	}
	for t := range def.Members {
		if !visit(t) {
			return
		}
	}
}

// Members yields the types of def's fields, or of its parameters and results.
func (def *TypeDef) Members(yield func(Type) bool) {
	for _, field := range def.Fields {
		if !yield(field.Type) {
			return
		}
	}
	for _, list := range [][]Type{def.Params, def.Results} {
		for _, t := range list {
			if !yield(t) {
				return
			}
		}
	}
}
