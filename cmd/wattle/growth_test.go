//go:build linux

package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

// A dimension is a module that grows in one way, and gives every pass something to do.
// Each of its lines that starts with * stands n times, with # as the number of the copy and ^ as that of the one before.
// One that starts with + goes on from the last.
type dimension struct {
	name string
	n    int
	text string
}

var dimensions = []dimension{
	{"functions", 2_000, `(type $box (struct (field (mut anyref)) (field i32)))
		*(func $f# (export "f#") (param i32) (result anyref) (if (local.get 0) (then (drop (call $f^ (i32.const #)))) (else (nop) (drop (call $f^ (i32.const #)))))
		  +(return (struct.get $box 0 (struct.new $box (ref.i31 (local.get 0)) (i32.const #)))) (unreachable)) (func $unused#)`},
	{"types", 1_000, `(type $root (sub (struct (field (mut anyref)))))
		*(type $t# (sub $root (struct (field (mut anyref)) (field (ref null $t^))))) (type $unused# (array (ref $t#)))
		*(func (export "f#") (result i32) (ref.is_null (struct.get $t# 0 (struct.new $t# (ref.i31 (i32.const #)) (ref.null $t^)))))`},
	{"group", 1_000, `(rec (type $root (sub (struct (field (mut anyref)))))
		*(type $t# (sub $root (struct (field (mut anyref)) (field (ref null $t^))))) (type $unused# (array (ref $t#)))
		)
		*(func (export "f#") (result i32) (ref.is_null (struct.get $t# 0 (struct.new $t# (ref.i31 (i32.const #)) (ref.null $t^)))))`},
	{"fields", 450, `(type $wide (struct
		*(field $read# (mut anyref)) (field $unread# i32)
		)) (func $effect (result i32) (memory.grow (i32.const 0))) (memory 1) (func (export "f") (local $w (ref $wide)) (local.set $w (struct.new $wide
		*(ref.i31 (call $effect)) (call $effect)
		))
		*(drop (struct.get $wide $read# (local.get $w)))
		)`},
	{"locals", 4_000, `(type $box (struct (field anyref) (field i32))) (func (export "f") (param $p anyref)
		*(local $l# (ref $box))
		*(local.set $l# (struct.new $box (ref.i31 (i32.const #)) (i32.const #))) (local.set $p (struct.get $box 0 (local.get $l^)))
		(if (ref.is_null (local.get $p)) (then (drop (i64.const 1)) (return) (nop)) (else (drop (i64.const 1)) (return))))`},
	{"nesting", 900, `(type $box (struct (field anyref) (field i32))) (func $g (param anyref)) (func (export "f") (param i32)
		*(block $b# (br_if $b^ (local.get 0)) (if (local.get 0) (then (call $g (ref.null any)) (return) (nop)))
		*(call $g (struct.get $box 0 (struct.new $box (ref.i31 (i32.const #)) (i32.const #)))))
		)`},
	{"operands", 2_000, `(type $top (sub (struct (field anyref) (field i32)))) (type $box (sub $top (struct (field anyref) (field i32))))
		(func (export "f") (result anyref i32) (local $b (ref $box)) (local.set $b
		*(struct.new $box
		(ref.null any)
		*(i32.const #))
		) (struct.get $box 0 (local.get $b)) (struct.get $top 1 (local.get $b)))`},
	{"tails", 1_000, `(func $g (param i32)) (func (export "f") (param i32)
		*(if (local.get 0) (then (call $g (i32.const #)) (call $g (i32.const 100000)) (call $g (i32.const #)) (return)))
		*(if (local.get 0) (then (nop) (call $g (i32.const #)) (call $g (i32.const 100000)) (call $g (i32.const #)) (return)))
		)`},
}

func (d dimension) sized(n int) string {
	var out strings.Builder
	for line := range strings.Lines("(module\n" + strings.ReplaceAll(d.text, "\n\t\t  +", " ") + "\n)\n") {
		piece, repeated := strings.CutPrefix(strings.TrimLeft(line, "\t"), "*")
		for k := 0; k == 0 || repeated && k < n; k++ {
			out.WriteString(strings.ReplaceAll(strings.ReplaceAll(piece, "#", strconv.Itoa(k)), "^", strconv.Itoa(max(k-1, 0))))
		}
	}
	return out.String()
}

// allocated returns the bytes that checking a text takes, and then running passes on it, for each byte of the text.
func allocated(t *testing.T, text string, passes ...*optimizer.Pass) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	outcome, err := optimizer.New(snapshot.Open(text, wasm.Options{})).Run(t.Context(), passes, program.Assumptions{ClosedWorld: true})
	if err == nil && len(passes) > 0 {
		_, err = outcome.Text(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc-before.TotalAlloc) / float64(len(text))
}

func TestAllocationsAreInProportionToTheText(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // each worker has memory of its own
	for _, d := range dimensions {
		small, large := d.sized(d.n/16), d.sized(d.n/2)
		if bytes := allocated(t, large); bytes > mostToCheck {
			t.Errorf("%s: checking takes %.0f bytes for each of the text", d.name, bytes)
		}
		for _, pass := range optimizer.Passes {
			if few, many := allocated(t, small, pass), allocated(t, large, pass); many > 1.5*few || many > mostForPass && pass != optimizer.Optimize {
				t.Errorf("%s: %s takes %.0f bytes for each of the text, and %.0f in one an eighth the size", d.name, pass.Name, many, few)
			}
		}
	}
}

const mostToCheck, mostForPass = 25, 200

func (d dimension) write(b *testing.B, n int) (text, binary string) {
	text = filepath.Join(b.TempDir(), "in.wat")
	binary = filepath.Join(filepath.Dir(text), "in.wasm")
	if err := os.WriteFile(text, []byte(d.sized(n)), 0o600); err != nil {
		b.Fatal(err)
	}
	build := wattle("build IN -o OUT", text, binary)
	if build.run(b); build.failure != nil {
		b.Fatal(build.failure)
	}
	return text, binary
}

// BenchmarkGrowth reports by how much each command's processor time and peak size grow when its input grows tenfold.
func BenchmarkGrowth(b *testing.B) {
	others := []race{{"explain", ".wat", "", []string{"explain --closed-world IN"}}, {"O", ".wat", ".wat", []string{"opt -O --closed-world IN -o OUT"}}}
	for _, d := range dimensions {
		b.Run(d.name, func(b *testing.B) {
			var inputs [2]map[string]string
			for k, n := range []int{d.n, 10 * d.n} {
				text, binary := d.write(b, n)
				inputs[k] = map[string]string{".wat": text, ".wasm": binary}
			}
			for _, r := range append(races(), others...) {
				b.Run(r.name+r.input, func(b *testing.B) {
					out := filepath.Join(b.TempDir(), "out"+r.output)
					small, large := wattle(r.commands[0], inputs[0][r.input], out), wattle(r.commands[0], inputs[1][r.input], out)
					runInTurn(b, small, large)
					b.ReportMetric(median(large.processor), "ms")
					b.ReportMetric(median(large.processor)/median(small.processor), "time-growth")
					b.ReportMetric(float64(large.peakKB)/float64(small.peakKB), "size-growth")
				})
			}
		})
	}
}
