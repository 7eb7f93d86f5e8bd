// Package printer writes a module, or a run of its code, as text.
package printer

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"wattle/analysis/binary"
	"wattle/analysis/parallel"
	"wattle/analysis/slab"
	"wattle/analysis/spell"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// Options say how code is laid out.
type Options struct {
	Fold bool
	// Standard adds a comment that sets that profile, if the text could be taken for Binaryen's.
	Standard bool
}

// Print writes a module that is well-formed. Code that is invalid cannot be folded, and stays flat.
func Print(ctx context.Context, w io.Writer, checked *validate.Context, code wasm.Code, options Options) error {
	m, symbols := checked.Module, SymbolsOf(checked.Module)
	symbols.spellTypes()
	head := "(" + spell.Join("module", spell.Naming(m.Name, m.Alias))
	if options.Standard && looksLikeDialect(checked) {
		head = ";; wattle: profile=standard\n" + head
	}
	if _, err := io.WriteString(w, head); err != nil {
		return err
	}
	const linesPerPiece = 64
	err := parallel.Ordered(ctx, slices.Collect(slices.Chunk(linesOf(m), linesPerPiece)), func(p *Writer, piece []line) []byte {
		p.Symbols, p.Context, p.Options, p.out = symbols, checked, options, p.out[:0]
		for _, line := range piece {
			switch p.out = append(p.out, line.start...); line.Space {
			case wasm.NoSpace:
			case wasm.TypeSpace:
				p.typeDef(line.Index, line.start)
			default:
				p.item(line.Owner, code)
			}
		}
		return p.out
	}, func(text []byte) error {
		_, err := w.Write(text)
		return err
	})
	if err != nil {
		return err
	}
	_, err = w.Write(append(appendCustoms(nil, m.Customs), "\n)\n"...))
	return err
}

// line is how a field starts, or else a bracket of a rec group.
type line struct {
	start string
	wasm.Owner
}

func linesOf(m *wasm.Module) []line {
	const margin = "\n  "
	lines := make([]line, 0, len(m.Types)+m.Len(wasm.FuncSpace)+m.Len(wasm.GlobalSpace))
	for _, group := range m.Groups {
		if len(group) == 1 {
			lines = slab.Append(lines, line{margin, wasm.TypeOwner(group[0])})
			continue
		}
		lines = slab.Append(lines, line{start: margin + "(rec"})
		for _, i := range group {
			lines = slab.Append(lines, line{margin + "  ", wasm.TypeOwner(i)})
		}
		lines = slab.Append(lines, line{start: margin + ")"})
	}
	for _, owner := range m.Imports {
		if !m.Item(owner.Space, owner.Index).Removed {
			lines = slab.Append(lines, line{margin, owner})
		}
	}
	for owner, item := range m.Owners(wasm.TableSpace, wasm.MemorySpace, wasm.TagSpace, wasm.GlobalSpace, wasm.ExportSpace, wasm.StartSpace, wasm.ElemSpace, wasm.FuncSpace, wasm.DataSpace) {
		if item.Import == nil {
			lines = slab.Append(lines, line{margin, owner})
		}
	}
	return lines
}

func looksLikeDialect(checked *validate.Context) bool {
	described := slices.ContainsFunc(checked.Module.Types, func(def wasm.TypeDef) bool { return def.Descriptor != wasm.Void })
	return checked.Proposals&wasm.Strings != 0 || checked.Proposals&wasm.CustomDescriptors != 0 && !described
}

// Writer writes fields one after another, reusing its memory.
type Writer struct {
	*Symbols
	Context *validate.Context
	Options

	out     []byte
	body    wasm.Body
	speller Speller
	listing Listing
	checker validate.Checker
	trace   validate.Trace
	traced  bool
}

// Item returns the field that declares an item, as it would stand one level in.
func (p *Writer) Item(owner wasm.Owner, code wasm.Code) string {
	p.out = p.out[:0]
	p.item(owner, code)
	return string(p.out)
}

func (p *Writer) word(text string) {
	if text != "" {
		p.out = append(append(p.out, ' '), text...)
	}
}

// open starts a declaration. One with no name shows its number.
func (p *Writer) open(owner wasm.Owner, name, alias string) {
	p.out = append(append(p.out, '('), owner.Space.Keyword()...)
	if p.out = spell.AppendNaming(p.out, name, alias); name == "" {
		p.out = append(strconv.AppendUint(append(p.out, " (;"...), uint64(p.Numbers.Of(owner.Space, owner.Index)), 10), ";)"...)
	}
}

// typeDef gives each field of a struct a line, unless they all fit on one.
func (p *Writer) typeDef(i wasm.Index, margin string) {
	def := &p.Types[i]
	p.open(wasm.TypeOwner(i), def.Name, def.Alias)
	start := len(p.out) + len(" ")
	if p.out = p.Names.AppendDefinition(append(p.out, ' '), def, " "); len(p.out)-start > lineWidth && len(def.Fields) > 1 {
		p.out = p.Names.AppendDefinition(p.out[:start], def, margin+"  ")
	}
	p.out = append(p.out, ')')
}

