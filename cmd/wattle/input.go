package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"

	"wattle/analysis/diag"
	"wattle/analysis/document"
	"wattle/analysis/snapshot"
	"wattle/analysis/source"
	"wattle/analysis/wasm"
)

// moduleFlags are those of every command that reads a module.
type moduleFlags struct{ profile, features string }

func (f *moduleFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.profile, "profile", "auto", "the rules to check against: auto or standard")
	cmd.Flags().StringVar(&f.features, "features", "", "the exact `list` of features allowed, such as wasm2,tail-call")
}

func (f *moduleFlags) options() (options snapshot.Options, err error) {
	if f.profile != "auto" && f.profile != "standard" {
		return options, fmt.Errorf("the profile %q is not supported; use auto or standard", f.profile)
	}
	if options = snapshot.DefaultOptions; f.features != "" {
		options.Features, err = wasm.ParseFeatures(f.features)
	}
	return options, err
}

// input is a file that has been read and checked.
type input struct {
	*snapshot.Snapshot
	name        string
	encoding    source.Encoding
	diagnostics []snapshot.Diagnostic
}

const standardInput = "-"

var errTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", document.MaxSize>>20)

func load(cmd *cobra.Command, path string, options snapshot.Options) (*input, error) {
	in := &input{name: path}
	refuse := func(code diag.Code, cause error) (*input, error) {
		in.Snapshot, in.diagnostics = snapshot.Open("", options), []snapshot.Diagnostic{{Code: code, Message: cause.Error()}}
		return in, nil
	}
	data, err := read(path)
	if errors.Is(err, errTooLarge) {
		return refuse(diag.TooLarge, err)
	} else if err != nil {
		return nil, err
	}
	var text string
	if text, in.encoding, err = source.Decode(data); err != nil {
		return refuse(diag.InvalidEncoding, err)
	}
	in.Snapshot = snapshot.Open(text, options)
	in.diagnostics, err = in.Diagnostics(cmd.Context())
	return in, err
}

func read(path string) (data []byte, err error) {
	if path == standardInput {
		data, err = io.ReadAll(io.LimitReader(os.Stdin, document.MaxSize+1))
	} else if info, statErr := os.Stat(path); statErr == nil && info.Size() > document.MaxSize {
		return nil, errTooLarge
	} else {
		data, err = os.ReadFile(path)
	}
	if len(data) > document.MaxSize {
		return nil, errTooLarge
	}
	return data, err
}

// expand returns the file at path, or the modules in the folder there, in order. Hidden folders are passed over.
func expand(path string) (files []string, err error) {
	if info, err := os.Stat(path); path == standardInput || err != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // reading it gives the error
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && strings.EqualFold(filepath.Ext(name), ".wat"):
			files = append(files, filepath.Join(path, name))
		}
		return nil
	})
	return files, err
}

// writeFile replaces a file whole or not at all, through any link and with its permissions.
func writeFile(path string, data []byte) error {
	const readWrite = 0o666
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, readWrite)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return maybe.WriteFile(path, data, readWrite)
}
