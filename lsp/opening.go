package lsp

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"unicode/utf8"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"wattle/analysis/source"
)

// opening decodes the message that opens a document. The protocol's own decoder would allocate seven times the text.
func (s *server) opening(next jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, req *jsonrpc2.Request) (any, error) {
		if req.Method() != protocol.MethodTextDocumentDidOpen {
			return next(ctx, req)
		}
		var params struct {
			Item struct {
				URI     uri.URI `json:"uri"`
				Version int32   `json:"version"`
				Text    quoted  `json:"text"`
			} `json:"textDocument"`
		}
		if err := json.Unmarshal(req.Params(), &params, jsontext.AllowInvalidUTF8(true)); err != nil {
			return nil, invalidParams(err.Error())
		}
		s.open(params.Item.URI, params.Item.Version, params.Item.Text.unquote())
		return nil, nil
	}
}

// quoted is a JSON string where it lies in its message. Each message has its own memory, which nothing reads afterwards.
type quoted []byte

func (q *quoted) UnmarshalJSON(value []byte) error {
	if jsontext.Value(value).Kind() != '"' {
		return errors.New("the text is not a string")
	}
	*q = value[1 : len(value)-1]
	return nil
}

// unquote puts the text in the place of its escapes, piece by piece. A copy would be a quarter of the server's peak size.
func (q quoted) unquote() string {
	text := []byte(q[:0])
	if !utf8.Valid(q) {
		text = nil // what replaces a bad byte is longer
	}
	var piece, unquoted []byte
	for len(q) > 0 {
		end := q.pieceEnd()
		piece, q = append(append(append(piece[:0], '"'), q[:end]...), '"'), q[end:]
		unquoted, _ = jsontext.AppendUnquote(unquoted[:0], piece) // it replaces what is not Unicode, as editors do
		text = append(text, unquoted...)
	}
	return source.Raw(text)
}

// pieceEnd returns a place some way on that lies in no escape and no character.
func (q quoted) pieceEnd() int {
	const least, longestEscape = 32 << 10, len(`\u0000`)
	for end := least; end < len(q); end++ {
		if q[end] == '\\' && q[end-1] != '\\' && q[end+1] != 'u' { // an escape starts, and is not the second of a pair
			return end
		}
		if utf8.RuneStart(q[end]) && !bytes.Contains(q[end-longestEscape:end], []byte(`\`)) {
			return end
		}
	}
	return len(q)
}
