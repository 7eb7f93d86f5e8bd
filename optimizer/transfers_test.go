package optimizer_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

// transfers returns a module whose structs are filled from each other's fields, with a gap between each local and its read.
func transfers(seed uint64, gap string) string {
	const count = 6
	r, text, sizes := rand.New(rand.NewPCG(seed, 2)), "(rec", make([]int, count)
	var params, code string
	for i := range sizes {
		super := ""
		if parent := r.IntN(count); parent < i {
			super, sizes[i] = fmt.Sprint("$t", parent), sizes[parent]
		}
		sizes[i] += 1 + r.IntN(2)
		text += fmt.Sprintf("\n(type $t%d (sub %s (struct", i, super)
		for n := range sizes[i] {
			text += fmt.Sprintf(" (field $t%d.%d (mut i32))", i, n)
		}
		text, params = text+")))", params+fmt.Sprintf("(param (ref $t%d))", i)
	}
	access := func(op, before string) string {
		i := r.IntN(count)
		return fmt.Sprintf("local.get %d %s %s $t%[1]d $t%[1]d.%[4]d\n", i, before, op, r.IntN(sizes[i]))
	}
	for i, size := range sizes {
		for range size {
			code += access("struct.get", gap)
		}
		code += fmt.Sprintf("struct.new $t%d drop\n", i)
	}
	return text + ")\n(func " + params + "(result i32)\n" + code + access("struct.set", "i32.const 0") + access("struct.get", "") + ")"
}

var fieldMention = regexp.MustCompile(`(field|get \$t\d|set \$t\d) \$t\d\.\d+( \(mut)?`)

func TestTransfersGoAtOnceAsTheyWouldRoundByRound(t *testing.T) {
	left := func(text string) []string {
		mentions := fieldMention.FindAllString(apply(t, snapshot.Open(text, wasm.Options{}), program.Assumptions{ClosedWorld: true}, optimizer.GTO), -1)
		slices.Sort(mentions)
		return mentions
	}
	for _, seed := range chosenSeeds() {
		checkShortcuts(t, fmt.Sprint("seed ", seed), transfers(seed, ""), wasm.Options{}, program.Assumptions{ClosedWorld: true}, optimizer.GTO)
		if got, want := left(transfers(seed, "")), left(transfers(seed, "nop")); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("seed %d leaves %q, and not %q", seed, got, want)
		}
	}
}

func TestAChainOfTransfersTakesFewRounds(t *testing.T) {
	const links = 100 // more than a pass has rounds
	text := "(rec"
	for i := range links + 1 {
		text += fmt.Sprintf(" (type $t%d (struct (field i32)))", i)
	}
	text += ")"
	for i := range links {
		text += fmt.Sprintf("(func (param (ref $t%d)) (drop (struct.new $t%d (struct.get $t%[1]d 0 (local.get 0)))))", i, i+1)
	}
	s := snapshot.Open(text, wasm.Options{})
	if result := apply(t, s, program.Assumptions{}, optimizer.GTO); strings.Contains(result, "field") {
		t.Error(result)
	}
	findings, err := optimizer.New(s).Findings(t.Context(), optimizer.GTO, program.Assumptions{})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range map[wasm.Index]string{0: "stays", links - 1: "is read only to fill fields that go", links: "is never read"} {
		if found := findings.Explain(wasm.TypeOwner(i))[0]; !strings.Contains(found.String(), want) || (len(found.Reasons()) > 0) != (i == 0) {
			t.Errorf("type %d: %s", i, found.Reason)
		}
	}
}
