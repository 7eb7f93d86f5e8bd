package navigate

import (
	"fmt"

	"wattle/analysis/document"
	"wattle/analysis/script"
	"wattle/analysis/spell"
)

// RenameModule returns the edits that rename the module of a script whose name is declared at a range.
func RenameModule(doc *document.Document, links []script.Link, declared document.Range, to string) (edits []document.Edit, _ error) {
	name, err := newName(to)
	if err != nil {
		return nil, err
	}
	for _, link := range links {
		switch old := NameIn(doc.Slice(link.At)); {
		case link.Declared == declared:
			edits = append(edits, document.Edit{Range: link.At, Text: spell.ID(name)})
		case link.At == link.Declared && old == name:
			return nil, fmt.Errorf("%s already means the module on line %d", spell.ID(name), doc.LineOf(link.At.Start)+1)
		}
	}
	return edits, nil
}
