package main

import (
	"bytes"
	"encoding/binary"
	"path/filepath"
	"strings"
	"testing"

	"wattle/analysis/diag"
)

// functions returns a binary with copies of one body.
func functions(count int, body string) string {
	number := func(n int) string { return string(binary.AppendUvarint(nil, uint64(n))) }
	sized := func(content string) string { return number(len(content)) + content }
	vector := func(entry string) string { return sized(number(count) + strings.Repeat(entry, count)) }
	return "\x00asm\x01\x00\x00\x00\x01\x04\x01\x60\x00\x00\x03" + vector("\x00") + "\x0a" + vector(sized(body+"\x0b"))
}

func TestLimits(t *testing.T) {
	nested := func(open, end string, depth int) string {
		return strings.Repeat(open, depth) + strings.Repeat(end, depth)
	}
	const mostLocals, tooDeep = "\x01\xd0\x86\x03\x7f", "blocks can nest at most 100000 deep"
	for name, c := range map[string]struct {
		content, message string
		problems         int
	}{
		"deepest.wat":   {"(func " + nested("(block ", ")", diag.MaxNesting) + ")", "", 0},
		"folded.wat":    {"(func " + nested("(block ", ")", diag.MaxNesting+1) + ")", tooDeep, 1},
		"flat.wat":      {"(func " + nested("loop ", "end ", diag.MaxNesting+1) + ")", tooDeep, 1},
		"deepest.wasm":  {functions(1, "\x00"+nested("\x02\x40", "\x0b", diag.MaxNesting)), "", 0},
		"deep.wasm":     {functions(1, "\x00"+nested("\x02\x40", "\x0b", diag.MaxNesting+1)), tooDeep, 1},
		"locals.wasm":   {functions(400, mostLocals), "", 0},
		"too-many.wasm": {functions(80_000, mostLocals), "at most 20000000 locals", 1},
		"errors.wasm":   {functions(20_000, "\x00\x1a"), diag.TooManyMessage, diag.MaxPerFile + 1},
		"errors.wat":    {strings.Repeat("(func drop)\n", 20_000), ":1001:7: info[too-many-problems]", diag.MaxPerFile + 1},
	} {
		path := filepath.Join(t.TempDir(), name)
		if err := generate(path, whole([]byte(c.content))); err != nil {
			t.Fatal(err)
		}
		in, err := load(t.Context(), path, &options{})
		if err != nil {
			t.Fatal(err)
		}
		var report bytes.Buffer
		reportText(&report, in)
		if problems := len(in.diagnostics) + len(in.failures); problems != c.problems || !strings.Contains(report.String(), c.message) {
			t.Errorf("%s has %d problems, want %d and %q:\n%.300s", name, problems, c.problems, c.message, report.String())
		}
	}
}
