package lsp_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"wattle/internal/editor"
	"wattle/internal/fixture"
)

const rich = `{
	"experimental": {"showReferences": true},
	"textDocument": {
		"diagnostic": {},
		"hover": {"contentFormat": ["markdown"]},
		"completion": {"completionItem": {"snippetSupport": true}},
		"signatureHelp": {"signatureInformation": {"parameterInformation": {"labelOffsetSupport": true}}},
		"rename": {"prepareSupport": true},
		"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}}}`

// probe sends requests about a document, and spells the replies.
type probe struct {
	*editor.Document
	at       editor.Position
	argument string
}

func (p probe) ask(method string, more object, result any) {
	params := object{"textDocument": p.ID(), "position": p.at}
	maps.Copy(params, more)
	p.Call("textDocument/"+method, params, result)
}

func (p probe) whole() editor.Range { return editor.Range{End: p.Position(len(p.Text))} }

func (p probe) text(r editor.Range) string { return p.Text[p.Offset(r.Start):p.Offset(r.End)] }

type mark struct {
	editor.Range
	note string
}

// marked returns the lines that have marks, with each in guillemets.
func (p probe) marked(marks []mark) string {
	slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(p.Offset(a.Start), p.Offset(b.Start)) })
	text := p.Text
	for _, m := range slices.Backward(marks) {
		text = text[:p.Offset(m.Start)] + "«" + p.text(m.Range) + m.note + "»" + text[p.Offset(m.End):]
	}
	var out strings.Builder
	for n, line := range strings.Split(text, "\n") {
		if strings.Contains(line, "«") {
			fmt.Fprintf(&out, "%d: %s\n", n+1, strings.TrimSpace(line))
		}
	}
	return out.String()
}

func locations(method string) func(probe) string {
	return func(p probe) string {
		var found []struct {
			Range editor.Range
			Kind  int
		}
		p.ask(method, object{"context": object{"includeDeclaration": p.argument != "uses"}}, &found)
		var marks []mark
		for _, f := range found {
			marks = append(marks, mark{f.Range, [...]string{2: ":read", 3: ":write"}[f.Kind]})
		}
		return p.marked(marks)
	}
}

type symbolReply struct {
	Name, Detail, ContainerName string
	Kind                        int
	Children                    []symbolReply
}

func spellSymbols(symbols []symbolReply, indent string) (text string) {
	for _, s := range symbols {
		text += strings.TrimRight(fmt.Sprintf("%s%s [%d] %s%s", indent, s.Name, s.Kind, s.Detail, s.ContainerName), " ") + "\n" + spellSymbols(s.Children, indent+"  ")
	}
	return text
}

func hierarchy(prepare string, directions ...string) func(probe) string {
	return func(p probe) (text string) {
		var items []json.RawMessage
		p.ask(prepare, nil, &items)
		for n := 0; len(items) > 0 && n < len(directions); n++ {
			var related []struct {
				Name       string
				From, To   symbolReply
				FromRanges []editor.Range
			}
			p.Call(directions[n], object{"item": items[0]}, &related)
			for _, r := range related {
				text += directions[n] + " " + r.Name + r.From.Name + r.To.Name
				for _, site := range r.FromRanges {
					text += fmt.Sprintf(", line %d", site.Start.Line+1)
				}
				text += "\n"
			}
		}
		return text
	}
}

type completions struct {
	IsIncomplete bool
	Items        []struct {
		Label, Detail string
		TextEdit      editor.TextEdit
	}
}

func spellTokens(p probe, data []int) string {
	types := strings.Fields("variable parameter function type property label event namespace")
	var marks []mark
	var at editor.Position
	for token := range slices.Chunk(data, 5) {
		if at.Line += token[0]; token[0] > 0 {
			at.Character = 0
		}
		at.Character += token[1]
		note := ":" + types[token[3]]
		for bit, modifier := range []string{"declaration", "readonly", "modification", "imported"} {
			if token[4]>>bit&1 != 0 {
				note += "," + modifier
			}
		}
		marks = append(marks, mark{editor.Range{Start: at, End: editor.Position{Line: at.Line, Character: at.Character + token[2]}}, note})
	}
	return p.marked(marks)
}

