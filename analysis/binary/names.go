package binary

import (
	"cmp"
	"slices"
	"strconv"

	"wattle/analysis/slab"
	"wattle/analysis/wasm"
	"wattle/analysis/words"
)

const nameSection = "name"

// innerNames are what custom sections say about the inside of one function.
type innerNames struct {
	locals []wasm.Name
	labels []wasm.Name // by the order in which blocks open
	notes  []wasm.Note
}

// ReadNames gives the module what its name section and code metadata say. It must
// not run beside any other use of the file. A section that is malformed stays a
// custom section, since it cannot make a module invalid.
func (f *File) ReadNames() {
	f.naming.Do(func() {
		f.inner = map[wasm.Index]*innerNames{}
		seen := map[string]bool{}
		f.Module.Customs = slices.DeleteFunc(f.Module.Customs, func(custom wasm.Custom) bool {
			if seen[custom.Name] || custom.Name != nameSection && !wasm.IsMetadata(custom.Name) {
				return false
			}
			seen[custom.Name] = true
			r := namesReader{reader: reader{data: custom.Data}, File: f}
			if attempt(func() { r.section(custom.Name) }) != nil {
				return false
			}
			for _, apply := range r.changes {
				apply()
			}
			return true
		})
	})
}

// namesReader holds its changes back until the whole section has been read.
type namesReader struct {
	reader
	*File
	changes []func()
	lists   slab.Of[wasm.Name]
	first   words.Names // where each name of a list first stands
}

func (r *namesReader) section(name string) {
	if name != nameSection {
		r.metadata(name)
	}
	for whole := r.reader.data; !r.done(); r.reader.data = whole {
		id := r.byte()
		r.reader = r.sized()
		if id == 0 {
			name := r.name()
			r.changes = append(r.changes, func() { r.Module.Name = name })
		} else if int(id) < len(nameSpaces) {
			r.subsection(nameSpaces[id])
		}
		r.pos = len(r.reader.data)
	}
}

func (r *namesReader) subsection(space wasm.Space) {
	if space <= wasm.TypeSpace {
		names := r.nameMap(true)
		r.changes = append(r.changes, func() { r.nameEntries(space, names) })
		return
	}
	for range r.count() {
		owner, names := r.index(), r.nameMap(space != wasm.LabelSpace)
		r.changes = append(r.changes, func() { r.nameMembers(space, owner, names) })
	}
}

// nameMap reads names in the order of their indices. Where they must be unique,
// one that repeats gets a suffix, and keeps its own spelling as its alias.
func (r *namesReader) nameMap(unique bool) []wasm.Name {
	names := r.lists.Make(r.count())
	for n := range names {
		names[n] = wasm.Name{Index: r.index(), Text: r.name()}
	}
	slices.SortStableFunc(names, func(a, b wasm.Name) int { return cmp.Compare(a.Index, b.Index) })
	names = slices.CompactFunc(names, func(a, b wasm.Name) bool { return a.Index == b.Index })
	names = slices.DeleteFunc(names, func(name wasm.Name) bool { return name.Text == "" })
	if !unique || len(names) < 2 {
		return names
	}
	first, repeats := &r.first, false
	first.Reset()
	for n := range names {
		repeats = int(*first.Add(names[n].Text, words.HashOf(names[n].Text), int32(n))) != n || repeats
	}
	for n := 0; repeats && n < len(names); n++ {
		for name := &names[n]; int(*first.Add(name.Text, words.HashOf(name.Text), int32(n))) != n; {
			name.Text, name.Alias = name.Text+"."+strconv.Itoa(int(name.Index)), cmp.Or(name.Alias, name.Text)
		}
	}
	return names
}

func (f *File) nameEntries(space wasm.Space, names []wasm.Name) {
	for _, name := range names {
		switch {
		case int(name.Index) >= f.Module.Len(space):
		case space == wasm.TypeSpace:
			f.Module.Types[name.Index].Name, f.Module.Types[name.Index].Alias = name.Text, name.Alias
		default:
			f.Module.Items[space][name.Index].Name, f.Module.Items[space][name.Index].Alias = name.Text, name.Alias
		}
	}
}

func (f *File) nameMembers(space wasm.Space, owner wasm.Index, names []wasm.Name) {
	switch {
	case space == wasm.LocalSpace:
		f.innerOf(owner).locals = names
	case space == wasm.LabelSpace:
		f.innerOf(owner).labels = names
	case int(owner) < len(f.Module.Types) && f.Module.Types[owner].Kind == wasm.StructKind:
		for _, name := range names {
			if fields := f.Module.Types[owner].Fields; int(name.Index) < len(fields) {
				fields[name.Index].Name, fields[name.Index].Alias = name.Text, name.Alias
			}
		}
	}
}

func (f *File) innerOf(function wasm.Index) *innerNames {
	if f.inner[function] == nil {
		f.inner[function] = &innerNames{}
	}
	return f.inner[function]
}

func (r *namesReader) metadata(kind string) {
	for range r.count() {
		function := r.index()
		if int(function) >= r.Module.Len(wasm.FuncSpace) {
			r.failAt(r.pos, "there is no such function")
		}
		for range r.count() {
			note := wasm.Note{At: r.u32(), Kind: kind, Text: r.bytes(r.u32())}
			if note.At != wasm.WholeFunction {
				note.At += r.entries[wasm.FuncSpace][function].code
			}
			r.changes = append(r.changes, func() { r.innerOf(function).notes = append(r.innerOf(function).notes, note) })
		}
	}
	if !r.done() {
		r.failAt(r.pos, "the section is longer than its contents")
	}
}

// attach gives a body its names and notes. As in engines, a branch hint that makes no sense is ignored.
func (names *innerNames) attach(body *wasm.Body) {
	body.Names = append(body.Names, names.locals...)
	labels, blocks := names.labels, wasm.Index(0)
	for n := 0; n < len(body.Instrs) && len(labels) > 0; n++ {
		if in := &body.Instrs[n]; in.Op.Opens() {
			if labels[0].Index == blocks {
				body.Notes, labels = append(body.Notes, wasm.Note{At: in.Origin.Start, Kind: wasm.LabelNote, Text: labels[0].Text}), labels[1:]
			}
			blocks++
		}
	}
	for _, note := range names.notes {
		n, found := slices.BinarySearchFunc(body.Instrs, note.At, func(in wasm.Instr, at uint32) int { return cmp.Compare(in.Origin.Start, at) })
		if note.Kind != wasm.BranchHint || found && body.Instrs[n].Op.TakesHint() && wasm.IsHint(note.Text) {
			body.Notes = append(body.Notes, note)
		}
	}
	slices.SortStableFunc(body.Notes, func(a, b wasm.Note) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Kind, b.Kind)) })
	body.Notes = slices.CompactFunc(body.Notes, func(a, b wasm.Note) bool { return a.At == b.At && a.Kind == b.Kind })
}

// Producers returns the entries of a producers section, if they say all that it does.
func Producers(custom wasm.Custom) (list wasm.Producers, ok bool) {
	r := reader{data: custom.Data}
	ok = custom.Name == "producers" && attempt(func() {
		for range r.count() {
			field := r.name()
			if !slices.Contains(wasm.ProducerFields, field) {
				r.failAt(r.pos, "unknown field")
			}
			for range r.count() {
				list = append(list, wasm.Producer{Field: field, Name: r.name(), Version: r.name()})
			}
		}
	}) == nil
	return list, ok && list.Encode() == custom.Data
}
