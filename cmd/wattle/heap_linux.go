package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// useHugePages has the next bytes of the heap mapped in large pages, which the runtime never asks for.
// Faults on small ones take a fifth of the time to check a large text.
func useHugePages(bytes int64) {
	_ = unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE) // it is only advice
	runtime.GC()                                              // frees the untouched bytes for what comes next
}
