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
	def.Describes, def.Descriptor, def.Function = m.Type(def.Describes), m.Type(def.Descriptor), m.Type(def.Function)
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

// Indexed holds the instructions that may name a type or an item, and OnLocals those that name a local.
var (
	Indexed = OpsWhere(func(_ Op, info *Info) bool {
		return info.Form > IndicesForm || info.Form == IndicesForm && info.A < LocalSpace
	})
	OnLocals = OpsWhere(func(_ Op, info *Info) bool { return info.A == LocalSpace })
)

// Body maps a body in place, apart from the indices of its locals.
func (m Mapper) Body(body *Body) {
	for n, t := range body.Locals {
		body.Locals[n] = m.Type(t)
	}
	for at := range Indexed.In(body.Instrs) {
		m.Instr(body, &body.Instrs[at])
	}
}

// Locals maps the indices of a body's locals in place.
func (m Mapper) Locals(body *Body) {
	for at := range OnLocals.In(body.Instrs) {
		m.index(LocalSpace, &body.Instrs[at].A)
	}
}

// Instr maps an instruction of body in place.
func (m Mapper) Instr(body *Body, in *Instr) {
	info := in.Op.Info()
	m.index(info.A, &in.A)
	if m.index(info.B, &in.B); info.Form < BlockForm {
		return
	}
	for _, slot := range in.TypeSlots() {
		if slot != nil {
			*slot = uint32(m.Type(Type(*slot)))
		}
	}
	if info.Form == TryTableForm || info.Form == ResumeForm {
		for clause := range body.Clauses(in) {
			if tag := clause.Tag(); tag != nil {
				m.index(TagSpace, tag)
			}
		}
	}
}

// TypeSlots returns the immediates of in that hold a Type. The rest are nil.
func (in *Instr) TypeSlots() (slots [2]*uint32) {
	switch in.Op.Info().Form {
	case BlockForm, TryTableForm, HeapForm, RefForm, SelectForm, PopForm:
		slots[0] = &in.A
	case BranchCastForm:
		slots[0], slots[1] = &in.B, &in.C
	}
	return slots
}

func (m Mapper) index(space Space, slot *uint32) {
	if space != NoSpace && space != LabelSpace {
		*slot = uint32(m(space, Index(*slot)))
	}
}

// Mentions yields each defined type that def refers to.
func (def *TypeDef) Mentions(yield func(Index) bool) {
	for _, super := range def.Supers {
		if !yield(super) {
			return
		}
	}
	for _, t := range [...]Type{def.Describes, def.Descriptor, def.Function} {
		if t.HasIndex() && !yield(t.Index()) {
			return
		}
	}
	for t := range def.Members {
		if t.HasIndex() && !yield(t.Index()) {
			return
		}
	}
}

// Members yields the types of def's fields, or of its parameters and results.
func (def *TypeDef) Members(yield func(Type) bool) {
	for n := range def.Fields {
		if !yield(def.Fields[n].Type) {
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
