package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"wattle/analysis/binary"
	"wattle/analysis/document"
)

// reporter writes a file's diagnostics.
type reporter func(*bytes.Buffer, *input)

// place is a position counted from 1, with its column in characters. A binary is one line of bytes.
type place struct {
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Offset *int   `json:"offset,omitempty"`
	In     string `json:"in,omitempty"`
}

func binaryPlace(d binary.Diagnostic) place { return place{1, d.Offset + 1, &d.Offset, d.In} }

func placeOf(doc *document.Document, offset int) place {
	line := doc.LineOf(offset)
	return place{Line: line + 1, Column: 1 + utf8.RuneCountInString(doc.Slice(document.Range{Start: doc.LineStart(line), End: offset}))}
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

// jsonLine writes a value. It escapes even the control characters that JSON allows, since a terminal may show them.
func jsonLine(out *bytes.Buffer, value any) {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	for _, r := range line.String() {
		if controlsTerminal(r) {
			fmt.Fprintf(out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
}

func reportJSON(out *bytes.Buffer, in *input) {
	for _, d := range in.diagnostics {
		end := placeOf(in.text.Doc, d.End)
		line := jsonDiagnostic{in.name, placeOf(in.text.Doc, d.Start), end.Line, end.Column, d.Severity.String(), string(d.Code), d.Message, nil}
		for _, note := range d.Notes {
			line.Notes = append(line.Notes, jsonNote{placeOf(in.text.Doc, note.Start), note.Message})
		}
		jsonLine(out, line)
	}
	for _, d := range in.failures {
		line := jsonDiagnostic{in.name, binaryPlace(d), 1, d.Offset + 1, d.Code.Severity().String(), string(d.Code), d.Where() + ": " + d.Message, nil}
		for _, note := range d.Notes {
			line.Notes = append(line.Notes, jsonNote{binaryPlace(note), note.Message})
		}
		jsonLine(out, line)
	}
}

func reportText(out *bytes.Buffer, in *input) {
	for _, d := range in.diagnostics {
		excerpt(out, in, d.Range, fmt.Sprintf("%s[%s]: %s", d.Severity, d.Code, d.Message))
		for _, note := range d.Notes {
			excerpt(out, in, note.Range, "note: "+note.Message)
		}
		fmt.Fprintln(out)
	}
	for _, d := range in.failures {
		fmt.Fprintln(out, printable(fmt.Sprintf("%s: %s: %s[%s]: %s", in.name, d.Where(), d.Code.Severity(), d.Code, d.Message)))
		for _, note := range d.Notes {
			fmt.Fprintln(out, printable(fmt.Sprintf("%s: %s: note: %s", in.name, note.Where(), note.Message)))
		}
	}
}

// excerpt writes a message, and the line that it is about with the range underlined.
func excerpt(out *bytes.Buffer, in *input, at document.Range, message string) {
	const context = 80 // bytes on each side, for files on one line
	start := placeOf(in.text.Doc, at.Start)
	fmt.Fprintf(out, "%s:%d:%d: %s\n", printable(in.name), start.Line, start.Column, printable(message))
	line := in.text.Doc.Line(start.Line - 1)
	if line.Start == line.End {
		return
	}
	at.Start = min(at.Start, line.End)
	at.End = min(at.End, line.End, at.Start+2*context)
	show := func(start, end int) string {
		text := in.text.Doc.Slice(document.Range{Start: max(start, line.Start), End: min(end, line.End)})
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
