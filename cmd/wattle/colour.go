package main

import (
	"bytes"
	"fmt"
	"os"
	"regexp"

	"wattle/analysis/lazy"
)

// palette colours text that is printable already. The first group of each pattern takes its style.
type palette []struct {
	pattern func() *regexp.Regexp
	style   string
}

var (
	diffColours = palette{
		{lazy.Pattern(`(?m)^(\+.*)`), "32"},
		{lazy.Pattern(`(?m)^(-.*)`), "31"},
		{lazy.Pattern(`(?m)^(@@.*)`), "36"},
	}
	reportColours = palette{
		{lazy.Pattern(`(?m)^\S.*?: (error\[[a-z-]+\]): `), "1;31"},
		{lazy.Pattern(`(?m)^\S.*?: (warning\[[a-z-]+\]): `), "1;33"},
		{lazy.Pattern(`(?m)^\S.*?: ((?:info|hint)\[[a-z-]+\]|note): `), "1;36"},
		{lazy.Pattern(`(?m)^ +\| +(\^+)$`), "1;35"},
	}
)

// wantsColour reports whether standard output is a terminal that shows colours, and its user has not said no.
func wantsColour() bool {
	return isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "" && os.Getenv("TERM") != "dumb"
}

func (p palette) paint(text []byte) []byte {
	for _, rule := range p {
		text = rule.pattern().ReplaceAllFunc(text, func(match []byte) []byte {
			at := rule.pattern().FindSubmatchIndex(match)
			return fmt.Appendf(nil, "%s\x1b[%sm%s\x1b[m%s", match[:at[2]], rule.style, match[at[2]:at[3]], match[at[3]:])
		})
	}
	return text
}

func reportInColour(out *bytes.Buffer, in *input) {
	var plain bytes.Buffer
	reportText(&plain, in)
	out.Write(reportColours.paint(plain.Bytes()))
}

// writeDiff is write for a unified diff, on standard output.
func writeDiff(diff []byte) error {
	if !wantsColour() {
		return write(diff)
	}
	_, err := os.Stdout.Write(diffColours.paint(forTerminal(diff)))
	return err
}
