// Package parallel spreads a loop over the machine's cores.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// batch is how many items a worker claims at once. A loop of one batch starts no goroutine.
const batch = 32

// For calls work for each index below n. See Drain.
func For[State any](ctx context.Context, n int, work func(state *State, i int)) error {
	i := -1
	return Drain(ctx, func() (int, bool) { i++; return i, i < n }, work)
}

// Drain calls work for each item that next gives, with scratch state that belongs
// to one worker. Calls to next never overlap each other, but do overlap work.
// It stops early if ctx is cancelled. A panic in either reaches the caller.
func Drain[State, Item any](ctx context.Context, next func() (Item, bool), work func(state *State, item Item)) error {
	var mu sync.Mutex
	more := true
	claim := func(items []Item) []Item {
		mu.Lock()
		defer mu.Unlock()
		for items = items[:0]; more && len(items) < batch && ctx.Err() == nil; {
			var item Item
			if item, more = next(); more {
				items = append(items, item)
			}
		}
		return items
	}
	loop := func(items []Item) {
		var state State
		for ; len(items) > 0; items = claim(items) {
			for _, item := range items {
				work(&state, item)
			}
		}
	}

	var helpers sync.WaitGroup
	var failure atomic.Pointer[any]
	first := claim(nil)
	for n := 1; n < runtime.GOMAXPROCS(0) && len(first) == batch; n++ {
		helpers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.Store(&cause)
				}
			}()
			loop(claim(nil))
		})
	}
	loop(first)
	helpers.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
	return ctx.Err()
}
