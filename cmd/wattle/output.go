package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/google/renameio/v2/maybe"
	"golang.org/x/term"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func isStandard(path string) bool { return path == "" || path == standardStream }

// write puts data in a file, or on standard output if there is no path.
func write(path string, data []byte) error {
	if !isStandard(path) {
		return writeFile(path, data)
	}
	if isTerminal(os.Stdout) {
		if bytes.HasPrefix(data, []byte("\x00asm")) {
			return errors.New("a binary is not written to a terminal; name a file with -o")
		}
		data = []byte(printable(strings.ReplaceAll(string(data), "\r\n", "\n")))
	}
	_, err := os.Stdout.Write(data)
	return err
}

// writeFile replaces a file whole or not at all, through any link and with its permissions.
func writeFile(path string, data []byte) error {
	const readWrite = 0o666
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, readWrite)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return maybe.WriteFile(path, data, readWrite)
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
