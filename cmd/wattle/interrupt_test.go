//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

func TestAnInterruptLeavesNoFileAndEndsTheProcessByItsSignal(t *testing.T) {
	const variable = "WATTLE_TEST_UNFINISHED"
	if path := os.Getenv(variable); path != "" {
		t.Fatal(generate(path, func(w io.Writer) error {
			fmt.Println("writing")
			_, err := io.Copy(w, os.Stdin) // which never ends
			return err
		}))
	}
	folder := t.TempDir()
	writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	writer.Env = append(os.Environ(), variable+"="+filepath.Join(folder, "a.wat"))
	_, _ = writer.StdinPipe()
	out, _ := writer.StdoutPipe()
	if err := writer.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = bufio.NewReader(out).ReadString('\n')
	during, _ := os.ReadDir(folder)
	_, _ = writer.Process.Signal(syscall.SIGTERM), writer.Wait()
	after, _ := os.ReadDir(folder)
	if len(during) != 1 || len(after) != 0 || writer.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGTERM {
		t.Errorf("files %v and then %v; %v", during, after, writer.ProcessState)
	}
}
