//go:build unix

package main

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives f the group and the owner of the file that it replaces, as far as this user may.
func keepOwner(f *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		const unchanged = -1
		_ = f.Chown(unchanged, int(stat.Gid))
		_ = f.Chown(int(stat.Uid), unchanged)
	}
}
