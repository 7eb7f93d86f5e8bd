package suite

import (
	"bytes"
	"encoding/json"
	"errors"
	"os/exec"
	"testing"
)

// Node runs a script that reads JSON from its standard input, and returns the JSON that it writes.
func Node[Output any](t *testing.T, script string, input any) (output Output) {
	t.Helper()
	data, encoding := json.Marshal(input)
	node := exec.CommandContext(t.Context(), "node", "--no-warnings", script)
	node.Stdin, node.Stderr = bytes.NewReader(data), t.Output()
	data, running := node.Output()
	if err := errors.Join(encoding, running, json.Unmarshal(data, &output)); err != nil {
		t.Fatal(err)
	}
	return output
}
