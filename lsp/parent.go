package lsp

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// exitWith ends the session once the client's process is gone, since another process may hold the stream open.
// One that cannot be seen from the start, as from inside a container, is not watched.
func (s *server) exitWith(pid int) {
	if pid <= 0 || !isAlive(pid) {
		return
	}
	go func() {
		for ticks := time.Tick(time.Second); isAlive(pid); {
			select {
			case <-ticks:
			case <-s.lifetime.Done():
				return
			}
		}
		s.exit()
	}()
}

func isAlive(pid int) bool {
	process, err := os.FindProcess(pid) // which fails only on Windows
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
