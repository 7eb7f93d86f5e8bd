package bind

import (
	"slices"

	"wattle/analysis/diag"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// layout matches the chunks that open a module or a rec group with the
// parentheses that close them. One parenthesis too many or too few leaves the
// groups as their author meant them.
type layout struct {
	wrapped bool   // the fields are inside (module ...)
	end     int    // the chunks from here on are outside the module
	decided int    // the first chunk that end depends on
	inGroup []bool // a type inside (rec ...)
	closes  []bool // the chunk that should close its rec group
	excused []bool // a syntax error nearby explains any wrong count
}

func layoutOf(fields []*syntax.Field) layout {
	n := len(fields)
	l := layout{
		wrapped: fields[0].Kind == syntax.ModuleKind, end: n,
		inGroup: make([]bool, n), closes: make([]bool, n), excused: make([]bool, n),
	}
	for chunk := n - 1; chunk > 0; chunk-- {
		if fields[chunk].Kind == syntax.ModuleKind {
			l.end = chunk
		}
	}
	l.endModule(fields)
	for chunk, f := range fields[:l.end] {
		if f.Kind == syntax.RecKind {
			l.group(fields[:l.end], chunk)
		}
	}
	return l
}

// endModule ends the module before whatever follows its closing parenthesis at the
// left margin. A field that is indented there was more likely cut off by mistake.
func (l *layout) endModule(fields []*syntax.Field) {
	last := l.end - 1
	if l.decided = last + 1; !l.wrapped || !atMargin(fields[last]) {
		return
	}
	if l.decided = last; fields[last].Closers > 0 {
		return
	}
	for chunk := last; chunk > 0; chunk-- {
		if !atMargin(fields[chunk]) {
			return
		}
		l.decided = chunk - 1
		if before := fields[chunk-1]; before.Closers > 0 {
			if before.Kind != syntax.TypeKind || before.Closers > 1 || !slices.ContainsFunc(fields[:chunk], isRec) {
				l.end = chunk
			}
			return
		}
	}
}

func atMargin(f *syntax.Field) bool {
	width, _ := syntax.Indentation(f.Text, int(f.Span.Start))
	return width == 0
}

func isRec(f *syntax.Field) bool { return f.Kind == syntax.RecKind }

// group finds the end of the rec group that opens at a chunk: the last closing
// parenthesis in the run of types after it.
func (l *layout) group(fields []*syntax.Field, opener int) {
	last, end, broken := -1, opener, false
	for chunk := opener; chunk < len(fields); chunk++ {
		if f := fields[chunk]; chunk > opener && f.Kind != syntax.TypeKind && (f.Kind != syntax.UnknownKind || last >= 0) {
			break
		}
		if end = chunk; fields[chunk].Closers > l.moduleClosers(chunk) {
			last = chunk
		}
		broken = broken || fields[chunk].Broken()
	}
	if last < 0 {
		last = end
	}
	for chunk := opener; chunk <= last; chunk++ {
		l.inGroup[chunk], l.excused[chunk] = chunk > opener, broken
	}
	l.closes[last] = true
}

func (l *layout) moduleClosers(chunk int) int {
	if l.wrapped && chunk == l.end-1 {
		return 1
	}
	return 0
}

// sameLayout reports whether replacing a with b leaves the layout as it is.
func sameLayout(a, b *syntax.Field, nearEnd bool) bool {
	if a.Kind == syntax.RecKind || a.Kind == syntax.TypeKind || a.Kind == syntax.UnknownKind {
		return a.Closers == b.Closers && a.Broken() == b.Broken() && atMargin(a) == atMargin(b)
	}
	return atMargin(a) == atMargin(b) && (!nearEnd || min(a.Closers, 1) == min(b.Closers, 1))
}

// check reports the parentheses that a chunk has too many or too few.
func (l *layout) check(chunk int, f *syntax.Field, problems *diag.List) {
	want := l.moduleClosers(chunk)
	if l.closes[chunk] {
		want++
	}
	switch {
	case f.Closers == want || l.excused[chunk]:
	case f.Closers > want:
		var closers []wasm.Span
		for token := range syntax.Tokens(f.Text, wasm.Span{Start: f.Span.End, End: uint32(len(f.Text))}) {
			closers = append(closers, token.Span())
		}
		problems.Add(diag.UnexpectedToken, wasm.Owner{}.At(closers[want]), "this `)` is one too many")
	default:
		if culprit, found := f.LikelyUnclosed(); found && f.Kind > syntax.RecKind {
			*problems = append(*problems, syntax.UnclosedProblem(culprit))
			return
		}
		what, end := "module", f.Span.End
		if chunk < l.end-1 || !l.wrapped {
			what = "rec group"
		}
		problems.Add(diag.UnclosedParen, wasm.Owner{}.At(wasm.Span{Start: end - 1, End: end}), "a `)` is missing: the %s is never closed", what)
	}
}

// WellFormed reports whether a chunk has no syntax error, and as many closing parentheses as its place needs.
func (h *Header) WellFormed(chunk int, f *syntax.Field) bool {
	if chunk >= h.layout.end || f.Broken() {
		return false
	}
	var problems diag.List
	h.layout.check(chunk, f, &problems)
	return problems == nil
}
