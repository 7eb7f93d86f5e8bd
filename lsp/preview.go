package lsp

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"wattle/optimizer"
)

const previewScheme = "wattle-preview"

// previewReply tells a client what to show. One that cannot show a served document gets a diff,
// and so does any for a sweeping change, unless that is a step in a list.
type previewReply struct {
	Title   string           `json:"title"`
	Source  uri.URI          `json:"source"`
	Preview uri.URI          `json:"preview,omitempty"`
	Diff    string           `json:"diff,omitempty"`
	Apply   protocol.Command `json:"apply"`
}

func (s *server) preview(ctx context.Context, run *passRun) (protocol.LSPAny, error) {
	name := uri.Basename(run.URI)
	reply := previewReply{
		Title:  name + ": " + run.summary(ctx),
		Source: run.URI, Apply: run.command(applyCommand, "Apply"),
	}
	err := ctx.Err()
	if err != nil {
		return nil, err
	}
	if s.can.showServedDocuments {
		path := fmt.Sprintf("/%d/%d.%d.%d/%s/%s", run.Revision, run.Module, run.Only.Space, run.Only.Index, run.mark(run.Pass), name)
		if reply.Preview, err = uri.From(uri.Components{Scheme: previewScheme, Path: path}); err != nil {
			return nil, err
		}
		s.previews.add(served{name: reply.Preview, source: run.URI, text: run.view.file.Doc.Applied(run.fileEdits())})
		if run.LastStep || !run.sweeping() {
			return protocol.Marshal(reply)
		}
	}
	if reply.Diff, err = optimizer.Diff(name, run.view.file.Doc.Text(), run.fileEdits()); err == nil && !s.can.showServedDocuments {
		err = s.showFile(ctx, run.URI, ".diff", reply.Title+"\n"+reply.Diff)
	}
	if err != nil {
		return nil, err
	}
	return protocol.Marshal(reply)
}

// sweeping reports whether the edits remove and add too many lines for an editor to compare the two texts,
// which takes time in the square of their number.
func (run *passRun) sweeping() bool {
	const mostLines = 5000
	doc, lines, last := run.view.Snapshot.Doc, 0, -1
	for _, edit := range run.Edits {
		first, end := doc.LineOf(edit.Start), doc.LineOf(edit.End)
		if first > last {
			lines += 2
		}
		if lines += end - first + strings.Count(edit.Text, "\n"); lines > mostLines {
			return true
		}
		last = end
	}
	return false
}

// showFile opens a text in the client, from a temporary file that only the user can read.
// A client that cannot be asked to is told where that is.
func (s *server) showFile(ctx context.Context, source uri.URI, extension, text string) error {
	temp, err := os.CreateTemp("", "wattle-*"+extension)
	if err != nil {
		return err
	}
	s.previews.add(served{name: uri.File(temp.Name()), source: source, path: temp.Name()})
	_, err = temp.WriteString(text)
	if closeErr := temp.Close(); err != nil || closeErr != nil {
		return failed("could not write " + temp.Name())
	}
	if !s.can.showDocuments {
		return s.client.ShowMessage(ctx, &protocol.ShowMessageParams{Type: protocol.MessageTypeInfo, Message: "Wattle wrote this to " + temp.Name()})
	}
	_, err = s.client.ShowDocument(ctx, &protocol.ShowDocumentParams{URI: uri.File(temp.Name()), TakeFocus: new(true)})
	return err
}

func (s *server) TextDocumentContent(_ context.Context, params *protocol.TextDocumentContentParams) (*protocol.TextDocumentContentResult, error) {
	s.previews.mu.Lock()
	defer s.previews.mu.Unlock()
	for _, preview := range s.previews.recent {
		if preview.name == params.URI {
			return &protocol.TextDocumentContentResult{Text: preview.text}, nil
		}
	}
	return nil, failed("This preview has expired. Open it again from its source.")
}

// previews keeps the last few, since each may be as large as its source.
type previews struct {
	mu     sync.Mutex
	recent []served
}

type served struct {
	name, source uri.URI
	text         string
	path         string // of its temporary file, if it has one
}

func (p *previews) add(preview served) {
	const kept = 4
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.recent = append(p.recent, preview); len(p.recent) > kept {
		p.recent[0].discard()
		p.recent = slices.Delete(p.recent, 0, 1)
	}
}

func (p *previews) drop(unwanted func(served) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.recent = slices.DeleteFunc(p.recent, func(preview served) bool {
		if !unwanted(preview) {
			return false
		}
		preview.discard()
		return true
	})
}

func (p *previews) forget(source uri.URI) {
	p.drop(func(preview served) bool { return preview.source == source })
}

func (p *previews) clear() { p.drop(func(served) bool { return true }) }

func (s served) discard() {
	if s.path != "" {
		_ = os.Remove(s.path)
	}
}
