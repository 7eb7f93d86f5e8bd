package optimizer

import (
	"context"
	"errors"
	"slices"
	"strings"

	"wattle/analysis/binary"
	"wattle/analysis/document"
	"wattle/analysis/printer"
	"wattle/analysis/snapshot"
	"wattle/analysis/source"
	"wattle/analysis/syntax"
	"wattle/analysis/wasm"
	"wattle/optimizer/convert"
	"wattle/optimizer/program"
	"wattle/optimizer/render"
)

// Text is an outcome as text. It has been read back and validated.
type Text struct {
	Doc   *document.Document
	Edits []document.Edit // of the source, if that is text
}

func (t *Text) String() string { return t.Doc.Text() }

// Dropped lists the custom sections that point into code which has moved. No output has them.
func (o *Outcome) Dropped() (names []string) {
	if o.reordered || slices.ContainsFunc(o.Steps, func(s Step) bool { return !s.Tally.Empty() && s.Pass != Fold && s.Pass != Unfold }) {
		for _, custom := range o.After.Module.Customs {
			if custom.HoldsOffsets() {
				names = append(names, custom.Name)
			}
		}
	}
	return names
}

func (o *Outcome) final() *program.Program {
	if len(o.Dropped()) == 0 {
		return o.After
	}
	m := o.After.Module.Fork()
	m.Customs = slices.DeleteFunc(slices.Clone(m.Customs), wasm.Custom.HoldsOffsets)
	return o.After.With(m, nil)
}

// Text returns the edited text. A binary is printed first, and then converted.
func (o *Outcome) Text(ctx context.Context) (*Text, error) {
	s := o.optimizer.Snapshot
	if s == nil {
		return o.printed(ctx)
	}
	if !o.Changed() {
		return &Text{Doc: s.Doc}, nil
	}
	if err := convert.Unmended(s.Doc, o.After); err != nil {
		return nil, err
	}
	p := render.Settle(ctx, s, o.final())
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	edits, options := render.Edits(s, p), s.Options
	options.Profile, options.Features = p.Profile, options.Features|p.Proposals // a pass may remove a proposal's last use
	after := s.Apply(edits, options)
	if err := verifyText(ctx, p, s, after); err != nil {
		return nil, internal(ctx, err)
	}
	if losesProfile(ctx, s.Options, after) {
		comment := []document.Edit{{Text: ";; " + syntax.DirectivePrefix + " profile=" + max(p.Profile, wasm.Standard).String() + s.Doc.LineBreak()}}
		return &Text{after.Doc.Apply(comment), append(comment, edits...)}, nil
	}
	return &Text{after.Doc, edits}, nil
}

// losesProfile reports whether a result needs its profile, and has lost the syntax by which auto chose that.
func losesProfile(ctx context.Context, given wasm.Options, result *snapshot.Snapshot) bool {
	meant := result.Context().Profile
	if given.For(result.Doc.Uses()).Profile.Lenient() == meant.Lenient() || given.Profile != wasm.Auto {
		return false
	}
	diagnostics, _ := result.WithOptions(given).Diagnostics(ctx)
	return !meant.Lenient() || snapshot.HasErrors(diagnostics)
}

func (o *Outcome) printed(ctx context.Context) (*Text, error) {
	var conversions []*Pass
	for _, step := range o.Steps {
		if step.Pass.Kind == Conversion {
			conversions = append(conversions, step.Pass)
		}
	}
	var text strings.Builder
	p := o.final()
	if err := printer.Print(ctx, &text, p.Context, p.Code, printer.Options{Standard: len(conversions) == 0}); err != nil {
		return nil, err
	}
	if !o.Changed() {
		return &Text{Doc: document.Plain(text.String())}, nil
	}
	converted, err := New(snapshot.Open(text.String(), wasm.Options{Features: p.Proposals})).Run(ctx, conversions, program.Assumptions{})
	if err != nil {
		return nil, internal(ctx, err)
	}
	result, err := converted.Text(ctx)
	if err != nil {
		return nil, err
	}
	return &Text{Doc: result.Doc}, nil
}

// Binary returns the outcome in the binary format, which has no dialects.
func (o *Outcome) Binary(ctx context.Context) ([]byte, error) {
	p := o.final()
	data, err := o.encode(ctx, p, o.packs())
	if err != nil || !o.Changed() && !isDialect(p) {
		return data, err
	}
	if err := verifyBinary(ctx, data, wasm.Options{Features: p.Proposals}); err != nil {
		return nil, internal(ctx, err)
	}
	return data, nil
}

func isDialect(p *program.Program) bool {
	return p.Profile.Lenient() || slices.ContainsFunc(p.Module.Items[wasm.FuncSpace], func(function wasm.Item) bool { return function.Poppy })
}

type encoding struct {
	*program.Version
	packed bool
}

func (o *Outcome) encode(ctx context.Context, p *program.Program, packed bool) ([]byte, error) {
	return o.encoded.get(ctx, encoding{p.Version, packed}, func() (_ []byte, err error) {
		if packed {
			if p, err = o.packed(ctx, p); err != nil {
				return nil, err
			}
		}
		return encode(ctx, p)
	})
}

func encode(ctx context.Context, p *program.Program) ([]byte, error) {
	if isDialect(p) {
		p = ToStandard.analyze(ctx, p, program.Assumptions{}).Rewrite(ctx)
		if err := convert.Obstacle(ctx, p, wasm.Owner{}); err != nil {
			return nil, err
		}
	}
	p = convert.WithViews(ctx, p)
	return binary.Encode(ctx, p.Module, p.Code, p.Uses)
}

func verifyBinary(ctx context.Context, data []byte, options wasm.Options) error {
	f, failure := binary.Decode(source.Raw(data))
	if failure != nil {
		return errors.New(failure.Where() + ": " + failure.Message)
	}
	_, diagnostics, err := f.Check(ctx, options)
	if failure := binary.FirstError(diagnostics); failure != nil {
		return errors.New(failure.Where() + ": " + failure.Message)
	}
	return err
}
