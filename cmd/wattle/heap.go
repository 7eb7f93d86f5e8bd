package main

import (
	"runtime"
	"runtime/debug"
	"sync"
)

var tuning sync.Once

// expectInput puts off the first collection until a pass on an input of some size is done, since most of what that makes is kept.
func expectInput(size int64) {
	const leastHeapGoal, leastFirst, bytesPerByte = 4 << 20, 32 << 20, 10
	tuning.Do(func() {
		usual := debug.SetGCPercent(int(100 * (leastFirst + bytesPerByte*size) / leastHeapGoal))
		runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	})
}
