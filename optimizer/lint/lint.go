// Package lint finds what is valid, but likely a mistake or a leftover.
//
// Most lints read one chunk, and are cached with it. Those that need the whole module take the
// findings of the passes. After an edit, a report is carried over at a cost that the size of the
// file does not affect, and holds until a new one is complete.
package lint

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"wattle/analysis/diag"
	"wattle/analysis/document"
	"wattle/analysis/file"
	"wattle/analysis/parallel"
	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

// These cap a complete report, and one that a keystroke waits for. The most
// severe lints stay, and of those the nearest to the last edit.
const (
	MaxPerFile = 500
	MaxCarried = 50
)

// finding is a lint at a span of a chunk.
type finding struct {
	lint    diag.Lint
	span    wasm.Span
	message string
}

// entry is a finding and its chunk, whose offset counts from the start of the file.
type entry struct {
	finding
	chunk document.Chunk
	whole bool // it rests on other chunks
}

// set holds lints.
type set uint32

const _ = set(1) << (len(diag.Lints) - 1) // every lint has a bit

func (s set) has(lints ...diag.Lint) bool {
	return slices.ContainsFunc(lints, func(lint diag.Lint) bool { return s&(1<<lint) != 0 })
}

// Report is the lints of one version of a file. It is immutable.
type Report struct {
	file    *file.File
	least   diag.Severity
	entries []entry
}

// Empty returns a report with nothing in it so far, for the lints that are at least as severe as least.
func Empty(f *file.File, least diag.Severity) *Report { return &Report{file: f, least: least} }

func (r *Report) severity(lint diag.Lint) diag.Severity { return r.file.Config.Lints.Severity(lint) }

func (r *Report) enabled() (lints set) {
	for lint := range diag.Lint(len(diag.Lints)) {
		if severity := r.severity(lint); severity != 0 && severity <= r.least {
			lints |= 1 << lint
		}
	}
	return lints
}

// File runs the lints that are at least as severe as least. It shares the work of the modules' optimizers, if there are any.
func File(ctx context.Context, f *file.File, least diag.Severity, optimizers []*optimizer.Optimizer) (*Report, error) {
	r := Empty(f, least)
	enabled, modules := r.enabled(), 0
	if enabled == 0 {
		return r, nil
	}
	for n, m := range f.Modules {
		if m.Asserted {
			continue
		}
		o := optimizer.New(m.Snapshot)
		if optimizers != nil {
			o = optimizers[n]
		}
		entries, err := inModule(ctx, o, question{enabled, program.Assumptions{ClosedWorld: f.Config.ClosedWorld, TrapsNeverHappen: f.Config.TrapsNeverHappen}})
		if err != nil {
			return nil, err
		}
		if modules++; modules > 1 {
			first := m.Doc.Chunk(0)
			entries = append(slices.Clip(entries), entry{finding{diag.SeveralModules, first.Keyword(), "this file has a module already"}, first, true})
		}
		for _, e := range entries {
			e.chunk.Offset += m.Offset
			r.entries = append(r.entries, e)
		}
	}
	return r.sifted(MaxPerFile), nil
}

// inChunks runs the lints that read one chunk.
func inChunks(ctx context.Context, s *snapshot.Snapshot, enabled set) (entries []entry, err error) {
	fields, cache := s.Fields(), cacheOf(s)
	var mu sync.Mutex
	err = parallel.For(ctx, len(fields), func(l *linter, n int) {
		if found := l.run(ctx, s, cache, n, fields[n], enabled); len(found) > 0 {
			chunk := s.Doc.Chunk(n)
			mu.Lock()
			defer mu.Unlock()
			for _, f := range found {
				entries = append(entries, entry{finding: f, chunk: chunk})
			}
		}
	})
	return entries, err
}

// Carry returns the report for a later version of a file that is not a script. The edited
// chunks are read again. What the edit means for the others shows only in a complete report.
func (r *Report) Carry(ctx context.Context, f *file.File) *Report {
	const most = 16 // chunks that a keystroke waits for
	next, s := Empty(f, r.least), f.Modules[0].Snapshot
	edited := map[int]bool{}
	for n := range min(s.LastChange.Added, most) {
		edited[s.LastChange.First+n] = true
	}
	at := func(index int) document.Chunk { return s.Doc.Chunk(max(index, 0)) }
	for _, e := range r.entries {
		same, shifted := at(e.chunk.Index), at(e.chunk.Index+s.Doc.Len()-r.file.Doc.Len())
		switch {
		case shifted.Field == e.chunk.Field:
			same = shifted
		case same.Field != e.chunk.Field && len(edited) < most:
			edited[same.Index] = true
		}
		// A name that was unused most likely still is, and should not flicker.
		if same.Field == e.chunk.Field && !edited[same.Index] || e.whole && strings.HasPrefix(same.Text, e.chunk.Text[:e.span.End]) {
			e.chunk = same
			next.entries = append(next.entries, e)
		}
	}
	next.entries = slices.DeleteFunc(next.entries, func(e entry) bool { return !e.whole && edited[e.chunk.Index] })
	var l linter
	for index := range edited {
		for _, found := range l.run(ctx, s, cacheOf(s), index, at(index).Field, next.enabled()) {
			next.entries = append(next.entries, entry{finding: found, chunk: at(index)})
		}
	}
	return next.sifted(MaxCarried)
}

func (e *entry) at() document.Range { return e.chunk.Range(e.span) }

// sifted drops what is off, what a comment allows, and what is too much, and puts the rest in order.
func (r *Report) sifted(most int) *Report {
	allowed, enabled := map[diag.Code][]document.Range{}, r.enabled()
	for scope, codes := range r.file.Exempt(file.Allow) {
		for code := range strings.SplitSeq(codes, ",") {
			allowed[diag.Code(code)] = append(allowed[diag.Code(code)], scope)
		}
	}
	r.entries = slices.DeleteFunc(r.entries, func(e entry) bool {
		start := e.at().Start
		return !enabled.has(e.lint) || slices.ContainsFunc(allowed[e.lint.Code()], func(scope document.Range) bool { return scope.Start <= start && start < scope.End })
	})
	if len(r.entries) > most {
		first := r.file.Modules[0]
		focus := first.Doc.Chunk(first.LastChange.First).Offset
		distance := func(e *entry) int { return max(e.at().Start-focus, focus-e.at().Start) }
		slices.SortFunc(r.entries, func(a, b entry) int {
			return cmp.Or(cmp.Compare(r.severity(a.lint), r.severity(b.lint)), cmp.Compare(distance(&a), distance(&b)), byPosition(a, b))
		})
		r.entries = slices.Clone(r.entries[:most])
	}
	slices.SortFunc(r.entries, byPosition)
	return r
}

func byPosition(a, b entry) int {
	return cmp.Or(cmp.Compare(a.at().Start, b.at().Start), cmp.Compare(a.lint, b.lint), cmp.Compare(a.message, b.message))
}

// Equal reports whether two reports on one version of a file say the same.
func (r *Report) Equal(other *Report) bool { return slices.Equal(r.entries, other.entries) }

// After returns the problems of the file, and then the lints that are errors or that there is room for.
func (r *Report) After(problems []snapshot.Diagnostic) []snapshot.Diagnostic {
	all := slices.Clip(problems)
	for _, e := range r.entries {
		if severity := r.severity(e.lint); len(all) < diag.MaxPerFile || severity == diag.Error {
			all = append(all, snapshot.Diagnostic{Range: e.at(), Code: e.lint.Code(), Severity: severity, Message: e.message})
		}
	}
	return all
}
