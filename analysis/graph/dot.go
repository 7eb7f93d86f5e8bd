package graph

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// write leaves out the nodes with no code, and those exits and choices of a handler that nothing leads to.
func write(title string, nodes []*node) string {
	skipsTo := map[*node]*node{}
	for _, n := range slices.Backward(nodes) {
		if len(n.lines) == 0 && len(n.edges) > 0 {
			if skipsTo[n] = n.edges[0].to; skipsTo[n.edges[0].to] != nil {
				skipsTo[n] = skipsTo[n.edges[0].to]
			}
		}
	}
	shown := slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return n != nodes[0] && (n.fixed || len(n.lines) == 0) })
	numbers := map[*node]int{}
	for number, n := range shown {
		numbers[n] = number
	}
	var out, edges strings.Builder
	fmt.Fprintf(&out, "digraph \"%s\" {\n  node [shape=box fontname=monospace]\n", escape(title))
	for number := 0; number < len(shown); number++ {
		if n := shown[number]; n.fixed {
			fmt.Fprintf(&out, "  n%d [shape=oval label=\"%s\"]\n", number, n.lines[0])
		} else {
			fmt.Fprintf(&out, "  n%d [label=\"%s\\l\"]\n", number, strings.ReplaceAll(escape(strings.Join(n.lines, "\n")), "\n", `\l`))
		}
		for _, e := range shown[number].edges {
			if skipsTo[e.to] != nil {
				e.to = skipsTo[e.to]
			}
			if _, known := numbers[e.to]; !known {
				numbers[e.to], shown = len(shown), append(shown, e.to)
			}
			fmt.Fprintf(&edges, "  n%d -> n%d%s\n", number, numbers[e.to], e.attributes())
		}
	}
	return out.String() + edges.String() + "}\n"
}

func (e edge) attributes() string {
	var list []string
	if e.label != "" {
		list = append(list, `label="`+escape(e.label)+`"`)
	}
	if e.thrown {
		list = append(list, "style=dashed")
	}
	if list == nil {
		return ""
	}
	return " [" + strings.Join(list, " ") + "]"
}

// Graphviz reads entities and backslashes even inside quotes.
var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func escape(text string) string {
	return escaper.Replace(strings.Map(func(r rune) rune {
		if r != '\n' && !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text))
}
