package generate

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// node is an instruction with its operands, or with no head only those. A block has arms, whose heads are their keywords.
type node struct {
	head        string
	label, tail string // of a block
	operands    []node
	arms        []node
}

func op(head string, operands ...node) node { return node{head: head, operands: operands} }

func arm(keyword string, code ...node) node { return node{head: keyword, operands: code} }

func block(label, results string, code ...node) node {
	return node{head: "block", label: label, tail: results, arms: []node{arm("", code...)}}
}

func when(condition node, code ...node) node {
	return node{head: "if", operands: []node{condition}, arms: []node{arm("then", code...)}}
}

func choice(results string, condition node, then, otherwise []node) node {
	return node{head: "if", tail: results, operands: []node{condition}, arms: []node{arm("then", then...), arm("else", otherwise...)}}
}

// printer writes code flat or folded, by name or by index, with numbered comments that a test can look for.
type printer struct {
	strings.Builder
	random           *rand.Rand
	comments         int
	oneLine, numeric bool
	newline          string
	spaces           map[string][]string // the names that have been declared
	open             []string            // the labels around the code
}

func newPrinter(r *rand.Rand) *printer {
	return &printer{random: r, oneLine: r.IntN(8) == 0, numeric: r.IntN(3) == 0, newline: []string{"\n", "\n", "\r\n"}[r.IntN(3)], spaces: map[string][]string{}}
}

// declare gives a name the next index of a space.
func (p *printer) declare(space, name string) string {
	p.spaces[space] = append(p.spaces[space], name)
	return name
}

func (p *printer) declared(name string) bool { return p.index(name) != name }

func (p *printer) index(name string) string {
	for n, label := range slices.Backward(p.open) {
		if label == name {
			return strconv.Itoa(len(p.open) - 1 - n)
		}
	}
	for _, names := range p.spaces {
		if n := slices.Index(names, name); n >= 0 {
			return strconv.Itoa(n)
		}
	}
	return name
}

var identifier = regexp.MustCompile(`\$\w+`)

// spelled returns text with the names in it as the module writes them.
func (p *printer) spelled(text string) string {
	if p.numeric {
		return identifier.ReplaceAllStringFunc(text, p.index)
	}
	return text
}

func (p *printer) line(depth int, text string) {
	switch p.random.IntN(14) {
	case 0:
		p.comments++
		fmt.Fprintf(p, " (; note%d ;)", p.comments)
	case 1:
		p.comments++
		fmt.Fprintf(p, " ;; note%d %s", p.comments, p.newline[:len(p.newline)*oneIf(p.oneLine)])
	}
	if p.oneLine {
		p.WriteString(" " + text)
	} else {
		p.WriteString(p.newline + strings.Repeat("  ", depth) + text)
	}
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (p *printer) code(depth int, folded bool, code ...node) {
	for _, n := range code {
		switch {
		case n.head == "":
			p.code(depth, folded, n.operands...)
		case folded:
			p.folded(depth, n)
		default:
			p.flat(depth, n)
		}
	}
}

func (p *printer) opening(n node) string {
	if n.label == "" || p.numeric {
		return p.spelled(n.head + n.tail)
	}
	return n.head + " " + n.label + n.tail
}

func (p *printer) inside(n node, write func()) {
	p.open = append(p.open, n.label)
	write()
	p.open = p.open[:len(p.open)-1]
}

func (n node) delegates() bool { return strings.HasPrefix(n.head, "delegate") }

func (p *printer) folded(depth int, n node) {
	p.line(depth, "("+p.opening(n))
	p.code(depth+1, true, n.operands...)
	for _, a := range n.arms {
		if a.delegates() {
			p.folded(depth+1, a)
		} else {
			p.inside(n, func() { p.code(depth+1, true, a) })
		}
	}
	p.WriteString(")")
}

func (p *printer) flat(depth int, n node) {
	p.code(depth, false, n.operands...)
	p.line(depth, p.opening(n))
	for i, a := range n.arms {
		if i > 0 {
			p.line(depth, p.spelled(a.head))
		}
		p.inside(n, func() { p.code(depth+1, false, a.operands...) })
	}
	if n.arms != nil && !n.arms[len(n.arms)-1].delegates() {
		p.line(depth, "end")
	}
}
