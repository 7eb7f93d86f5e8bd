package snapshot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wattle/analysis/diag"
	"wattle/analysis/document"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// Diagnostic is a problem at a range of the text.
type Diagnostic struct {
	document.Range
	Code     diag.Code
	Severity diag.Severity
	Message  string
	Notes    []Note
}

// Note is a related range of the text.
type Note struct {
	document.Range
	Message string
}

// NewDiagnostic returns one with the usual severity of its code.
func NewDiagnostic(at document.Range, code diag.Code, message string) Diagnostic {
	return Diagnostic{Range: at, Code: code, Severity: code.Severity(), Message: message}
}

// Move changes the ranges of d.
func (d *Diagnostic) Move(to func(document.Range) document.Range) {
	d.Range = to(d.Range)
	for n := range d.Notes {
		d.Notes[n].Range = to(d.Notes[n].Range)
	}
}

// HasErrors reports whether any diagnostic is an error.
func HasErrors(diagnostics []Diagnostic) bool {
	return slices.ContainsFunc(diagnostics, func(d Diagnostic) bool { return d.Severity == diag.Error })
}

// Capped cuts a list that is too long to show. Errors are kept before anything else.
func Capped(all []Diagnostic) []Diagnostic {
	if len(all) <= diag.MaxPerFile {
		return all
	}
	rank := func(d Diagnostic) int {
		if d.Code == diag.Dialect { // which says what the rest mean
			return -1
		}
		return int(d.Severity)
	}
	slices.SortStableFunc(all, func(a, b Diagnostic) int { return cmp.Compare(rank(a), rank(b)) })
	cut := NewDiagnostic(all[diag.MaxPerFile].Range, diag.TooManyProblems, diag.TooManyMessage)
	slices.SortStableFunc(all[:diag.MaxPerFile], byStart)
	return append(all[:diag.MaxPerFile], cut)
}

func byStart(a, b Diagnostic) int { return cmp.Compare(a.Start, b.Start) }

func (s *Snapshot) locate(flagged []int) []Diagnostic {
	all, errors := s.DialectNotice(), 0
	for _, index := range flagged {
		problems := s.Problems(index)
		if errors > diag.MaxPerFile {
			break
		} else if len(all) > diag.MaxPerFile && !problems.HasErrors() {
			continue
		}
		chunk := s.Doc.Chunk(index)
		for _, problem := range problems[:min(len(problems), 2*diag.MaxPerFile)] {
			d := NewDiagnostic(s.LocateFrom(chunk, problem.At), problem.Code, problem.Message)
			for _, note := range problem.Notes {
				d.Notes = append(d.Notes, Note{s.LocateFrom(chunk, note.At), note.Message})
			}
			if all = append(all, d); d.Severity == diag.Error {
				errors++
			}
		}
	}
	slices.SortStableFunc(all, byStart)
	return Capped(all)
}

// DialectNotice says which syntax made the profile auto choose a dialect.
func (s *Snapshot) DialectNotice() []Diagnostic {
	rules := s.Context().Rules
	if rules.Evidence == 0 {
		return nil
	}
	chunk := s.Doc.FirstUse(rules.Evidence)
	at := evidence(chunk.Field, rules.Evidence)
	return []Diagnostic{NewDiagnostic(chunk.Range(at), diag.Dialect, fmt.Sprintf(
		"this is not standard text, so other tools will refuse the file; it is checked under the profile %s. Set that profile, or convert with --to-standard", rules.Profile))}
}

func evidence(f *syntax.Field, features wasm.Features) wasm.Span {
	for _, in := range f.Body.Instrs {
		if in.Op == wasm.OpPop && in.B == 0 && features == wasm.StackPops {
			return f.Head(in.Origin)
		}
	}
	words := map[string]wasm.Features{"pop": wasm.PayloadPops, "tuple": wasm.Tuples, "exact": wasm.InferredTypes, "string": wasm.Strings, "stringref": wasm.Strings}
	for token := range syntax.Tokens(f.Text, f.Span) {
		if family, _, _ := strings.Cut(token.Word(f.Text), "."); words[family]&features != 0 {
			return token.Span()
		}
	}
	return f.Keyword()
}
