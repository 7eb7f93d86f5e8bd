package document

import "strings"

// CountLines counts line breaks: "\n", "\r\n" and "\r". No chunk ends inside one.
func CountLines(text string) int {
	lines := strings.Count(text, "\n")
	if returns := strings.Count(text, "\r"); returns > 0 {
		lines += returns - strings.Count(text, "\r\n")
	}
	return lines
}

// afterBreaks returns the offset after the first n line breaks of text.
func afterBreaks(text string, n int) int {
	const stride = 1024
	pos := 0
	for pos+stride < len(text) {
		block := strings.TrimSuffix(text[pos:pos+stride], "\r")
		lines := CountLines(block)
		if lines >= n {
			break
		}
		pos, n = pos+len(block), n-lines
	}
	for ; n > 0; n-- {
		pos += strings.IndexAny(text[pos:], "\r\n") + 1
		if strings.HasPrefix(text[pos-1:], "\r\n") {
			pos++
		}
	}
	return pos
}

// LineStart returns the offset of a line, counted from 0. Past the last line, it is the size.
func (d *Document) LineStart(line int) int {
	if line > int(d.root.total.lines) {
		return d.Size()
	}
	found, before := d.root.find(func(s sums) bool { return int(s.lines) >= line })
	return int(before.bytes) + afterBreaks(found.field.Text, line-int(before.lines))
}

// Line returns the range of a line, without its line break.
func (d *Document) Line(line int) Range {
	r := Range{d.LineStart(line), d.LineStart(line + 1)}
	if line < int(d.root.total.lines) {
		if r.End--; r.End > r.Start && d.Slice(Range{r.End - 1, r.End + 1}) == "\r\n" {
			r.End--
		}
	}
	return r
}

// LineOf returns the line that holds offset, counted from 0.
func (d *Document) LineOf(offset int) int {
	found, before := d.root.find(func(s sums) bool { return int(s.bytes) > offset })
	text, end := found.field.Text, offset-int(before.bytes)
	if end > 0 && strings.HasPrefix(text[end-1:], "\r\n") {
		end--
	}
	return int(before.lines) + CountLines(text[:end])
}

// LineBreak returns the line break that the text uses first.
func (d *Document) LineBreak() string {
	if d.root.total.lines == 0 {
		return "\n"
	}
	return d.Slice(Range{d.Line(0).End, d.LineStart(1)})
}
