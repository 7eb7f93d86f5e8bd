package syntax

import (
	"slices"
	"strings"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

// Script is a parsed .wast file. Its modules are only located.
type Script struct {
	Commands   []Command
	Directives []wasm.Span
	Problems   diag.List
}

// Command is a command of a script. It has a module, an action, or an instance.
type Command struct {
	Keyword string // of the assertion around them, if there is one
	At      wasm.Span
	Module  *ScriptModule
	Action  *Action
	Message string     // that an assertion expects
	Results []Constant // of assert_return
	// Instance and Of are the names in (module instance ...). Of is also the module that is registered.
	Instance, Of Named
}

// Expects returns "invalid" or "malformed" if the command asserts that of its module, and otherwise "".
func (c *Command) Expects() string {
	if verdict, _ := strings.CutSuffix(strings.TrimPrefix(c.Keyword, "assert_"), "_custom"); verdict == "invalid" || verdict == "malformed" {
		return verdict
	}
	return ""
}

// Reports tells whether a problem in the command's module is one in the script. A module that is
// to be invalid must still be well-formed, or its assertion tests nothing.
func (c *Command) Reports(code diag.Code) bool {
	return c.Expects() == "" || c.Keyword == "assert_invalid" && code.Malformed()
}

// Named is an identifier, which may be left out.
type Named struct {
	Name string
	At   wasm.Span
}

// ScriptModule is a module in a script.
type ScriptModule struct {
	Named
	Form       string    // "binary", "quote", or "" for text
	Span       wasm.Span // of the whole text, or else of the strings
	Definition wasm.Span // of that keyword, if the module is not instantiated
}

// Action calls a function, or reads a global.
type Action struct {
	Invokes   bool
	Module    Named
	Export    Named
	Arguments []Constant
}

// Constant is an argument, or a pattern for a result. Its type is wasm.Bottom if it fits any.
type Constant struct {
	Type wasm.Type
	At   wasm.Span
}

// Strings returns the bytes of the strings in a span of text, and where in them each string starts.
func Strings(text string, within wasm.Span, separator string) (bytes string, locate func(offset int) wasm.Span) {
	var out strings.Builder
	var starts []int
	spans := []wasm.Span{within}
	for token := range Tokens(text, within) {
		starts, spans = append(starts, out.Len()), append(spans, token.Span())
		unquoteInto(&out, token.Word(text))
		out.WriteString(separator)
	}
	return out.String(), func(offset int) wasm.Span {
		n, _ := slices.BinarySearch(starts, offset+1)
		return spans[n]
	}
}

// IsScript reports whether text starts as a script does, not as the fields of one module.
func IsScript(text string) bool {
	first := newLexer(text, 0)
	return first.tok.Kind != Open || kindOf(first.word()) <= ModuleKind
}

var assertions = []string{
	"assert_return", "assert_trap", "assert_exhaustion", "assert_exception", "assert_suspension", "assert_unlinkable", "assert_uninstantiable",
	"assert_invalid", "assert_malformed", "assert_invalid_custom", "assert_malformed_custom",
}

var commandKeywords = append([]string{"module", "register", "invoke", "get", "thread", "wait"}, assertions...)

// maxModules bounds the memory for a script, in which the smallest module takes some kilobytes.
const maxModules = 100_000

// ParseScript always returns a result. A mistake stays inside its command.
func ParseScript(text string) *Script {
	var p scriptParser
	for p.reset(text); p.tok.Kind != EOF; {
		start := p.tok.Start
		if p.attempt(p.command) {
			continue
		}
		margin, _ := Indentation(text, start)
		for p.tok.Kind != EOF && (p.tok.Start == start || !p.resumes(margin)) {
			p.next()
		}
	}
	if p.modules > maxModules {
		p.commands, p.f.Problems = nil, nil
		p.report(diag.TooLarge, wasm.Span{}, "a script can hold at most %d modules", maxModules)
	}
	return &Script{p.commands, p.between.directives, p.f.Problems}
}

type scriptParser struct {
	Parser
	commands []Command
	threads  int // that are open
	modules  int
}

func (p *scriptParser) atCommand() bool {
	return p.tok.Kind == Open && slices.Contains(commandKeywords, p.word())
}

// resumes reports whether a command starts here, rather than a part of a broken one with some indentation.
func (p *scriptParser) resumes(margin int) bool {
	if !p.atCommand() {
		return false
	}
	width, first := Indentation(p.text, p.tok.Start)
	return first && width <= margin || !p.atOpen("module") && !p.atOpen("invoke") && !p.atOpen("get")
}

// atCutOff reports whether this is part of a module that a parenthesis too many has ended.
func (p *scriptParser) atCutOff() bool {
	if p.tok.Kind == Close {
		return p.threads == 0
	}
	_, isInstr := wasm.Lookup(p.word())
	return isInstr || p.tok.Kind == Open && kindOf(p.word()) > ModuleKind
}

func (p *scriptParser) named() (n Named) {
	n.Name, n.At = p.optionalName()
	return n
}

func (p *scriptParser) command() {
	c := Command{At: p.tok.Span()}
	switch keyword := p.word(); {
	case p.tok.Kind == Close && p.threads > 0:
		p.threads--
		p.next()
		return
	case !p.atCommand():
		if meant := diag.Nearest(keyword, slices.Values(commandKeywords)); p.tok.Kind == Open && meant != "" {
			p.fail(diag.UnexpectedToken, p.tok.Span(), "unknown command `%s`; did you mean `%s`?", keyword, meant)
		}
		p.expected("a command, such as `(module` or `(assert_return`")
	case p.open("thread"):
		if p.named(); p.atOpen("shared") {
			p.skipGroup()
		}
		p.threads++
		return
	case keyword == "wait":
		p.skipGroup()
		return
	case p.open("register"):
		p.externalName()
		c.Keyword, c.Of = keyword, p.named()
		p.close()
	case slices.Contains(assertions, keyword):
		p.assertion(&c)
	default:
		p.subject(&c)
	}
	p.commands = append(p.commands, c)
}

func (p *scriptParser) assertion(c *Command) {
	c.Keyword = p.word()
	p.next()
	if closed := p.subject(c); !closed {
		return // the module reports that
	}
	for c.Keyword == "assert_return" && p.tok.Kind == Open && !p.atCommand() {
		c.Results = append(c.Results, p.constant(true))
	}
	if c.Keyword != "assert_return" && c.Keyword != "assert_exception" {
		if p.tok.Kind != String {
			p.commands = append(p.commands, *c)
			p.expected("the message of the failure, in quotes")
		}
		c.Message = Unquote(p.word())
		p.next()
	}
	p.close()
}

// subject reads a module or an action, and reports whether that is closed.
func (p *scriptParser) subject(c *Command) bool {
	if p.atOpen("module") {
		return p.module(c)
	}
	c.Action = &Action{Invokes: p.open("invoke")}
	if !c.Action.Invokes && !p.open("get") {
		p.expected("`(module`, `(invoke` or `(get`")
	}
	c.Action.Module, c.Action.Export.At = p.named(), p.tok.Span()
	c.Action.Export.Name = p.externalName()
	for c.Action.Invokes && p.tok.Kind == Open && !p.atCommand() {
		c.Action.Arguments = append(c.Action.Arguments, p.constant(false))
	}
	p.close()
	return true
}

func (p *scriptParser) module(c *Command) (closed bool) {
	opener := p.tok
	if p.next(); p.keyword("instance") {
		c.Instance, c.Of = p.named(), p.named()
		p.close()
		return true
	}
	m := &ScriptModule{}
	p.modules++
	if at := p.tok.Span(); p.keyword("definition") {
		m.Definition = at
	}
	m.Named = p.named()
	if form := p.word(); p.keyword("binary") || p.keyword("quote") {
		start := p.tok.Start
		p.strings()
		m.Form, m.Span = form, span(start, p.tok.End-1)
		p.next()
		c.Module = m
		return true
	}
	depth := 1
	for ; (depth > 0 || c.Keyword == "" && p.atCutOff()) && p.tok.Kind != EOF && !p.atCommand(); p.next() {
		depth = max(depth+p.tok.Nesting(), 0)
	}
	m.Span, c.Module = span(opener.Start, p.prevEnd), m
	return depth == 0
}

func (p *scriptParser) skipGroup() {
	for depth := 0; ; {
		if p.tok.Kind == EOF {
			p.expected("`)`")
		}
		depth += p.tok.Nesting()
		if p.next(); depth == 0 {
			return
		}
	}
}

var hostReferences = map[string]wasm.Type{
	"ref.extern": wasm.Extern, "ref.host": wasm.Any, "ref.func": wasm.Func, "ref.any": wasm.Any, "ref.eq": wasm.Eq, "ref.i31": wasm.I31,
	"ref.struct": wasm.Struct, "ref.array": wasm.Array, "ref.exn": wasm.Exn, "ref.i31_shared": wasm.I31.WithShared(true),
	"ref.null": wasm.Bottom, "ref": wasm.Bottom, "either": wasm.Bottom,
}

func (p *scriptParser) constant(isPattern bool) Constant {
	start, keyword := p.tok.Start, p.word()
	t, isReference := hostReferences[keyword]
	op, _ := wasm.Lookup(keyword)
	switch ahead := p.lexer; {
	case isReference:
		if ahead.next(); keyword == "ref.null" && ahead.tok.Kind == Word && heapTypes.Of(ahead.word()) != wasm.Void {
			t = heapTypes.Of(ahead.word()).OrNull()
		}
		p.skipGroup()
	case !strings.HasSuffix(keyword, ".const") || op == 0:
		p.expected("a constant, such as `(i32.const 1)`")
	default:
		t, p.anyNaN = op.Info().Results[0], isPattern
		p.instruction(op, new(wasm.Instr))
		p.close()
	}
	return Constant{t, span(start, p.prevEnd)}
}
