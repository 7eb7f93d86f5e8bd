package main

import (
	"runtime"
	"runtime/debug"
	"sync"
)

const firstCollection = 256 << 20

var tuning sync.Once

// expectInput tunes the heap, once, for a command that ends soon and keeps most of what it allocates.
func expectInput(size int64) {
	tuning.Do(func() {
		const leastHeapGoal, laterPercent, worthwhile = 4 << 20, 200, 256 << 10
		debug.SetGCPercent(100 * firstCollection / leastHeapGoal)
		if size > worthwhile {
			useHugePages(min(100*size, firstCollection))
		}
		runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, laterPercent)
	})
}
