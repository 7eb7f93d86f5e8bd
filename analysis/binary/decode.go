package binary

import (
	"cmp"
	"slices"
	"sync"

	"wattle/analysis/diag"
	"wattle/analysis/facts"
	"wattle/analysis/slab"
	"wattle/analysis/wasm"
)

// File is a binary whose declarations have been read. Its code is read on demand.
type File struct {
	Module *wasm.Module
	Uses   wasm.Features // by its declarations; Check adds those of its code

	data       string
	entries    [wasm.TypeSpace + 1][]entry
	referenced []bool
	strings    []string
	hasCount   bool                                // it has a data count section
	firstRec   wasm.Span                           // the byte that starts the first explicit rec group
	parts      facts.Parts                         // of the summaries
	summaries  *[wasm.ExportSpace][]*facts.Summary // nil unless Check is to make them
	naming     sync.Once
	inner      map[wasm.Index]*innerNames // by function
}

// entry locates a declaration, and its code if it has any.
type entry struct{ start, code, end uint32 }

// plausible bounds the room that is made for declarations at once, since one takes far more memory than its encoding.
const plausible = 1 << 16

// decoder reads the sections.
type decoder struct {
	codeReader
	scratch   wasm.Body
	indices   slab.Of[wasm.Index]
	members   slab.Of[wasm.Field]
	functions []wasm.Index // that are named outside code
	defined   int          // functions that the function section declares
	bodies    int
	segments  int // that the data count section declares
}

// Decode reads the declarations in data. It returns a file, or else what is wrong.
func Decode(data string) (*File, *Diagnostic) {
	f := &File{Module: &wasm.Module{}, data: data}
	d := decoder{reader: reader{data: data}, File: f}
	if failure := attempt(d.module); failure != nil {
		return nil, failure
	}
	f.Uses, f.referenced = d.uses, make([]bool, f.Module.Len(wasm.FuncSpace))
	for _, function := range d.functions {
		if int(function) < len(f.referenced) {
			f.referenced[function] = true
		}
	}
	return f, nil
}

func (d *decoder) module() {
	const componentLayer = "\x01\x00"
	switch data := d.reader.data; {
	case !Is(data):
		d.failAt(0, `this is not a WebAssembly binary, which starts with the bytes "\00asm"`)
	case d.bytes(8)[6:] == componentLayer:
		d.failAt(4, "%s", diag.ComponentMessage)
	case data[4:8] != version:
		d.failAt(4, "the version of the binary format must be 1")
	}
	last, place := wasm.FirstSection, wasm.Place{}
	for !d.done() {
		start := d.pos
		id := d.byte()
		section := wasm.Section(max(slices.Index(sectionIDs[:], id), 0))
		if id != 0 && section == wasm.FirstSection {
			d.failOn("the id of a section")
		}
		contents := d.sized()
		d.reader.data, d.pos = contents.data, contents.pos
		switch {
		case id == 0:
			place = d.custom(place)
		case section <= last:
			d.failAt(start, "the %s section is repeated or out of order: it cannot follow the %s section", section, last)
		default:
			d.section(section)
			// A place must not depend on a section that the module would be the same without.
			if last = section; section == wasm.StartSection || section != wasm.DataCountSection && contents.u32() > 0 {
				place = wasm.Place{Section: section, After: true}
				d.settleCustoms()
			}
		}
		if !d.done() {
			d.failAt(d.pos, "the %s section is longer than its contents", section)
		}
		d.reader.data = d.File.data
	}
	if d.bodies != d.defined {
		d.failAt(d.pos, "%s declared, but the code section has %d", diag.Count(d.defined, "function"), d.bodies)
	}
	if count := d.Module.Len(wasm.DataSpace); d.hasCount && d.segments != count {
		d.failAt(d.pos, "the data count section says %d, but the data section has %d", d.segments, count)
	}
}

// custom reads a custom section, and returns the place of the next.
func (d *decoder) custom(place wasm.Place) wasm.Place {
	name := d.name()
	d.Module.Customs = append(d.Module.Customs, wasm.Custom{Name: name, Data: d.bytes(uint32(len(d.reader.data) - d.pos)), Place: place})
	if name == nameSection {
		return wasm.Place{Section: wasm.LastSection, After: true}
	}
	return place
}

// settleCustoms moves back the custom sections that followed the names, if those were not last after all.
func (d *decoder) settleCustoms() {
	for n, customs := 1, d.Module.Customs; n < len(customs); n++ {
		if customs[n].Place.Section == wasm.LastSection {
			customs[n].Place = customs[n-1].Place
		}
	}
}

