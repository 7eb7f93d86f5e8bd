package config

// Hints says which inlay hints and lenses an editor shows. Its zero value is the default.
type Hints struct {
	Stack                                                          bool
	NoNames, NoOperands, NoEnds, NoRefined, NoReferences, NoPasses bool
}

var hintSetters = map[string]setter{
	"hints.stack":      func(c *Config, value string) error { return setFlag(&c.Hints.Stack, value) },
	"hints.names":      func(c *Config, value string) error { return setOpposite(&c.Hints.NoNames, value) },
	"hints.operands":   func(c *Config, value string) error { return setOpposite(&c.Hints.NoOperands, value) },
	"hints.ends":       func(c *Config, value string) error { return setOpposite(&c.Hints.NoEnds, value) },
	"hints.refined":    func(c *Config, value string) error { return setOpposite(&c.Hints.NoRefined, value) },
	"hints.references": func(c *Config, value string) error { return setOpposite(&c.Hints.NoReferences, value) },
	"hints.passes":     func(c *Config, value string) error { return setOpposite(&c.Hints.NoPasses, value) },
}

func setOpposite(flag *bool, value string) error {
	err := setFlag(flag, value)
	*flag = !*flag
	return err
}
