package syntax

// Nesting returns by how much a token changes the depth of parentheses.
func (t Token) Nesting() int { return t.nesting() }