func (p *Writer) item(owner wasm.Owner, code wasm.Code) {
	item := p.Module.Item(owner.Space, owner.Index)
	switch owner.Space {
	case wasm.ExportSpace:
		p.out = append(p.out, spell.Clause("export", spell.String(item.Name), spell.Clause(item.Of.Keyword(), p.Index(item.Of, item.Target)))...)
		return
	case wasm.StartSpace:
		p.out = append(p.out, spell.Clause("start", p.Index(item.Of, item.Target))...)
		return
	}
	p.load(owner, code)
	for _, note := range p.body.FunctionNotes() {
		p.out = append(p.out, annotation(note)+"\n  "...)
	}
	if item.Import != nil {
		p.out = append(p.out, "(import "+spell.String(item.Import.Module)+" "+spell.String(item.Import.Name)+" "...)
	}
	switch p.open(owner, item.Name, item.Alias); owner.Space {
	case wasm.FuncSpace, wasm.TagSpace:
		p.function(item)
	case wasm.ElemSpace:
		p.elemSegment(item)
	case wasm.DataSpace:
		p.placement(item)
		p.out = appendData(p.out, p.body.Data)
	default:
		if p.word(p.Names.ItemType(owner.Space, item)); len(p.body.Instrs) > 0 {
			p.expression(0, len(p.body.Instrs), "")
		}
	}
	if p.out = append(p.out, ')'); item.Import != nil {
		p.out = append(p.out, ')')
	}
}

func (p *Writer) load(owner wasm.Owner, code wasm.Code) {
	if p.body.Reset(); slices.Contains(wasm.CodeSpaces, owner.Space) {
		code(owner, &p.body)
	}
	const bytesPerInstr = 32 // growing by steps would copy a large function several times
	p.out = slab.Grown(p.out, bytesPerInstr*len(p.body.Instrs))
	p.speller.Start(p.Symbols, &p.body)
	p.markTargets()
	const oneInstruction = 2
	p.traced = p.Fold && len(p.body.Instrs) > oneInstruction &&
		!p.checker.Code(p.Context, owner, &p.body, &p.trace).HasErrors() && int(p.trace.Len()) == len(p.body.Instrs)
}

// markTargets finds the blocks that a branch goes to.
func (p *Writer) markTargets() {
	var open []int
	for n := range wasm.Controlling.In(p.body.Instrs) {
		in := &p.body.Instrs[n]
		if in.Op.Closes() && len(open) > 0 {
			open = open[:len(open)-1]
		}
		if in.Op.Info().Effects&wasm.Branches != 0 || in.Op == wasm.OpDelegate || in.Op == wasm.OpRethrow {
			for label := range p.body.Labels(in) {
				if int(*label) < len(open) {
					p.speller.Marked[open[len(open)-1-int(*label)]] = true
				}
			}
		}
		if in.Op.Opens() {
			open, p.speller.Marked = append(open, len(p.speller.Marked)), append(p.speller.Marked, false)
		}
	}
}

// code writes the instructions from first up to the end that closes them, on lines of their own.
func (p *Writer) code(first, end int, margin string) {
	if !p.Fold && !slices.ContainsFunc(p.body.Notes, func(note wasm.Note) bool { return wasm.IsMetadata(note.Kind) }) {
		p.out = appendFlat(p.out, &p.speller, p.body.Instrs[first:end-1], margin)
		return
	}
	p.listing.Reset()
	p.listing.Margin, p.listing.Level = margin, "  "
	for n := first; n < end-1; n++ {
		p.listing.Spell(&p.speller, &p.body.Instrs[n])
	}
	var arity Arity
	if p.traced {
		arity = Traced(&p.trace, first)
	} else if p.Fold && end-first == 2 {
		arity = func(int) (int, int) { return 0, 0 }
	}
	p.out, _ = p.listing.Append(p.out, arity)
}

// appendFlat is a flat Listing with no remarks, which saves a copy of the text.
func appendFlat(out []byte, s *Speller, instrs []wasm.Instr, margin string) []byte {
	indent, depth := margin+spaces, 0
	for n := range instrs {
		in := &instrs[n]
		if in.Op.Closes() || in.Op.Continues() {
			depth--
		}
		out = s.Append(append(slab.Grown(out, 2*len(indent)), indent[:len(margin)+2*min(depth, MaxIndent)]...), in)
		if in.Op.Opens() || in.Op.Continues() {
			depth++
		}
	}
	return out
}

// expression writes a constant expression, in a clause with the keyword if it needs one.
func (p *Writer) expression(first, end int, keyword string) {
	if end-first == 2 {
		p.out = append(p.speller.Append(append(p.out, " ("...), &p.body.Instrs[first]), ')')
		return
	}
	if keyword != "" {
		p.word("(" + keyword)
	}
	if p.code(first, end, "\n      "[:5+min(len(keyword), 2)]); keyword != "" {
		p.out = append(p.out, ')')
	}
}

