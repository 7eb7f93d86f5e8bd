package main

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"wattle/optimizer"
)

// showProgress names the running pass on a terminal, once the work has gone on for a moment. Calling done clears that.
func showProgress(ctx context.Context) (_ context.Context, done func()) {
	if !isTerminal(os.Stderr) {
		return ctx, func() {}
	}
	const interval, clearLine = 200 * time.Millisecond, "\r\x1b[K"
	var (
		running atomic.Pointer[optimizer.Pass]
		display sync.WaitGroup
	)
	start, stop := time.Now(), make(chan struct{})
	display.Go(func() {
		for ticks := time.Tick(interval); ; {
			select {
			case <-stop:
				fmt.Fprint(os.Stderr, clearLine)
				return
			case <-ticks:
				if pass := running.Load(); pass != nil {
					fmt.Fprintf(os.Stderr, "%s%s… %.1f s", clearLine, pass.Name, time.Since(start).Seconds())
				}
			}
		}
	})
	return optimizer.WithProgress(ctx, running.Store), func() { close(stop); display.Wait() }
}
