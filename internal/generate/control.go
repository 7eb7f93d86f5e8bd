package generate

import (
	"fmt"
	"slices"

	"wattle/analysis/spell"
	"wattle/analysis/wasm"
)

// scope is what code may name where it stands.
type scope struct {
	result   wasm.Type
	locals   []wasm.Type // the last cannot be null
	assigned bool        // whether that one has been set
	targets  []target
	nesting  int // how much deeper control may go
}

type target struct {
	label   string
	takes   wasm.Type
	catches bool
}

func (g *generator) label() string {
	g.labels++
	return fmt.Sprint("$l", g.labels)
}

func (g *generator) results(types ...wasm.Type) string {
	if types[0] == wasm.Void {
		return ""
	}
	return " " + spell.Clause("result", g.names.Words(types))
}

// values returns code for a value of a type, or none for Void.
func (g *generator) values(t wasm.Type) []node {
	if t == wasm.Void {
		return nil
	}
	return []node{g.value(t, 2)}
}

func (g *generator) assign() node {
	last := len(g.locals) - 1
	set := op(fmt.Sprint("local.set ", last), g.value(g.locals[last], 2))
	g.assigned = true
	return set
}

// within returns code for the inside of some more blocks.
func (g *generator) within(code func() []node, targets ...target) []node {
	defer func(outer scope) { g.scope = outer }(g.scope)
	g.targets = slices.Concat(g.targets, targets)
	return code()
}

// sequence returns some statements, and then a value.
func (g *generator) sequence(statements int, t wasm.Type) (code []node) {
	for range statements {
		var m menu
		m.add(4, true, g.action)
		m.add(1, g.has(tails|jumps), g.assign)
		m.add(2, g.has(tails|jumps), g.effect)
		m.add(4, g.has(tails|jumps) && g.nesting > 0, func() node { return g.control(wasm.Void) })
		m.add(2, g.has(tails|jumps) && len(g.targets) > 0, func() node { return when(coin, g.jump()) })
		m.add(2, g.has(jumps) && len(g.targets) > 0, g.jump)
		code = append(code, g.pick(m)())
	}
	return append(code, g.values(t)...)
}

func (g *generator) mayThrow() node {
	if g.oneIn(3) {
		return when(coin, op("throw $oops"))
	}
	return log(number(-1)) // on which the host may throw
}

// jump returns an instruction that never falls through.
func (g *generator) jump() node {
	defer func(nesting int) { g.nesting = nesting }(g.nesting)
	g.nesting = 0
	m := g.exits()
	for _, to := range g.targets {
		m.add(3, true, func() node { return op("br "+to.label, g.values(to.takes)...) })
		m.add(4, to.catches, func() node { return op("rethrow " + to.label) })
		if other := g.pick(g.targets); other.takes == to.takes {
			m.add(1, true, func() node { return op("br_table "+to.label+" "+other.label, append(g.values(to.takes), coin)...) })
		}
	}
	return g.pick(m)()
}

// exits are the ways to leave a function.
func (g *generator) exits() (m menu) {
	m.add(3, true, func() node { return op("return", g.values(g.result)...) })
	m.add(1, true, func() node { return op("unreachable") })
	m.add(1, true, func() node { return op("throw $oops") })
	m.add(1, true, func() node { return op("throw $carry", g.value(g.payload, 1)) })
	m.add(1, g.result == wasm.Void, func() node { return op("return_call $log", number(-1)) })
	for _, f := range g.callable {
		m.add(1, f.result() == g.result && g.oneIn(2), func() node { return g.call("return_", f, 1) })
	}
	return m
}

// control returns a block of some kind that gives a value of type t.
func (g *generator) control(t wasm.Type) node {
	defer func(outer scope) { g.scope = outer }(g.scope)
	g.nesting--
	own := target{label: g.label(), takes: t}
	code := func() []node { return g.within(func() []node { return g.sequence(1+g.IntN(2), t) }, own) }
	var m menu
	m.add(3, true, func() node { return g.wrap(own, code) })
	m.add(1, true, func() node {
		n := choice(g.results(t), coin, code(), code())
		n.label, n.arms = own.label, n.arms[:2-oneIf(t == wasm.Void && g.oneIn(2))]
		return n
	})
	m.add(1, true, func() node {
		again := g.label()
		body := g.within(func() []node { return slices.Insert(g.sequence(1, t), 1, op("br_if "+again, coin)) })
		return node{head: "loop", label: again, tail: g.results(t), arms: []node{arm("", body...)}}
	})
	m.add(8, g.has(tails), func() node { return g.repeatTail(own) })
	return g.pick(m)()
}

