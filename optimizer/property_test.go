package optimizer_test

import (
	"flag"
	"fmt"
	"iter"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"wattle/analysis/facts"
	"wattle/analysis/snapshot"
	"wattle/analysis/wasm"
	"wattle/internal/generate"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

var (
	seeds     = flag.Uint64("seeds", 100, "how many random programs to try")
	firstSeed = flag.Uint64("first", 0, "the seed of the first")
	onlyPass  = flag.String("pass", "", "the one pass to try on them")
)

func chosenSeeds() (chosen []uint64) {
	for n := range *seeds {
		chosen = append(chosen, *firstSeed+n)
	}
	return chosen
}

// passLists yields each optimization alone, and then some in a random order, by their flags.
func passLists(seed uint64) iter.Seq2[string, []*optimizer.Pass] {
	return func(yield func(string, []*optimizer.Pass) bool) {
		all := slices.DeleteFunc(slices.Clone(optimizer.Passes), func(p *optimizer.Pass) bool {
			return p.Kind == optimizer.Conversion || *onlyPass != "" && p.Name != *onlyPass
		})
		lists := slices.Collect(slices.Chunk(slices.Clone(all), 1))
		all = slices.DeleteFunc(all, func(p *optimizer.Pass) bool { return p == optimizer.Optimize })
		rand.New(rand.NewPCG(seed, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		if len(all) > 1 {
			lists = append(lists, all[:2+seed%uint64(len(all)-1)])
		}
		for _, list := range lists {
			var flags []string
			for _, pass := range list {
				flags = append(flags, "--"+pass.Name)
			}
			if !yield(strings.Join(flags, " "), list) {
				return
			}
		}
	}
}

var note, mark = regexp.MustCompile(` note\d+ `), regexp.MustCompile(`i32.const (\d{6})`)

var declaration = regexp.MustCompile(`(\((?:type|field|func|global|local|param) \$\w+|\b(?:block|loop|if|try|try_table) \$\w+)(\s)`)

// commentFault says what is wrong with the comments of a result. One may go only with what it is about.
func commentFault(before, after string, passes []*optimizer.Pass) string {
	removers := []*optimizer.Pass{
		optimizer.GTO, optimizer.Unsubtyping, optimizer.RemoveUnusedTypes, optimizer.RemoveUnusedElements, optimizer.DCE, optimizer.Optimize,
	}
	removes := slices.ContainsFunc(passes, func(p *optimizer.Pass) bool { return slices.Contains(removers, p) })
	for _, text := range note.FindAllString(before, -1) {
		if count := strings.Count(after, text); count > 1 || count == 0 && !removes {
			return fmt.Sprintf("%sappears %d times", text[1:], count)
		}
	}
	for _, match := range mark.FindAllStringSubmatch(after, -1) {
		if !strings.Contains(after, "mark"+match[1]) {
			return match[0] + " has lost its comment"
		}
	}
	return ""
}

func TestRandomProgramsStayValidAndKeepComments(t *testing.T) {
	changed := map[string]uint64{}
	for _, seed := range chosenSeeds() {
		p, assumptions := generate.NewProgram(seed, true), program.Assumptions{ClosedWorld: seed%4 != 0, TrapsNeverHappen: seed%5 == 0}
		if seed%3 == 0 {
			p.Text = declaration.ReplaceAllString(p.Text, `$1 (@name "alias")$2`)
		}
		o := optimizer.New(snapshot.Open(p.Text, p.Options))
		for name, passes := range passLists(seed) {
			place := fmt.Sprintf("seed %d, closed world %t, traps never happen %t, %s", seed, assumptions.ClosedWorld, assumptions.TrapsNeverHappen, name)
			outcome, err := o.Run(t.Context(), passes, assumptions)
			var result *optimizer.Text
			if err == nil {
				result, err = outcome.Text(t.Context())
			}
			if err != nil {
				t.Errorf("%s: %v", place, err)
				continue
			}
			if fault := commentFault(p.Text, result.String(), passes); fault != "" {
				t.Errorf("%s: %s", place, fault)
			}
			if strings.Contains(p.Text, "\r\n") && strings.Count(result.String(), "\n") != strings.Count(result.String(), "\r\n") {
				t.Errorf("%s: the line ends are mixed", place)
			}
			if len(passes) > 1 {
				continue
			}
			if changed[name] += 0; outcome.Changed() {
				changed[name]++
			}
			if passes[0] == optimizer.TypeRefining {
				if again, err := optimizer.New(snapshot.Open(result.String(), p.Options)).Run(t.Context(), passes, assumptions); err != nil || again.Changed() {
					t.Errorf("%s: a second run changes more: %v", place, err)
				}
			}
			checkShortcuts(t, place, p.Text, p.Options, assumptions, passes[0])
		}
	}
	t.Log(changed)
	for name, count := range changed {
		if count < *seeds/5 {
			t.Errorf("%s changed only %d of %d programs", name, count, *seeds)
		}
	}
}

func TestEveryFindingHasReasonsThatCanBeShown(t *testing.T) {
	reasons := 0
	for _, seed := range chosenSeeds() {
		p := generate.NewProgram(seed, true)
		s := snapshot.Open(p.Text, p.Options)
		o, m := optimizer.New(s), s.Context().Module
		for name, passes := range passLists(seed) {
			findings, err := o.Findings(t.Context(), passes[0], program.Assumptions{ClosedWorld: seed%4 != 0})
			if err != nil {
				t.Fatal(err)
			}
			for _, space := range []wasm.Space{wasm.TypeSpace, wasm.FuncSpace, wasm.GlobalSpace} {
				for i := range wasm.Index(m.Len(space)) {
					for _, finding := range findings.Explain(wasm.Owner{Space: space, Index: i}) {
						for _, reason := range append(finding.Reasons(), finding.Reason) {
							if reasons++; strings.Contains(reason.String(), "%!") || reason.At != (wasm.Site{}) && s.Locate(reason.At).End > len(p.Text) {
								t.Errorf("seed %d, %s: %s", seed, name, reason)
							}
						}
					}
				}
			}
		}
	}
	if reasons < 100*int(*seeds) {
		t.Errorf("there were only %d reasons", reasons)
	}
}

func TestLaterPassesSeeAMergedTypeAsItsSurvivor(t *testing.T) {
	const text = `(type $a (sub (struct (field i32) (field anyref))))
		(type $b (sub $a (struct (field i32) (field anyref))))
		(func (result anyref) (struct.get $a 1 (struct.new $b (i32.const 1) (ref.null any))))`
	result := apply(t, snapshot.Open(text, wasm.Options{}), program.Assumptions{}, optimizer.TypeMerging, optimizer.GTO, optimizer.TypeRefining)
	if !strings.Contains(result, "(struct (field nullref))") || !strings.Contains(result, "(struct.new $a (ref.null none))") {
		t.Error(result)
	}
}

func TestLaterPassesSkipARemovedType(t *testing.T) {
	const text = `(type $unused (struct (field anyref anyref))) (type $box (struct (field anyref)))
		(func (drop (struct.new_default $box)))`
	result := apply(t, snapshot.Open(text, wasm.Options{}), program.Assumptions{}, optimizer.RemoveUnusedTypes, optimizer.TypeRefining)
	if strings.Contains(result, "anyref") {
		t.Error(result)
	}
}

func TestKeptSummariesEqualNewOnes(t *testing.T) {
	kept := 0
	for _, seed := range chosenSeeds() {
		p := generate.NewProgram(seed, true)
		o := optimizer.New(snapshot.Open(p.Text, p.Options))
		for name, passes := range passLists(seed) {
			outcome, err := o.Run(t.Context(), passes, program.Assumptions{ClosedWorld: true})
			if err != nil {
				t.Fatal(err)
			}
			before, _ := outcome.Before.Summarized(t.Context(), nil)
			fresh, _ := outcome.After.Summarized(t.Context(), nil)
			carried, _ := outcome.After.Summarized(t.Context(), before)
			if !reflect.DeepEqual(fresh.Summaries, carried.Summaries) {
				t.Errorf("seed %d, %s: a summary was kept that no longer holds", seed, name)
			}
			if outcome.Changed() && slices.ContainsFunc(carried.Summaries, func(code facts.Code) bool { return slices.Contains(before.Summaries, code) }) {
				kept++
			}
		}
	}
	if kept < int(*seeds) {
		t.Errorf("only %d outcomes kept a summary", kept)
	}
}
