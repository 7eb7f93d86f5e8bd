package lint

import (
	"math"
	"slices"
	"strings"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

// operation is the name of an instruction, in parts.
type operation struct {
	bits int    // of the integer type before the dot, or 0
	name string // after that dot
}

func operationOf(op wasm.Op) operation {
	switch name := op.String(); {
	case strings.HasPrefix(name, "i32."):
		return operation{32, name[len("i32."):]}
	case strings.HasPrefix(name, "i64."):
		return operation{64, name[len("i64."):]}
	}
	return operation{}
}

// dereferences are the instructions that trap if their last operand is null.
var dereferences = []wasm.Op{
	wasm.OpRefAsNonNull, wasm.OpStructGet, wasm.OpStructGetS, wasm.OpStructGetU, wasm.OpCallRef, wasm.OpReturnCallRef, wasm.OpRefGetDesc,
	wasm.Named("array.len"), wasm.Named("i31.get_s"), wasm.Named("i31.get_u"), wasm.Named("throw_ref"),
}

// suspects holds the instructions that a lint on constants is about.
var suspects = wasm.OpsWhere(func(op wasm.Op, info *wasm.Info) bool {
	return info.Form == wasm.PlainForm && operationOf(op).bits != 0 || slices.Contains(dereferences, info.Like) ||
		op == wasm.OpLocalSet || op == wasm.OpLocalTee || op == wasm.OpIf || op == wasm.OpBrIf || op == wasm.OpSelect
})

// constants looks at each instruction whose last operand is a constant or a local, and comes right before it.
func (l *linter) constants() {
	code, none := l.Body.Instrs, &wasm.Instr{}
	before := func(at int32) (int32, *wasm.Instr) {
		for at--; at >= 0; at-- {
			if code[at].Op != wasm.OpPop {
				return at, &code[at]
			}
		}
		return at, none
	}
	for at := range suspects.In(code) {
		in := &code[at]
		at, right := before(at)
		_, left := before(at)
		switch form := right.Op.Info().Form; {
		case right.Op == wasm.OpLocalGet:
			l.onLocal(in, left, right)
		case form == wasm.I32Form || form == wasm.I64Form:
			l.onInteger(in, left, right)
		case form == wasm.F32Form:
			l.onFloat(in, float64(math.Float32frombits(right.B)))
		case form == wasm.F64Form:
			l.onFloat(in, math.Float64frombits(right.Wide()))
		case right.Op == wasm.OpRefNull && slices.Contains(dereferences, in.Op.Like()):
			l.addAt(diag.ConstantTrap, in, "this always traps: its operand is null")
		}
	}
}

// withItself gives the result of each comparison of a value with itself.
var withItself = map[string]bool{
	"eq": true, "le_s": true, "le_u": true, "ge_s": true, "ge_u": true, "ne": false, "lt_s": false, "lt_u": false, "gt_s": false, "gt_u": false,
}

func (l *linter) onLocal(in, left, right *wasm.Instr) {
	if op := operationOf(in.Op); op.bits != 0 && left.Op == wasm.OpLocalGet && l.resolve(left.A) == l.resolve(right.A) {
		if result, compares := withItself[op.name]; compares {
			l.addAt(diag.TautologicalComparison, in, "this is always %t: it compares a local with itself", result)
		}
	} else if (in.Op == wasm.OpLocalSet || in.Op == wasm.OpLocalTee) && l.resolve(in.A) == l.resolve(right.A) {
		l.addAt(diag.RedundantOperation, in, "this sets a local to the value that it has")
	}
}

func (l *linter) onInteger(in, left, right *wasm.Instr) {
	op := operationOf(in.Op)
	if op.bits == 0 {
		if in.Op == wasm.OpIf || in.Op == wasm.OpBrIf || in.Op == wasm.OpSelect {
			l.addAt(diag.ConstantCondition, in, "the condition is always %t", right.B != 0)
		}
		return
	}
	ones := ^uint64(0) >> (64 - op.bits)
	value, lowest := right.Wide()&ones, ones/2+1
	redundantAt := func(identity uint64) {
		if value == identity {
			l.addAt(diag.RedundantOperation, in, "with this constant, `%s` changes nothing", in.Op)
		}
	}
	decidedAt := func(bound uint64) {
		if value == bound {
			l.addAt(diag.TautologicalComparison, in, "this is always %t: the constant is at the end of the range", op.name[1] == 'e')
		}
	}
	switch op.name {
	case "add", "sub", "or", "xor", "rotl", "rotr":
		redundantAt(0)
	case "mul":
		redundantAt(1)
	case "and":
		redundantAt(ones)
	case "shl", "shr_s", "shr_u":
		if redundantAt(0); value >= uint64(op.bits) {
			l.addAt(diag.ShiftOverflow, in, "the count is taken modulo %d, so this shifts by %d", op.bits, value%uint64(op.bits))
		}
	case "div_s", "div_u", "rem_s", "rem_u":
		switch {
		case value == 0:
			l.addAt(diag.ConstantTrap, in, "this always traps: it divides by zero")
		case op.name == "div_s" && value == ones && left.Op == right.Op && left.Wide()&ones == lowest:
			l.addAt(diag.ConstantTrap, in, "this always traps: the quotient is too large")
		case op.name[0] == 'd':
			redundantAt(1)
		}
	case "lt_u", "ge_u":
		decidedAt(0)
	case "gt_u", "le_u":
		decidedAt(ones)
	case "lt_s", "ge_s":
		decidedAt(lowest)
	case "gt_s", "le_s":
		decidedAt(lowest - 1)
	}
}

func (l *linter) onFloat(in *wasm.Instr, value float64) {
	op := operationOf(in.Op)
	if op.bits == 0 || !strings.HasPrefix(op.name, "trunc_f") {
		return
	}
	low, high := 0.0, math.Ldexp(1, op.bits)
	if strings.HasSuffix(op.name, "_s") {
		low, high = -high/2, high/2
	}
	if whole := math.Trunc(value); math.IsNaN(value) || whole < low || whole >= high {
		l.addAt(diag.ConstantTrap, in, "this always traps: the constant does not fit the integer type")
	}
}
