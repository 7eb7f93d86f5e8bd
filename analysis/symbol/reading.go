package symbol

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"wattle/analysis/document"
	"wattle/analysis/snapshot"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// Reading is all that one chunk mentions. It is immutable.
type Reading struct {
	Snapshot       *snapshot.Snapshot
	document.Chunk                // with its draft for a field
	Mentions       []Mention      // in the order of the text
	Locals         []Local        // with the parameters
	Params         int            // how many of those there are
	Blocks         []Block        // in the order of their openers in Code
	Code           *wasm.Body     // with its indices resolved; empty unless there is an Owner
	Owner          wasm.Owner     // of the code
	labels         map[uint32]int // positions in Blocks, by the start of the opener
}

// Local is a parameter or a local.
type Local struct {
	Name string
	Type wasm.Type // or wasm.Bottom, if an error hides it
}

// Block is a structured instruction.
type Block struct {
	Label       string
	Opener, End int // positions in Code
}

// At returns the reading of the chunk at an offset.
func At(s *snapshot.Snapshot, offset int) *Reading {
	chunk := s.Doc.ChunkAt(offset)
	if chunk.Offset == offset && offset > 0 && int(chunk.Span.Start) > 0 {
		chunk = s.Doc.ChunkAt(offset - 1) // the end of a line belongs to what is on it
	}
	return Read(s, chunk)
}

// kept is the reading of one version of a chunk.
type kept struct {
	field   *syntax.Field
	reading func() *Reading
}

// Read returns the reading of a chunk. Requests come in bursts for one place, so that of the last large one is kept.
func Read(s *snapshot.Snapshot, chunk document.Chunk) *Reading {
	const large = 16 << 10
	if len(chunk.Text) < large {
		return read(s, chunk)
	}
	latest := s.PerHeader(func() *atomic.Pointer[kept] { return new(atomic.Pointer[kept]) })
	known := latest.Load()
	if known == nil || known.field != chunk.Field {
		known = &kept{chunk.Field, sync.OnceValue(func() *Reading { return read(s, chunk) })}
		latest.Store(known)
	}
	r := *known.reading()
	r.Snapshot, r.Offset = s, chunk.Offset
	return &r
}

func read(s *snapshot.Snapshot, chunk document.Chunk) *Reading {
	h, draft := s.Header(), chunk.Draft()
	chunk.Field = draft.Field
	r := &Reading{Snapshot: s, Chunk: chunk, Code: &wasm.Body{}}
	if !h.Holds(chunk.Index) {
		return r
	}
	if owner, hasCode := h.CodeOwner(chunk.Index, chunk.Field); hasCode {
		r.Owner, r.Code = owner, h.Resolved(chunk.Index, draft)
	}
	r.Mentions = slices.Grow(appendUses(Declarations(s, chunk), s, chunk), len(draft.Inner))
	r.readLocals(draft.Inner)
	r.readLabels(draft.Inner)
	inOrder(r.Mentions)
	return r
}

func (r *Reading) readLocals(inner []syntax.InnerRef) {
	unwritten := r.declareLocals()
	for _, ref := range inner {
		if ref.Space != wasm.LocalSpace {
			continue
		}
		index := int(ref.Value)
		if ref.Form == syntax.ByName {
			index += unwritten
		}
		if index >= len(r.Locals) {
			index = int(wasm.Unresolved)
		}
		r.Mentions = append(r.Mentions, Mention{r.Local(index), ref.Span, roleOf(ref.Op, ref.Space), formOf(&ref.Ref)})
	}
}

// declareLocals returns how many parameters only the function's type gives.
func (r *Reading) declareLocals() (unwritten int) {
	h := r.Snapshot.Header()
	if r.Type == nil && (len(r.Decls) == 0 || r.Kind == syntax.ImportKind && len(r.Decls) > 1) {
		return 0
	}
	var types []wasm.Type
	if def := Signature(r.Snapshot, h.Owner(r.Index, r.Field, 0)); def != nil {
		types, r.Params = slices.Concat(def.Params, r.Code.Locals), len(def.Params)
	} else if r.Kind != syntax.FuncKind {
		return 0
	}
	for _, t := range types {
		r.Locals = append(r.Locals, Local{Type: t})
	}
	unwritten, first := h.UnwrittenParams(r.Index, r.Field), len(r.Mentions)
	r.Mentions = appendMembers(r.Mentions, r.Field, r.Local(unwritten))
	for _, m := range r.Mentions[first:] {
		for len(r.Locals) <= int(m.Index) {
			r.Locals = append(r.Locals, Local{Type: wasm.Bottom})
		}
		if m.Form == ByName {
			r.Locals[m.Index].Name = syntax.NameOf(m.Span.In(r.Text))
		}
	}
	return unwritten
}

func (r *Reading) readLabels(inner []syntax.InnerRef) {
	r.labels = map[uint32]int{}
	open := []uint32{r.Span.Start}
	for at := range r.Code.Instrs {
		for ; len(inner) > 0 && inner[0].Before <= at; inner = inner[1:] {
			if ref := inner[0]; ref.Space == wasm.LabelSpace {
				target := uint32(wasm.Unresolved)
				if int(ref.Value) < len(open) {
					target = open[ref.Value]
				}
				r.Mentions = append(r.Mentions, Mention{r.label(target), ref.Span, Refers, formOf(&ref.Ref)})
			}
		}
		switch in, top := &r.Code.Instrs[at], open[len(open)-1]; {
		case in.Op.Opens():
			open = append(open, in.Origin.Start)
			r.declareLabel(at)
		case in.Op.Structural() && len(open) > 1:
			if name, ok := r.nameAfter(in.Origin); ok && in.Op != wasm.OpCatch && in.Op != wasm.OpDelegate {
				r.Mentions = append(r.Mentions, Mention{r.label(top), name, Repeats, ByName})
			}
			if in.Op.Closes() {
				r.Blocks[r.labels[top]].End, open = at, open[:len(open)-1]
			}
		}
	}
}

