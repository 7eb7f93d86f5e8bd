package main

import (
	"runtime"
	"runtime/debug"
	"sync"
)

var tuning sync.Once

// expectInput puts off the first collection until an input of some size has been read, since most of that is kept.
func expectInput(size int64) {
	const leastHeapGoal, leastFirst, bytesPerByte = 4 << 20, 32 << 20, 7
	tuning.Do(func() {
		usual := debug.SetGCPercent(int(100 * max(leastFirst, bytesPerByte*size) / leastHeapGoal))
		runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	})
}
