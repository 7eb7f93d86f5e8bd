package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"wattle/analysis/document"
)

// reporter writes a file's diagnostics. The writer keeps any error until it is flushed.
type reporter func(*bufio.Writer, *input)

// place is a position counted from 1, with its column in characters.
type place struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

func placeOf(doc *document.Document, offset int) place {
	line := doc.LineOf(offset)
	return place{line + 1, 1 + utf8.RuneCountInString(doc.Slice(document.Range{Start: doc.LineStart(line), End: offset}))}
}

type jsonNote struct {
	place
	Message string `json:"message"`
}

type jsonDiagnostic struct {
	File string `json:"file"`
	place
	EndLine   int        `json:"endLine"`
	EndColumn int        `json:"endColumn"`
	Severity  string     `json:"severity"`
	Code      string     `json:"code"`
	Message   string     `json:"message"`
	Notes     []jsonNote `json:"notes,omitempty"`
}

func reportJSON(out *bufio.Writer, in *input) {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for _, d := range in.diagnostics {
		end := placeOf(in.Doc, d.End)
		line := jsonDiagnostic{in.name, placeOf(in.Doc, d.Start), end.Line, end.Column, d.Code.Severity().String(), string(d.Code), d.Message, nil}
		for _, note := range d.Notes {
			line.Notes = append(line.Notes, jsonNote{placeOf(in.Doc, note.Start), note.Message})
		}
		_ = encoder.Encode(line)
	}
}

func reportText(out *bufio.Writer, in *input) {
	for _, d := range in.diagnostics {
		excerpt(out, in, d.Range, fmt.Sprintf("%s[%s]: %s", d.Code.Severity(), d.Code, d.Message))
		for _, note := range d.Notes {
			excerpt(out, in, note.Range, "note: "+note.Message)
		}
		fmt.Fprintln(out)
	}
}

// excerpt writes a message, and the line that it is about with the range underlined.
func excerpt(out *bufio.Writer, in *input, at document.Range, message string) {
	const context = 80 // bytes on each side, for files on one line
	start := placeOf(in.Doc, at.Start)
	fmt.Fprintf(out, "%s:%d:%d: %s\n", printable(in.name), start.Line, start.Column, printable(message))
	line := in.Doc.Line(start.Line - 1)
	if line.Start == line.End {
		return
	}
	at.Start = min(at.Start, line.End)
	at.End = min(at.End, line.End, at.Start+2*context)
	show := func(start, end int) string {
		text := in.Doc.Slice(document.Range{Start: max(start, line.Start), End: min(end, line.End)})
		return printable(strings.ReplaceAll(text, "\t", "    "))
	}
	before, marked, after := show(at.Start-context, at.Start), show(at.Start, at.End), show(at.End, at.End+context)
	if at.Start-context > line.Start {
		before = "…" + strings.TrimLeft(before, string(unicode.ReplacementChar))
	}
	if at.End+context < line.End {
		after = strings.TrimRight(after, string(unicode.ReplacementChar)) + "…"
	}
	number := fmt.Sprintf("%5d", start.Line)
	fmt.Fprintf(out, "%s | %s\n", number, before+marked+after)
	fmt.Fprintf(out, "%*s | %*s%s\n", len(number), "", uniseg.StringWidth(before), "", strings.Repeat("^", max(uniseg.StringWidth(marked), 1)))
}

// printable keeps text from a module from controlling the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// forTerminal makes text printable if it goes to a terminal, and otherwise leaves it exact.
func forTerminal(out *os.File, text string) string {
	if term.IsTerminal(int(out.Fd())) {
		return printable(strings.ReplaceAll(text, "\r\n", "\n"))
	}
	return text
}
