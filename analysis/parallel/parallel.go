// Package parallel spreads a loop over the machine's cores.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// batch is how many items a worker claims at once. A loop of one batch starts no goroutine.
const batch = 16

// For calls work for each index below n, with scratch state that belongs to one
// worker. It stops early if ctx is cancelled. A panic in work reaches the caller.
func For[State any](ctx context.Context, n int, work func(state *State, i int)) error {
	var next atomic.Int64
	loop := func() {
		var state State
		for ctx.Err() == nil {
			end := int(next.Add(batch))
			if end-batch >= n {
				return
			}
			for i := end - batch; i < min(end, n); i++ {
				work(&state, i)
			}
		}
	}
	var helpers sync.WaitGroup
	var failure atomic.Pointer[any]
	for range min(runtime.GOMAXPROCS(0), (n+batch-1)/batch) - 1 {
		helpers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.Store(&cause)
				}
			}()
			loop()
		})
	}
	loop()
	helpers.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
	return ctx.Err()
}
