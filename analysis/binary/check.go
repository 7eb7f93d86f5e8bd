package binary

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"wattle/analysis/diag"
	"wattle/analysis/facts"
	"wattle/analysis/parallel"
	"wattle/analysis/spell"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// Diagnostic is a problem at an offset of a binary.
type Diagnostic struct {
	Offset  int
	In      string // the declaration that holds the offset, as in "function $f"
	Code    diag.Code
	Message string
	Notes   []Diagnostic
}

// Where spells the place of d.
func (d Diagnostic) Where() string {
	if d.In == "" {
		return fmt.Sprintf("at offset %#x", d.Offset)
	}
	return fmt.Sprintf("at offset %#x, in %s", d.Offset, d.In)
}

// Check reads all the code, and validates the module.
func (f *File) Check(ctx context.Context, options wasm.Options) (*validate.Context, []Diagnostic, error) {
	declared := f.Uses
	checked, diagnostics, err := f.check(ctx, options)
	if err != nil || len(diagnostics) == 0 && (f.Uses^declared)&^wasm.DefaultFeatures == 0 {
		return checked, nil, err
	}
	// Only now is it known which proposals the code uses, and that messages need names.
	f.ReadNames()
	return f.check(ctx, options)
}

// ExpectSummaries has Check make them too, which takes less than doing so afterwards.
func (f *File) ExpectSummaries(parts facts.Parts) {
	f.ReadNames() // some notes are part of a summary
	f.parts, f.summaries = parts, new([wasm.ExportSpace][]*facts.Summary)
	for _, space := range wasm.CodeSpaces {
		f.summaries[space] = make([]*facts.Summary, f.Module.Len(space))
	}
}

// ExpectedParts returns those that were given to ExpectSummaries.
func (f *File) ExpectedParts() facts.Parts { return f.parts }

// Summaries lists those that Check has made, in the order of their owners.
func (f *File) Summaries() (code []facts.Code) {
	for space := 0; f.summaries != nil && space < len(f.summaries); space++ {
		code = slices.Grow(code, len(f.summaries[space]))
		for i, summary := range f.summaries[space] {
			if summary != nil {
				code = append(code, facts.Code{Space: wasm.Space(space), Index: wasm.Index(i), Summary: summary})
			}
		}
	}
	return code
}

// Rules returns what options come to for this file. A binary has no dialect, whatever it uses.
func (f *File) Rules(options wasm.Options) wasm.Rules {
	options.Profile = wasm.Standard
	return options.For(f.Uses)
}

type checkWorker struct {
	codeReader
	body    wasm.Body
	checker validate.Checker
	builder facts.Builder
	space   wasm.Space // that it has got to
	invalid int        // how many bodies have errors
}

func (f *File) check(ctx context.Context, options wasm.Options) (*validate.Context, []Diagnostic, error) {
	checked := validate.NewContext(f.Module, f.Rules(options), f.referenced)
	var ends [wasm.TypeSpace + 1]int // of each space, among all declarations
	for space := wasm.FuncSpace; space <= wasm.TypeSpace; space++ {
		ends[space] = ends[space-1] + f.Module.Len(space)
	}
	var mu sync.Mutex
	var found []Diagnostic
	if !f.firstRec.Empty() {
		found = f.locateAll(new(validate.Checker).RecGroup(checked, f.firstRec))
	}
	uses := f.Uses
	var locals atomic.Int64
	err := parallel.For(ctx, ends[wasm.TypeSpace], func(w *checkWorker, n int) {
		if locals.Load() > maxTotalLocals {
			return
		}
		known := w.uses
		w.body.Locals = w.body.Locals[:0]
		for n >= ends[w.space] {
			w.space++
		}
		diagnostics := f.checkOne(w, checked, wasm.Owner{Space: w.space, Index: wasm.Index(n - ends[w.space-1])})
		if len(w.body.Locals) > 0 {
			locals.Add(int64(len(w.body.Locals)))
		}
		if len(diagnostics) > 0 || w.uses != known {
			mu.Lock()
			defer mu.Unlock()
			found, uses = append(found, diagnostics...), uses|w.uses
		}
	})
	if f.Uses = uses; locals.Load() > maxTotalLocals {
		found = []Diagnostic{{Code: diag.TooLarge, Message: fmt.Sprintf("a binary can declare at most %d locals in all", maxTotalLocals)}}
	}
	slices.SortStableFunc(found, func(a, b Diagnostic) int { return cmp.Compare(a.Offset, b.Offset) })
	if n := slices.IndexFunc(found, func(d Diagnostic) bool { return d.Code.Malformed() || d.Code == diag.TooLarge }); n >= 0 {
		found = found[n : n+1] // what follows corrupt bytes means nothing
	}
	if len(found) > diag.MaxPerFile {
		found = append(found[:diag.MaxPerFile], Diagnostic{Offset: found[diag.MaxPerFile].Offset, Code: diag.TooManyProblems, Message: diag.TooManyMessage})
	}
	return checked, found, err
}

func (f *File) checkOne(w *checkWorker, checked *validate.Context, owner wasm.Owner) []Diagnostic {
	hasCode := f.entries[owner.Space][owner.Index].code != 0
	problems := w.checker.Declaration(checked, owner, hasCode)
	if hasCode {
		w.File = f
		if failure := attempt(func() { w.codeReader.body(owner, &w.body) }); failure != nil {
			failure.In = spell.Owner(f.Module, owner)
			return []Diagnostic{*failure}
		}
		if e := f.entries[owner.Space][owner.Index]; e.end-e.code > validate.JSBodyBytes && owner.Space == wasm.FuncSpace {
			problems.Add(diag.JSLimit, owner.Part(wasm.NamePart), "JavaScript engines refuse a function of more than %d bytes", validate.JSBodyBytes)
		}
		if owner.Space == wasm.FuncSpace && w.invalid > diag.MaxPerFile {
			return nil // a worker takes functions in order, so this one's problems would not be listed
		}
		found, summary := w.builder.Check(checked, owner, &w.body, len(problems) == 0 && len(w.body.Instrs) > 0, f.parts)
		if problems = append(problems, found...); problems.HasErrors() {
			w.invalid++
		} else if f.summaries != nil {
			f.summaries[owner.Space][owner.Index] = summary
		}
	}
	return f.locateAll(problems)
}

func (f *File) locateAll(problems diag.List) (found []Diagnostic) {
	for _, problem := range problems {
		d := f.Locate(problem.At, problem.Message)
		d.Code = problem.Code
		for _, note := range problem.Notes {
			d.Notes = append(d.Notes, f.Locate(note.At, note.Message))
		}
		found = append(found, d)
	}
	return found
}

// Locate returns a message at a site.
func (f *File) Locate(site wasm.Site, message string) Diagnostic {
	d := Diagnostic{Offset: int(site.Span.Start), Message: message}
	if site.Space != wasm.NoSpace && int(site.Index) < len(f.entries[site.Space]) {
		if d.In = spell.Owner(f.Module, site.Owner); site.Span.Empty() {
			d.Offset = int(f.entries[site.Space][site.Index].start)
		}
	}
	return d
}

// FirstError returns the first diagnostic that is an error, or nil.
func FirstError(diagnostics []Diagnostic) *Diagnostic {
	for n := range diagnostics {
		if diagnostics[n].Code.Severity() == diag.Error {
			return &diagnostics[n]
		}
	}
	return nil
}