var probes = map[string]func(probe) string{
	"definition": locations("definition"), "declaration": locations("declaration"), "type": locations("typeDefinition"),
	"implementation": locations("implementation"), "references": locations("references"), "highlight": locations("documentHighlight"),
	"calls": hierarchy("prepareCallHierarchy", "callHierarchy/incomingCalls", "callHierarchy/outgoingCalls"),
	"types": hierarchy("prepareTypeHierarchy", "typeHierarchy/supertypes", "typeHierarchy/subtypes"),
	"hover": func(p probe) string { return strings.TrimPrefix(p.Hover(p.at)+"\n", "\n") },
	"rename": func(p probe) string {
		var edit *editor.WorkspaceEdit
		if err := p.Try("textDocument/rename", object{"textDocument": p.ID(), "position": p.at, "newName": p.argument}, &edit); err != nil {
			return err.Error() + "\n"
		}
		if edit == nil {
			return ""
		}
		before, changed := strings.Split(p.Text, "\n"), ""
		for n, line := range strings.Split(p.Applied(edit), "\n") {
			if line != before[n] {
				changed += fmt.Sprintf("%d: %s\n", n+1, strings.TrimSpace(line))
			}
		}
		return changed
	},
	"prepare": func(p probe) string {
		var reply *struct {
			Range       editor.Range
			Placeholder string
		}
		if p.ask("prepareRename", nil, &reply); reply == nil {
			return ""
		}
		return p.text(reply.Range) + " as " + reply.Placeholder + "\n"
	},
	"symbols": func(p probe) string {
		var symbols []symbolReply
		p.ask("documentSymbol", nil, &symbols)
		return spellSymbols(symbols, "")
	},
	"workspace": func(p probe) string {
		var symbols []symbolReply
		p.Call("workspace/symbol", object{"query": p.argument}, &symbols)
		return spellSymbols(symbols, "")
	},
	"folds": func(p probe) (text string) {
		var folds []struct {
			StartLine, EndLine int
			Kind               string
		}
		p.ask("foldingRange", nil, &folds)
		for _, f := range folds {
			text += strings.TrimSpace(fmt.Sprintf("%d-%d %s", f.StartLine+1, f.EndLine+1, f.Kind)) + "\n"
		}
		return text
	},
	"selection": func(p probe) (text string) {
		type selection struct {
			Range  editor.Range
			Parent *selection
		}
		var found []*selection
		p.ask("selectionRange", object{"positions": []editor.Position{p.at}}, &found)
		for s := found[0]; s != nil; s = s.Parent {
			text += strings.Join(strings.Fields(p.text(s.Range)), " ") + "\n"
		}
		return text
	},
	"complete": func(p probe) string {
		var list completions
		p.ask("completion", nil, &list)
		var labels []string
		for _, item := range list.Items[:min(len(list.Items), 16)] {
			labels = append(labels, item.Label)
		}
		if len(list.Items) > len(labels) {
			labels = append(labels, "…")
		}
		return strings.TrimPrefix(strings.Join(labels, " ")+"\n", "\n")
	},
	"accept": func(p probe) string {
		var list completions
		p.ask("completion", nil, &list)
		first := list.Items[0]
		return strings.TrimSpace(fmt.Sprintf("%q becomes %q %s", p.text(first.TextEdit.Range), first.TextEdit.NewText, first.Detail)) + "\n"
	},
	"signature": func(p probe) string {
		var help *struct {
			ActiveParameter int
			Signatures      []struct {
				Label      string
				Parameters []struct{ Label [2]int }
			}
		}
		if p.ask("signatureHelp", nil, &help); help == nil {
			return ""
		}
		sig := help.Signatures[0]
		if help.ActiveParameter < len(sig.Parameters) {
			at := sig.Parameters[help.ActiveParameter].Label
			sig.Label = sig.Label[:at[0]] + "«" + sig.Label[at[0]:at[1]] + "»" + sig.Label[at[1]:]
		}
		return sig.Label + "\n"
	},
	"tokens": func(p probe) string {
		var tokens struct{ Data []int }
		if p.argument == "line" {
			p.ask("semanticTokens/range", object{"range": editor.Range{Start: editor.Position{Line: p.at.Line}, End: editor.Position{Line: p.at.Line + 1}}}, &tokens)
		} else {
			p.ask("semanticTokens/full", nil, &tokens)
		}
		return spellTokens(p, tokens.Data)
	},
	"hints": func(p probe) string {
		var hints []struct {
			Position editor.Position
			Label    string
		}
		p.ask("inlayHint", object{"range": p.whole()}, &hints)
		var marks []mark
		for _, h := range hints {
			marks = append(marks, mark{editor.Range{Start: h.Position, End: h.Position}, h.Label})
		}
		return p.marked(marks)
	},
	"lenses": func(p probe) string {
		var lenses []json.RawMessage
		p.ask("codeLens", nil, &lenses)
		var marks []mark
		for _, pending := range lenses {
			var lens struct {
				Range   editor.Range
				Command struct{ Title, Command string }
			}
			if p.Call("codeLens/resolve", pending, &lens); lens.Command.Command == "wattle.showReferences" {
				marks = append(marks, mark{lens.Range, ": " + lens.Command.Title})
			}
		}
		return p.marked(marks)
	},
}

