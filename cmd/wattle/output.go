package main

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"wattle/analysis/source"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func isStandard(path string) bool { return path == "" || path == standardStream }

// write puts data on standard output.
func write(data []byte) error {
	if isTerminal(os.Stdout) {
		if bytes.HasPrefix(data, []byte("\x00asm")) {
			return errors.New("a binary is not written to a terminal; name a file with -o")
		}
		data = forTerminal(data)
	}
	_, err := os.Stdout.Write(data)
	return err
}

// forTerminal returns the bytes of a file as printable UTF-8.
func forTerminal(data []byte) []byte {
	text, _, _ := source.Decode(data) // what Wattle has encoded is valid
	return []byte(printable(strings.ReplaceAll(text, "\r\n", "\n")))
}

// content writes a result, which may come in pieces. It fails only if the writer does.
type content func(io.Writer) error

func whole(data []byte) content {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

func (c content) bytes() []byte {
	var out bytes.Buffer
	_ = c(&out)
	return out.Bytes()
}

// generate writes output that can be made again to a file, or to standard output if there is no path.
func generate(path string, fill func(io.Writer) error) error {
	if !isStandard(path) {
		return replaceFile(path, false, fill)
	}
	if !isTerminal(os.Stdout) {
		return fill(os.Stdout)
	}
	var out bytes.Buffer
	if err := fill(&out); err != nil {
		return err
	}
	return write(out.Bytes())
}

// printable keeps text from a module from controlling the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if controlsTerminal(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func controlsTerminal(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}
