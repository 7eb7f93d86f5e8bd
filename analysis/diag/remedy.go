package diag

import "wattle/analysis/wasm"

// Remedy says what would fix a problem. It is cheap to make, and becomes edits only when it is asked for.
type Remedy struct {
	Kind RemedyKind
	At   wasm.Site
	Text string
}

// RemedyKind says what a remedy does with its site and its text.
type RemedyKind uint8

// The kinds of remedy.
const (
	Replace       RemedyKind = iota // the site with the text
	Rename                          // the instruction at the site to the text
	MakeMutable                     // the global or field at the site
	SpellElements                   // of the segment at the site as expressions
	Wrap                            // the site in a clause, whose keyword is the text
	CloseEarly                      // moves the parenthesis that ends the site to its start
	AddBefore                       // the text, some instructions, before the one at the site and after its operands
	AddAfter                        // the text, an instruction, after the instruction or block at the site
	AddResult                       // the text, a list of types, to the function or block at the site
	AddSegment                      // the text, near the field that holds the site
	DeclareLocal                    // for the name at the site
	MoveImport                      // at the site above the definitions
)

// Remedy adds a way to fix p.
func (p *Problem) Remedy(kind RemedyKind, at wasm.Site, text string) *Problem {
	p.Remedies = append(p.Remedies, Remedy{kind, at, text})
	return p
}

// Suggest offers other text for the place of p.
func (p *Problem) Suggest(meant string) {
	p.Message += "; did you mean " + meant + "?"
	p.Remedy(Replace, p.At, meant)
}