// TestLanguage sends the requests that a case's flags name, at each of its cursors.
func TestLanguage(t *testing.T) {
	fixture.Golden(t, "testdata/language/*.txtar", func(t *testing.T, c fixture.Case) string {
		text, cursors := fixture.Cursors(c.Text)
		name, capabilities := "file:///a.wat", rich
		if slices.Contains(c.Flags, "wast") {

			name = "file:///a.wast"
		}
		if slices.Contains(c.Flags, "plain") {
			capabilities = `{}`
		}
		d := editor.Connect(t).Initialize(capabilities).Open(name, text)
		if len(cursors) == 0 {
			cursors = []int{-1}
		}
		var out strings.Builder
		for _, cursor := range cursors {
			for _, flag := range c.Flags {
				request, argument, _ := strings.Cut(flag, "=")
				if probes[request] == nil {
					continue
				}
				fmt.Fprintf(&out, "## %s%s\n", flag, surroundings(text, cursor))
				out.WriteString(probes[request](probe{d, d.Position(max(cursor, 0)), argument}))
			}
		}
		return out.String()
	})
}

func surroundings(text string, cursor int) string {
	if cursor < 0 {
		return ""
	}
	before := text[strings.LastIndexByte(text[:cursor], '\n')+1 : cursor]
	after, _, _ := strings.Cut(text[cursor:], "\n")
	return " at " + strings.TrimSpace(strings.ToValidUTF8(before[max(len(before)-24, 0):]+"‸"+after[:min(len(after), 8)], ""))
}

func TestLongCompletionListsAreCut(t *testing.T) {
	var text strings.Builder
	for n := range 3000 {
		fmt.Fprintf(&text, "(func $pkg.f%04d)\n", n)
	}
	for word, want := range map[string]string{"$": "100 from $pkg.f0000", "$pkg.f29": "100 from $pkg.f2900", "$pkg.f123": "10 from $pkg.f1230", "$f2999": "1 from $pkg.f2999"} {
		d, list := open(t, rich, text.String()+"(func call "+word), completions{}
		probe{d, d.Position(len(d.Text)), ""}.ask("completion", nil, &list)
		if got := fmt.Sprintf("%d from %s", len(list.Items), list.Items[0].Label); got != want || !list.IsIncomplete {
			t.Errorf("%s: got %s, incomplete: %v; want %s", word, got, list.IsIncomplete, want)
		}
	}
}
