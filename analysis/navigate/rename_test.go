package navigate_test

import (
	"bytes"
	stdbinary "encoding/binary"
	"fmt"
	"slices"
	"testing"

	"wattle/analysis/binary"
	"wattle/analysis/navigate"
	"wattle/analysis/snapshot"
	"wattle/analysis/symbol"
	"wattle/analysis/wasm"
	"wattle/internal/generate"
	"wattle/internal/suite"
)

// nameless returns the binary of a valid module, without its name section.
func nameless(t *testing.T, place string, s *snapshot.Snapshot) (kept []byte) {
	if found, _ := s.Diagnostics(t.Context()); snapshot.HasErrors(found) {
		t.Fatalf("%s: %s, in:\n%s", place, found[0].Message, s.Doc.Text())
	}
	data, err := binary.Encode(t.Context(), s.Header().Module, s.Code, s.Doc.Uses())
	if err != nil {
		t.Fatal(err)
	}
	for data = data[8:]; len(data) > 0; {
		size, width := stdbinary.Uvarint(data[1:])
		end := 1 + width + int(size)
		if data[0] != 0 || !bytes.HasPrefix(data[1+width:], []byte("\x04name")) {
			kept = append(kept, data[:end]...)
		}
		data = data[end:]
	}
	return kept
}

// renameSome renames up to some of a module's symbols, evenly spread, one after another, and counts them.
func renameSome(t *testing.T, place string, s *snapshot.Snapshot, most int) (renamed int) {
	want := nameless(t, place, s)
	declarations := func(chunk int) (*symbol.Reading, []symbol.Mention) {
		r := symbol.Read(s, s.Doc.Chunk(chunk))
		return r, slices.DeleteFunc(slices.Clone(r.Mentions), func(m symbol.Mention) bool { return m.Role != symbol.Declares })
	}
	var all [][2]int
	for chunk := range s.Doc.Len() {
		_, declared := declarations(chunk)
		for n := range declared {
			all = append(all, [2]int{chunk, n})
		}
	}
	for n := 0; n < len(all); n += len(all)/most + 1 {
		r, declared := declarations(all[n][0])
		of := declared[all[n][1]].Symbol
		if !navigate.Renamable(r, of) {
			continue
		}
		edits, err := navigate.Rename(r, of, fmt.Sprintf("new name %d", n))
		if err != nil {
			t.Fatalf("%s: %v", place, err)
		}
		s, renamed = snapshot.Open(s.Doc.Applied(edits), s.Options), renamed+1
	}
	if !bytes.Equal(nameless(t, place, s), want) {
		t.Errorf("%s: the binary changed, for:\n%.2000s", place, s.Doc.Text())
	}
	return renamed
}

func TestRenameKeepsTheBinaryOverTheSpecSuite(t *testing.T) {
	modules, renamed := 0, 0
	for place, s := range suite.ValidText(t) {
		modules, renamed = modules+1, renamed+renameSome(t, place, s, 16)
	}
	if t.Logf("%d renames in %d modules", renamed, modules); renamed < modules {
		t.Error("too few symbols could be renamed")
	}
}

func TestRenameKeepsTheBinaryOfGeneratedModules(t *testing.T) {
	for seed := range uint64(10) {
		text, _ := generate.Module(seed)
		if renameSome(t, fmt.Sprint("seed ", seed), snapshot.Open(text, wasm.Options{}), 100) == 0 {
			t.Error("nothing was renamed")
		}
	}
}

func TestRenameKeepsTheBinaryOfRealModules(t *testing.T) {
	suite.EachValid(t, func(t *testing.T, s *snapshot.Snapshot) {
		t.Log(renameSome(t, t.Name(), s, 12), "renames")
	})
}