// wrap puts code in a block, under a handler, or in a catch.
func (g *generator) wrap(own target, code func() []node) node {
	result := g.results(own.takes)
	other := func(catches bool) []node {
		return g.within(func() []node { return append([]node{g.mark()}, g.sequence(g.IntN(2), own.takes)...) }, target{own.label, own.takes, catches})
	}
	try := func(arms ...node) node { return node{head: "try", label: own.label, tail: result, arms: arms} }
	catch := func(code []node) node {
		return g.pick([]node{arm("catch_all", code...), arm("catch $oops", code...), arm("catch $carry", slices.Insert(slices.Clone(code), 0, op("drop"))...)})
	}
	switch roll := g.IntN(6); {
	case own.catches || g.has(legacy) && roll == 0:
		return try(arm("do", op("throw $oops")), arm("catch_all", code()...))
	case roll < 2:
		return block(own.label, result, code()...)
	case g.has(legacy) && roll == 2 && len(g.targets) > 0:
		return try(arm("do", code()...), arm("delegate "+g.pick(g.targets).label))
	case g.has(legacy):
		return try(arm("do", code()...), catch(other(true)))
	}
	caught := g.label()
	guarded := node{head: "try_table", tail: result + " (" + g.pick([]string{"catch_all ", "catch $oops "}) + caught + ")", arms: []node{arm("", code()...)}}
	if g.oneIn(4) {
		guarded.tail = result + " (catch_all_ref " + caught + ")"
		return block(own.label, result, block(caught, " (result exnref)", op("br "+own.label, guarded)), g.mark(), op("throw_ref"))
	}
	return block(own.label, result, append([]node{block(caught, "", op("br "+own.label, guarded))}, other(false)...)...)
}

// repeatTail returns code in which several ways to one end finish alike, or almost.
func (g *generator) repeatTail(join target) node {
	const inArms, toExit = 1, 2 // or else in branches
	kind, wrapped, assigns := g.IntN(3), g.oneIn(2), g.oneIn(4)
	// Each copy has a block of this name to itself, so that a branch to it only looks the same.
	inner := target{g.label(), wasm.Void, wrapped && g.has(legacy) && g.oneIn(3)}
	var tail, last []node
	g.within(func() []node {
		if g.oneIn(3) {
			g.targets = append(g.targets, join)
		}
		if wrapped && g.oneIn(2) {
			g.targets = append(g.targets, inner)
		}
		if g.assigned = g.assigned || assigns; assigns {
			n := len(g.locals) - 1
			tail = append(tail, g.observe(g.locals[n], op(fmt.Sprint("local.get ", n))))
		}
		tail = append(append(tail, g.sequence(g.IntN(2), wasm.Void)...), g.effect(), g.mark())
		if kind == toExit {
			last = []node{g.pick(g.exits())()}
		} else {
			last = g.values(join.takes)
		}
		return nil
	})
	first := g.actionForm()
	way := func(falls bool) []node {
		code := func() []node {
			return g.within(func() []node {
				code := g.sequence(g.IntN(2), wasm.Void)
				if assigns {
					code = append(code, g.assign())
				}
				if code = slices.Concat(code, []node{first()}, tail); g.oneIn(8) {
					code[len(code)-1] = g.mark()
				}
				if kind == toExit || falls {
					return append(code, last...)
				}
				return append(code, op("br "+join.label, last...))
			}, join)
		}
		if wrapped {
			return []node{g.wrap(inner, code)}
		}
		return code()
	}
	finish := func() []node {
		if wrapped {
			return append(way(false), g.values(join.takes)...)
		}
		return way(true)
	}
	if kind == inArms || kind == toExit && g.oneIn(3) {
		n := choice(g.results(join.takes), coin, finish(), finish())
		n.label = join.label
		return n
	}
	var code []node
	for range 1 + g.IntN(3) {
		code = append(code, when(coin, way(false)...))
	}
	if g.oneIn(3) {
		return block(join.label, g.results(join.takes), append(code, g.sequence(1, join.takes)...)...)
	}
	return block(join.label, g.results(join.takes), append(code, finish()...)...)
}
