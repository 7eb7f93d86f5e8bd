package main

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"wattle/analysis/diag"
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

// reportGains says what each pass changed, and what that does to the size of the binary.
func reportGains(ctx context.Context, outcome *optimizer.Outcome) {
	for n, step := range outcome.Steps {
		line := step.Pass.Name + ": " + step.String()
		if saved, err := outcome.Saved(ctx, n); err == nil && !step.Tally.Empty() && step.Pass.Kind != optimizer.Conversion {
			line += "; " + map[bool]string{true: "saves ", false: "adds "}[saved >= 0] + diag.Count(max(saved, -saved), "byte")
		}
		fmt.Fprintln(os.Stderr, line)
	}
}
