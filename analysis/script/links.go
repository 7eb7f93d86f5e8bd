package script

import (
	"context"

	"wattle/analysis/document"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
)

// Link is the name of a module, where it is declared or used, or else the export in an action.
type Link struct {
	At document.Range
	// Declared is where the module's name is given. It is empty for an export.
	Declared document.Range
	// An export stands for Item, of the text module that starts at Module.
	Item   wasm.Owner
	Module int
}

// Links returns those that lead somewhere, in the order of the commands.
func (s *Script) Links(ctx context.Context) ([]Link, error) {
	r, err := s.follow(ctx, len(s.text))
	return r.links, err
}

// Instances returns the modules that an action at an offset can name. The name "" is that of the latest.
func (s *Script) Instances(ctx context.Context, offset int) map[string]*wasm.Module {
	r, _ := s.follow(ctx, offset)
	modules := map[string]*wasm.Module{}
	for name, instance := range r.instances {
		if instance.Context != nil {
			modules[name] = instance.Context.Module
		}
	}
	return modules
}

func (r *runner) link(name syntax.Named, declared wasm.Span) {
	if name.Name != "" {
		r.links = append(r.links, Link{At: rangeOf(name.At), Declared: rangeOf(declared)})
	}
}
