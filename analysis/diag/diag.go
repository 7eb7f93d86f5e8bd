// Package diag holds what is wrong with a module, as data.
package diag

import (
	"fmt"
	"slices"

	"wattle/analysis/wasm"
)

// ComponentMessage is the same for text and binaries.
const ComponentMessage = "this is a component, not a core module; `wasm-tools component unbundle` extracts its modules"

// LenientPrefix starts the message of a Lenient problem.
const LenientPrefix = "Binaryen accepts this, but the standard does not: "

// Problem is one mistake. A site with no owner lies in the declaration being checked.
type Problem struct {
	Code      Code
	Message   string
	At        wasm.Site
	Notes     []Note
	Remedies  []Remedy
	Tolerated bool // by Binaryen, though it is a mistake of syntax or naming
	// Unless is a proposal that gives the text a meaning, though it is too likely a slip to count as a use of that.
	Unless wasm.Features
}

// Note points at another place that explains a problem.
type Note struct {
	Message string
	At      wasm.Site
}

// List collects the problems of one declaration.
type List []Problem

// Add records a problem, and returns it so that notes can follow.
func (l *List) Add(code Code, at wasm.Site, format string, args ...any) *Problem {
	if len(*l) > MaxPerFile {
		return &Problem{}
	}
	*l = append(*l, Problem{Code: code, Message: fmt.Sprintf(format, args...), At: at})
	return &(*l)[len(*l)-1]
}

// Note adds a related place to p.
func (p *Problem) Note(at wasm.Site, format string, args ...any) *Problem {
	p.Notes = append(p.Notes, Note{fmt.Sprintf(format, args...), at})
	return p
}

// HasErrors reports whether any problem is an error.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(p Problem) bool { return p.Code.Severity() == Error })
}

// Count spells a number with its noun, as in "1 value" and "2 values".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
