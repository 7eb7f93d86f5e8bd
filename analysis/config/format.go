package config

// Format is how text is laid out. A zero member is one that the user has not set.
type Format struct {
	Indent      string // Spaces or Tabs
	IndentWidth int
	LineWidth   int
	BlankLines  int    // the most in a row
	Closers     string // Keep, SameLine or OwnLine
}

// The choices in a Format.
const (
	Spaces   = "spaces"
	Tabs     = "tabs"
	Keep     = "keep"
	SameLine = "same-line"
	OwnLine  = "own-line"
)

// MaxIndentWidth is the widest that a level of indentation can be.
const MaxIndentWidth = 16

var formatSetters = map[string]setter{
	"format.indent":       func(c *Config, value string) error { return setChoice(&c.Format.Indent, value, Spaces, Tabs) },
	"format.indent-width": func(c *Config, value string) error { return setNumber(&c.Format.IndentWidth, value, MaxIndentWidth) },
	"format.line-width":   func(c *Config, value string) error { return setNumber(&c.Format.LineWidth, value, 1_000_000) },
	"format.blank-lines":  func(c *Config, value string) error { return setNumber(&c.Format.BlankLines, value, 100) },
	"format.closing-parens": func(c *Config, value string) error {
		return setChoice(&c.Format.Closers, value, Keep, SameLine, OwnLine)
	},
}
