package binary

import (
	"context"
	"slices"

	"wattle/analysis/parallel"
	"wattle/analysis/slab"
	"wattle/analysis/source"
	"wattle/analysis/wasm"
)

// encoder writes a module, with its indices renumbered.
type encoder struct {
	*wasm.Module
	code      wasm.Code
	number    wasm.Mapper
	renumbers bool
	strings   map[string]int
	literals  vector
	functions []encodedFunction
	worker    encodeWorker
}

type encodeWorker struct {
	codeWriter
	body  wasm.Body
	names vector
	kept  slab.Of[byte]
}

// Encode returns the binary of a valid module that uses no syntax of a dialect.
func Encode(ctx context.Context, m *wasm.Module, code wasm.Code, uses wasm.Features) ([]byte, error) {
	numbers := m.Number()
	e := encoder{Module: m, code: code, number: numbers.Of, renumbers: !numbers.Unchanged()}
	if uses&wasm.Strings != 0 {
		e.collectStrings()
	}
	if err := e.encodeFunctions(ctx); err != nil {
		return nil, err
	}
	var sections [wasm.LastSection][]byte
	var names []byte
	named := parallel.Start(func() { names = e.names() })
	size := 0
	for section := wasm.DataSection; section > wasm.FirstSection; section-- {
		sections[section] = e.section(section)
		size += len(sections[section])
	}
	named()
	for _, custom := range m.Customs {
		size += len(custom.Data)
	}
	w := writer{append(make([]byte, 0, size+len(names)+1<<10), magic+version...)}
	for section := wasm.FirstSection; section <= wasm.LastSection; section++ {
		e.customs(&w, wasm.Place{Section: section})
		if section == wasm.CodeSection {
			e.metadata(&w)
		}
		if section < wasm.LastSection {
			w.section(sectionIDs[section], sections[section])
		} else if len(names) > 0 {
			w.custom(nameSection, source.Raw(names))
		}
		e.customs(&w, wasm.Place{Section: section, After: true})
	}
	return w.out, nil
}

func (e *encoder) customs(w *writer, place wasm.Place) {
	for _, custom := range e.Customs {
		if custom.Place == place {
			w.custom(custom.Name, custom.Data)
		}
	}
}

func (e *encoder) collectStrings() {
	e.strings = map[string]int{}
	var body wasm.Body
	for owner := range e.Owners(wasm.CodeSpaces...) {
		e.code(owner, &body)
		for n := range body.Instrs {
			if in := &body.Instrs[n]; in.Op.Info().Form == wasm.StringForm {
				if _, seen := e.strings[string(body.Bytes(in))]; !seen {
					e.strings[string(body.Bytes(in))] = len(e.strings)
					e.literals.next().sized(body.Bytes(in))
				}
			}
		}
	}
}

// load puts an item's code in a worker, renumbered, and empties the worker's buffer.
func (e *encoder) load(w *encodeWorker, owner wasm.Owner) *wasm.Body {
	if e.code(owner, &w.body); e.renumbers {
		e.number.Body(&w.body)
	}
	w.out, w.strings = slab.Emptied(w.out, 4*len(w.body.Instrs)), e.strings
	return &w.body
}

func (e *encoder) encodeFunctions(ctx context.Context) error {
	e.functions = make([]encodedFunction, 0, e.Len(wasm.FuncSpace))
	for owner := range e.Owners(wasm.FuncSpace) {
		e.functions = append(e.functions, encodedFunction{Owner: owner})
	}
	return parallel.For(ctx, len(e.functions), func(w *encodeWorker, n int) {
		f := &e.functions[n]
		body := e.load(w, f.Owner)
		if f.locals = w.localNames(body); len(body.Instrs) == 0 {
			return
		}
		if w.locals(body.Locals); len(body.Notes) == 0 {
			w.instrs(body, body.Instrs)
		} else {
			f.writeWithNotes(w, body)
		}
		f.code, f.usesData = w.kept.Clone(w.out), w.usesData
	})
}

func (e *encoder) section(section wasm.Section) []byte {
	var v vector
	switch section {
	case wasm.TypeSection:
		for _, group := range e.Groups {
			e.group(v.next(), group)
		}
	case wasm.ImportSection:
		e.imports(&v)
	case wasm.StringsSection:
		if e.literals.entries > 0 {
			return append([]byte{0}, e.literals.contents()...)
		}
	case wasm.StartSection:
		for _, start := range e.Owners(wasm.StartSpace) {
			v.index(e.number(wasm.FuncSpace, start.Target))
		}
		return v.out
	case wasm.DataCountSection:
		if slices.ContainsFunc(e.functions, func(f encodedFunction) bool { return f.usesData }) {
			for range e.Owners(wasm.DataSpace) {
				v.next()
			}
			return v.contents()
		}
	case wasm.CodeSection:
		const longestSize = 5
		size := 0
		for _, f := range e.functions {
			size += longestSize + len(f.code)
		}
		v.out = make([]byte, 0, size+longestSize)
		for _, f := range e.functions {
			if f.code != nil {
				v.next().sized(f.code)
			}
		}
	default:
		for owner, item := range e.Owners(sectionSpaces[section]) {
			if item.Import == nil {
				e.definition(v.next(), owner, e.number.Item(owner.Space, *item))
			}
		}
	}
	return v.contents()
}

func (e *encoder) group(w *writer, group []wasm.Index) {
	if len(group) != 1 {
		w.byte(recCode)
		w.count(len(group))
	}
	for _, i := range group {
		w.typeDef(&e.Types[i], e.number)
	}
}

