// Package script checks a .wast file: each module in it, and each command against its module.
package script

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"wattle/analysis/binary"
	"wattle/analysis/diag"
	"wattle/analysis/document"
	"wattle/analysis/parallel"
	"wattle/analysis/snapshot"
	"wattle/analysis/syntax"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// Script is immutable.
type Script struct {
	*syntax.Script
	Modules []*Module // in the order of the text

	text    string
	options wasm.Options
}

// Module is a module of a script, and the command that holds it.
type Module struct {
	*syntax.Command
	Snapshot *snapshot.Snapshot // of its text, or of what it quotes; nil for a binary
	Source   string             // its text or bytes
}

// Open prepares the modules of a parsed script. Those that an earlier version has too keep what is known of them.
func Open(text string, parsed *syntax.Script, options wasm.Options, earlier *Script) *Script {
	s := &Script{Script: parsed, text: text, options: options}
	known := map[string]*snapshot.Snapshot{}
	if earlier != nil {
		for _, m := range earlier.Modules {
			known[m.Source] = m.Snapshot
		}
	}
	for n := range parsed.Commands {
		if c := &parsed.Commands[n]; c.Module != nil {
			s.Modules = append(s.Modules, &Module{Command: c})
		}
	}
	_ = parallel.For(context.Background(), len(s.Modules), func(_ *struct{}, n int) {
		m := s.Modules[n]
		switch m.Source, _ = s.contents(m); {
		case m.Module.Form == "binary":
		case known[m.Source] != nil:
			m.Snapshot = known[m.Source].WithOptions(options)
		default:
			m.Snapshot = snapshot.Open(strings.Clone(m.Source), options)
		}
	})
	return s
}

// contents returns the text or bytes of a module, and where in the script a range of them is.
func (s *Script) contents(m *Module) (string, func(document.Range) document.Range) {
	span := m.Module.Span
	if m.Module.Form != "" {
		bytes, locate := syntax.Strings(s.text, span, map[string]string{"quote": " "}[m.Module.Form])
		return bytes, func(r document.Range) document.Range { return rangeOf(locate(r.Start)) }
	}
	text := span.In(s.text)
	if word := m.Module.Definition; !word.Empty() {
		text = s.text[span.Start:word.Start] + strings.Repeat(" ", int(word.End-word.Start)) + s.text[word.End:span.End]
	}
	return text, func(r document.Range) document.Range { return r.Shift(int(span.Start)) }
}

func rangeOf(span wasm.Span) document.Range { return document.Chunk{}.Range(span) }

// Verdict is what checking says of one module.
type Verdict struct {
	Context     *validate.Context // nil if a binary is malformed
	Diagnostics []snapshot.Diagnostic
}

// Check returns the verdict on a module, whatever its command expects, with ranges in the script.
func (s *Script) Check(ctx context.Context, m *Module) (v Verdict, err error) {
	if m.Snapshot != nil {
		v.Context = m.Snapshot.Context()
		v.Diagnostics, err = m.Snapshot.Diagnostics(ctx)
	} else {
		v, err = s.checkBinary(ctx, m)
	}
	if len(v.Diagnostics) > 0 {
		_, locate := s.contents(m)
		for n := range v.Diagnostics {
			v.Diagnostics[n].Move(locate)
		}
	}
	return v, err
}

func (s *Script) checkBinary(ctx context.Context, m *Module) (v Verdict, err error) {
	var found []binary.Diagnostic
	options := s.options
	if !options.Exact && m.Keyword == "assert_malformed" { // bytes that a proposal has given a meaning
		options.Features, options.Exact = wasm.DefaultFeatures, true
	}
	if f, failure := binary.Decode(m.Source); failure != nil {
		found = append(found, *failure)
	} else {
		v.Context, found, err = f.Check(ctx, options)
	}
	for _, d := range found {
		v.Diagnostics = append(v.Diagnostics, snapshot.NewDiagnostic(document.Range{Start: d.Offset}, d.Code, d.Where()+": "+d.Message))
	}
	return v, err
}

