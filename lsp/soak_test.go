package lsp_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"wattle/internal/editor"
)

var soakSteps = flag.Int("soak", 2000, "how many edits and requests TestSoak sends")

func inUse() (heap uint64, goroutines int) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc, runtime.NumGoroutine()
}

func TestSoak(t *testing.T) {
	e, random := editor.Connect(t).Initialize(modern), rand.New(rand.NewPCG(1, 2))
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
	requests := slices.Concat(placeRequests, fileRequests)
	run := func(steps int) {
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
			default:
				sweep(t, d, at, []string{requests[random.IntN(len(requests))]})
			}
			for len(e.Messages) > 0 {
				<-e.Messages
			}
		}
	}
	run(*soakSteps / 4)
	heapBefore, goroutinesBefore := inUse()
	run(*soakSteps - *soakSteps/4)
	heap, goroutines := inUse()
	figures := fmt.Sprintf("the heap went from %d to %d KiB, and goroutines from %d to %d", heapBefore>>10, heap>>10, goroutinesBefore, goroutines)
	if t.Log(figures); heap > heapBefore+4<<20 || goroutines > goroutinesBefore+10 {
		t.Error("the server has grown")
	}
	for _, d := range documents {
		if diff := cmp.Diff(fmt.Sprint(e.Open("file:///fresh/"+path.Base(d.URI), d.Text).Pull()), fmt.Sprint(d.Pull())); diff != "" {
			t.Errorf("-fresh +edited:\n%s\n%q", diff, d.Text)
		}
	}
}
