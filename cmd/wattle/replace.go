package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
)

var errWriteNeedsFile = errors.New("--write needs a file, not standard input")

// isAt reports whether a path leads to the file that the input was read from.
func (in *input) isAt(path string) bool {
	own, _ := os.Stat(in.name)
	other, _ := os.Stat(path)
	return !isStandard(in.name) && !isStandard(path) && os.SameFile(own, other)
}

// spare refuses to write a binary or text over the input, or under a name that is for the other form.
func (in *input) spare(output string, binary bool) error {
	switch {
	case in.isAt(output):
		return fmt.Errorf("%s is the input, and would be lost; name another file with -o", output)
	case binary && hasExtension(output, textExtensions...):
		return fmt.Errorf("%s is a name for text, and this writes a binary", output)
	case !binary && isBinaryName(output):
		return fmt.Errorf("%s is a name for a binary, and this writes text", output)
	}
	return nil
}

// rewrite replaces the input's file, unless something else has written it since it was read.
func (in *input) rewrite(data []byte) error {
	if bytes.Equal(data, in.data) {
		return nil
	}
	if now, err := read(in.name); err != nil {
		return err
	} else if !bytes.Equal(now, in.data) {
		return fmt.Errorf("%s has changed since it was read, so it is left as it is", in.name)
	}
	return replaceFile(in.name, true, whole(data)) // it may be the only copy of its text, so this waits for the disk
}

// replaceFile replaces a file whole or not at all, through any link and with its permissions.
func replaceFile(path string, durable bool, fill func(io.Writer) error) error {
	old, _ := os.Stat(path)
	if old != nil {
		// A rename alone would replace a file that is read-only.
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		if !old.Mode().IsRegular() {
			return errors.Join(fill(f), f.Close())
		}
		_ = f.Close()
	}
	target, err := followLinks(path)
	if err == nil {
		err = renameOver(target, old, durable, fill)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok { // it names the temporary file
		return fmt.Errorf("cannot write %s: %w", path, failure.Err)
	}
	return err
}

// followLinks returns where a path leads, even if no file is there yet.
func followLinks(path string) (string, error) {
	const mostLinks = 255
	for range mostLinks {
		target, _ := os.Readlink(path)
		if target == "" {
			return path, nil
		}
		if folder, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = folder + target // Join would resolve ".." without regard to links
		}
		path = target
	}
	return "", &fs.PathError{Op: "open", Path: path, Err: syscall.ELOOP}
}

func renameOver(path string, old fs.FileInfo, durable bool, fill func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	folder, _ := filepath.Split(path)
	temporary := fmt.Sprintf("%s.wattle-%x", folder, rand.Uint64())
	f, done, err := createUnfinished(temporary, mode)
	if err != nil {
		return err
	}
	defer done()
	if old != nil {
		keepOwner(f, old)
		err = f.Chmod(mode)
	}
	if err == nil {
		err = fill(f)
	}
	if err == nil && durable {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}
