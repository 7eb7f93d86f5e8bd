// Package snapshot ties a text to what is known about it, and keeps that
// knowledge across edits. It is the way into the analysis.
//
// A snapshot is immutable and safe for concurrent use. Work is done on demand. An
// edit that the header admits costs one chunk; any other edit starts a new header,
// under which each chunk is checked again, though none is parsed again.
package snapshot

import (
	"slices"
	"sync"
	"sync/atomic"

	"wattle/analysis/bind"
	"wattle/analysis/document"
	"wattle/analysis/facts"
	"wattle/analysis/slab"
	"wattle/analysis/syntax"
	"wattle/analysis/validate"
	"wattle/analysis/wasm"
)

// Work counts what a snapshot and those edited from it have done.
type Work struct{ Parsed, Headers, Checked, Summarized, Analyzed atomic.Int64 }

// Snapshot is one version of a text.
type Snapshot struct {
	Doc     *document.Document
	Options wasm.Options
	Work    *Work
	// LastChange is what the edit that made this version did.
	LastChange document.Change

	generation *generation
	suspects   []int       // the chunks that were edited or had problems, in order
	cleared    bool        // every other chunk is known to have none
	expected   facts.Parts // of summaries
	settled    atomic.Pointer[[]int]
	derived    sync.Map
}

// generation is what snapshots with the same header share.
type generation struct {
	once    sync.Once
	ready   atomic.Bool
	header  *bind.Header
	context *validate.Context
	results []atomic.Pointer[result] // by chunk; each is for one version of it
	derived sync.Map
}

// Open returns the snapshot of a text, which must not exceed document.MaxSize.
func Open(text string, options wasm.Options) *Snapshot {
	s := &Snapshot{Doc: document.Open(text), Options: options, Work: &Work{}, generation: &generation{}}
	s.Work.Parsed.Add(int64(s.Doc.Len()))
	return s
}

// Apply is Open for the text of s after edits, which are in order and do not overlap.
func (s *Snapshot) Apply(edits []document.Edit, options wasm.Options) *Snapshot {
	next := &Snapshot{Doc: s.Doc.Apply(edits), Options: options, Work: &Work{}, generation: &generation{}}
	g, old, fields := s.bound(), s.Fields(), next.Fields()
	header := g.header.After(old, fields)
	if header == nil || options.For(next.Doc.Uses()) != g.context.Rules {
		return next
	}
	results := make([]atomic.Pointer[result], len(fields))
	for chunk := range results {
		results[chunk].Store(g.results[chunk].Load()) // it says which version of its chunk it is for
	}
	next.generation.once.Do(func() { next.generation.fill(header, g.context.With(header.Module), results) })
	return next
}

// WithOptions returns the same text under other options.
func (s *Snapshot) WithOptions(options wasm.Options) *Snapshot {
	if options == s.Options {
		return s
	}
	return &Snapshot{Doc: s.Doc, Options: options, Work: s.Work, generation: &generation{}}
}

// Edit returns the snapshot after an edit.
func (s *Snapshot) Edit(edit document.Edit) *Snapshot {
	doc, change := s.Doc.Edit(edit)
	s.Work.Parsed.Add(int64(change.Added))
	next := &Snapshot{Doc: doc, Options: s.Options, Work: s.Work, LastChange: change, generation: s.generation, cleared: s.cleared}

	suspects := s.suspects
	if settled := s.settled.Load(); settled != nil {
		suspects, next.cleared = *settled, true
	}
	before, _ := slices.BinarySearch(suspects, change.First)
	after, _ := slices.BinarySearch(suspects, change.First+change.Removed)
	next.suspects = slices.Clone(suspects[:before])
	for n := range change.Added {
		next.suspects = append(next.suspects, change.First+n)
	}
	for _, chunk := range suspects[after:] {
		next.suspects = append(next.suspects, chunk+change.Added-change.Removed)
	}

	if !s.admits(doc, change) {
		next.generation, next.cleared = &generation{}, false
	}
	return next
}

func (s *Snapshot) admits(doc *document.Document, change document.Change) bool {
	if change.Added != change.Removed || !s.generation.ready.Load() || s.Options.For(doc.Uses()) != s.generation.context.Rules {
		return false
	}
	for chunk := change.First; chunk < change.First+change.Added; chunk++ {
		if !s.generation.header.Admits(chunk, s.Doc.Chunk(chunk).Field, doc.Chunk(chunk).Field) {
			return false
		}
	}
	return true
}

func (s *Snapshot) bound() *generation {
	g := s.generation
	g.once.Do(func() {
		header := bind.NewHeader(s.Fields())
		g.fill(header, validate.NewContext(header.Module, s.Options.For(s.Doc.Uses()), header.Referenced), slab.Table[atomic.Pointer[result]](s.Doc.Len()))
		s.Work.Headers.Add(1)
	})
	return g
}

func (g *generation) fill(header *bind.Header, context *validate.Context, results []atomic.Pointer[result]) {
	g.header, g.context, g.results = header, context, results
	g.ready.Store(true)
}

// Fields is that of the document.
func (s *Snapshot) Fields() []*syntax.Field { return s.Doc.Fields() }

// Header returns the module's declarations and names.
func (s *Snapshot) Header() *bind.Header { return s.bound().header }

// Context returns the module with its canonical types.
func (s *Snapshot) Context() *validate.Context { return s.bound().context }
