package optimizer_test

import (
	endian "encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"wattle/analysis/binary"
	"wattle/analysis/script"
	"wattle/analysis/snapshot"
	"wattle/analysis/spell"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/internal/suite"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

// command is one of a script, as testdata/scripts.mjs takes it.
type command struct {
	Keyword, Name, Of string
	Binaries          [][]byte // before and after -O
	Defines           bool
	Adapter           int
	Arguments         []*constant
	Results           [][]*constant // the choices for each
	place             func() string
}

type constant struct {
	Text string
	Bits []byte // of a number or vector
}

type scriptRun struct {
	Scripts  [][]command
	Adapters [][]byte

	t         *testing.T
	adapters  map[string]int
	constants []*constant
	changed   int
}

var (
	innermost  = regexp.MustCompile(`\([^()]*\)`)
	nanPattern = strings.NewReplacer("nan:canonical", "nan", "nan:arithmetic", "nan")
)

func (r *scriptRun) choices(text string) (choices []*constant) {
	for _, choice := range innermost.FindAllString(text, -1) {
		if choices = append(choices, &constant{Text: choice}); strings.Contains(choice, ".const") {
			r.constants = append(r.constants, choices[len(choices)-1])
		}
	}
	return choices
}

// readConstants finds their bits, as the operands of one function.
func (r *scriptRun) readConstants() {
	var text strings.Builder
	for _, c := range r.constants {
		text.WriteString(nanPattern.Replace(c.Text))
	}
	body := snapshot.Open("(func "+text.String()+" unreachable)", wasm.Options{}).Written(wasm.Owner{Space: wasm.FuncSpace})
	for n, c := range r.constants {
		if in := &body.Instrs[n]; in.Op.Info().Form == wasm.V128Form {
			c.Bits = body.Bytes(in)
		} else {
			c.Bits = append(endian.LittleEndian.AppendUint64(nil, in.Wide()), make([]byte, 8)...)
		}
	}
}

// adapter returns the one for a signature, or -1 if JavaScript is to make the call.
func (r *scriptRun) adapter(sig *wasm.TypeDef) int {
	all, names := slices.Concat(sig.Params, sig.Results), spell.Names(nil)
	if slices.ContainsFunc(all, wasm.Type.IsRef) || !slices.ContainsFunc(all, func(t wasm.Type) bool { return t != wasm.I32 && t != wasm.I64 }) {
		return -1
	}
	signature := names.Signature(sig)
	if _, known := r.adapters[signature]; !known {
		var loads, sets, stores string
		for n, t := range all {
			if n < len(sig.Params) {
				loads += fmt.Sprintf("(%s.load (i32.const %d))", names.Type(t), 16*n)
			} else {
				sets, stores = fmt.Sprintf("(local.set %d)", n)+sets, stores+fmt.Sprintf("(%s.store (i32.const %d) (local.get %d))", names.Type(t), 16*n, n)
			}
		}
		text := fmt.Sprintf(`(import "" "target" (func %s)) (import "" "memory" (memory 1)) (func (export "call") (local %s) %s (call 0) %s %s)`, signature, names.Words(all), loads, sets, stores)
		r.adapters[signature], r.Adapters = len(r.Adapters), append(r.Adapters, []byte(build(r.t, signature, snapshot.Open(text, wasm.Options{}))))
	}
	return r.adapters[signature]
}

// forms returns a module's binary before and after -O.
func (r *scriptRun) forms(s suite.Script, m *script.Module) (*program.Program, [][]byte) {
	o, before := optimizer.New(m.Snapshot), m.Source
	if m.Snapshot != nil {
		before = build(r.t, s.Place(m), m.Snapshot)
	} else {
		f, _ := binary.Decode(m.Source)
		checked, _, _ := f.Check(r.t.Context(), s.Config.Options)
		o = optimizer.ForBinary(f, checked)
	}
	outcome, err := o.Run(r.t.Context(), []*optimizer.Pass{optimizer.Optimize}, program.Assumptions{})
	var after []byte
	if err == nil {
		after, err = outcome.Binary(r.t.Context())
	}
	if err != nil {
		r.t.Fatalf("%s: %v", s.Place(m), err)
	}
	if outcome.Changed() {
		r.changed++
	}
	return outcome.Before, [][]byte{[]byte(before), after}
}

func (r *scriptRun) add(s suite.Script) {
	commands := []command{}
	text, modules, named := s.Doc.Text(), s.Script.Modules, map[string]*program.Program{}
	for _, written := range s.Script.Commands {
		c := command{Keyword: written.Keyword, Name: written.Instance.Name, Of: written.Of.Name, Adapter: -1}
		c.place = func() string { return s.Place(&script.Module{Command: &written}) }
		switch {
		case written.Module != nil:
			m := modules[0]
			if modules = modules[1:]; m.Keyword != "" && m.Keyword != "assert_trap" {
				continue
			}
			var p *program.Program
			c.Name, c.Defines = m.Module.Name, !m.Module.Definition.Empty()
			if p, c.Binaries = r.forms(s, m); m.Keyword == "" {
				named[""], named[c.Name] = p, p
			}
		case written.Keyword == "assert_exhaustion" || written.Keyword == "assert_unlinkable":
			continue
		case written.Action != nil:
			r.action(&c, &written, text, named[written.Action.Module.Name])
		case written.Keyword == "register":
			c.Name = strings.SplitN(text[written.At.Start:], `"`, 3)[1]
		default:
			named[""], named[c.Name] = named[c.Of], named[c.Of]
		}
		commands = append(commands, c)
	}
	r.Scripts = append(r.Scripts, commands)
}

func (r *scriptRun) action(c *command, written *syntax.Command, text string, p *program.Program) {
	c.Name, c.Of, c.Arguments, c.Results = written.Action.Export.Name, written.Action.Module.Name, []*constant{}, [][]*constant{}
	for _, argument := range written.Action.Arguments {
		c.Arguments = append(c.Arguments, r.choices(argument.At.In(text))...)
	}
	for _, result := range written.Results {
		c.Results = append(c.Results, r.choices(result.At.In(text)))
	}
	if written.Action.Invokes {
		c.Adapter = r.adapter(&p.Module.Types[p.Module.Item(wasm.FuncSpace, p.Export(c.Name).Target).Sig])
	}
}

// A command that the original module fails needs something that this engine, or JavaScript, lacks.
func TestSpecAssertionsHoldAfterOptimizing(t *testing.T) {
	r := &scriptRun{t: t, adapters: map[string]int{}}
	for s := range suite.Scripts(t) {
		if s.Script != nil {
			r.add(s)
		}
	}
	r.readConstants()
	passed, unrunnable := map[string]int{}, map[string]int{}
	for n, failures := range suite.Node[[][2][]string](t, "testdata/scripts.mjs", r) {
		for k, c := range r.Scripts[n] {
			switch before, after := failures[0][k], failures[1][k]; {
			case before != "":
				unrunnable[c.Keyword]++
			case after != "":
				t.Errorf("%s: %s", c.place(), after)
			default:
				passed[c.Keyword]++
			}
		}
	}
	t.Logf("-O changed %d modules; passed: %v; failed by the original: %v", r.changed, passed, unrunnable)
	for _, keyword := range []string{"assert_return", "assert_trap"} {
		if passed[keyword] <= 4*unrunnable[keyword] {
			t.Errorf("too few of the %s commands ran", keyword)
		}
	}
}
