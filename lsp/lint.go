package lsp

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.lsp.dev/protocol"

	"wattle/analysis/diag"
	"wattle/analysis/snapshot"
	"wattle/optimizer/lint"
)

// lintedAtOnce is the size up to which all the lints take no time to speak of.
const lintedAtOnce = 16 << 10

// linting is the work on the lints of one version of a document.
type linting struct {
	ctx      context.Context // ends with the version
	cancel   func()
	latest   *atomic.Pointer[lint.Report] // of any version
	complete atomic.Pointer[lint.Report]
	started  sync.Once
}

// next ends the work on one version, which is nil for a new document, and prepares that on the next.
func (l *linting) next(lifetime context.Context) *linting {
	next := &linting{latest: new(atomic.Pointer[lint.Report])}
	if next.ctx, next.cancel = context.WithCancel(lifetime); l != nil {
		l.cancel()
		next.latest = l.latest
	}
	return next
}

// leastSeverity leaves out hints for a client that cannot dim text, where they would only be noise.
func (s *server) leastSeverity() diag.Severity {
	if slices.Contains(s.can.diagnosticTags, protocol.DiagnosticTagUnnecessary) {
		return diag.Hint
	}
	return diag.Info
}

// lints returns those that are known without reading all of a large file.
func (s *server) lints(ctx context.Context, f *openFile) (report *lint.Report, complete bool, err error) {
	if report = f.linting.complete.Load(); report != nil {
		return report, true, nil
	}
	if f.Script != nil || f.Doc.Size() <= lintedAtOnce {
		report, err = s.allLints(ctx, f)
		return report, true, err
	}
	if report = f.linting.latest.Load(); report == nil {
		report = lint.Empty(f.File, s.leastSeverity())
	}
	report = report.Carry(ctx, f.File)
	f.linting.latest.Store(report)
	return report, false, nil
}

func (s *server) allLints(ctx context.Context, f *openFile) (*lint.Report, error) {
	report, err := lint.File(ctx, f.File, s.leastSeverity(), f.optimizers)
	if err == nil {
		f.linting.complete.Store(report)
		f.linting.latest.Store(report)
	}
	return report, err
}

// laterLints waits for a pause in the typing, which is longer the more work follows.
// It returns the complete report, or nil if that adds nothing or the text has changed.
func (s *server) laterLints(f *openFile, shown *lint.Report) *lint.Report {
	const pause, perMiB = 150 * time.Millisecond, 20 * time.Millisecond
	select {
	case <-f.linting.ctx.Done():
		return nil
	case <-time.After(pause + time.Duration(f.Doc.Size()>>20)*perMiB):
	}
	defer s.foresee(f)
	if report, err := s.allLints(f.linting.ctx, f); err == nil && !report.Equal(shown) {
		return report
	}
	return nil
}

// pulledLints adds the lints to the problems of a file, and asks the client to pull again when there are more.
func (s *server) pulledLints(ctx context.Context, f *openFile, problems []snapshot.Diagnostic) ([]snapshot.Diagnostic, error) {
	report, complete, err := s.lints(ctx, f)
	if err != nil {
		return nil, err
	}
	if !complete {
		go f.linting.started.Do(func() {
			_ = s.recovering(func() error {
				if s.laterLints(f, report) == nil || !s.can.refreshDiagnostics {
					return nil
				}
				return s.client.DiagnosticRefresh(s.lifetime)
			})
		})
	}
	return report.After(problems), nil
}

// pushLints reports the problems of a file with its lints, and again when there are more.
func (s *server) pushLints(ctx context.Context, f *openFile, problems []snapshot.Diagnostic, push func([]snapshot.Diagnostic)) error {
	report, complete, err := s.lints(ctx, f)
	if err != nil {
		return err
	}
	if push(report.After(problems)); !complete {
		if report = s.laterLints(f, report); report != nil {
			push(report.After(problems))
		}
	}
	return nil
}

func (s *server) tagsOf(code diag.Code) (tags protocol.DiagnosticTags) {
	for _, tag := range s.can.diagnosticTags {
		if tag == protocol.DiagnosticTagUnnecessary && code.Unnecessary() || tag == protocol.DiagnosticTagDeprecated && code == diag.Deprecated.Code() {
			return protocol.NewDiagnosticTags(tag)
		}
	}
	return tags
}

func diagnosticTags(c *protocol.TextDocumentClientCapabilities) (tags []protocol.DiagnosticTag) {
	if c.PublishDiagnostics != nil {
		tags = c.PublishDiagnostics.TagSupport.ValueSet
	}
	if c.Diagnostic != nil {
		tags = append(tags, c.Diagnostic.TagSupport.ValueSet...)
	}
	return tags
}
