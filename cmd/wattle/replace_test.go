package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestAFailedWriteLeavesOnlyTheOldFile(t *testing.T) {
	const saved = "(func $saved)"
	for name, attempt := range map[string]func(path string) error{
		"changed since it was read": func(path string) error {
			return (&input{name: path, data: []byte("(func $read)")}).rewrite([]byte("(func $new)"))
		},
		"full disk": func(path string) error {
			return replaceFile(path, true, func(w io.Writer) error { return errors.Join(whole([]byte("(fu"))(w), syscall.ENOSPC) })
		},
	} {
		folder := t.TempDir()
		path := filepath.Join(folder, "a.wat")
		if err := generate(path, whole([]byte(saved))); err != nil {
			t.Fatal(err)
		}
		err := attempt(path)
		data, _ := os.ReadFile(path)
		if entries, _ := os.ReadDir(folder); err == nil || string(data) != saved || len(entries) != 1 {
			t.Errorf("%s: error %v, content %q, files %v", name, err, data, entries)
		}
	}
}
