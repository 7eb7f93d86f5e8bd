package describe

import (
	"fmt"
	"strings"

	"wattle/analysis/diag"
	"wattle/analysis/symbol"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// Data says how long a string of a data segment is and where it goes, which code that uses it has to spell out.
func Data(r *symbol.Reading, str syntax.Token) string {
	start, size := uint64(0), len(syntax.Unquote(str.Word(r.Text)))
	for before := range syntax.Tokens(r.Text, wasm.Span{Start: r.Data.Start, End: uint32(str.Start)}) {
		start += uint64(len(syntax.Unquote(before.Word(r.Text))))
	}
	where := "offset %d of the segment"
	if code := r.Code.Instrs; len(code) == 2 && strings.HasSuffix(code[0].Op.String(), ".const") {
		where, start = "address %d", start+code[0].Wide()
	}
	return fmt.Sprintf("%s, at "+where+". The next is at %d.", diag.Count(size, "byte"), start, start+uint64(size))
}
