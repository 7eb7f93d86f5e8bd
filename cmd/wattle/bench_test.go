//go:build linux

package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"wattle/internal/suite"
)

// A race is one job as each program spells it, Wattle first. IN and OUT stand for the files.
type race struct {
	name, input, output string
	commands            []string
}

func races() []race {
	const wasmOpt = "wasm-opt -all -q IN "
	list := []race{
		{"check", ".wat", "", []string{"check IN", "wasm-tools validate -f all IN", "wat2wasm --enable-all IN -o /dev/null", wasmOpt}},
		{"check", ".wasm", "", []string{"check IN", "wasm-tools validate -f all IN"}},
		{"build", ".wat", ".wasm", []string{"build IN -o OUT", "wasm-tools parse IN -o OUT", "wat2wasm --enable-all IN -o OUT"}},
		{"fmt", ".wat", "", []string{"fmt IN", "wasm-tools print IN", "wat-desugar --enable-all IN"}},
		{"print", ".wasm", ".wat", []string{"print IN -o OUT", "wasm-tools print IN -o OUT", "wasm2wat --enable-all IN -o OUT"}},
	}
	for pass := range strings.FieldsSeq(`type-refining type-refining-gufa gto unsubtyping type-merging remove-unused-types
		remove-unused-module-elements dce code-folding`) {
		flags := "--closed-world --" + pass + " -o OUT"
		list = append(list,
			race{pass, ".wasm", ".wasm", []string{"opt -q IN " + flags, wasmOpt + flags}},
			race{pass, ".wat", ".wat", []string{"opt -q IN " + flags, wasmOpt + flags + " -S"}})
	}
	return list
}

// BenchmarkPeers times whole processes, each program in turn, on the outside modules and on some odd shapes.
// It reports medians, peak resident sizes, and how many times faster Wattle is than its fastest peer.
func BenchmarkPeers(b *testing.B) {
	paths, _ := filepath.Glob(filepath.Join(suite.Path(b, suite.ModulesVariable), "*"))
	paths = append(paths, oddShapes(b)...)
	for _, r := range races() {
		for _, path := range paths {
			if filepath.Ext(path) == r.input {
				b.Run(r.name+"/"+filepath.Base(path), func(b *testing.B) { r.run(b, path) })
			}
		}
	}
}

func (r race) run(b *testing.B, path string) {
	out := filepath.Join(b.TempDir(), "out"+r.output)
	runners := []*runner{wattle(r.commands[0], path, out)}
	for _, command := range r.commands[1:] {
		runners = append(runners, newRunner(command, path, out))
	}
	runInTurn(b, runners...)
	var medians []float64
	for _, program := range runners {
		name := filepath.Base(program.args[0])
		if program.failure != nil {
			b.Logf("%s is missing or cannot read this: %v", name, program.failure)
			continue
		}
		medians = append(medians, median(program.milliseconds))
		b.ReportMetric(medians[len(medians)-1], name+"-ms")
		b.ReportMetric(float64(program.peakKB)/1024, name+"-MB")
	}
	if len(medians) > 1 {
		b.ReportMetric(slices.Min(medians[1:])/medians[0], "ratio")
	}
}

type runner struct {
	args                    []string
	milliseconds, processor []float64
	peakKB                  int64
	failure                 error
}

const ownProgram = "../../bin/wattle"

func wattle(command, in, out string) *runner {
	if strings.HasSuffix(in, ".binaryen.wat") {
		command += " --profile binaryen"
	}
	return newRunner(ownProgram+" "+command, in, out)
}

func newRunner(command, in, out string) *runner {
	args := strings.Fields(command)
	for n, arg := range args {
		args[n] = cmp.Or(map[string]string{"IN": in, "OUT": out}[arg], arg)
	}
	return &runner{args: args}
}

// runInTurn lets only a peer fail.
func runInTurn(b *testing.B, runners ...*runner) {
	for b.Loop() {
		for _, program := range runners {
			if program.run(b); program.failure != nil && program.args[0] == ownProgram {
				b.Fatal(program.failure)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
}

func (r *runner) run(b *testing.B) {
	if r.failure != nil {
		return
	}
	process, start := exec.CommandContext(b.Context(), r.args[0], r.args[1:]...), time.Now()
	if r.failure = process.Run(); r.failure == nil {
		used := process.ProcessState
		r.milliseconds = append(r.milliseconds, time.Since(start).Seconds()*1000)
		r.processor = append(r.processor, (used.UserTime()+used.SystemTime()).Seconds()*1000)
		r.peakKB = max(r.peakKB, used.SysUsage().(*syscall.Rusage).Maxrss)
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// oddShapes writes its files piece by piece, since a child's peak size counts what its parent holds.
func oddShapes(b *testing.B) (paths []string) {
	for _, shape := range []struct {
		name, head, piece, tail string
		count                   int
	}{
		{"one-function", `(func (export "f") (local i32)`, "\n  (local.set 0 (i32.add (local.get 0) (i32.const %d)))", ")", 90_000},
		{"one-rec-group", "(rec", "\n  (type (struct (field (ref null %d))))", ")", 20_000},
		{"one-line", "", ` (func (export "f%d") (result i32) (i32.mul (i32.const %[1]d) (i32.const 3)))`, "", 60_000},
		{"one-string", `(memory 400) (data (i32.const 0) "`, `\00\ff%014d`, `")`, 1_000_000},
	} {
		file, err := os.Create(filepath.Join(b.TempDir(), shape.name+".wat"))
		if err != nil {
			b.Fatal(err)
		}
		w := bufio.NewWriter(file)
		fmt.Fprintf(w, "(module %s", shape.head)
		for n := range shape.count {
			fmt.Fprintf(w, shape.piece, n)
		}
		fmt.Fprintf(w, "%s)\n", shape.tail)
		if err := errors.Join(w.Flush(), file.Close()); err != nil {
			b.Fatal(err)
		}
		paths = append(paths, file.Name())
	}
	return paths
}
