package lsp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"wattle/analysis/document"
	"wattle/analysis/file"
	"wattle/optimizer"
)

// openFile is one version of an open document. It is immutable.
type openFile struct {
	*file.File
	optimizers []*optimizer.Optimizer // by module
	uri        uri.URI
	version    int32
	revision   int   // unlike a version, it is never used again after the document closes
	mark       int   // how many blanks stand for a byte-order mark
	unreadable error // its wattle.toml
	age        age
	publisher  *publisher
	tokens     *sentTokens
	linting    *linting
}

// view is one module of an open file. Its offsets are the module's own, and its mapper converts them.
type view struct {
	*optimizer.Optimizer
	*mapper
	file   *openFile
	module int
}

func (s *server) view(f *openFile, module int) view {
	m := s.mapper(f.Doc)
	m.base = f.Modules[module].Offset
	return view{f.optimizers[module], m, f, module}
}

// viewAt returns the module at a position of a document, as that was when the request arrived.
func (s *server) viewAt(ctx context.Context, name uri.URI, position protocol.Position) (v view, ok bool) {
	f := fileOf(ctx, name)
	if f == nil {
		return v, false
	}
	module, ok := f.ModuleAt(s.mapper(f.Doc).offset(position))
	if ok {
		v = s.view(f, module)
	}
	return v, ok
}

// views yields each module of a document, as that was when the request arrived.
func (s *server) views(ctx context.Context, name uri.URI) func(yield func(view) bool) {
	return func(yield func(view) bool) {
		f := fileOf(ctx, name)
		for n := 0; f != nil && n < len(f.Modules) && yield(s.view(f, n)); {
			n++
		}
	}
}

func (v view) location(r document.Range) protocol.Location {
	return protocol.Location{URI: v.file.uri, Range: v.positions(r)}
}

func (s *server) openFiles() map[uri.URI]*openFile {
	if files := s.files.Load(); files != nil {
		return *files
	}
	return nil
}

// fileOf returns a document as it was when the request arrived, or nil if it was not open.
func fileOf(ctx context.Context, name uri.URI) *openFile {
	return ctx.Value(filesKey{}).(map[uri.URI]*openFile)[name]
}

// store replaces what is known of a document. Nil closes it.
func (s *server) store(name uri.URI, f *openFile) {
	files := map[uri.URI]*openFile{}
	maps.Copy(files, s.openFiles())
	if old := files[name]; old != nil {
		defer old.age.retire()
	}
	if delete(files, name); f != nil {
		files[name] = f
	}
	s.files.Store(&files)
}

func (s *server) update(f openFile) {
	s.revisions++
	f.revision, f.optimizers = s.revisions, make([]*optimizer.Optimizer, len(f.Modules))
	for n, m := range f.Modules {
		f.optimizers[n] = optimizer.New(m.Snapshot)
	}
	f.linting = f.linting.next(s.lifetime)
	f.age = newAge(s.lifetime)
	s.store(f.uri, &f)
	f.publisher.offer(&f)
}

func (s *server) open(name uri.URI, version int32, text string) {
	f := openFile{uri: name, version: version, tokens: new(sentTokens)}
	if old := s.openFiles()[f.uri]; old != nil {
		f.publisher, f.linting = old.publisher, old.linting
	} else {
		f.publisher = s.newPublisher(f.uri)
	}
	layers, err := s.layers(f.uri)
	f.File, f.unreadable = file.Open(string(f.uri), s.withoutMark(&f, text), layers), err
	s.update(f)
}

// withoutMark puts blanks in the place of a byte-order mark that a client has left in the text, so that positions hold.
func (s *server) withoutMark(f *openFile, text string) string {
	const mark = '\uFEFF'
	f.mark = 0
	if rest, marked := strings.CutPrefix(text, string(mark)); marked {
		f.mark = s.mapper(nil).units(mark)
		return strings.Repeat(" ", f.mark) + rest
	}
	return text
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	old := s.openFiles()[params.TextDocument.URI]
	if old == nil {
		return fmt.Errorf("%s is not open", params.TextDocument.URI)
	}
	f := *old
	for _, change := range params.ContentChanges {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangePartial:
			edit := document.Edit{Range: s.mapper(f.Doc).offsets(change.Range), Text: change.Text}
			if edit.Start == 0 {
				edit.Text = s.withoutMark(&f, edit.Text)
			}
			if f.Doc.Size()-(edit.End-edit.Start)+len(edit.Text) > document.MaxSize {
				return document.ErrTooLarge
			}
			f.File = f.Edit(edit)
		case *protocol.TextDocumentContentChangeWholeDocument:
			f.File = f.Edit(f.Doc.Difference(s.withoutMark(&f, change.Text)))
		}
	}
	f.version = params.TextDocument.Version
	s.update(f)
	return nil
}

// checkRanges refuses a change with a malformed range, which the library would take for the whole text.
func checkRanges(change []byte) error {
	var params struct {
		Changes []struct {
			Range *protocol.Range `json:"range"`
		} `json:"contentChanges"`
	}
	return protocol.Unmarshal(change, &params)
}

// abandon closes a document whose change could not be applied, since edits for the text that is left would damage the real one.
// If the change does not say which document it is for, that may be any.
func (s *server) abandon(change []byte, cause error) {
	var params protocol.DidCloseTextDocumentParams
	unknown := protocol.Unmarshal(change, &params) != nil || params.TextDocument.URI == ""
	for name := range s.openFiles() {
		if unknown || name == params.TextDocument.URI {
			s.abandonFile(name, cause)
		}
	}
}

func (s *server) abandonFile(name uri.URI, cause error) {
	_ = s.DidClose(s.lifetime, &protocol.DidCloseTextDocumentParams{TextDocument: protocol.TextDocumentIdentifier{URI: name}})
	message := fmt.Sprintf("Wattle could not follow a change to %s. Close that file and open it again.", name)
	if errors.Is(cause, document.ErrTooLarge) {
		message = fmt.Sprintf("Wattle has stopped checking %s: %v.", name, cause)
	}
	go func() {
		_ = s.client.ShowMessage(s.lifetime, &protocol.ShowMessageParams{Type: protocol.MessageTypeError, Message: message})
	}()
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	if f := s.openFiles()[params.TextDocument.URI]; f != nil {
		s.store(f.uri, nil)
		s.previews.forget(f.uri)
		f.linting.cancel()
		f.publisher.close()
	}
	return nil
}
