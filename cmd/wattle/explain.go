package main

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"wattle/analysis/wasm"
	"wattle/optimizer"
	"wattle/optimizer/program"
)

func explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "explain FILE [PASS...]", Short: "Say what each pass would change, and what stops the rest",
		Example: "  wattle explain module.wat\n  wattle explain module.wasm --closed-world --gto --all",
		Args:    cobra.MinimumNArgs(1),
	}
	var passes []*optimizer.Pass
	o, format := newOptions(cmd, true), formatFlag(cmd)
	explained := slices.DeleteFunc(slices.Clone(optimizer.Passes), func(pass *optimizer.Pass) bool { return pass.Kind > optimizer.OnCode })
	passFlags(cmd, explained, &passes)
	all := cmd.Flags().Bool("all", false, "list every finding with its whole names, not only the first few of each kind")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for _, name := range args[1:] {
			if passes = append(passes, optimizer.Lookup(name)); !slices.Contains(explained, optimizer.Lookup(name)) {
				return fmt.Errorf("%q is not a pass that can be explained; see %s --help", name, cmd.CommandPath())
			}
		}
		if passes == nil {
			passes = explained
		}
		o.summaries = optimizer.Reads(passes, true)
		in, err := loadValid(cmd.Context(), args[0], o)
		if err != nil {
			return err
		}
		var out bytes.Buffer
		for _, m := range in.modules() {
			e := explainer{&out, in, m, *all}
			reports, err := e.reports(cmd.Context(), passes)
			if err != nil {
				return err
			}
			if *format == jsonFormat {
				e.json(reports)
			} else {
				e.text(reports)
			}
		}
		return write(out.Bytes())
	}
	return cmd
}

type explainer struct {
	out *bytes.Buffer
	*input
	module module
	all    bool
}

type passReport struct {
	*optimizer.Explanation
	pass   *optimizer.Pass
	closed program.Tally // what a closed world would allow, if that is more
}

func (e explainer) reports(ctx context.Context, passes []*optimizer.Pass) (reports []passReport, err error) {
	for _, pass := range passes {
		report, assumptions := passReport{pass: pass}, e.assumptions()
		if report.Explanation, err = e.module.Explain(ctx, pass, assumptions); err != nil {
			return nil, err
		}
		if assumptions.ClosedWorld = true; pass.Kind == optimizer.OnModule {
			closed, err := e.module.Findings(ctx, pass, assumptions)
			if err != nil {
				return nil, err
			}
			if !slices.Equal(closed.Tally(), report.Tally) {
				report.closed = closed.Tally()
			}
		}
		reports = append(reports, report)
	}
	return reports, nil
}

// locate returns where a site is, and how a terminal shows that.
func (e explainer) locate(site wasm.Site) (*place, string) {
	switch {
	case site.Space == wasm.NoSpace:
		return nil, ""
	case e.input.text == nil:
		at := e.binary.Locate(site, "")
		return new(binaryPlace(at)), fmt.Sprintf("%s:%#x: ", e.name, at.Offset)
	}
	at := placeOf(e.input.text.Doc, e.module.offset+e.module.Snapshot.Locate(site).Start)
	return &at, fmt.Sprintf("%s:%d:%d: ", e.name, at.Line, at.Column)
}

func (e explainer) line(depth int, format string, args ...any) {
	fmt.Fprintln(e.out, printable(strings.Repeat("  ", depth)+fmt.Sprintf(format, args...)))
}

func (e explainer) text(reports []passReport) {
	world := "an open"
	if e.config.ClosedWorld {
		world = "a closed"
	}
	e.line(0, "%s, in %s world:", e.name, world)
	for _, report := range reports {
		if e.line(1, "%-30s %s", report.pass.Name, report.Tally); report.closed != nil {
			e.line(1, "%-30s in a closed world, %s", "", report.closed)
		}
	}
	for _, report := range reports {
		if len(report.Groups) > 0 {
			e.line(0, "\n%s", report.pass.Name)
		}
		for _, group := range report.Groups {
			e.group(group)
		}
	}
}

func (e explainer) group(group optimizer.Group) {
	shown, heading := 10, "Changes"
	if group.Obstacle != "" {
		shown, heading = 3, "Unchanged because "+group.Obstacle
	}
	e.line(1, "%s (%d):", heading, len(group.Findings))
	for n, finding := range group.Findings {
		if n == shown && !e.all {
			e.line(2, "and %d more; --all lists them", len(group.Findings)-n)
			return
		}
		for k, reason := range append([]program.Reason{finding.Reason}, finding.Reasons()...) {
			_, at := e.locate(reason.At)
			e.line(2+min(k, 1), "%s%s", at, reason.Text(e.brief))
		}
	}
}

// brief cuts the middle out of the very long names that compilers make.
func (e explainer) brief(code string) string {
	const atEachEnd = 30
	if letters := []rune(code); !e.all && len(letters) > 2*atEachEnd+10 {
		return string(letters[:atEachEnd]) + "…" + string(letters[len(letters)-atEachEnd:])
	}
	return code
}
