package lsp

import (
	"bufio"
	"context"
	"encoding/json/jsontext"
	"fmt"
	"io"
	"net/textproto"
	"strconv"
	"sync"

	"go.lsp.dev/jsonrpc2"

	"wattle/analysis/document"
)

// frames is a stream of messages. Unlike the library's, it keeps no buffer, which
// for the rest of the session would be as large as the largest file or reply.
type frames struct {
	io.WriteCloser
	in      *textproto.Reader
	writing sync.Mutex
	// refused hears of each body that is no message, before the next is read.
	refused func(body []byte, cause error)
}

func newFrames(stream io.ReadWriteCloser, refused func([]byte, error)) *frames {
	return &frames{WriteCloser: stream, in: textproto.NewReader(bufio.NewReader(stream)), refused: refused}
}

func (f *frames) next() ([]byte, error) {
	header, err := f.in.ReadMIMEHeader()
	if err != nil {
		return nil, err
	}
	length, err := strconv.Atoi(header.Get("Content-Length"))
	if err != nil || length < 0 || length > document.MaxSize {
		return nil, jsonrpc2.ErrInvalidHeader
	}
	body := make([]byte, length)
	_, err = io.ReadFull(f.in.R, body)
	return body, err
}

// Read answers what is no message itself, since the library would end the session.
func (f *frames) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		body, err := f.next()
		if err != nil {
			return nil, 0, err
		}
		message, err := jsonrpc2.DecodeMessage(body)
		if err == nil {
			return message, int64(len(body)), nil
		}
		if err = jsonrpc2.ErrParse; jsontext.Value(body).IsValid() {
			err = jsonrpc2.ErrInvalidRequest
		}
		f.refused(body, err)
		if _, err := f.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, err)); err != nil {
			return nil, 0, err
		}
	}
}

func (f *frames) Write(_ context.Context, message jsonrpc2.Message) (int64, error) {
	body, err := jsonrpc2.EncodeMessage(message)
	if err != nil {
		return 0, err
	}
	f.writing.Lock()
	defer f.writing.Unlock()
	n, err := f.WriteCloser.Write(append(fmt.Appendf(nil, "Content-Length: %d\r\n\r\n", len(body)), body...))
	return int64(n), err
}
