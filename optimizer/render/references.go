package render

import (
	"slices"
	"strconv"
	"strings"

	"wattle/analysis/document"
	"wattle/analysis/spell"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/optimizer/program"
)

// references keeps every mention of a type or item in a chunk meaning that one, after some moved, merged or went.
func (r *renderer) references(chunk document.Chunk) {
	r.numberComments(chunk)
	for n, i := range r.snapshot.Indices(chunk.Index) {
		switch ref := &chunk.Refs[n]; {
		case ref.Space > wasm.TypeSpace:
		case ref.Form == syntax.BySignature:
			r.signature(chunk, *ref, i)
		case r.Numbers.Of(ref.Space, i) == wasm.Unresolved: // in what is removed
		case ref.Space == wasm.TypeSpace && r.Types[i].Merged:
			r.retarget(chunk, n, i)
		case ref.Form == syntax.ByNumber && ref.Space == wasm.TypeSpace && r.before.Types[i].Implicit:
			r.add(chunk, ref.Span, r.Names(i))
		case ref.Form == syntax.ByNumber && r.Numbers.Of(ref.Space, i) != i, r.header.IsMadeUp(ref, i):
			r.add(chunk, ref.Span, spell.NameOr("", r.Numbers.Of(ref.Space, i)))
		}
	}
}

// signature keeps an inline signature right. Alone, it means a final type outside any group.
// Next to a type's name, it must name the very declarations that the type does.
func (r *renderer) signature(chunk document.Chunk, ref syntax.Ref, i wasm.Index) {
	sig, def := chunk.Signatures[ref.Value], &r.Types[r.Declaration(i)]
	switch group, _ := r.program.Types.Group(i); {
	case sig.Tuple || def.Removed:
	case sig.Index != 0 && r.Types[i].Merged:
		members := slices.Concat(def.Params, def.Results)
		for k, t := range slices.Concat(sig.Params, sig.Results) {
			if n, _ := syntax.RefOf(t.Index()); t.HasIndex() {
				r.retarget(chunk, n, members[k].Index())
			}
		}
	case sig.Index != 0 || len(r.Groups[group]) == 1 && def.Inlinable() && !isCaptured(r.program, i):
	case ref.Span.Empty():
		r.insert(chunk, ref.Span.Start, " "+spell.Clause("type", r.Names(i)))
	default:
		r.insert(chunk, ref.Span.Start, spell.Clause("type", r.Names(i))+" ")
		members := slices.Concat(def.Params, def.Results)
		for k, t := range slices.Concat(sig.Params, sig.Results) {
			if n, _ := syntax.RefOf(t.Index()); t.HasIndex() && r.Declaration(r.header.Resolve(chunk.Index, chunk.Field, n)) != r.Declaration(members[k].Index()) {
				r.retarget(chunk, n, members[k].Index())
			}
		}
	}
}

// isCaptured reports whether the signature of a type, written inline, would mean a recursive type that it mentions.
func isCaptured(p *program.Program, i wasm.Index) bool {
	def := &p.Module.Types[i]
	for mentioned := range def.Mentions {
		other := &p.Module.Types[mentioned]
		if group, _ := p.Types.Group(mentioned); p.Types.Canonical(mentioned) != p.Types.Canonical(i) && len(p.Module.Groups[group]) == 1 &&
			other.Inlinable() && slices.EqualFunc(def.Params, other.Params, p.Types.Same) && slices.EqualFunc(def.Results, other.Results, p.Types.Same) {
			return true
		}
	}
	return false
}

// retarget makes reference n mean another type. A field that follows it takes its name there.
func (r *renderer) retarget(chunk document.Chunk, n int, to wasm.Index) {
	r.add(chunk, chunk.Refs[n].Span, r.Names(to))
	if n++; n < len(chunk.Refs) && chunk.Refs[n].Space == wasm.FieldSpace && chunk.Refs[n].Form == syntax.ByName {
		field, fields := r.header.Resolve(chunk.Index, chunk.Field, n), r.Types[r.Declaration(to)].Fields
		if int(field) < len(fields) {
			r.add(chunk, chunk.Refs[n].Span, spell.NameOr(fields[field].Name, field))
		}
	}
}

// numberComments updates the comment, as in (func (;3;), by which printers show a declaration's number.
func (r *renderer) numberComments(chunk document.Chunk) {
	isCompact := chunk.Kind == syntax.ImportKind && len(chunk.Decls) > 1
	for decl, owner := range r.header.Owners(chunk.Index, chunk.Field) {
		head := chunk.Span
		if isCompact {
			item, _ := chunk.Find(decl, wasm.ImportPart, 0)
			head = chunk.Extent(item.Start)
		} else if len(chunk.Body.Instrs) > 0 {
			head.End = min(head.End, chunk.Body.Instrs[0].Origin.Start)
		}
		if r.numberComment(chunk, head, owner); !isCompact {
			return
		}
	}
}

func (r *renderer) numberComment(chunk document.Chunk, head wasm.Span, owner wasm.Owner) {
	number := r.Numbers.Of(owner.Space, owner.Index)
	if number == owner.Index || number == wasm.Unresolved {
		return
	}
	old := "(;" + strconv.Itoa(int(owner.Index)) + ";)"
	for gap := range gaps(chunk.Text, head) {
		if at := strings.Index(gap.In(chunk.Text), old); at >= 0 {
			start := gap.Start + uint32(at)
			r.add(chunk, wasm.Span{Start: start, End: start + uint32(len(old))}, "(;"+strconv.Itoa(int(number))+";)")
			return
		}
	}
}
