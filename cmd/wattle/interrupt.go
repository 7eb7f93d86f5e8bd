package main

import (
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"
)

// unfinished is the file that is being written. Its lock is held while one is made, and from an interrupt on.
var unfinished struct {
	sync.Mutex
	path string
}

// heedInterrupts keeps a half-written file from outliving the command. It starts two threads, so it pays to call it early and aside.
var heedInterrupts = sync.OnceFunc(func() {
	received := make(chan os.Signal, 1)
	heeded := slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP}, signal.Ignored) // as under nohup
	signal.Notify(received, append(heeded, syscall.SIGTERM)...)
	go func() {
		cause := <-received
		unfinished.Lock()
		_ = os.Remove(unfinished.path)
		endBy(cause)
	}()
})

// endBy ends the process as a signal would have, so that a loop in a shell ends too. Windows has only the status.
func endBy(cause os.Signal) {
	const interrupted = 130
	signal.Reset(cause)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(cause) == nil {
		time.Sleep(time.Second)
	}
	os.Exit(interrupted)
}

// createUnfinished makes a file that an interrupt removes, until done is called. There is one at a time.
func createUnfinished(path string, mode os.FileMode) (f *os.File, done func(), err error) {
	heedInterrupts()
	unfinished.Lock()
	defer unfinished.Unlock()
	unfinished.path = path
	f, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	return f, func() {
		unfinished.Lock() // after an interrupt, this waits for the end
		defer unfinished.Unlock()
		_, unfinished.path = os.Remove(path), ""
	}, err
}
