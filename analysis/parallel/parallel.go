// Package parallel spreads a loop over the machine's cores.
package parallel

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// batch is how many items a worker of Drain claims at once. A loop of fewer starts no goroutine.
const batch = 32

// For calls work for each index below n, as Drain does. Each worker takes its indices in order.
// It stops early if ctx is cancelled.
func For[State any](ctx context.Context, n int, work func(state *State, i int)) error {
	var claimed atomic.Int64
	cores := runtime.GOMAXPROCS(0)
	spread(n >= batch, func() {
		var state State
		for ctx.Err() == nil {
			// Runs get shorter towards the end, so that the workers finish together.
			size := min(max((n-int(claimed.Load()))/(16*cores), 1), 4*batch)
			end := int(claimed.Add(int64(size)))
			for i := end - size; i < min(end, n); i++ {
				work(&state, i)
			}
			if end >= n {
				return
			}
		}
	})
	return ctx.Err()
}

// spread runs a loop here, and if that is worth it on each other core too.
func spread(worthIt bool, loop func()) {
	for n := 1; worthIt && n < runtime.GOMAXPROCS(0); n++ {
		defer Start(loop)()
	}
	loop()
}

// Drain calls work for each item that next gives, with scratch state that belongs
// to one worker. Calls to next never overlap each other, but do overlap work.
// A panic in either reaches the caller.
func Drain[State, Item any](next func() (Item, bool), work func(state *State, item Item)) {
	var mu sync.Mutex
	more := true
	fill := func(items []Item) []Item {
		for more && len(items) < batch {
			var item Item
			if item, more = next(); more {
				items = append(items, item)
			}
		}
		return items
	}
	first := fill(nil)
	claim := func(items []Item) []Item {
		mu.Lock()
		defer mu.Unlock()
		items, first = append(items[:0], first...), nil
		return fill(items)
	}
	spread(more, func() {
		var state State
		for items := claim(nil); len(items) > 0; items = claim(items) {
			for _, item := range items {
				work(&state, item)
			}
		}
	})
}

// Start runs work beside its caller. A panic in it reaches the one who waits.
func Start(work func()) (wait func()) {
	failure := make(chan any, 1)
	go func() {
		defer func() { failure <- recover() }()
		work()
	}()
	return func() {
		if cause := <-failure; cause != nil {
			panic(cause)
		}
	}
}

// Both runs two pieces of work beside each other.
func Both(first, second func()) {
	defer Start(second)()
	first()
}

// Ordered calls work for each of some large items, and then emit with its result, in the
// order of the items. A result may use its worker's state, since that waits for emit. A panic becomes an error.
func Ordered[State, Item, Result any](ctx context.Context, items []Item, work func(state *State, item Item) Result, emit func(Result) error) error {
	group, ctx := errgroup.WithContext(ctx)
	turns := make([]chan struct{}, len(items)+1)
	for n := range turns {
		turns[n] = make(chan struct{})
	}
	close(turns[0])
	var claimed atomic.Int64
	for range min(runtime.GOMAXPROCS(0), len(items)) {
		group.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("internal error: %v", cause)
				}
			}()
			var state State
			for n := claimed.Add(1) - 1; n < int64(len(items)); n = claimed.Add(1) - 1 {
				result := work(&state, items[n])
				select {
				case <-turns[n]:
				case <-ctx.Done():
					return ctx.Err()
				}
				if err := cmp.Or(ctx.Err(), emit(result)); err != nil {
					return err
				}
				close(turns[n+1])
			}
			return nil
		})
	}
	return group.Wait()
}