func (d *decoder) section(section wasm.Section) {
	switch section {
	case wasm.StartSection:
		d.add(wasm.StartSpace, func(start *wasm.Item) { start.Of, start.Target = wasm.FuncSpace, d.index() })
	case wasm.DataCountSection:
		d.segments, d.hasCount = int(d.u32()), true
	case wasm.StringsSection:
		d.flags(0, "the start of a strings section")
		for range d.count() {
			d.strings = append(d.strings, d.bytes(d.u32()))
		}
	case wasm.CodeSection:
		d.codeSection()
	case wasm.TypeSection:
		const bytesPerType = 4
		most := min((len(d.reader.data)-d.pos)/bytesPerType, plausible)
		d.Module.Types, d.entries[wasm.TypeSpace] = make([]wasm.TypeDef, 0, most), make([]entry, 0, most)
		for range d.count() {
			d.group()
		}
	case wasm.ImportSection:
		for range d.count() {
			d.imports()
		}
	default:
		d.definitions(sectionSpaces[section])
	}
}

var sectionSpaces = [wasm.LastSection]wasm.Space{
	wasm.FuncSection: wasm.FuncSpace, wasm.TableSection: wasm.TableSpace, wasm.MemorySection: wasm.MemorySpace, wasm.TagSection: wasm.TagSpace,
	wasm.GlobalSection: wasm.GlobalSpace, wasm.ExportSection: wasm.ExportSpace, wasm.ElemSection: wasm.ElemSpace, wasm.DataSection: wasm.DataSpace,
}

// add declares an item, whose code is what read takes after it has set its start.
func (d *decoder) add(space wasm.Space, read func(*wasm.Item)) {
	d.Module.Items[space] = append(d.Module.Items[space], wasm.Item{})
	start := uint32(d.pos)
	d.scratch.Reset()
	d.codeStart = 0
	read(&d.Module.Items[space][len(d.Module.Items[space])-1])
	d.entries[space] = append(d.entries[space], entry{start, d.codeStart, uint32(d.pos)})
	for n := range d.scratch.Instrs {
		if in := &d.scratch.Instrs[n]; in.Op == wasm.OpRefFunc {
			d.functions = append(d.functions, wasm.Index(in.A))
		}
	}
}

func (d *decoder) definitions(space wasm.Space) {
	count := d.count()
	if space == wasm.FuncSpace {
		d.defined = count
	}
	d.Module.Items[space], d.entries[space] = slices.Grow(d.Module.Items[space], min(count, plausible)), slices.Grow(d.entries[space], min(count, plausible))
	for range count {
		d.add(space, func(item *wasm.Item) { d.definition(space, item) })
	}
}

func (d *decoder) definition(space wasm.Space, item *wasm.Item) {
	switch space {
	case wasm.ExportSpace:
		item.Name, item.Of, item.Target = d.name(), d.externalSpace(), d.index()
		if item.Of == wasm.FuncSpace {
			d.functions = append(d.functions, item.Target)
		}
	case wasm.ElemSpace:
		d.codeStart = uint32(d.pos)
		d.elemSegment(item, &d.scratch)
	case wasm.DataSpace:
		d.codeStart = uint32(d.pos)
		d.dataSegment(item, &d.scratch)
	default:
		hasValue := space == wasm.TableSpace && d.skip(initialized)
		if hasValue {
			d.flags(0, "the byte that starts a table with an initial value")
		}
		if d.externalType(space, item); hasValue || space == wasm.GlobalSpace {
			d.codeStart = uint32(d.pos)
			d.expression(&d.scratch)
		}
	}
}

func (d *decoder) codeSection() {
	start := d.pos
	count := d.count()
	if d.bodies = count; count != d.defined {
		d.failAt(start, "%s declared, but the code section has %d", diag.Count(d.defined, "function"), count)
	}
	functions := d.entries[wasm.FuncSpace]
	for n := len(functions) - count; n < len(functions); n++ {
		body := d.sized()
		functions[n].code, functions[n].end = uint32(body.pos), uint32(d.pos)
	}
}

func (d *decoder) externalSpace() wasm.Space {
	kind := d.byte()
	if int(kind) >= len(externalSpaces) {
		d.failOn("a kind of import or export")
	}
	return externalSpaces[kind]
}

// imports reads an import, or several in a compact form.
func (d *decoder) imports() {
	from := wasm.Import{Module: d.name(), Name: d.name()}
	compact := func() *wasm.Import {
		d.uses |= wasm.CompactImports
		return &wasm.Import{Module: from.Module, Name: d.name(), Compact: true}
	}
	switch {
	case from.Name == "" && d.skip(sameModule):
		for range d.count() {
			d.addImport(compact(), d.importType)
		}
	case from.Name == "" && d.skip(sameType):
		space, item := d.importType()
		for range d.count() {
			d.addImport(compact(), func() (wasm.Space, wasm.Item) { return space, item })
		}
	default:
		d.addImport(&from, d.importType)
	}
}

