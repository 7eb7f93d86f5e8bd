package syntax

import (
	"regexp"
	"strings"
	"sync"

	"wattle/analysis/diag"
	"wattle/analysis/wasm"
)

// oldTypes and oldNames map spellings from before the standard, which books still have, to today's.
var oldTypes = map[string]string{"anyfunc": "funcref", "dataref": "structref"}

var oldNames = map[string]string{
	"get_local": "local.get", "set_local": "local.set", "tee_local": "local.tee", "get_global": "global.get", "set_global": "global.set",
	"current_memory": "memory.size", "grow_memory": "memory.grow", "mem.size": "memory.size", "mem.grow": "memory.grow",
	"memory.drop": "data.drop", "table.drop": "elem.drop",
	"atomic.wake": "memory.atomic.notify", "atomic.notify": "memory.atomic.notify",
	"i32.atomic.wait": "memory.atomic.wait32", "i64.atomic.wait": "memory.atomic.wait64",
	"v8x16.shuffle": "i8x16.shuffle", "v8x16.swizzle": "i8x16.swizzle", "v8x16.load_splat": "v128.load8_splat",
	"v16x8.load_splat": "v128.load16_splat", "v32x4.load_splat": "v128.load32_splat", "v64x2.load_splat": "v128.load64_splat",
	"i31.new": "ref.i31", "extern.internalize": "any.convert_extern", "extern.externalize": "extern.convert_any",
	"ref.cast_desc": "ref.cast_desc_eq", "br_on_cast_desc": "br_on_cast_desc_eq", "br_on_cast_desc_fail": "br_on_cast_desc_eq_fail",
}

// oldPatterns rewrite the families of old names.
var oldPatterns = sync.OnceValue(func() map[*regexp.Regexp]string {
	return map[*regexp.Regexp]string{
		regexp.MustCompile(`^(\w+\.[a-z]+)(_[su])?/(\w+)$`):        "${1}_${3}${2}",
		regexp.MustCompile(`^(\w+\.trunc)(_[su]):sat/(\w+)$`):      "${1}_sat_${3}${2}",
		regexp.MustCompile(`^(\w+\.atomic\.rmw\d+)_u(\.\w+)$`):     "${1}${2}_u",
		regexp.MustCompile(`^(\w+\.(?:add|sub))_saturate(_[su])$`): "${1}_sat${2}",
		regexp.MustCompile(`^(\w+)\.widen(_\w+)$`):                 "${1}.extend${2}",
		regexp.MustCompile(`^\w+\.(load\d+x\d_[su])$`):             "v128.${1}",
	}
})

// withdrawn says what to use for an instruction that has no direct successor.
var withdrawn = map[string]string{
	"br_on_exn":           "use `try_table` with a `catch` clause for the tag",
	"unwind":              "use `try_table` with `catch_all_ref`, and `throw_ref` after the clean-up",
	"let":                 "declare a local of the non-null type, and set it before it is read",
	"func.bind":           "keep the arguments in a struct, and pass that to `call_ref`",
	"rtt.canon":           "casts and allocations name their type, and take no rtt",
	"rtt.sub":             "declare the subtype with (sub ...)",
	"struct.new_with_rtt": "use `struct.new`",
	"array.new_with_rtt":  "use `array.new`",
	"array.init_static":   "use `array.new_fixed` with a count",
	"ref.cast_static":     "use `ref.cast` with a reference type",
	"ref.test_static":     "use `ref.test` with a reference type",
	"ref.as_func":         "use `ref.cast (ref func)`",
	"ref.as_data":         "use `ref.cast (ref struct)`",
	"ref.as_i31":          "use `ref.cast (ref i31)`",
	"ref.is_func":         "use `ref.test (ref func)`",
	"ref.is_data":         "use `ref.test (ref struct)`",
	"ref.is_i31":          "use `ref.test (ref i31)`",
	"br_on_func":          "use `br_on_cast` to (ref func)",
	"br_on_data":          "use `br_on_cast` to (ref struct)",
	"br_on_i31":           "use `br_on_cast` to (ref i31)",
}

// modernName returns today's spelling of an old instruction.
func modernName(word string) (string, bool) {
	if modern, ok := oldNames[word]; ok {
		return modern, true
	}
	if t, isPop := strings.CutSuffix(word, ".pop"); isPop {
		return "pop " + t, valueTypes.Of(t) != wasm.Void
	}
	if !looksLikeInstruction(strings.Replace(word, ":", "", 1)) {
		return "", false
	}
	for pattern, template := range oldPatterns() {
		modern := pattern.ReplaceAllString(word, template)
		if _, ok := wasm.Lookup(modern); ok {
			return modern, true
		}
	}
	return "", false
}

// oldInstruction reads a word that is not in the table as what it once meant, or fails.
func (p *Parser) oldInstruction() wasm.Op {
	modern, ok := modernName(p.word())
	if !ok {
		p.unknownInstruction()
	}
	p.respell(diag.OldSpelling, span(p.tok.word, p.tok.End), modern, "`%s` is an old name; write `%s`", p.word(), modern)
	name, _, _ := strings.Cut(modern, " ")
	op, _ := wasm.Lookup(name)
	return op
}

func (p *Parser) oldType() (wasm.Type, bool) {
	modern, ok := oldTypes[p.word()]
	if ok {
		p.respell(diag.OldSpelling, p.tok.Span(), modern, "`%s` is an old name; write `%s`", p.word(), modern)
	}
	return valueTypes.Of(modern), ok
}
