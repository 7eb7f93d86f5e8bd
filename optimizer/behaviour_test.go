package optimizer_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/internal/generate"
	"wattle/internal/suite"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

// trial is a program in one world, and what passes make of it.
type trial struct {
	Peer     []byte
	Binaries [][]byte // the first is the original
	titles   []string
}

func (tr *trial) add(title string, data []byte) {
	if !slices.ContainsFunc(tr.Binaries, func(known []byte) bool { return slices.Equal(known, data) }) {
		tr.Binaries, tr.titles = append(tr.Binaries, data), append(tr.titles, title)
	}
}

func newTrial(t *testing.T, seed uint64, p generate.Program, closed bool) *trial {
	tr, s := &trial{}, snapshot.Open(p.Text, p.Options)
	place := fmt.Sprintf("seed %d, closed world %t", seed, closed)
	tr.add(place, []byte(build(t, place, s)))
	if !closed {
		tr.Peer = []byte(build(t, place, snapshot.Open(p.Peer, p.Options)))
	}
	o := optimizer.New(s)
	for name, passes := range passLists(seed) {
		title := place + ", " + name
		outcome, err := o.Run(t.Context(), passes, program.Assumptions{ClosedWorld: closed})
		if err != nil {
			t.Errorf("%s: %v", title, err)
			continue
		}
		// A binary has its types packed, and text is edited in place, so each can go wrong alone.
		if data, err := outcome.Binary(t.Context()); err != nil {
			t.Errorf("%s, as a binary: %v", title, err)
		} else {
			tr.add(title+", as a binary", data)
		}
		if text, err := outcome.Text(t.Context()); err != nil {
			t.Errorf("%s, as text: %v", title, err)
		} else if outcome.Changed() {
			tr.add(title+", as text", []byte(build(t, title, snapshot.Open(text.String(), p.Options))))
		}
	}
	return tr
}

func logsOf(t *testing.T, trials ...*trial) [][]string {
	return suite.Node[[][]string](t, "testdata/programs.mjs", trials)
}

func engineHasDescriptors(t *testing.T) bool {
	const text = `(rec (type $a (descriptor $b) (struct)) (type $b (describes $a) (struct)))
		(global (ref $a) (struct.new_desc $a (struct.new $b)))`
	refusal := logsOf(t, &trial{Binaries: [][]byte{[]byte(build(t, "probe", snapshot.Open(text, wasm.Options{})))}})[0][0]
	if refusal != "" && os.Getenv("WATTLE_NO_SKIP") != "" {
		t.Fatal("the engine lacks custom descriptors: ", refusal)
	}
	return refusal == ""
}

// difference shows where two logs part.
func difference(want, got string) string {
	n := 0
	for n < min(len(want), len(got)) && want[n] == got[n] {
		n++
	}
	around := func(log string) string { return log[max(0, n-50):min(len(log), n+150)] }
	return fmt.Sprintf("\nwant %s\n got %s", around(want), around(got))
}

func TestRandomProgramsBehaveTheSame(t *testing.T) {
	const batch = 100
	descriptors, ran := engineHasDescriptors(t), 0
	for seeds := range slices.Chunk(chosenSeeds(), batch) {
		var trials []*trial
		for _, seed := range seeds {
			p := generate.NewProgram(seed, descriptors)
			trials = append(trials, newTrial(t, seed, p, false), newTrial(t, seed, p, true))
		}
		for n, logs := range logsOf(t, trials...) {
			if _, failure, failed := strings.Cut(logs[0], "FAILED"); failed {
				t.Errorf("%s: the original fails: %.200s", trials[n].titles[0], failure)
			}
			for k, log := range logs[1:] {
				if ran++; log != logs[0] {
					t.Errorf("%s: the behaviour changed%s", trials[n].titles[k+1], difference(logs[0], log))
				}
			}
		}
	}
	if t.Logf("%d changed modules ran; with descriptors: %t", ran, descriptors); ran < int(*seeds) {
		t.Error("that is too few")
	}
}
