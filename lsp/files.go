package lsp

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"wattle/analysis/document"
	"wattle/analysis/snapshot"
	"wattle/optimizer"
)

// file is one version of an open document. It is immutable.
type file struct {
	*optimizer.Optimizer
	uri       uri.URI
	version   int32
	revision  int // unlike a version, it is never used again after the document closes
	publisher *publisher
}

func (s *server) openFiles() map[uri.URI]*file {
	if files := s.files.Load(); files != nil {
		return *files
	}
	return nil
}

// fileOf returns a document as it was when the request arrived, or nil if it was not open.
func fileOf(ctx context.Context, name uri.URI) *file {
	return ctx.Value(filesKey{}).(map[uri.URI]*file)[name]
}

// store replaces what is known of a document. Nil closes it.
func (s *server) store(name uri.URI, f *file) {
	files := map[uri.URI]*file{}
	maps.Copy(files, s.openFiles())
	if delete(files, name); f != nil {
		files[name] = f
	}
	s.files.Store(&files)
}

func (s *server) update(f file, text *snapshot.Snapshot) {
	s.revisions++
	f.Optimizer, f.revision = optimizer.New(text), s.revisions
	s.store(f.uri, &f)
	f.publisher.offer(&f)
}

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	item := params.TextDocument
	f := file{uri: uri.URI(strings.Clone(string(item.URI))), version: item.Version} // a decoded string holds on to its message
	if old := s.openFiles()[f.uri]; old != nil {
		f.publisher = old.publisher
	} else {
		f.publisher = s.newPublisher(f.uri)
	}
	s.update(f, snapshot.Open(item.Text, snapshot.DefaultOptions))
	return nil
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	old := s.openFiles()[params.TextDocument.URI]
	if old == nil {
		return fmt.Errorf("%s is not open", params.TextDocument.URI)
	}
	text := old.Snapshot
	for _, change := range params.ContentChanges {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangePartial:
			text = text.Edit(document.Edit{Range: s.mapper(text).offsets(change.Range), Text: change.Text})
		case *protocol.TextDocumentContentChangeWholeDocument:
			text = text.Edit(text.Doc.Difference(change.Text))
		}
	}
	f := *old
	f.version = params.TextDocument.Version
	s.update(f, text)
	return nil
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	if f := s.openFiles()[params.TextDocument.URI]; f != nil {
		s.store(f.uri, nil)
		s.previews.forget(f.uri)
		f.publisher.close()
	}
	return nil
}