// Diagnostics returns the problems that the script does not expect, in the order of the text.
func (s *Script) Diagnostics(ctx context.Context) ([]snapshot.Diagnostic, error) {
	r, err := s.follow(ctx, len(s.text))
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(r.found, func(a, b snapshot.Diagnostic) int { return cmp.Compare(a.Start, b.Start) })
	return snapshot.Capped(r.found), nil
}

// follow goes through the commands that start before an offset.
func (s *Script) follow(ctx context.Context, end int) (*runner, error) {
	r, verdicts := &runner{instances: map[string]binding{}, definitions: map[string]binding{}}, make([]Verdict, len(s.Modules))
	if err := parallel.For(ctx, len(verdicts), func(_ *struct{}, n int) { verdicts[n], _ = s.Check(ctx, s.Modules[n]) }); err != nil {
		return r, err
	}
	for _, problem := range s.Problems {
		r.report(problem.Code, problem.At.Span, "%s", problem.Message)
	}
	for n := 0; n < len(s.Commands) && int(s.Commands[n].At.Start) < end; n++ {
		switch c := &s.Commands[n]; {
		case c.Module != nil:
			r.module(c, verdicts[0])
			verdicts = verdicts[1:]
		case c.Action != nil:
			r.action(c)
		case c.Keyword == "register":
			r.find(r.instances, c.Of, c.At)
		default:
			r.instantiate(c)
		}
	}
	return r, nil
}

// runner follows the commands in order. The name "" is that of the latest module.
type runner struct {
	instances, definitions map[string]binding
	found                  []snapshot.Diagnostic
	links                  []Link
}

// binding is the module that a name stands for, and where it was given that name.
type binding struct {
	Verdict
	module   *syntax.ScriptModule
	declared wasm.Span
}

func (r *runner) report(code diag.Code, at wasm.Span, format string, args ...any) {
	r.found = append(r.found, snapshot.NewDiagnostic(rangeOf(at), code, fmt.Sprintf(format, args...)))
}

func (r *runner) module(c *syntax.Command, v Verdict) {
	expected := c.Expects()
	if expected == "" {
		if r.found = append(r.found, v.Diagnostics...); c.Keyword != "" {
			return
		}
		r.link(c.Module.Named, c.Module.At)
		for _, name := range []string{"", c.Module.Name} {
			if r.definitions[name] = (binding{v, c.Module, c.Module.At}); c.Module.Definition.Empty() {
				r.instances[name] = r.definitions[name]
			}
		}
		return
	}
	rejected := false
	for _, d := range v.Diagnostics {
		if rejected = rejected || d.Severity == diag.Error || d.Code == diag.Dialect; c.Reports(d.Code) {
			r.found = append(r.found, d)
		}
	}
	if !rejected {
		r.report(diag.AssertionFails, c.At, "this module should be %s, but it is valid", expected)
	}
}

func (r *runner) instantiate(c *syntax.Command) {
	if _, defined := r.definitions[c.Instance.Name]; c.Of.Name == "" && defined {
		c = &syntax.Command{Keyword: c.Keyword, Of: c.Instance}
	}
	r.link(c.Instance, c.Instance.At)
	if b := r.find(r.definitions, c.Of, c.At); c.Keyword == "" {
		b.declared = c.Instance.At
		r.instances[""], r.instances[c.Instance.Name] = b, b
	}
}

// find returns a module that a command names. It has no context if there is none.
func (r *runner) find(modules map[string]binding, name syntax.Named, command wasm.Span) binding {
	switch b, known := modules[name.Name]; {
	case known:
		r.link(name, b.declared)
		return b
	case name.Name == "":
		r.report(diag.UndefinedName, command, "no module comes before this command")
	default:
		r.report(diag.UndefinedName, name.At, "no module before this command has that name")
	}
	return binding{}
}
