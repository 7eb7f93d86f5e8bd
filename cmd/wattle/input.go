package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"wattle/analysis/binary"
	"wattle/analysis/config"
	"wattle/analysis/diag"
	"wattle/analysis/document"
	"wattle/analysis/file"
	"wattle/analysis/snapshot"
	"wattle/analysis/source"
	"wattle/analysis/validate"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

// input is a file that has been read and checked. It is text, or else a binary.
type input struct {
	name   string
	data   []byte
	config config.Config

	text        *file.File
	encoding    source.Encoding
	diagnostics []snapshot.Diagnostic

	binary   *binary.File // nil if it is malformed
	checked  *validate.Context
	failures []binary.Diagnostic
}

func load(ctx context.Context, path string, o *options) (*input, error) {
	in, err := open(ctx, path, o)
	if err == nil && in.text != nil && in.diagnostics == nil {
		in.diagnostics, err = in.text.Diagnostics(ctx)
	}
	return in, err
}

// open is load, except that text is only parsed.
func open(ctx context.Context, path string, o *options) (*input, error) {
	layers, err := o.layers(path)
	if err != nil {
		return nil, err
	}
	in := &input{name: path, config: layers.With(nil)}
	if in.data, err = read(path); errors.Is(err, document.ErrTooLarge) {
		return in.refuse(diag.TooLarge, err), nil
	} else if err != nil {
		return nil, err
	}
	if raw := source.Raw(in.data); binary.Is(raw) || isBinaryName(path) {
		var failure *binary.Diagnostic
		if in.binary, failure = binary.Decode(raw); failure != nil {
			in.failures = append(in.failures, *failure)
			return in, nil
		}
		if o.summaries != 0 {
			in.binary.ExpectSummaries(o.summaries)
		}
		in.checked, in.failures, err = in.binary.Check(ctx, in.config.Options)
		return in, err
	}
	text, encoding, err := source.Decode(in.data)
	if err != nil {
		return in.refuse(diag.InvalidEncoding, err), nil
	}
	in.text, in.encoding = file.Open(path, text, layers), encoding
	if in.config = in.text.Config; in.text.Script == nil {
		in.text.Modules[0].ExpectSummaries(o.summaries)
	}
	return in, nil
}

func (in *input) refuse(code diag.Code, cause error) *input {
	in.text = file.Open("", "", config.Layers{})
	in.diagnostics = append(in.diagnostics, snapshot.NewDiagnostic(document.Range{}, code, cause.Error()))
	return in
}

func (in *input) hasErrors() bool {
	return snapshot.HasErrors(in.diagnostics) || binary.FirstError(in.failures) != nil
}

func (in *input) assumptions() program.Assumptions {
	return program.Assumptions{ClosedWorld: in.config.ClosedWorld, TrapsNeverHappen: in.config.TrapsNeverHappen}
}

// loadValid is load for a command that works on a valid module. It shows the errors of any other.
func loadValid(ctx context.Context, path string, o *options) (*input, error) {
	in, err := load(ctx, path, o)
	if err == nil && in.hasErrors() {
		return nil, in.complain()
	}
	return in, err
}

// complain shows the errors of an input.
func (in *input) complain() error {
	in.diagnostics = slices.DeleteFunc(in.diagnostics, func(d snapshot.Diagnostic) bool { return d.Severity != diag.Error })
	var out bytes.Buffer
	reportText(&out, in)
	_, _ = os.Stderr.Write(out.Bytes())
	return errInput
}

// module is a valid module of an input, and its offset in the text.
type module struct {
	*optimizer.Optimizer
	offset int
}

// modules lists those of a valid input. The ones that a script expects to fail are left out.
func (in *input) modules() (modules []module) {
	if in.text == nil {
		return []module{{Optimizer: optimizer.ForBinary(in.binary, in.checked)}}
	}
	for _, m := range in.text.Modules {
		if !m.Asserted {
			modules = append(modules, module{optimizer.New(m.Snapshot), m.Offset})
		}
	}
	return modules
}

func (in *input) onlyModule() (module, error) {
	modules := in.modules()
	if len(modules) != 1 {
		return module{}, fmt.Errorf("%s is a script with %s, and a binary holds one", in.name, diag.Count(len(modules), "text module"))
	}
	return modules[0], nil
}
