package lsp

import (
	"context"
	"time"
)

// age tells how long a version of a document has been the latest.
type age struct {
	since  time.Time
	latest context.Context // it ends with the next version
	retire func()
}

func newAge(lifetime context.Context) age {
	latest, retire := context.WithCancel(lifetime)
	return age{time.Now(), latest, retire}
}

// large reports whether work on the whole module takes long enough to notice.
func (v view) large() bool { return v.Snapshot.Doc.Size() > 64<<10 }

// inBackground runs work on a whole module that the user is not waiting for, so that it delays
// nothing that they are. It comes after the diagnostics, and ends with the next edit.
// In a large module it also waits for a pause in typing, and for other such work.
func (s *server) inBackground[T any](ctx context.Context, v view, work func(context.Context) (T, error)) (result T, err error) {
	const pause = 700 * time.Millisecond
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(v.file.age.latest, cancel)()
	if v.large() {
		select {
		case <-time.After(pause - time.Since(v.file.age.since)):
		case <-ctx.Done():
		}
		s.background.Lock()
		defer s.background.Unlock()
	}
	if err = ctx.Err(); err == nil {
		if _, err = v.Program(ctx); err == nil {
			result, err = work(ctx)
		}
	}
	if err != nil && v.file.age.latest.Err() != nil {
		err = errStale
	}
	return result, err
}
