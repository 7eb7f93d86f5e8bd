package complete

import (
	"slices"
	"strings"

	"wattle/analysis/describe"
	"wattle/analysis/wasm"
)

// grammar is what may stand in a list, or after an instruction, besides indices and code.
type grammar struct {
	ordered string // lists that come in this order, before any code
	lists   string
	words   string
	types   typeClass
}

type typeClass uint8

const (
	noTypes typeClass = iota
	heapTypes
	refTypes
	valueTypes
	storageTypes
)

const (
	externals = "func table memory global tag"
	typeUse   = "type param result"
)

var grammars = map[string]grammar{
	"module":       {lists: "func type import export global memory table elem data tag start rec"},
	"rec":          {lists: "type"},
	"import":       {lists: externals},
	"export":       {lists: externals},
	"item":         {lists: externals},
	"type":         {lists: "struct array func sub cont"},
	"sub":          {lists: "struct array func cont descriptor describes", words: "final"},
	"struct":       {lists: "field"},
	"field":        {lists: "mut", types: storageTypes},
	"array":        {lists: "mut", types: storageTypes},
	"mut":          {types: storageTypes},
	"ref":          {lists: "exact shared", words: "null", types: heapTypes},
	"shared":       {types: heapTypes},
	"param":        {types: valueTypes},
	"result":       {types: valueTypes},
	"local":        {types: valueTypes},
	"tuple":        {types: valueTypes},
	"func":         {ordered: "export import " + typeUse + " local"},
	"type func":    {ordered: "param result"},
	"sub func":     {ordered: "param result"},
	"import func":  {ordered: typeUse},
	"tag":          {ordered: "export import type param"},
	"global":       {ordered: "export import mut", types: valueTypes},
	"table":        {ordered: "export import elem", types: refTypes},
	"memory":       {ordered: "export import data", words: "i64 shared"},
	"elem":         {ordered: "table offset item", words: "func declare", types: refTypes},
	"data":         {ordered: "memory offset"},
	"import table": {types: refTypes},
}

var formGrammars = map[wasm.Form]grammar{
	wasm.BlockForm:      {ordered: typeUse},
	wasm.IndirectForm:   {ordered: typeUse},
	wasm.TryTableForm:   {ordered: typeUse, lists: strings.Join(wasm.CatchKeywords, " ")},
	wasm.ResumeForm:     {lists: "on"},
	wasm.SelectForm:     {lists: "result"},
	wasm.MemoryForm:     {words: "offset= align="},
	wasm.V128Form:       {words: "i8x16 i16x8 i32x4 i64x2 f32x4 f64x2"},
	wasm.HeapForm:       {types: heapTypes},
	wasm.RefForm:        {types: refTypes},
	wasm.BranchCastForm: {types: refTypes},
	wasm.PopForm:        {types: valueTypes},
}

var arms = map[string]string{"if": "then else", "try": "do catch catch_all delegate"}

// fieldSnippets are for the keywords of module fields, and listSnippets for the same or other words elsewhere.
var (
	fieldSnippets = map[string]string{
		"module": "module\n\t$0",
		"func":   "func \\$${1:name}${2: (param \\$x i32)}${3: (result i32)}\n\t$0",
		"type":   "type \\$${1:name} (${2:struct}$0)",
		"import": `import "${1:env}" "${2:name}" (${3:func} \$${2:name}$0)`,
		"export": `export "${1:name}" (${2:func} $0)`,
		"global": `global \$${1:name} (mut ${2:i32}) (${2:i32}.const ${0:0})`,
		"memory": `memory \$${1:name} ${0:1}`,
		"table":  `table \$${1:name} ${2:1} ${0:funcref}`,
		"elem":   `elem (i32.const ${1:0}) func $0`,
		"data":   `data (i32.const ${1:0}) "$0"`,
		"tag":    `tag \$${1:name} (param ${0:i32})`,
		"rec":    "rec\n\t$0",
	}
	listSnippets = map[string]string{
		"param":  `param \$${1:name} ${0:i32}`,
		"local":  `local \$${1:name} ${0:i32}`,
		"field":  `field \$${1:name} ${0:i32}`,
		"result": `result ${0:i32}`,
		"export": `export "$0"`,
	}
)

// proposalWords are offered only where their proposal is in use.
var proposalWords = map[string]wasm.Features{
	"cont": wasm.StackSwitching, "descriptor": wasm.CustomDescriptors, "describes": wasm.CustomDescriptors, "exact": wasm.ExactTypes, "shared": wasm.SharedEverything,
}

func (c *completer) grammar() grammar {
	top := c.top()
	if op, isInstr := wasm.Lookup(top.head); isInstr {
		return formGrammars[op.Info().Form]
	}
	if g, special := grammars[c.parent()+" "+top.head]; special {
		return g
	}
	switch inField := len(c.lists) > 1 && c.parent() != "module" && c.parent() != "rec"; {
	case c.parent() == "export", inField && slices.Contains([]string{"type", "import", "export"}, top.head), top.head == "item" && c.parent() != "import":
		return grammar{} // these are clauses that hold an index, a name or code
	}
	return grammars[top.head]
}

func (c *completer) keywords() {
	g, top, snippets := c.grammar(), c.top(), listSnippets
	lists := strings.Fields(g.ordered)
	if n := slices.Index(lists, top.clause); top.clause == "type" {
		lists = lists[n+1:]
	} else if n > 0 {
		lists = lists[n:]
	}
	if top.keyword == "module" || top.keyword == "rec" {
		if snippets = fieldSnippets; c.Index == 0 && len(c.lists) == 1 && c.previous.End == 0 {
			lists = []string{"module"}
		}
	}
	if lists = append(lists, strings.Fields(g.lists+" "+arms[top.keyword])...); g.types >= refTypes {
		lists = append(lists, "ref")
	}
	if !c.afterParen {
		c.words(g)
	}
	for _, keyword := range lists {
		if c.allows(proposalWords[keyword]) {
			snippet, special := snippets[keyword]
			if !special {
				snippet = keyword + " $0"
			}
			item := Item{Label: keyword, Doc: describe.Keyword(keyword), Snippet: snippet}
			if g.types != noTypes {
				item.rank = mayFit // after the types that are one word
			}
			c.addList(item)
		}
	}
}

func (c *completer) allows(features wasm.Features) bool {
	return features&^c.Snapshot.Context().Allowed == 0
}

func (c *completer) words(g grammar) {
	words := strings.Fields(g.words)
	for _, builtin := range wasm.Builtins {
		switch t := builtin.Type; {
		case !c.allows(builtin.Feature):
		case t.IsRef() && g.types == heapTypes, !t.IsRef() && (g.types == storageTypes || g.types == valueTypes && !t.IsPacked()):
			words = append(words, builtin.Name)
		case builtin.Shorthand != "" && g.types >= refTypes:
			words = append(words, builtin.Shorthand)
		}
	}
	for _, word := range words {
		item := Item{Label: word, Doc: describe.Keyword(word), rank: mayFit}
		if c.word != "" && strings.HasSuffix(word, "=") {
			item.rank = fits // before the instructions that only have a part that starts so
		}
		if word != c.previous.Word(c.before) || g.types > heapTypes {
			c.add(item)
		}
	}
}
