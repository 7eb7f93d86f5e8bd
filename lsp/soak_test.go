package lsp_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.lsp.dev/jsonrpc2"

	"wattle/internal/editor"
)

var soakSteps = flag.Int("soak", 1000, "how many edits and requests TestSoak sends")

func inUse() (heap uint64, goroutines int) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc, runtime.NumGoroutine()
}

func TestSoak(t *testing.T) {
	t.Run("pull", func(t *testing.T) { soak(t, modern) })
	t.Run("push", func(t *testing.T) { soak(t, `{}`) })
}

func soak(t *testing.T, capabilities string) {
	e, random := editor.Connect(t).Initialize(capabilities), rand.New(rand.NewPCG(1, 2))
	var documents []*editor.Document
	var originals []string
	for _, name := range []string{"dialects.wat", "flat.wat", "gc.wat", "script.wast"} {
		data, err := os.ReadFile("testdata/sweep/" + name)
		if err != nil {
			t.Fatal(err)
		}
		originals = append(originals, string(slices.DeleteFunc(data, func(c byte) bool { return c > '~' }))) // so that any offset is a position
		documents = append(documents, e.Open("file:///"+name, originals[len(documents)]))
	}
	// This one is large enough to be linted in the background. Its errors alone are known at once.
	originals = append(originals, strings.Repeat("(func (param $p i32) (drop (local.get $p))) ;; with a comment to make up the size\n", 250))
	documents = append(documents, e.Open("file:///large.wat", originals[len(documents)]))
	settled := func(d *editor.Document) string {
		return fmt.Sprint(slices.DeleteFunc(d.Pull(), func(found editor.Diagnostic) bool { return path.Base(d.URI) == "large.wat" && found.Severity > 1 }))
	}
	requests := slices.Concat(placeRequests, fileRequests)
	run := func(steps int) {
		var unawaited sync.WaitGroup
		defer unawaited.Wait()
		for range steps {
			n := random.IntN(len(documents))
			d, original := documents[n], originals[n]
			at, from := random.IntN(len(d.Text)+1), random.IntN(len(original))
			switch choice := random.IntN(20); {
			case choice == 0:
				d.Notify("textDocument/didClose", object{"textDocument": d.ID()})
				documents[n] = e.Open(d.URI, original)
			case choice < 8:
				d.Replace(at, min(at+random.IntN(8), len(d.Text)), original[from:min(from+random.IntN(8), len(original))])
			case choice < 11: // later edits and requests overtake these
				method, params := "textDocument/"+requests[random.IntN(len(requests))], anyParams(d, d.Position(at))
				unawaited.Go(func() {
					if failure, _ := errors.AsType[*jsonrpc2.Error](e.Try(method, params, nil)); failure != nil && failure.Code == jsonrpc2.InternalError {
						t.Errorf("%s: %v", method, failure)
					}
				})
			default:
				sweep(t, d, at, []string{requests[random.IntN(len(requests))]})
			}
			for len(e.Messages) > 0 {
				<-e.Messages
			}
		}
	}
	const warmUp = 500
	run(warmUp)
	heapBefore, goroutinesBefore := inUse()
	run(*soakSteps)
	heap, goroutines := inUse()
	figures := fmt.Sprintf("the heap went from %d to %d KiB, and goroutines from %d to %d", heapBefore>>10, heap>>10, goroutinesBefore, goroutines)
	if t.Log(figures); heap > heapBefore+4<<20 || goroutines > goroutinesBefore+10 {
		t.Error("the server has grown")
	}
	for _, d := range documents {
		if diff := cmp.Diff(settled(e.Open("file:///fresh/"+path.Base(d.URI), d.Text)), settled(d)); diff != "" {
			t.Errorf("-fresh +edited:\n%s\n%q", diff, d.Text)
		}
	}
}
