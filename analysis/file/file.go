// Package file is a text as a user has it: one module or a script, with the options in force for it.
package file

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"wattle/analysis/config"
	"wattle/analysis/diag"
	"wattle/analysis/document"
	"wattle/analysis/script"
	"wattle/analysis/snapshot"
	"wattle/analysis/syntax"
)

// File is one version of a text. It is immutable.
type File struct {
	Doc     *document.Document
	Layers  config.Layers
	Config  config.Config
	Modules []Module // in the order of the text
	Script  *script.Script

	wast       bool
	mistakes   []snapshot.Diagnostic // in the comments that set options
	exemptions []exemption
}

// Module is a module that is written in a file as text. Its own offsets count from Offset.
type Module struct {
	*snapshot.Snapshot
	Offset   int
	Asserted bool // it stands in an assertion of a script

	command *syntax.Command
}

// Reports tells whether a problem in the module is shown, rather than expected by a script.
func (m Module) Reports(code diag.Code) bool { return m.command == nil || m.command.Reports(code) }

// IsScript reports whether a file's name is that of a script.
func IsScript(name string) bool { return strings.EqualFold(path.Ext(name), ".wast") }

// Open returns the file with a name and a text, which must not exceed document.MaxSize.
func Open(name, text string, layers config.Layers) *File {
	return (&File{Layers: layers, wast: IsScript(name)}).withText(text)
}

func (f *File) withText(text string) *File {
	if !f.wast || !syntax.IsScript(text) {
		return f.withModule(snapshot.Open(text, f.Config.Options))
	}
	next, parsed := &File{Doc: document.Plain(text), Layers: f.Layers, wast: true}, syntax.ParseScript(text)
	var settings []config.Setting
	for _, directive := range parsed.Directives {
		settings = next.read(settings, document.Chunk{}.Range(directive))
	}
	next.Config = f.Layers.With(settings)
	next.Script = script.Open(text, parsed, next.Config.Options, f.Script)
	for _, m := range next.Script.Modules {
		if m.Module.Form == "" {
			next.Modules = append(next.Modules, Module{m.Snapshot, int(m.Module.Span.Start), m.Keyword != "", m.Command})
		}
	}
	return next
}

func (f *File) withModule(s *snapshot.Snapshot) *File {
	next := &File{Doc: s.Doc, Layers: f.Layers, wast: f.wast}
	var settings []config.Setting
	for chunk := range s.Doc.Directives {
		for _, directive := range chunk.Directives {
			settings = next.read(settings, chunk.Range(directive))
		}
	}
	next.Config = f.Layers.With(settings)
	next.Modules = []Module{{Snapshot: s.WithOptions(next.Config.Options)}}
	return next
}

// read adds the settings in a comment. A key alone is true.
func (f *File) read(settings []config.Setting, at document.Range) []config.Setting {
	rest := f.Doc.Slice(at)
	for word := range strings.FieldsSeq(rest) {
		if len(f.mistakes) > diag.MaxPerFile {
			break
		}
		_, rest, _ = strings.Cut(rest, word)
		key, value, hasValue := strings.Cut(word, "=")
		if !hasValue {
			value = "true"
		}
		setting, end := config.Setting{Key: key, Value: value}, at.End-len(rest)
		if err := f.accept(setting, at); err != nil {
			f.mistakes = append(f.mistakes, snapshot.NewDiagnostic(document.Range{Start: end - len(word), End: end}, diag.InvalidOption, err.Error()))
		}
		settings = append(settings, setting)
	}
	return settings
}

// Edit returns the file after an edit. A script is cut into modules again, and only one that changed is parsed.
func (f *File) Edit(edit document.Edit) *File {
	if f.wast {
		return f.withText(f.Doc.Applied([]document.Edit{edit}))
	}
	return f.withModule(f.Modules[0].Edit(edit))
}

// WithLayers returns the same text under other settings.
func (f *File) WithLayers(layers config.Layers) *File {
	next := *f
	next.Layers = layers
	return next.Edit(document.Edit{})
}

// ModuleAt returns the position in Modules of the one that holds an offset, or ends there.
func (f *File) ModuleAt(offset int) (int, bool) {
	n, _ := slices.BinarySearchFunc(f.Modules, offset+1, func(m Module, offset int) int { return cmp.Compare(m.Offset, offset) })
	return n - 1, n > 0 && offset <= f.Modules[n-1].Offset+f.Modules[n-1].Doc.Size()
}

// Diagnostics returns every problem.
func (f *File) Diagnostics(ctx context.Context) (diagnostics []snapshot.Diagnostic, err error) {
	if f.Script != nil {
		diagnostics, err = f.Script.Diagnostics(ctx)
	} else {
		diagnostics, err = f.Modules[0].Diagnostics(ctx)
	}
	return f.afterMistakes(diagnostics), err
}

// EarlyDiagnostics returns the problems that are known at once, if Diagnostics has a whole module left to check.
func (f *File) EarlyDiagnostics() (diagnostics []snapshot.Diagnostic, ok bool) {
	if f.Script != nil || f.Modules[0].Incremental() {
		return nil, false
	}
	return f.afterMistakes(f.Modules[0].EarlyDiagnostics()), true
}

func (f *File) afterMistakes(diagnostics []snapshot.Diagnostic) []snapshot.Diagnostic {
	if len(f.mistakes) == 0 {
		return diagnostics
	}
	return snapshot.Capped(slices.Concat(f.mistakes, diagnostics))
}
