// Package generate makes random, valid, runnable GC modules for property tests.
//
// A module imports "host" "log", which takes an i32, and exports functions "runN" with no
// parameters. What they log shows the types and contents of the objects they make.
package generate

import (
	"math/rand/v2"
	"strconv"

	"wattle/analysis/spell"
	"wattle/analysis/types"
	"wattle/analysis/wasm"
)

// trait is a kind of thing that a program may hold. Each has only some, since one that had all would leave a pass nothing to change.
type trait uint

const (
	casts       trait = 1 << iota
	legacy            // try, and otherwise try_table
	deep              // hierarchies
	effects           // in operands
	calls             // direct, indirect and by reference
	storage           // tables, memories, segments and a start function
	tails             // that repeat
	jumps             // and the dead code after them
	crossings         // of references, to and from a peer
	spares            // types that code avoids
	numbers           // in most fields
	solid             // values, so that one null matters
	descriptors       // and exact types
	allTraits   = descriptors<<1 - 1
)

type generator struct {
	*rand.Rand
	*printer
	traits   trait
	module   *wasm.Module
	store    *types.Store
	names    spell.Names
	globals  []global
	callees  []function  // that ref.func may name; they call nothing that could call them
	callable []function  // from the function that is being written
	imports  []function  // from the peer
	boundary []wasm.Type // of the peer's functions
	payload  wasm.Type   // of the tag $carry
	element  wasm.Type   // of the table $shelf and the segment $stock
	suspect  wasm.Type   // the one target of casts in a program that has few
	labels   int
	constant bool
	hosted   bool // it imports a coin and an object
	// V8 evaluates a passive segment when it is used, where the standard does at instantiation. So a segment must not trap.
	inSegment bool
	scope
}

// Program is a module that also imports, from "host", a function "coin" that gives 0 or 1, and an externref "object".
type Program struct {
	Text     string
	Comments int // "noteN", counted from 1
	Options  wasm.Options
	// Peer is a module whose functions "visitN" cast, read, call and write what they are given, and may
	// give back something else. Text imports each from "peer", or exports a global, table or function of that name and type.
	Peer string
}

// Module returns a small module for a seed, and how many comments "noteN" it has, counted from 1.
func Module(seed uint64) (text string, comments int) {
	g := newGenerator(seed)
	g.traits = casts | legacy
	return g.write(g.writeItems), g.comments
}

const journeys = 4 // in each program

// NewProgram returns the program for a seed.
func NewProgram(seed uint64, withDescriptors bool) Program {
	g := newGenerator(seed)
	g.hosted = true
	p := Program{Options: wasm.Options{Profile: wasm.Standard}}
	if g.traits = trait(g.Uint()) & allTraits; !withDescriptors {
		g.traits &^= descriptors
	}
	if g.has(descriptors) {
		p.Options.Features = wasm.CustomDescriptors | wasm.ExactTypes
	}
	p.Text = g.write(func() {
		g.writeItems()
		for n := range journeys {
			g.writeJourney(n)
		}
		if g.oneIn(25) { // which nothing reads, and which traps at instantiation
			g.field("table $tiny 0 funcref")
			g.field("elem (table $tiny) (i32.const 1) func")
		}
	})
	p.Comments, p.Peer = g.comments, g.write(g.writePeer)
	return p
}

func newGenerator(seed uint64) *generator {
	g := &generator{module: new(wasm.Module), Rand: rand.New(rand.NewPCG(seed, 0))}
	g.names = spell.TypesOf(g.module)
	return g
}

func (g *generator) write(items func()) string {
	g.printer = newPrinter(g.Rand)
	if g.store == nil {
		g.defineTypes()
	}
	g.WriteString("(module")
	g.writeTypes()
	items()
	g.WriteString(")" + g.newline)
	return g.String()
}

func (g *generator) has(oneOf trait) bool { return g.traits&oneOf != 0 }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) pick[T any](list []T) T { return list[g.IntN(len(list))] }

// menu holds the ways to make a piece of code.
type menu []func() node

func (m *menu) add(weight int, possible bool, way func() node) {
	for range weight * oneIf(possible) {
		*m = append(*m, way)
	}
}

func number(n int) node { return op("i32.const " + strconv.Itoa(n)) }
