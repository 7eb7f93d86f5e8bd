package generate

import (
	"fmt"
	"strings"
)

// journey takes a value through a few places, and then finds out which type it has. It has types and items of its
// own. The rest of a program uses each type in so many ways that a pass rarely depends on any one of them.
type journey struct {
	*generator
	prefix    string   // of its names
	functions bool     // are what travels, or else structs
	wider     []string // the heap types that the value may yet be cast down through, the one it is known by first
	places    int
}

const levels = 3 // of the family of types, each under the one before

func (g *generator) writeJourney(n int) {
	j := &journey{generator: g, prefix: fmt.Sprint("$j", n, "_"), functions: g.oneIn(3)}
	if j.wider = []string{"any", "eq", "struct", j.level(0)}; j.functions {
		j.wider = []string{"func", j.level(0)}
	}
	j.wider = j.wider[g.IntN(len(j.wider))*g.IntN(2):]
	j.writeFamily()
	value := j.departure()
	for range g.IntN(3) {
		value = j.leg(value)
	}
	if g.oneIn(2) {
		value = j.boxed(value)
	}
	g.field(fmt.Sprintf(`func (export "run%s")`, j.prefix), j.arrival(value))
}

func (j *journey) level(n int) string { return fmt.Sprint(j.prefix, "level", n) }

func (j *journey) known() string { return "(ref null " + j.wider[0] + ")" }

func (j *journey) result() string { return " (result " + j.known() + ")" }

func (j *journey) null() node { return op("ref.null " + j.wider[0]) }

// place returns a new name.
func (j *journey) place() string {
	j.places++
	return fmt.Sprint(j.prefix, j.places)
}

// writeTypes declares a rec group in which each type is under the one before.
func (j *journey) writeTypes(names []string, shape func(n int) string) {
	j.line(1, "(rec")
	for n, name := range names {
		j.line(2, fmt.Sprintf("(type %s (sub %s))", name, strings.Join(append(names[max(n-1, 0):n:n], shape(n)), " ")))
	}
	j.WriteString(")")
}

func (j *journey) writeFamily() {
	fields := " (field i64)"
	j.writeTypes([]string{j.level(0), j.level(1), j.level(2)}, func(int) string {
		if j.functions {
			return "(func (result i32))"
		}
		fields += strings.Repeat(" (field i64)", oneIf(j.oneIn(4)))
		return "(struct" + fields + ")"
	})
	for n := range levels * oneIf(j.functions) {
		j.field(fmt.Sprintf("func %s_value (type %[1]s)", j.level(n)), number(n))
		j.field("elem declare func " + j.level(n) + "_value")
	}
}

func (j *journey) traveller() node {
	level := j.level(j.IntN(levels))
	if j.functions {
		return op("ref.func " + level + "_value")
	}
	return op("struct.new_default " + level)
}

func (j *journey) either(a, b node) node { return choice(j.result(), coin, []node{a}, []node{b}) }

// departure returns a value that is made on the spot, or at instantiation.
func (j *journey) departure() node {
	var m menu
	table, segment := j.place(), j.place()
	stock := func(mode string) node {
		j.field("table " + table + " 1 " + j.known())
		j.line(1, "(elem "+segment+mode+" "+j.known())
		j.field("item", j.traveller())
		j.WriteString(")")
		return op("table.get "+table, number(0))
	}
	m.add(2, true, j.traveller)
	m.add(2, true, func() node { return j.either(j.traveller(), j.traveller()) })
	m.add(2, true, func() node { return j.either(j.traveller(), j.null()) })
	m.add(1, true, func() node { return stock(" (table " + table + ") (i32.const 0)") })
	m.add(1, true, func() node {
		return op("", op("table.init "+table+" "+segment, number(0), number(0), number(1)), stock(""))
	})
	return j.pick(m)()
}

// leg returns code that gives the same value, after it has been somewhere.
func (j *journey) leg(value node) node {
	var m menu
	name, known := j.place(), j.known()
	m.add(1, true, func() node {
		j.field("func "+name+" (param "+known+")"+j.result()+" (local "+known+")", when(coin, op("local.set 1", op("local.get 0"))), op(fmt.Sprint("local.get ", j.IntN(2))))
		return op("call "+name, value)
	})
	m.add(1, true, func() node {
		j.field("global "+name+" (mut "+known+")", j.traveller())
		return op("", op("global.set "+name, value), op("global.get "+name))
	})
	m.add(1, true, func() node {
		j.field("tag " + name + " (param " + known + ")")
		throw, label := op("throw "+name, value), j.label()
		if j.has(legacy) {
			return node{head: "try", tail: j.result(), arms: []node{arm("do", throw), arm("catch " + name)}}
		}
		return block(label, j.result(), node{head: "try_table", tail: j.result() + " (catch " + name + " " + label + ")", arms: []node{arm("", throw)}})
	})
	m.add(1, j.has(legacy), func() node {
		return node{head: "try", tail: j.result(), arms: []node{arm("do", log(number(-1)), j.traveller()), arm("catch_all", value)}}
	})
	m.add(3, len(j.wider) > 1, func() node {
		j.wider = j.wider[1+j.IntN(len(j.wider)-1):]
		return op("ref.cast "+j.known(), value)
	})
	m.add(1, true, func() node { return j.swapped(value) })
	return j.pick(m)()
}

// boxed puts the value in a field, and reads that through the type that it was allocated with or its parent.
func (j *journey) boxed(value node) node {
	types := []string{j.place(), j.place()}
	j.writeTypes(types, func(int) string { return "(struct (field " + j.known() + "))" })
	return op("struct.get "+j.pick(types)+" 0", op("struct.new "+types[1], value))
}

// swapped puts it in the first of two fields, which tempts gto to make that the second. So does the other's operand.
func (j *journey) swapped(value node) node {
	parent, pair, global := j.place(), j.place(), j.place()
	j.writeTypes([]string{parent, pair}, func(int) string { return "(struct (field " + j.known() + ") (field i32))" })
	j.field("global "+global+" (mut "+j.known()+")", j.null())
	other := op("struct.new "+pair, block(j.label(), j.result(), op("global.set "+global, j.null()), j.null()), coin)
	return op("", op("global.set "+global, value),
		op("struct.get "+pair+" 0", op("struct.new "+pair, op("global.get "+global), op("struct.get "+parent+" 1", other))))
}

// arrival tests the value for one type, or casts it to that.
func (j *journey) arrival(value node) node {
	var m menu
	level := j.level(j.IntN(levels))
	target := " (ref " + level + ")"
	if j.has(descriptors) && j.oneIn(2) {
		target = " (ref (exact " + level + "))"
	}
	m.add(1, true, func() node { return log(op("ref.test"+target, value)) })
	m.add(1, !j.functions, func() node { return op("", op("drop", op("ref.cast"+target, value)), j.mark()) })
	m.add(3, j.functions, func() node { return log(op("call_ref "+level, op("ref.cast"+target, value))) })
	return j.pick(m)()
}
