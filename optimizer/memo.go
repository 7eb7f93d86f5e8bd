package optimizer

import (
	"context"
	"sync"
)

// memo computes each value once. A caller waits only for the value that it wants,
// and a computation that fails or is cancelled is left for the next to try.
type memo[K comparable, V any] struct{ cells sync.Map }

type cell[V any] struct {
	turn  chan struct{}
	value V
	known bool
}

func (m *memo[K, V]) get(ctx context.Context, key K, compute func() (V, error)) (value V, err error) {
	found, _ := m.cells.LoadOrStore(key, &cell[V]{turn: make(chan struct{}, 1)})
	c := found.(*cell[V])
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return value, ctx.Err()
	}
	if !c.known {
		if c.value, err = compute(); err != nil {
			return value, err
		}
		c.known = true
	}
	return c.value, nil
}
