package snapshot

import (
	"wattle/analysis/document"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// Locate returns the range of a site, or of its declaration's name if that part is not written.
func (s *Snapshot) Locate(site wasm.Site) document.Range { return s.LocateFrom(document.Chunk{}, site) }

// LocateFrom is Locate for a site that, if it has no owner, lies in a chunk.
func (s *Snapshot) LocateFrom(chunk document.Chunk, site wasm.Site) document.Range {
	if site.Space != wasm.NoSpace {
		chunk = s.Doc.Chunk(s.Header().Home(site.Owner))
	}
	return chunk.Range(s.span(chunk, site))
}

func (s *Snapshot) span(chunk document.Chunk, site wasm.Site) wasm.Span {
	switch site.Part {
	case wasm.SpanPart:
		return site.Span
	case wasm.InstrPart:
		return chunk.Head(site.Span)
	}
	if decl, declared := s.Header().Decl(site.Owner); declared {
		if unwritten := uint32(s.Header().UnwrittenParams(chunk.Index, chunk.Field)); site.Part == wasm.MemberTypePart {
			if site.N < unwritten {
				site = site.Owner.Part(wasm.TypePart)
			} else {
				site.N -= unwritten
			}
		}
		if span, ok := chunk.Find(decl, site.Part, site.N); ok {
			return span
		}
		if span, ok := chunk.Find(decl, wasm.NamePart, 0); ok {
			return span
		}
	}
	return chunk.Keyword()
}

// Member is a field of a struct, or the element of an array.
type Member struct {
	Type  wasm.Index
	Field int
}

// MemberAt returns the member that is declared or used at offset, and the range that stands for it.
func (s *Snapshot) MemberAt(offset int) (Member, document.Range, bool) {
	chunk := s.Doc.ChunkAt(offset)
	find := s.memberUse
	if chunk.Type != nil {
		find = s.memberDeclaration
	}
	member, span, ok := find(chunk, uint32(offset-chunk.Offset))
	if def := s.Context().Types.Def(member.Type); !ok || def == nil || member.Field >= len(def.Fields) {
		return Member{}, document.Range{}, false
	}
	return member, chunk.Range(span), true
}

func (s *Snapshot) memberDeclaration(chunk document.Chunk, pos uint32) (member Member, at wasm.Span, ok bool) {
	for _, owner := range s.Header().Owners(chunk.Index, chunk.Field) {
		for _, mark := range chunk.Marks { // a clause comes after its parts, and so wins
			if (mark.Part == wasm.MemberPart || mark.Part == wasm.MemberTypePart) && mark.Span.Holds(pos) {
				member, at, ok = Member{owner.Index, int(mark.N)}, mark.Span, true
			}
		}
	}
	return member, at, ok
}

func (s *Snapshot) memberUse(chunk document.Chunk, pos uint32) (member Member, at wasm.Span, ok bool) {
	if _, hasCode := s.Header().CodeOwner(chunk.Index, chunk.Field); !hasCode {
		return member, at, false
	}
	resolve := func(symbolic uint32) (wasm.Index, wasm.Span) {
		n, _ := syntax.RefOf(wasm.Index(symbolic))
		return s.Header().Resolve(chunk.Index, chunk.Field, n), chunk.Refs[n].Span
	}
	for _, in := range chunk.Body.Instrs {
		info := in.Op.Info()
		if info.A != wasm.TypeSpace || !in.Origin.Holds(pos) || !chunk.Head(in.Origin).Holds(pos) {
			continue
		}
		member.Type, _ = resolve(in.A)
		if info.B == wasm.FieldSpace {
			field, _ := resolve(in.B)
			member.Field = int(field)
			return member, chunk.Head(in.Origin), true
		}
		if info.B == wasm.TypeSpace {
			if source, span := resolve(in.B); span.Holds(pos) {
				return Member{Type: source}, span, true
			}
		}
		def := s.Context().Types.Def(member.Type)
		return member, chunk.Head(in.Origin), def != nil && def.Kind == wasm.ArrayKind
	}
	return member, at, false
}
