package optimizer

import (
	"context"

	"wattle/optimizer/visibility"
)

// Visibility says which types a host can observe.
func (o *Optimizer) Visibility(ctx context.Context, closedWorld bool) (*visibility.Visibility, error) {
	return o.visibilities.get(ctx, closedWorld, func() (*visibility.Visibility, error) {
		p, err := o.summarized(ctx)
		if err != nil {
			return nil, err
		}
		return visibility.Of(p, closedWorld), nil
	})
}
