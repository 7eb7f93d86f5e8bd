package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"wattle/analysis/config"
	"wattle/analysis/document"
	"wattle/analysis/format"
)

func (s *server) Formatting(ctx context.Context, params *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	return s.format(ctx, fileOf(ctx, params.TextDocument.URI), nil, params.Options)
}

func (s *server) RangeFormatting(ctx context.Context, params *protocol.DocumentRangeFormattingParams) ([]protocol.TextEdit, error) {
	return s.format(ctx, fileOf(ctx, params.TextDocument.URI), &params.Range, params.Options)
}

func (s *server) OnTypeFormatting(ctx context.Context, params *protocol.DocumentOnTypeFormattingParams) ([]protocol.TextEdit, error) {
	f := fileOf(ctx, params.TextDocument.URI)
	if f == nil {
		return []protocol.TextEdit{}, nil
	}
	edits := format.NewLine(f.File, int(params.Position.Line), layoutOf(params.Options))
	return s.mapper(f.Doc).edits(slices.DeleteFunc(edits, func(e document.Edit) bool { return e.Start < f.mark })), nil
}

func layoutOf(editor protocol.FormattingOptions) config.Format {
	layout := config.Format{Indent: config.Spaces, IndentWidth: int(min(editor.TabSize, config.MaxIndentWidth))}
	if !editor.InsertSpaces {
		layout.Indent = config.Tabs
	}
	return layout
}

// format takes the editor's tab settings only where the file's options have none, so that it agrees with `wattle fmt --check`.
func (s *server) format(ctx context.Context, f *openFile, only *protocol.Range, editor protocol.FormattingOptions) ([]protocol.TextEdit, error) {
	if f == nil {
		return []protocol.TextEdit{}, nil
	}
	m, within := s.mapper(f.Doc), document.Range{End: f.Doc.Size()}
	if only != nil {
		within = m.offsets(*only)
	}
	result, err := format.Range(ctx, f.File, within, layoutOf(editor))
	if err != nil {
		return nil, err
	}
	if s.outdated(f) {
		return nil, errStale
	}
	edits := result.Edits(f.Doc)
	if len(edits) > 0 { // the blanks for a byte-order mark are not layout
		edits[0].Start, edits[0].End = max(edits[0].Start, f.mark), max(edits[0].End, f.mark)
	}
	return m.edits(slices.DeleteFunc(edits, func(e document.Edit) bool { return e.Start == e.End && e.Text == "" })), nil
}