func (p *Writer) function(item *wasm.Item) {
	if item.Exact {
		p.word("(exact")
	}
	p.out = p.appendType(p.out, item.Sig)
	var params []wasm.Type
	if def := p.Context.Types.Def(item.Sig); def != nil && def.Kind == wasm.FuncKind {
		def = &p.Types[p.Declaration(item.Sig)]
		params = def.Params
		p.variables("param", " ", 0, params)
		p.out = p.Names.AppendClause(p.out, "result", def.Results)
	}
	if item.Exact {
		p.out = append(p.out, ')')
	}
	if len(p.body.Instrs) > 1 || len(p.body.Locals) > 0 {
		p.variables("local", "\n    ", len(params), p.body.Locals)
		if p.code(0, len(p.body.Instrs), "\n    "); !p.Fold {
			p.out = append(p.out, "\n  "...)
		}
	}
}

// variables writes parameters or locals: each named one in a clause, and runs of the others together.
func (p *Writer) variables(keyword, separator string, first int, types []wasm.Type) {
	names, inRun := p.body.Names, false
	for n, t := range types {
		for len(names) > 0 && int(names[0].Index) < first+n {
			names = names[1:]
		}
		named := len(names) > 0 && int(names[0].Index) == first+n
		if inRun && !named {
			p.out = p.out[:len(p.out)-1]
		} else if p.out = append(append(append(p.out, separator...), '('), keyword...); named {
			p.out = spell.AppendNaming(p.out, names[0].Text, names[0].Alias)
		}
		p.out, inRun = append(p.Names.AppendType(append(p.out, ' '), t), ')'), !named
	}
}

// placement writes where a segment goes, and returns the position of its first element.
func (p *Writer) placement(segment *wasm.Item) int {
	switch segment.Mode {
	case wasm.Declarative:
		p.word("declare")
	case wasm.Active:
		if p.Numbers.Of(segment.Of, segment.Target) != 0 {
			p.word(spell.Clause(segment.Of.Keyword(), p.Index(segment.Of, segment.Target)))
		}
		offset, _ := wasm.CutExpression(p.body.Instrs)
		p.expression(0, len(offset), "offset")
		return len(offset)
	}
	return 0
}

func (p *Writer) elemSegment(segment *wasm.Item) {
	first, indices := p.placement(segment), segment.ListsFunctions(&p.body)
	if indices {
		p.word("func")
	} else {
		p.word(p.Names.Type(segment.Type))
	}
	for line := len(p.out); first < len(p.body.Instrs); {
		element, _ := wasm.CutExpression(p.body.Instrs[first:])
		if len(p.out)-line > lineWidth*2/3 || len(element) != 2 {
			p.out = append(p.out, "\n   "...)
			line = len(p.out)
		}
		if indices {
			p.out = p.append(append(p.out, ' '), wasm.FuncSpace, wasm.Index(element[0].A))
		} else {
			p.expression(first, first+len(element), "item")
		}
		first += len(element)
	}
}

// appendData writes bytes as strings of a length that an editor can show.
func appendData(out []byte, data string) []byte {
	const bytesPerLine = 64
	if len(data) <= bytesPerLine {
		return spell.AppendBytes(append(out, ' '), data)
	}
	for ; data != ""; data = data[min(bytesPerLine, len(data)):] {
		out = spell.AppendBytes(append(out, "\n    "...), data[:min(bytesPerLine, len(data))])
	}
	return out
}

func annotation(note wasm.Note) string {
	name := strings.TrimPrefix(spell.ID(note.Kind), "$")
	if note.Text == "" {
		return "(@" + name + ")"
	}
	return "(@" + name + " " + string(spell.AppendBytes(nil, note.Text)) + ")"
}

func appendCustoms(out []byte, customs []wasm.Custom) []byte {
	last, hasProducers := wasm.Place{Section: wasm.LastSection, After: true}, false
	for n, custom := range customs {
		place := custom.Place
		if n == len(customs)-1 && custom.Name == "producers" && place.Section >= wasm.CodeSection {
			place = last
		}
		if producers, ok := binary.Producers(custom); ok && place == last && !hasProducers {
			out, hasProducers = append(out, "\n  (@producers"...), true
			for _, entry := range producers {
				out = append(out, "\n    "+spell.Clause(entry.Field, spell.String(entry.Name), spell.String(entry.Version))...)
			}
			out = append(out, ')')
			continue
		}
		out = append(out, "\n  (@custom "+spell.String(custom.Name)...)
		if !place.After {
			out = append(out, " "+spell.Clause("before", place.Section.String())...)
		} else if place != last {
			out = append(out, " "+spell.Clause("after", place.Section.String())...)
		}
		out = append(appendData(out, custom.Data), ')')
	}
	return out
}
