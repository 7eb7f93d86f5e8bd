package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"wattle/analysis/document"
)

const standardStream = "-"

const binaryExtension = ".wasm"

var textExtensions = []string{".wat", ".wast"}

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

func isBinaryName(path string) bool { return hasExtension(path, binaryExtension) }

func read(path string) (data []byte, err error) {
	from := os.Stdin
	if path != standardStream {
		if info, err := os.Stat(path); err == nil && info.Size() > document.MaxSize {
			return nil, document.ErrTooLarge
		} else if err == nil && info.Mode().IsRegular() {
			expectInput(info.Size())
			return readRegular(path, info.Size())
		}
		if from, err = os.Open(path); err != nil { // a pipe or a device, which may have no end
			return nil, err
		}
		defer func() { _ = from.Close() }()
	}
	expectInput(0)
	if data, err = io.ReadAll(io.LimitReader(from, document.MaxSize+1)); len(data) > document.MaxSize {
		return nil, document.ErrTooLarge
	}
	return data, err
}

// readRegular reads a large file on every core. Most of that time goes to getting the memory for it.
func readRegular(path string, size int64) ([]byte, error) {
	const small = 1 << 20
	if size <= small {
		return os.ReadFile(path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	data, share := make([]byte, size), size/int64(runtime.GOMAXPROCS(0))+1
	var reads errgroup.Group
	for start := int64(0); start < size; start += share {
		reads.Go(func() error {
			_, err := f.ReadAt(data[start:min(start+share, size)], start)
			return err
		})
	}
	err = reads.Wait()
	if more, _ := f.ReadAt(make([]byte, 1), size); more > 0 || errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s changed while it was being read", path)
	}
	return data, err
}

// expand returns the files at some paths, and those with certain extensions in the
// folders there, in order. Hidden folders are passed over.
func expand(paths []string, extensions ...string) (files []string, failures error) {
	for _, path := range paths {
		if info, err := os.Stat(path); path == standardStream || err != nil || !info.IsDir() {
			files = append(files, path) // reading it gives any error
			continue
		}
		_ = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				failures = errors.Join(failures, fmt.Errorf("in %s: %w", path, err))
			case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
				return fs.SkipDir
			case !entry.IsDir() && hasExtension(name, extensions...):
				files = append(files, filepath.Join(path, name))
			}
			return nil
		})
	}
	return files, failures
}
