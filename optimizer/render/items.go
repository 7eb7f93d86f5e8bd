package render

import (
	"cmp"
	"slices"
	"strings"

	"wattle/analysis/diag"
	"wattle/analysis/document"
	"wattle/analysis/printer"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// items removes, retypes and adds the declarations that are not types.
func (r *renderer) items() {
	for chunk := range r.doc.Chunks {
		if len(chunk.Decls) > 0 {
			r.declarations(chunk)
		}
		for _, custom := range chunk.Customs {
			if !slices.Contains(r.Customs, custom.Custom) {
				r.erase(chunk, custom.Span)
			}
		}
	}
	for owner, item := range r.Owners(wasm.ItemSpaces...) {
		if int(owner.Index) >= r.before.Len(owner.Space) && !item.Follows {
			r.appendField(r.print(owner))
		}
	}
}

func (r *renderer) print(owner wasm.Owner) string {
	w := printer.Writer{Symbols: r.Symbols, Context: r.program.Context, Fold: true}
	return strings.ReplaceAll(w.Item(owner, r.program.Code), "\n", r.newline)
}

// survivors lists what a chunk declares and stays, and reports whether that is all of it.
func (r *renderer) survivors(chunk document.Chunk) (owners []wasm.Owner, all bool) {
	for _, owner := range r.header.Owners(chunk.Index, chunk.Field) {
		if r.isWritten(owner) {
			owners = append(owners, owner)
		}
	}
	return owners, len(owners) == len(chunk.Decls)
}

// reprints reports whether an item shares its field with one that goes.
func (r *renderer) reprints(owner wasm.Owner) bool {
	_, all := r.survivors(r.chunkOf(owner))
	return !all
}

func (r *renderer) declarations(chunk document.Chunk) {
	if owner := r.header.Owner(chunk.Index, chunk.Field, 0); len(chunk.Decls) == 1 && r.Followers == nil && *r.Item(owner.Space, owner.Index) == *r.before.Item(owner.Space, owner.Index) {
		return
	}
	owners, all := r.survivors(chunk)
	if len(owners) == 0 { // the other parts of a tuple may outlive the first
		for _, owner := range r.header.Owners(chunk.Index, chunk.Field) {
			owners = append(owners, r.followers(owner)...)
		}
	}
	switch {
	case len(owners) == 0:
		r.eraseField(chunk)
		return
	case !all && chunk.Kind == syntax.ImportKind:
		r.eraseImports(chunk)
		return
	case !all:
		var fields []string
		for _, owner := range owners {
			fields = append(fields, r.print(owner))
		}
		r.replace(chunk, chunk.Span, strings.Join(fields, r.fieldSeparator(chunk)))
		return
	}
	owner := owners[0]
	old, item := r.before.Item(owner.Space, owner.Index), r.Item(owner.Space, owner.Index)
	if span, ok := chunk.Find(0, wasm.TypePart, 0); ok && old.Type != item.Type && old.Type.Inexact() != item.Type {
		r.replace(chunk, span, r.Names.Type(item.Type))
	}
	if old.Poppy && !item.Poppy {
		r.erase(chunk, chunk.Profile)
	} else if item.Poppy && !old.Poppy {
		name, _ := chunk.Find(0, wasm.NamePart, 0)
		r.insert(chunk, max(name.End, chunk.Keyword().End), " (@profile poppy)")
	}
	for _, follower := range r.followers(owner) {
		r.placeAfter(chunk, chunk.Span.End, r.print(follower))
	}
}

// eraseImports removes the items of a compact import that go.
func (r *renderer) eraseImports(chunk document.Chunk) {
	for decl, owner := range r.header.Owners(chunk.Index, chunk.Field) {
		if opener, _ := chunk.Find(decl, wasm.ImportPart, 0); !r.isWritten(owner) {
			r.eraseLine(chunk, chunk.Extent(opener.Start))
		}
	}
}

// followers lists those of an item that stay.
func (r *renderer) followers(owner wasm.Owner) (owners []wasm.Owner) {
	for _, i := range r.Followers[owner] {
		if !r.Item(owner.Space, i).Removed {
			owners = append(owners, wasm.Owner{Space: owner.Space, Index: i})
		}
	}
	return owners
}

// eraseField also removes the annotations before a function, which would otherwise pass to the next.
func (r *renderer) eraseField(chunk document.Chunk) {
	for piece := range syntax.Trivia(chunk.Text, wasm.Span{End: chunk.Span.Start}) {
		isCustom := slices.ContainsFunc(chunk.Customs, func(custom syntax.Custom) bool { return custom.Span == piece })
		if strings.HasPrefix(piece.In(chunk.Text), "(@") && !isCustom && chunk.Kind == syntax.FuncKind {
			r.erase(chunk, piece)
		}
	}
	r.eraseLine(chunk, chunk.Span)
}

func (r *renderer) fieldSeparator(chunk document.Chunk) string {
	if margin, first := indentation(chunk.Text, chunk.Span.Start); first || chunk.Offset == 0 {
		return r.newline + margin
	}
	return " "
}

func (r *renderer) placeAfter(chunk document.Chunk, pos uint32, field string) {
	separator := r.fieldSeparator(chunk)
	if chunk.Kind == syntax.ModuleKind {
		separator += "  "
	}
	if separator != " " {
		pos = uint32(syntax.AfterComments(chunk.Text, int(pos), len(chunk.Text)))
	}
	r.place(chunk, pos, separator+field)
}

// appendField adds a field after the module's last.
func (r *renderer) appendField(field string) {
	last := r.doc.Chunk(r.doc.Len() - 1)
	pos, closers := cmp.Or(last.Span.End, uint32(len(last.Text))), last.Closers
	if r.doc.Chunk(0).Kind == syntax.ModuleKind {
		closers--
	}
	for range closers {
		pos = uint32(last.TokenAt(pos).End)
	}
	r.placeAfter(last, pos, field)
}

// dialect makes the changes of a conversion that the module does not show.
func (r *renderer) dialect() {
	p := r.program
	if p.Profile == r.snapshot.Context().Profile && !p.Standardized {
		return
	}
	for chunk := range r.doc.Chunks {
		for _, directive := range chunk.Directives {
			for _, name := range wasm.ProfileNames {
				if at := strings.Index(directive.In(chunk.Text), "profile="+name); at >= 0 && name != wasm.Auto.String() {
					start := directive.Start + uint32(at)
					r.add(chunk, wasm.Span{Start: start, End: start + uint32(len("profile="+name))}, "profile="+p.Profile.String())
				}
			}
		}
		for _, flaw := range chunk.Flaws {
			if !p.Standardized || flaw.Code == diag.BinaryenCannotRead || len(flaw.Remedies) == 0 {
				continue
			}
			if remedy := flaw.Remedies[0]; remedy.Kind == diag.Wrap {
				r.insert(chunk, remedy.At.Span.Start, "("+remedy.Text+" ")
				r.insert(chunk, remedy.At.Span.End, ")")
			} else {
				r.add(chunk, remedy.At.Span, remedy.Text)
			}
		}
		if p.Inexact && (chunk.Uses&wasm.ExactTypes != 0 || !chunk.Profile.Empty()) {
			r.eraseExactness(chunk)
		}
	}
}

func (r *renderer) eraseExactness(chunk document.Chunk) {
	for token := range syntax.Tokens(chunk.Text, chunk.Span) {
		if token.Kind == syntax.Open && token.Word(chunk.Text) == "exact" {
			r.unwrapAt(chunk, uint32(token.Start), chunk.TokenAt(uint32(token.End)).Span())
		}
	}
}
