package suite

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"wattle/analysis/config"
	"wattle/analysis/file"
	"wattle/analysis/script"
	"wattle/analysis/snapshot"
)

// folderFeatures gives the features that the scripts in a folder are written for.
var folderFeatures = map[string]string{
	"legacy": "legacy-exceptions", "threads": "threads", "custom-descriptors": "custom-descriptors", "custom-page-sizes": "custom-page-sizes",
	"wide-arithmetic": "wide-arithmetic", "stack-switching": "stack-switching", "compact-import-section": "compact-imports",
	"shared-everything-threads": "shared-everything-threads",
}

// Script is a file of a suite.
type Script struct {
	*file.File
	Name string
}

// Place spells where a command is.
func (s Script) Place(m *script.Module) string {
	return fmt.Sprintf("%s:%d", s.Name, s.Doc.LineOf(int(m.At.Start))+1)
}

// scriptsIn lists the scripts in a folder and below it.
func scriptsIn(t *testing.T, dir string) (paths []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		// The other scripts for threads predate Wasm 3.0.
		if file.IsScript(name) && (filepath.Base(filepath.Dir(name)) != "threads" || filepath.Base(name) == "atomic.wast") {
			paths = append(paths, filepath.Join(dir, name))
		}
		return err
	})
	if len(paths) == 0 {
		t.Fatalf("%s has no scripts", dir)
	}
	return paths
}

// Scripts yields the scripts of the official suite and of any proposals, each under the features of its folder.
func Scripts(t *testing.T) func(yield func(Script) bool) {
	names := scriptsIn(t, Path(t, SpecVariable))
	if dir := os.Getenv(ProposalsVariable); dir != "" {
		names = append(names, scriptsIn(t, dir)...)
	}
	return func(yield func(Script) bool) {
		for _, name := range names {
			text, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			features := strings.TrimSuffix("wasm3,"+folderFeatures[filepath.Base(filepath.Dir(name))], ",")
			layers := config.Layers{Above: []config.Setting{{Key: "profile", Value: "standard"}, {Key: "features", Value: features}}}
			if !yield(Script{file.Open(name, string(text), layers), name}) {
				return
			}
		}
	}
}

// ValidText yields each text module of the suite that is not asserted to be wrong, and where it is.
func ValidText(t *testing.T) func(yield func(string, *snapshot.Snapshot) bool) {
	return func(yield func(string, *snapshot.Snapshot) bool) {
		for s := range Scripts(t) {
			for n := 0; s.Script != nil && n < len(s.Script.Modules); n++ {
				if m := s.Script.Modules[n]; m.Snapshot != nil && m.Expects() == "" && !yield(s.Place(m), m.Snapshot) {
					return
				}
			}
		}
	}
}
