package lsp

import (
	"context"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"wattle/analysis/diag"
	"wattle/analysis/snapshot"
)

func (s *server) Diagnostic(ctx context.Context, params *protocol.DocumentDiagnosticParams) (protocol.DocumentDiagnosticReport, error) {
	report := protocol.FullDocumentDiagnosticReport{Kind: "full", Items: []protocol.Diagnostic{}}
	if f := fileOf(ctx, params.TextDocument.URI); f != nil {
		diagnostics, err := f.Diagnostics(ctx)
		if err == nil {
			diagnostics, err = s.pulledLints(ctx, f, diagnostics)
		}
		if err != nil {
			return nil, err
		}
		report.Items = s.convert(f, diagnostics)
	}
	return &protocol.RelatedFullDocumentDiagnosticReport{FullDocumentDiagnosticReport: report}, nil
}

func (s *server) convert(f *openFile, diagnostics []snapshot.Diagnostic) []protocol.Diagnostic {
	if f.unreadable != nil {
		diagnostics = append(diagnostics, snapshot.NewDiagnostic(f.Doc.Line(0), diag.InvalidOption, f.unreadable.Error()))
	}
	m, converted := s.mapper(f.Doc), make([]protocol.Diagnostic, len(diagnostics))
	for i, d := range diagnostics {
		converted[i] = protocol.Diagnostic{
			Range: m.positions(d.Range), Severity: protocol.DiagnosticSeverity(d.Severity),
			Code: protocol.String(d.Code), Source: protocol.NewOptional("wattle"), Message: protocol.String(d.Message), Tags: s.tagsOf(d.Code),
		}
		for _, note := range d.Notes {
			if s.can.relatedInformation {
				converted[i].RelatedInformation = append(converted[i].RelatedInformation, protocol.DiagnosticRelatedInformation{
					Location: protocol.Location{URI: f.uri, Range: m.positions(note.Range)}, Message: note.Message,
				})
			}
		}
	}
	return converted
}

// publisher pushes one document's diagnostics, in the order of its versions. A
// newer version cancels the work on an older one. Only the read loop calls its
// methods. A client that pulls has a nil publisher.
type publisher struct {
	lifetime context.Context
	jobs     chan job
	cancel   func()
}

type job struct {
	ctx  context.Context
	file *openFile
}

func (s *server) newPublisher(name uri.URI) *publisher {
	if s.can.pullDiagnostics {
		return nil
	}
	p := &publisher{s.lifetime, make(chan job, 1), func() {}}
	go func() {
		for edited := false; ; edited = true {
			select {
			case <-s.lifetime.Done():
				return
			case next, open := <-p.jobs:
				if !open {
					s.send(&protocol.PublishDiagnosticsParams{URI: name, Diagnostics: []protocol.Diagnostic{}}, nil)
					return
				}
				_ = s.recovering(func() error { return s.publish(next.ctx, next.file, edited) })
			}
		}
	}()
	return p
}

func (p *publisher) offer(f *openFile) {
	if p != nil {
		p.abandon()
		ctx, cancel := context.WithCancel(p.lifetime)
		p.cancel = cancel
		p.jobs <- job{ctx, f}
	}
}

func (p *publisher) close() {
	if p != nil {
		p.abandon()
		close(p.jobs)
	}
}

func (p *publisher) abandon() {
	p.cancel()
	select {
	case <-p.jobs:
	default:
	}
}

// checkedAtOnce is the size up to which checking a whole text is too quick to be worth two reports.
const checkedAtOnce = 1 << 20

func (s *server) publish(ctx context.Context, f *openFile, edited bool) error {
	report := func(diagnostics []snapshot.Diagnostic) {
		s.send(&protocol.PublishDiagnosticsParams{URI: f.uri, Version: protocol.NewOptional(f.version), Diagnostics: s.convert(f, diagnostics)}, f)
	}
	if edited && f.Doc.Size() > checkedAtOnce {
		if early, ok := f.EarlyDiagnostics(); ok {
			lints, _, _ := s.lints(ctx, f)
			report(lints.After(early))
		}
	}
	diagnostics, err := f.Diagnostics(ctx)
	if err == nil {
		err = s.pushLints(ctx, f, diagnostics, report)
	}
	return err
}

// send publishes the diagnostics of a file, or of none, unless the document has been opened anew since.
func (s *server) send(params *protocol.PublishDiagnosticsParams, f *openFile) {
	s.sending.Lock()
	defer s.sending.Unlock()
	if current := s.openFiles()[params.URI]; current != nil && (f == nil || f.publisher != current.publisher) {
		return
	}
	if err := s.client.PublishDiagnostics(s.lifetime, params); err != nil {
		s.log.Debug("could not publish diagnostics", "error", err)
	}
}