func (d *decoder) addImport(from *wasm.Import, read func() (wasm.Space, wasm.Item)) {
	space, imported := read()
	imported.Import = from
	d.Module.Imports = append(d.Module.Imports, wasm.Owner{Space: space, Index: wasm.Index(d.Module.Len(space))})
	d.add(space, func(item *wasm.Item) { *item = imported })
}

func (d *decoder) importType() (space wasm.Space, item wasm.Item) {
	if item.Exact = d.skip(exactFunction); item.Exact {
		space, d.uses = wasm.FuncSpace, d.uses|wasm.CustomDescriptors
	} else {
		space = d.externalSpace()
	}
	d.externalType(space, &item)
	return space, item
}

func (d *decoder) externalType(space wasm.Space, item *wasm.Item) {
	switch space {
	case wasm.TagSpace:
		d.flags(0, "the attribute of a tag")
		item.Sig = d.index()
	case wasm.FuncSpace:
		item.Sig = d.index()
	case wasm.TableSpace:
		item.Type = d.refType()
		d.limits(item, hasMax|isShared|is64)
	case wasm.MemorySpace:
		d.limits(item, hasMax|isShared|is64|hasPageSize)
	default:
		item.Type = d.valueType()
		flags := d.flags(isMutable|isShared, "the mutability of a global")
		item.Mutable, item.Shared = flags&isMutable != 0, flags&isShared != 0
	}
	if item.Shared && space != wasm.MemorySpace {
		d.uses |= wasm.SharedEverything
	}
}

func (d *decoder) limits(item *wasm.Item, allowed byte) {
	flags, limits := d.flags(allowed, "the flags of limits"), &item.Limits
	item.Shared, limits.HasMax, limits.Is64, limits.HasPageSize = flags&isShared != 0, flags&hasMax != 0, flags&is64 != 0, flags&hasPageSize != 0
	if limits.Min = d.leb(64, false); limits.HasMax {
		limits.Max = d.leb(64, false)
	}
	if limits.HasPageSize {
		start := d.pos
		bits := d.u32()
		if limits.PageSize, d.uses = uint8(bits), d.uses|wasm.CustomPageSizes; bits >= 64 {
			d.failAt(start, "a page size must fit in 64 bits")
		}
	}
}

func (d *decoder) group() {
	size := 1
	if d.skip(recCode) {
		d.firstRec = cmp.Or(d.firstRec, wasm.Span{Start: uint32(d.pos - 1), End: uint32(d.pos)})
		size, d.uses = d.count(), d.uses|wasm.GC
	}
	group := d.indices.Make(size)
	for n := range group {
		d.entries[wasm.TypeSpace] = append(d.entries[wasm.TypeSpace], entry{start: uint32(d.pos)})
		group[n] = wasm.Index(len(d.Module.Types))
		d.Module.Types = append(d.Module.Types, d.typeDef())
	}
	d.Module.Groups = append(d.Module.Groups, group)
}

func (d *decoder) typeDef() (def wasm.TypeDef) {
	if def.Open = d.skip(subCode); def.Open || d.skip(finalCode) {
		for range d.count() {
			def.Supers = append(def.Supers, d.index())
		}
	}
	if def.Shared = d.skip(sharedCode); def.Shared {
		d.uses |= wasm.SharedEverything
	}
	if d.skip(describesCode) {
		def.Describes, d.uses = wasm.RefTo(d.index()), d.uses|wasm.CustomDescriptors
	}
	if d.skip(descriptorCode) {
		def.Descriptor, d.uses = wasm.RefTo(d.index()), d.uses|wasm.CustomDescriptors
	}
	switch d.byte() {
	case funcCode:
		if def.Kind, def.Params, def.Results = wasm.FuncKind, d.valueTypes(), d.valueTypes(); len(def.Results) > 1 {
			d.uses |= wasm.MultiValue
		}
	case structCode:
		def.Kind, def.Fields = wasm.StructKind, d.fields(d.countUpTo(diag.MaxFields, diag.TooManyFieldsMessage))
	case arrayCode:
		def.Kind, def.Fields = wasm.ArrayKind, d.fields(1)
	case contCode:
		def.Kind, def.Function, d.uses = wasm.ContKind, wasm.RefTo(d.typeIndex()), d.uses|wasm.StackSwitching
	default:
		d.failOn("a form of type definition")
	}
	return def
}

func (d *decoder) fields(count int) []wasm.Field {
	fields := d.members.Make(count)
	for n := range fields {
		fields[n] = wasm.Field{Type: d.storageType(), Mutable: d.flags(isMutable, "the mutability of a field") != 0}
	}
	d.uses |= wasm.GC
	return fields
}