func (w *writer) typeDef(def *wasm.TypeDef, number wasm.Mapper) {
	if def.Open || len(def.Supers) > 0 {
		w.byte(finalCode + flag(def.Open, subCode-finalCode))
		w.count(len(def.Supers))
		for _, super := range def.Supers {
			w.index(number(wasm.TypeSpace, super))
		}
	}
	if def.Shared {
		w.byte(sharedCode)
	}
	for n, link := range []wasm.Type{def.Describes, def.Descriptor} {
		if link != wasm.Void {
			w.byte(describesCode + byte(n))
			w.index(number.Type(link).Index())
		}
	}
	switch def.Kind {
	case wasm.FuncKind:
		w.byte(funcCode)
		w.valueTypes(number.Types(def.Params))
		w.valueTypes(number.Types(def.Results))
	case wasm.ContKind:
		w.byte(contCode)
		w.heapType(number.Type(def.Function))
	case wasm.ArrayKind:
		w.byte(arrayCode)
	default:
		w.byte(structCode)
		w.count(len(def.Fields))
	}
	for n := range def.Fields {
		w.valueType(number.Type(def.Fields[n].Type))
		w.byte(flag(def.Fields[n].Mutable, isMutable))
	}
}

// imports writes those that were compact, and are still together, in the shorter of the compact forms.
func (e *encoder) imports(v *vector) {
	var from []*wasm.Import
	var types []string
	for _, owner := range e.Imports {
		if item := e.Item(owner.Space, owner.Index); !item.Removed {
			w := writer{[]byte{byte(slices.Index(externalSpaces, owner.Space)) | flag(item.Exact, exactFunction)}}
			w.externalType(owner.Space, e.number.Item(owner.Space, *item))
			from, types = append(from, item.Import), append(types, string(w.out))
		}
	}
	for len(from) > 0 {
		n, same := 1, true
		for ; n < len(from) && from[0].Compact && from[n].Compact && from[n].Module == from[0].Module; n++ {
			same = same && types[n] == types[0]
		}
		w := v.next()
		switch w.name(from[0].Module); {
		case n > 1 && same:
			w.out = append(append(w.out, 0, sameType), types[0]...)
			w.count(n)
		case n > 1:
			w.byte(0, sameModule)
			w.count(n)
		}
		for k := range n {
			if w.name(from[k].Name); n == 1 || !same {
				w.out = append(w.out, types[k]...)
			}
		}
		from, types = from[n:], types[n:]
	}
}

func (w *writer) externalType(space wasm.Space, item wasm.Item) {
	switch limits := item.Limits; space {
	case wasm.TagSpace:
		w.byte(0)
		w.index(item.Sig)
	case wasm.FuncSpace:
		w.index(item.Sig)
	case wasm.GlobalSpace:
		w.valueType(item.Type)
		w.byte(flag(item.Mutable, isMutable) | flag(item.Shared, isShared))
	default:
		if space == wasm.TableSpace {
			w.valueType(item.Type)
		}
		w.byte(flag(limits.HasMax, hasMax) | flag(item.Shared, isShared) | flag(limits.Is64, is64) | flag(limits.HasPageSize, hasPageSize))
		if w.uint(limits.Min); limits.HasMax {
			w.uint(limits.Max)
		}
		if limits.HasPageSize {
			w.byte(limits.PageSize)
		}
	}
}

func (e *encoder) definition(out *writer, owner wasm.Owner, item wasm.Item) {
	switch owner.Space {
	case wasm.ExportSpace:
		out.name(item.Name)
		out.byte(byte(slices.Index(externalSpaces, item.Of)))
		out.index(item.Target)
		return
	case wasm.FuncSpace, wasm.MemorySpace, wasm.TagSpace:
		out.externalType(owner.Space, item)
		return
	}
	w := &e.worker
	switch body := e.load(w, owner); owner.Space {
	case wasm.ElemSpace:
		w.elemSegment(item, body)
	case wasm.DataSpace:
		w.placement(item, flag(item.Target != 0, hasTarget), body)
		out.byte(w.out...)
		out.name(body.Data)
		return
	default:
		if owner.Space == wasm.TableSpace && len(body.Instrs) > 0 {
			w.byte(initialized, 0)
		}
		w.externalType(owner.Space, item)
		w.instrs(body, body.Instrs)
	}
	out.byte(w.out...)
}

// placement writes the flags of a segment, and its offset. It returns the elements.
func (w *codeWriter) placement(segment wasm.Item, flags byte, body *wasm.Body) []wasm.Instr {
	if segment.Mode != wasm.Active {
		w.byte(flags&expressions | notActive | flag(segment.Mode == wasm.Declarative, hasTarget))
		return body.Instrs
	}
	if w.byte(flags); flags&hasTarget != 0 {
		w.index(segment.Target)
	}
	offset, elements := wasm.CutExpression(body.Instrs)
	w.instrs(body, offset)
	return elements
}

func (w *codeWriter) elemSegment(segment wasm.Item, body *wasm.Body) {
	indices := segment.ListsFunctions(body)
	typed := segment.Mode != wasm.Active || segment.Target != 0 || !indices && segment.Type != wasm.Func.OrNull()
	elements := w.placement(segment, flag(typed, hasTarget)|flag(!indices, expressions), body)
	if typed && indices {
		w.byte(0)
	} else if typed {
		w.valueType(segment.Type)
	}
	w.count(wasm.CountExpressions(elements))
	for n := range elements {
		if !indices {
			w.instr(body, &elements[n])
		} else if elements[n].Op == wasm.OpRefFunc {
			w.uint(uint64(elements[n].A))
		}
	}
}
