package binary

import (
	"cmp"
	"maps"
	"slices"

	"wattle/analysis/wasm"
)

// encodedFunction is a function's code, and its share of the custom sections.
type encodedFunction struct {
	wasm.Owner
	code           []byte
	usesData       bool
	locals, labels []byte      // vectors of names
	notes          []wasm.Note // at offsets in code
}

func (v *vector) nameEntry(index wasm.Index, name, alias string) {
	if name = cmp.Or(alias, name); name != "" {
		v.next().index(index)
		v.name(name)
	}
}

// nested adds a vector under an index, unless it is empty.
func (v *vector) nested(index wasm.Index, inner []byte) {
	if len(inner) > 0 {
		v.next().index(index)
		v.byte(inner...)
	}
}

func (w *encodeWorker) localNames(body *wasm.Body) []byte {
	w.names.reset()
	for _, name := range body.Names {
		w.names.nameEntry(name.Index, name.Text, name.Alias)
	}
	return w.kept.Clone(w.names.contents())
}

func (f *encodedFunction) writeWithNotes(w *encodeWorker, body *wasm.Body) {
	w.names.reset()
	f.notes = append(f.notes, body.FunctionNotes()...)
	blocks := wasm.Index(0)
	for n := range body.Instrs {
		in, label := &body.Instrs[n], ""
		for _, note := range body.NotesOf(in) {
			if note.Kind == wasm.LabelNote || note.Kind == wasm.AliasNote {
				label = note.Text
			} else {
				f.notes = append(f.notes, wasm.Note{At: uint32(len(w.out)), Kind: note.Kind, Text: note.Text})
			}
		}
		if w.instr(body, in); in.Op.Opens() {
			w.names.nameEntry(blocks, label, "")
			blocks++
		}
	}
	f.labels = w.kept.Clone(w.names.contents())
}

func (e *encoder) names() []byte {
	var w writer
	var v vector
	if name := cmp.Or(e.Alias, e.Name); name != "" {
		var contents writer
		contents.name(name)
		w.section(0, contents.out)
	}
	for id, space := range nameSpaces {
		switch v.reset(); space {
		case wasm.NoSpace:
		case wasm.LocalSpace, wasm.LabelSpace:
			for n := range e.functions {
				inner := e.functions[n].locals
				if space == wasm.LabelSpace {
					inner = e.functions[n].labels
				}
				v.nested(wasm.Index(n), inner)
			}
		case wasm.TypeSpace, wasm.FieldSpace:
			e.typeNames(&v, space)
		default:
			for owner, item := range e.Owners(space) {
				v.nameEntry(e.number(space, owner.Index), item.Name, item.Alias)
			}
		}
		w.section(byte(id), v.contents())
	}
	return w.out
}

func (e *encoder) typeNames(v *vector, space wasm.Space) {
	var fields vector
	for n, i := range slices.Concat(e.Groups...) {
		def := &e.Types[i]
		if space == wasm.TypeSpace {
			v.nameEntry(wasm.Index(n), def.Name, def.Alias)
			continue
		}
		fields.reset()
		for k, field := range def.Fields {
			fields.nameEntry(wasm.Index(k), field.Name, field.Alias)
		}
		v.nested(wasm.Index(n), fields.contents())
	}
}

// metadata writes a custom section for each kind of note.
func (e *encoder) metadata(w *writer) {
	sections := map[string]*vector{}
	for _, f := range e.functions {
		for _, note := range f.notes {
			sections[note.Kind] = &vector{}
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(sections)) {
		for n, f := range e.functions {
			var notes vector
			for _, note := range f.notes {
				if note.Kind == kind {
					notes.next().uint(uint64(note.At))
					notes.name(note.Text)
				}
			}
			sections[kind].nested(wasm.Index(n), notes.contents())
		}
		w.custom(kind, string(sections[kind].contents()))
	}
}
