// Package source turns the bytes of a file into text, and back.
package source

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unsafe"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Encoding is how a file was saved. Its byte-order mark alone selects it; the zero value is UTF-8 without one.
type Encoding struct {
	mark  string
	utf16 encoding.Encoding
}

var marked = []Encoding{
	{"\xEF\xBB\xBF", nil},
	{"\xFF\xFE", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{"\xFE\xFF", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

// Raw returns data as a string, since a copy would double a large file. The caller must not change it afterwards.
func Raw(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// Decode returns the text in data, which the caller must not change afterwards.
// Bytes that are not UTF-8 stay in the text, for the parser to point at.
func Decode(data []byte) (string, Encoding, error) {
	var e Encoding
	for _, candidate := range marked {
		if bytes.HasPrefix(data, []byte(candidate.mark)) {
			e = candidate
		}
	}
	body := data[len(e.mark):]
	if e.utf16 == nil {
		return Raw(body), e, nil
	}
	text, err := e.utf16.NewDecoder().String(string(body))
	if err != nil || !bytes.Equal(e.Encode(text), data) { // the decoder replaces what it cannot read
		return "", e, errors.New("the file starts with a UTF-16 byte-order mark, but is not valid UTF-16")
	}
	return text, e, nil
}

// Encode returns the bytes of a file that holds text, which is valid UTF-8. The caller must not change them.
func (e Encoding) Encode(text string) []byte {
	if e.mark == "" {
		return unsafe.Slice(unsafe.StringData(text), len(text))
	}
	if e.utf16 != nil {
		text, _ = e.utf16.NewEncoder().String(text)
	}
	return append([]byte(e.mark), text...)
}

// Write is Encode for a text that comes in pieces.
func (e Encoding) Write(w io.Writer, text io.WriterTo) error {
	if e.mark == "" {
		_, err := text.WriteTo(w)
		return err
	}
	var whole strings.Builder
	_, _ = text.WriteTo(&whole)
	_, err := w.Write(e.Encode(whole.String()))
	return err
}
