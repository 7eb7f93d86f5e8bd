package main

import (
	"bytes"
	"encoding/binary"
	"path/filepath"
	"strings"
	"testing"

	"wattle/analysis/diag"
)

const header = "\x00asm\x01\x00\x00\x00"

func number(n int) string { return string(binary.AppendUvarint(nil, uint64(n))) }

func sized(content string) string { return number(len(content)) + content }

func copies(count int, entry string) string { return number(count) + strings.Repeat(entry, count) }

// functions returns a binary with copies of one body.
func functions(count int, body string) string {
	return header + "\x01\x04\x01\x60\x00\x00\x03" + sized(copies(count, "\x00")) + "\x0a" + sized(copies(count, sized(body+"\x0b")))
}

func TestLimits(t *testing.T) {
	nested := func(open, end string, depth int) string {
		return strings.Repeat(open, depth) + strings.Repeat(end, depth)
	}
	list := func(keyword string, count int) string { return "(" + keyword + strings.Repeat(" i32", count) + ")" }
	oneType := func(definition string) string { return header + "\x01" + sized("\x01"+definition) }
	const mostLocals, tooDeep = "\x01\xd0\x86\x03\x7f", "blocks can nest at most 100000 deep"
	for name, c := range map[string]struct {
		content, message string
		problems         int
	}{
		"deepest.wat":     {"(func " + nested("(block ", ")", diag.MaxNesting) + ")", "", 0},
		"folded.wat":      {"(func " + nested("(block ", ")", diag.MaxNesting+1) + ")", tooDeep, 1},
		"flat.wat":        {"(func " + nested("loop ", "end ", diag.MaxNesting+1) + ")", tooDeep, 1},
		"deepest.wasm":    {functions(1, "\x00"+nested("\x02\x40", "\x0b", diag.MaxNesting)), "", 0},
		"deep.wasm":       {functions(1, "\x00"+nested("\x02\x40", "\x0b", diag.MaxNesting+1)), tooDeep, 1},
		"locals.wasm":     {functions(400, mostLocals), "", 0},
		"too-many.wasm":   {functions(80_000, mostLocals), "at most 20000000 locals", 1},
		"widest.wat":      {"(type (func " + list("param", 1000) + list("result", 1000) + ")) (type (struct " + list("field", 10_000) + "))", "", 0},
		"params.wat":      {"(func " + list("param", 1001) + ") (func call 0)", "at most 1000 parameters", 1},
		"results.wat":     {"(func (block " + list("result", 1001) + "))", "as many results", 1},
		"tuple.wat":       {";; wattle: profile=binaryen\n(func (local " + list("tuple", 1001) + "))", "at most 1000 elements", 1},
		"fields.wat":      {"(type (struct " + list("field", 10_001) + "))", "at most 10000 fields", 1},
		"moves.wat":       {"(func " + list("result", 1000) + " unreachable) (func" + strings.Repeat(" call 0", 100_000) + " unreachable)", "move at most 10000000 values", 1},
		"defaults.wat":    {"(type (struct " + list("field", 10_000) + ")) (func" + strings.Repeat(" struct.new_default 0 drop", 100_000) + ")", "move at most 10000000 values", 1},
		"widest.wasm":     {oneType("\x60" + copies(1000, "\x7f") + copies(1000, "\x7f")), "", 0},
		"results.wasm":    {oneType("\x60\x00" + copies(1001, "\x7f")), "as many results", 1},
		"fields.wasm":     {oneType("\x5f" + copies(10_001, "\x7f\x00")), "at most 10000 fields", 1},
		"modules.wast":    {strings.Repeat("(module)", 100_001), "at most 100000 modules", 1},
		"js-most.wat":     {strings.Repeat("(memory 0)", 100) + "(func " + list("local", 50_000) + ")", "", 0},
		"js-locals.wat":   {"(func (param i32) " + list("local", 50_000) + ")", "warning[js-limit]", 1},
		"js-memories.wat": {`(import "m" "m" (memory 0))` + strings.Repeat("\n(memory 0)", 102), ":101:1: warning[js-limit]", 1},
		"js-operands.wat": {"(type (array i8)) (func unreachable (drop (array.new_fixed 0 10_001)))", "warning[js-limit]", 1},
		"js-body.wasm":    {functions(1, "\x00"+strings.Repeat("\x44floating\x1a", 765_432)), "more than 7654321 bytes", 1},
		"options.wat":     {strings.Repeat(";; wattle: nope\n", 20_000) + "(func drop)", diag.TooManyMessage, diag.MaxPerFile + 1},
		"errors.wasm":     {functions(20_000, "\x00\x1a"), diag.TooManyMessage, diag.MaxPerFile + 1},
		"errors.wat":      {strings.Repeat("(func drop)\n", 20_000), ":1001:7: info[too-many-problems]", diag.MaxPerFile + 1},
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
