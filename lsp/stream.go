package lsp

import (
	"bufio"
	"context"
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
}

func newFrames(stream io.ReadWriteCloser) *frames {
	return &frames{WriteCloser: stream, in: textproto.NewReader(bufio.NewReader(stream))}
}

func (f *frames) ReadFrame(context.Context) ([]byte, int64, error) {
	header, err := f.in.ReadMIMEHeader()
	if err != nil {
		return nil, 0, err
	}
	length, _ := strconv.Atoi(header.Get("Content-Length"))
	if length <= 0 || length > document.MaxSize {
		return nil, 0, jsonrpc2.ErrInvalidHeader
	}
	body := make([]byte, length)
	_, err = io.ReadFull(f.in.R, body)
	return body, int64(length), err
}

func (f *frames) WriteFrame(_ context.Context, body []byte) (int64, error) {
	f.writing.Lock()
	defer f.writing.Unlock()
	n, err := f.WriteCloser.Write(append(fmt.Appendf(nil, "Content-Length: %d\r\n\r\n", len(body)), body...))
	return int64(n), err
}

func (f *frames) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	body, n, err := f.ReadFrame(ctx)
	if err != nil {
		return nil, 0, err
	}
	message, err := jsonrpc2.DecodeMessage(body)
	return message, n, err
}

func (f *frames) Write(ctx context.Context, message jsonrpc2.Message) (int64, error) {
	body, err := jsonrpc2.EncodeMessage(message)
	if err != nil {
		return 0, err
	}
	return f.WriteFrame(ctx, body)
}
