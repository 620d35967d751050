// Package testview shows the progress and results of the test command: as text,
// as a stream of JSON, and as a JUnit report.
package testview

import (
	"fmt"
	"io"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/config"
	"plumb/internal/render"
	"plumb/internal/suite"
)

// View is a Reporter that also opens and closes a suite.
type View interface {
	suite.Reporter
	Begin([]*config.TestFile)
	End(suite.Summary)
	// Abandon lists what a second interrupt leaves behind.
	Abandon([]suite.Cleanup)
}

// Text is the view for people. Errors in writing are the writers' to notice.
type Text struct {
	Out, Err io.Writer
	Style    render.Options
	Sources  map[string]*hcl.File
	Verbose  bool
}

// word is a status as people are told it: an error is a failure too.
func word(s suite.Status) string { return min(s, suite.Fail).String() }

func (t Text) line(text string, s suite.Status) {
	status := word(s)
	if s == suite.Pass {
		status = t.Style.Paint(render.BoldGreen, status)
	} else if s > suite.Pass {
		status = t.Style.Paint(render.BoldRed, status)
	}
	fmt.Fprintf(t.Out, "%s... %s\n", render.Clean(text), status)
}

func (t Text) diagnostics(diags hcl.Diagnostics) {
	render.Report(t.Out, t.Err, diags, t.Sources, t.Style)
}

// Begin prints nothing.
func (Text) Begin([]*config.TestFile) {}

// FileStarted names the file.
func (t Text) FileStarted(f *config.TestFile) {
	fmt.Fprintf(t.Out, "%s... in progress\n", render.Clean(f.Path))
}

// RunStarted prints nothing.
func (Text) RunStarted(*config.TestFile, *config.Run) {}

// RunEnded prints the result.
func (t Text) RunEnded(_ *config.TestFile, r *suite.RunResult) {
	t.line(fmt.Sprintf("  run %q", r.Name), r.Status)
	shown := t.Verbose && r.Plan != nil
	var err error
	if shown && r.State != nil {
		fmt.Fprintln(t.Out)
		err = render.State(t.Out, r.State, r.Plan.Schemas, t.Style)
	} else if shown {
		err = render.Plan(t.Out, r.Plan, t.Style)
	}
	if err != nil {
		fmt.Fprintf(t.Err, "Cannot show the result: %s\n", render.Clean(err.Error()))
	}
	if t.diagnostics(r.Diags); shown || len(r.Diags) > 0 {
		fmt.Fprintln(t.Out)
	}
}

// TearingDown names the file.
func (t Text) TearingDown(f *config.TestFile, r *config.Run) {
	if r == nil {
		fmt.Fprintf(t.Out, "%s... tearing down\n", render.Clean(f.Path))
	}
}

// CleanupFailed says why, and what is left.
func (t Text) CleanupFailed(c suite.Cleanup) {
	t.diagnostics(c.Diags)
	if len(c.Left) > 0 {
		fmt.Fprintf(t.Err, "\n%s\n", leftovers(c))
	}
}

func leftText(c suite.Cleanup) string {
	return fmt.Sprintf("%s/%s left objects behind, which you must delete by hand", c.File, c.Run)
}

func leftovers(c suite.Cleanup) string {
	var text strings.Builder
	text.WriteString(render.Clean(leftText(c)) + ":\n")
	for _, l := range c.Left {
		line := "  - " + l.Addr.String()
		if l.Unsure {
			line += " (its create had started, so it may exist)"
		} else if l.ID != "" {
			line += " [id=" + l.ID + "]"
		}
		text.WriteString(render.Clean(line) + "\n")
	}
	return text.String()
}

// Abandon lists what is left.
func (t Text) Abandon(all []suite.Cleanup) {
	for _, c := range all {
		t.CleanupFailed(c)
	}
}

// FileEnded prints the result.
func (t Text) FileEnded(f *suite.FileResult) { t.line(f.Path, f.Status) }

// End prints the totals.
func (t Text) End(s suite.Summary) {
	verdict, counts := summary(s)
	style := render.BoldGreen
	if s.Status > suite.Pass {
		style = render.BoldRed
	}
	fmt.Fprintf(t.Out, "\n%s %s\n", t.Style.Paint(style, verdict), counts)
}

func summary(s suite.Summary) (verdict, counts string) {
	verdict, counts = "Success!", fmt.Sprintf("%d passed, %d failed", s.Count[suite.Pass], s.Count[suite.Fail]+s.Count[suite.Error])
	if s.Status > suite.Pass {
		verdict = "Failure!"
	}
	if s.Count[suite.Skip] > 0 {
		counts += fmt.Sprintf(", %d skipped", s.Count[suite.Skip])
	}
	return verdict, counts + "."
}
