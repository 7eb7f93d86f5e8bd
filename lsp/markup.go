package lsp

import (
	"fmt"
	"net/url"
	"strings"

	"wattle/analysis/lazy"

	"go.lsp.dev/protocol"
)

// page writes Markdown, or plain text for a client that has none. Text from the
// module only ever goes through code and block, which keep it from being markup.
type page struct {
	strings.Builder
	markdown     bool
	commandLinks bool
}

var (
	backticks    = lazy.Pattern("`+")
	closingFence = lazy.Pattern("(?m)^ {0,3}```")
	oneLine      = strings.NewReplacer("\n", " ", "\r", " ")
)

// fence returns a run of backticks that is longer than any in text.
func fence(text string, least int) string {
	for _, run := range backticks().FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func (p *page) code(text string) string {
	if !p.markdown {
		return text
	}
	marks := fence(text, 1)
	if len(marks) > 1 || text == "" {
		text = " " + text + " "
	}
	return marks + oneLine.Replace(text) + marks
}

func (p *page) strong(words string) string {
	if !p.markdown {
		return words
	}
	return "**" + words + "**"
}

var linkEscaper = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", "<", "%3C", ">", "%3E", `\`, "%5C")

func (p *page) link(to protocol.Location) string {
	start := to.Range.Start
	if !p.markdown {
		return fmt.Sprintf("line %d", start.Line+1)
	}
	return fmt.Sprintf("[line %d](%s#L%[1]d,%[3]d)", start.Line+1, linkEscaper.Replace(string(to.URI)), start.Character+1)
}

// previewLink adds a link that opens a preview, for a client that runs such links.
func (p *page) previewLink(t target) {
	if p.markdown && p.commandLinks {
		arguments := strings.ReplaceAll(url.QueryEscape("["+string(t.latest().encode())+"]"), "+", "%20")
		p.paragraph(fmt.Sprintf("[Preview %s](command:%s?%s)", t.mark(t.flags()), previewCommand, arguments))
	}
}

func (p *page) block(wat string) { p.fenced("wat", wat) }

func (p *page) fenced(language, text string) {
	if p.markdown {
		text = fence(text, 3) + language + "\n" + text + "\n" + fence(text, 3)
	}
	p.paragraph(text)
}

func (p *page) paragraph(text string) {
	if p.Len() > 0 {
		p.WriteString("\n\n")
	}
	p.WriteString(text)
}

func (p *page) list(items []string) {
	if len(items) > 0 {
		p.paragraph("- " + strings.Join(items, "\n- "))
	}
}

// contents takes the protocol's first form for a client that names no format.
func (p *page) contents(markup bool) protocol.HoverContents {
	if !markup {
		text := closingFence().ReplaceAllString(p.String(), "    ```")                                       // the client fences it
		return protocol.MarkedStringSlice{&protocol.MarkedStringWithLanguage{Language: "text", Value: text}} //nolint:staticcheck // such a client knows no other
	}
	if p.markdown {
		return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: p.String()}
	}
	return &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: p.String()}
}

// withoutLinks is for a message with names in it. The protocol calls that plain text, but VS Code makes links in it, even to commands.
func withoutLinks(message string) string { return strings.ReplaceAll(message, "](", "] (") }