func (r *Reading) declareLabel(opener int) {
	origin := r.Code.Instrs[opener].Origin
	block, m := Block{Opener: opener}, Mention{r.label(origin.Start), keyword(r.Field, origin.Start), Declares, Unwritten}
	if name, ok := r.nameAfter(origin); ok {
		block.Label, m.Span, m.Form = syntax.NameOf(name.In(r.Text)), name, ByName
	}
	r.labels[origin.Start] = len(r.Blocks)
	r.Blocks, r.Mentions = append(r.Blocks, block), append(r.Mentions, m)
}

// nameAfter returns the identifier that follows an instruction's own name.
func (r *Reading) nameAfter(origin wasm.Span) (wasm.Span, bool) {
	second := r.TokenAt(uint32(r.TokenAt(origin.Start).End))
	return second.Span(), second.Kind == syntax.ID && second.End <= int(origin.End)
}

// Local returns the symbol of local n.
func (r *Reading) Local(n int) Symbol {
	return Symbol{wasm.LocalSpace, wasm.Index(r.Index), wasm.Index(n)}
}

func (r *Reading) label(start uint32) Symbol {
	return Symbol{wasm.LabelSpace, wasm.Index(r.Index), wasm.Index(start)}
}

// Block returns the one that a label stands for. That of the function has none.
func (r *Reading) Block(label Symbol) (Block, bool) {
	if n, ok := r.labels[uint32(label.Index)]; ok {
		return r.Blocks[n], true
	}
	return Block{}, false
}

// NameOf returns the name of a known symbol that the chunk mentions, or "".
func (r *Reading) NameOf(symbol Symbol) string {
	switch symbol.Space {
	case wasm.LocalSpace:
		return r.Locals[symbol.Index].Name
	case wasm.LabelSpace:
		block, _ := r.Block(symbol)
		return block.Label
	}
	return Name(r.Snapshot.Header().Module, symbol)
}

// Pos converts an offset in the module to one in the chunk.
func (r *Reading) Pos(offset int) uint32 { return uint32(offset - r.Offset) }

// TokenHolding returns the token at a position, or none. Comments and annotations are trivia.
func (r *Reading) TokenHolding(pos uint32) (held syntax.Token, inTrivia bool) {
	gap := wasm.Span{End: uint32(len(r.Text))}
	for n := r.mentionsUpTo(pos); n > 0 && gap.Start == 0; n-- { // reading can start at any name or index
		if m := r.Mentions[n-1]; m.Form != Unwritten {
			gap.Start = m.Span.Start
		}
	}
	for token := range syntax.Tokens(r.Text, gap) {
		if token.Span().Holds(pos) {
			return token, false
		}
		if token.Start > int(pos) {
			gap.End = uint32(token.Start)
			break
		}
		gap.Start = uint32(token.End)
	}
	for trivia := range syntax.Trivia(r.Text, gap) {
		inTrivia = inTrivia || trivia.Holds(pos)
	}
	return held, inTrivia
}

// Excerpt returns the tokens in a span on one line, cut short if they are many.
func (r *Reading) Excerpt(span wasm.Span) string {
	const longest = 120
	var line []byte
	for token := range syntax.Tokens(r.Text, span) {
		if len(line) > 0 && token.Kind != syntax.Close {
			line = append(line, ' ')
		}
		if len(line) > longest {
			return string(line) + "…"
		}
		if token.Kind == syntax.Open {
			line = append(line, '(')
		}
		line = append(line, token.Word(r.Text)...)
	}
	return string(line)
}

// mentionsUpTo counts those that start at a position or before it.
func (r *Reading) mentionsUpTo(pos uint32) int {
	n, _ := slices.BinarySearchFunc(r.Mentions, pos+1, func(m Mention, pos uint32) int { return cmp.Compare(m.Span.Start, pos) })
	return n
}

// MentionAt returns the mention that holds an offset, or else one that is written and ends there.
func (r *Reading) MentionAt(offset int) (Place, bool) {
	pos := r.Pos(offset)
	n := r.mentionsUpTo(pos)
	for n > 1 && r.Mentions[n-2].Span == r.Mentions[n-1].Span {
		n--
	}
	if n == 0 {
		return Place{}, false
	}
	m := r.Mentions[n-1]
	return Place{m, r.Chunk}, m.Span.Holds(pos) || m.Span.End == pos && m.Form != Unwritten
}

// Declaration returns that of a known symbol which the chunk mentions. The function's
// keyword stands for its own label, and for parameters that it does not write.
func (r *Reading) Declaration(symbol Symbol) Place {
	if !symbol.Inner() {
		return Declaration(r.Snapshot, symbol)
	}
	if n := slices.IndexFunc(r.Mentions, func(m Mention) bool { return m.Symbol == symbol && m.Role == Declares }); n >= 0 {
		return Place{r.Mentions[n], r.Chunk}
	}
	return Place{Mention{symbol, keyword(r.Field, r.Span.Start), Declares, Unwritten}, r.Chunk}
}

// Find returns the mention of a known symbol at an offset.
func Find(s *snapshot.Snapshot, offset int) (*Reading, Place, bool) {
	r := At(s, offset)
	place, ok := r.MentionAt(offset)
	return r, place, ok && place.Known()
}
