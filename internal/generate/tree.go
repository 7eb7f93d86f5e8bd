package generate

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// node is an instruction with its operands. A block has arms, whose heads are their keywords.
type node struct {
	head     string
	operands []node
	arms     []node
}

func op(head string, operands ...node) node { return node{head: head, operands: operands} }

func arm(keyword string, code ...node) node { return node{head: keyword, operands: code} }

// printer writes code flat or folded, with numbered comments that a test can look for.
type printer struct {
	strings.Builder
	*rand.Rand
	comments int
	oneLine  bool
	newline  string
}

func (p *printer) line(depth int, text string) {
	switch p.IntN(14) {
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
		if folded {
			p.folded(depth, n)
		} else {
			p.flat(depth, n)
		}
	}
}

func (p *printer) folded(depth int, n node) {
	p.line(depth, "("+n.head)
	p.code(depth+1, true, n.operands...)
	for _, a := range n.arms {
		if a.head == "" {
			p.code(depth+1, true, a.operands...)
		} else {
			p.folded(depth+1, a)
		}
	}
	p.WriteString(")")
}

func (p *printer) flat(depth int, n node) {
	p.code(depth, false, n.operands...)
	p.line(depth, n.head)
	for i, a := range n.arms {
		if i > 0 {
			p.line(depth, a.head)
		}
		p.code(depth+1, false, a.operands...)
	}
	if n.arms != nil {
		p.line(depth, "end")
	}
}
