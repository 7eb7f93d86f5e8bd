package lsp_test

import (
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"

	"wattle/internal/editor"
	"wattle/lsp"
)

// tapped shows the replies with a null id, which a client library drops.
type tapped struct {
	io.ReadWriteCloser
	refusals chan string
}

func (s tapped) Write(frame []byte) (int, error) {
	if strings.Contains(string(frame), `"id":null`) {
		s.refusals <- string(frame)
	}
	return s.ReadWriteCloser.Write(frame)
}

// afterBody opens a document that is not formatted, and then sends a body as it is.
func afterBody(t *testing.T, body string) (*editor.Document, chan string) {
	ours, theirs := net.Pipe()
	stream := tapped{theirs, make(chan string, 1)}
	go func() { _ = lsp.Serve(t.Context(), stream, "test", slog.Default()) }()
	d := editor.Attach(t, ours).Initialize(modern).Open("file:///a.wat", "(module\n(func))\n")
	if _, err := fmt.Fprintf(ours, "Content-Length: %d\r\n\r\n%s", len(body), body); err != nil {
		t.Fatal(err)
	}
	return d, stream.refusals
}

func TestTheSessionOutlivesWhatIsNoMessage(t *testing.T) {
	const parseError, invalidRequest = "-32700", "-32600"
	for body, code := range map[string]string{
		``:                                     parseError,
		`{not json`:                            parseError,
		`[{"jsonrpc":"2.0",`:                   parseError,
		`{"jsonrpc":"2.0","method":"a"} {}`:    parseError,
		`42`:                                   invalidRequest,
		`{}`:                                   invalidRequest,
		`[{"jsonrpc":"2.0","method":"a"}]`:     invalidRequest,
		`{"id":1,"method":"shutdown"}`:         invalidRequest,
		`{"jsonrpc":"2.0","id":1,"method":42}`: invalidRequest,
	} {
		d, refusals := afterBody(t, body)
		if formatted(d) == d.Text {
			t.Errorf("after %s, the document is closed", body)
		}
		if len(refusals) != 1 || !strings.Contains(<-refusals, `"code":`+code) {
			t.Errorf("%s did not get the error %s", body, code)
		}
	}
}

func TestNoEditsAfterAChangeThatCannotBeRead(t *testing.T) {
	const method = `"method":"textDocument/didChange"`
	const params = `"params":{"textDocument":{"uri":"file:///a.wat","version":2},"contentChanges":[{"text":"(module)"}]}`
	for _, body := range []string{
		`{"jsonrpc":"2.0",` + method + `,"par`,
		`{"jsonrpc":"2.0",` + params + `,"met`,
		`{` + method + `,` + params + `}`,
		`[{"jsonrpc":"2.0",` + method + `,` + params + `}]`,
		`{"jsonrpc":"2.0",` + method + `,"params":{not json}}`,
		`{"jsonrpc":"2.0",` + method + `,"params":{"contentChanges":[{"text":""}]}}`,
	} {
		d, _ := afterBody(t, body)
		if got := formatted(d); got != d.Text {
			t.Fatalf("after %s, a text that the editor no longer has was formatted: %q", body, got)
		}
		var shown struct{ Message string }
		if d.Await("window/showMessage", &shown); !strings.Contains(shown.Message, d.URI) {
			t.Errorf("after %s, the message is %q", body, shown.Message)
		}
	}
}
