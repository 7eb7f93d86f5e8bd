package lsp

import (
	"context"
	"errors"
	"fmt"

	"go.lsp.dev/protocol"

	"wattle/analysis/wasm"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

// row is a line in a tree of what passes would do: a pass, its groups of findings, those, and their reasons.
type row struct {
	Kind        string             `json:"kind"`
	Label       string             `json:"label"`
	Description string             `json:"description,omitempty"`
	Location    *protocol.Location `json:"location,omitempty"`
	Preview     *target            `json:"preview,omitempty"`
	Children    *branch            `json:"children,omitempty"`
}

// branch asks for the rows under another. Its path has the position of a group, and then that of a finding.
type branch struct {
	target
	Path []int `json:"path,omitempty"`
}

// askOfPass answers a question about the one pass of a target, in the background.
func (s *server) askOfPass[T any](ctx context.Context, encoded protocol.LSPAny, answer func(context.Context, *passRun, *optimizer.Pass) (T, error)) (any, error) {
	run, err := s.locate(encoded)
	if err != nil {
		return nil, err
	}
	pass := optimizer.Lookup(run.Pass)
	if pass == nil {
		return nil, invalidParams("unknown pass")
	}
	result, err := s.inBackground(ctx, run.view, func(ctx context.Context) (T, error) { return answer(ctx, run, pass) })
	if errors.Is(err, optimizer.ErrInvalid) {
		return nil, failed("Fix the module's errors to see what the passes would do.")
	}
	return result, err
}

// gain replies with a row for a pass in the file's own world, and one for a closed world if that differs.
func (s *server) gain(ctx context.Context, encoded protocol.LSPAny) (any, error) {
	return s.askOfPass(ctx, encoded, func(ctx context.Context, run *passRun, pass *optimizer.Pass) (rows []row, err error) {
		for n, t := range run.view.inEachWorld(pass) {
			outcome, err := run.view.Run(ctx, []*optimizer.Pass{pass}, run.view.assumptions(t))
			if err != nil {
				return nil, err
			}
			r := row{Kind: "pass", Label: t.mark(t.flags()), Description: gainOf(ctx, outcome, 0).String()}
			if outcome.Changed() {
				r.Preview = new(t.latest())
			}
			if pass.Kind != optimizer.Pipeline {
				if explanation, err := run.view.Explain(ctx, pass, run.view.assumptions(t)); err == nil && len(explanation.Groups) > 0 {
					r.Children = &branch{target: t.latest()}
				}
			}
			if n == 0 || r.Description != rows[0].Description {
				rows = append(rows, r)
			}
		}
		return rows, ctx.Err()
	})
}

// findings replies with the rows of a branch.
func (s *server) findings(ctx context.Context, encoded protocol.LSPAny) (any, error) {
	var b branch
	if err := protocol.Unmarshal(encoded, &b); err != nil {
		return nil, invalidParams(err.Error())
	}
	return s.askOfPass(ctx, encoded, func(ctx context.Context, run *passRun, pass *optimizer.Pass) ([]row, error) {
		explanation, err := run.view.Explain(ctx, pass, run.view.assumptions(run.target))
		if err != nil {
			return nil, err
		}
		return b.rows(run.view, explanation.Groups), nil
	})
}

// rows returns none for a path that an edit has left with nothing at its end.
func (b branch) rows(v view, groups []optimizer.Group) []row {
	const most = 1000
	rows := []row{}
	has := func(depth, length int) bool { return b.Path[depth] >= 0 && b.Path[depth] < length }
	switch {
	case len(b.Path) == 0:
		for n, group := range groups {
			r := row{Kind: "changes", Label: "Changes", Description: fmt.Sprint(len(group.Findings)), Children: &branch{b.target, []int{n}}}
			if group.Obstacle != "" {
				r.Kind, r.Label = "obstacles", "Unchanged: "+group.Obstacle
			}
			rows = append(rows, r)
		}
	case !has(0, len(groups)):
	case len(b.Path) == 1:
		findings := groups[b.Path[0]].Findings
		for n, finding := range findings[:min(len(findings), most)] {
			if rows = append(rows, v.row("finding", finding.Reason)); finding.Why != nil {
				rows[n].Children = &branch{b.target, []int{b.Path[0], n}}
			}
		}
		if len(findings) > most {
			rows = append(rows, row{Kind: "reason", Label: fmt.Sprintf("and %d more; wattle explain --all lists them", len(findings)-most)})
		}
	case has(1, len(groups[b.Path[0]].Findings)):
		for _, reason := range groups[b.Path[0]].Findings[b.Path[1]].Reasons() {
			rows = append(rows, v.row("reason", reason))
		}
	}
	return rows
}

func (v view) row(kind string, reason program.Reason) row {
	r := row{Kind: kind, Label: reason.String()}
	if reason.At.Space != wasm.NoSpace {
		r.Location = new(v.location(v.Snapshot.Locate(reason.At)))
		r.Description = fmt.Sprint("line ", r.Location.Range.Start.Line+1)
	}
	return r
}
