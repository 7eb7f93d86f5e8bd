package lsp

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"wattle/analysis/document"
)

// mapper converts between byte offsets and the client's positions.
type mapper struct {
	doc  *document.Document
	utf8 bool
	base int // where in doc the offsets count from

	// The last conversion, so that many in the order of the text cost that text once.
	lastOffset   int
	lastPosition protocol.Position
	cursor       document.Cursor
}

func (s *server) mapper(doc *document.Document) *mapper {
	return &mapper{doc: doc, cursor: doc.Cursor(), utf8: s.can.utf8}
}

func (m *mapper) units(r rune) int {
	if m.utf8 {
		return utf8.RuneLen(r)
	}
	return utf16.RuneLen(r)
}

// offset converts a position. One past the end of its line, or inside a character, moves back.
func (m *mapper) offset(position protocol.Position) int {
	line, units := m.doc.Line(int(position.Line)), int(position.Character)
	line.End = min(line.End, line.Start+utf8.UTFMax*(units+1))
	for at, r := range m.doc.Slice(line) {
		if units -= m.units(r); units < 0 {
			return line.Start + at - m.base
		}
	}
	return line.End - m.base
}

func (m *mapper) offsets(r protocol.Range) document.Range {
	start, end := m.offset(r.Start), m.offset(r.End)
	return document.Range{Start: min(start, end), End: max(start, end)}
}

func (m *mapper) position(offset int) protocol.Position {
	offset += m.base
	const nearby = 1024 // reading that far is quicker than finding the line
	if offset < m.lastOffset || offset > m.lastOffset+nearby {
		if line := m.doc.LineOf(offset); uint32(line) != m.lastPosition.Line || offset < m.lastOffset {
			m.lastOffset, m.lastPosition = m.doc.LineStart(line), protocol.Position{Line: uint32(line)}
		}
	}
	text := m.cursor.Slice(document.Range{Start: m.lastOffset, End: offset})
	lines := text
	if strings.HasSuffix(text, "\r") && m.doc.LineOf(offset) == m.doc.LineOf(offset-1) {
		lines = text[:len(text)-1] // the offset lies inside a line break
	}
	if count := document.CountLines(lines); count > 0 {
		m.lastPosition, text = protocol.Position{Line: m.lastPosition.Line + uint32(count)}, text[strings.LastIndexAny(lines, "\r\n")+1:]
	}
	for _, r := range text {
		m.lastPosition.Character += uint32(m.units(r))
	}
	m.lastOffset = offset
	return m.lastPosition
}

func (m *mapper) positions(r document.Range) protocol.Range {
	return protocol.Range{Start: m.position(r.Start), End: m.position(r.End)}
}

func (m *mapper) edits(edits []document.Edit) []protocol.TextEdit {
	converted := make([]protocol.TextEdit, len(edits))
	for i, edit := range edits {
		converted[i] = protocol.TextEdit{Range: m.positions(edit.Range), NewText: edit.Text}
	}
	return converted
}
