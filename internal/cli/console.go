package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"
	"golang.org/x/term"

	"plumb/internal/diag"
	"plumb/internal/render"
	"plumb/internal/render/events"
	"plumb/internal/render/live"
)

// console is where a run talks to its user.
type console struct {
	stdout, stderr *stream
	prompter       *prompter
	style          render.Options
	terminal       bool // stdout is one
	deprecations   deprecations
	events         *events.Stream // nil unless stdout is a -json stream
	// display is nil unless progress is live. The second interrupt reads it too.
	display atomic.Pointer[live.Display]
	// dataOnly keeps warnings off stdout, which a program reads.
	dataOnly bool
	// program is how a command that is suggested must begin, if not with "plumb" alone.
	program string

	// files gives the sources that diagnostics may quote. Variable files and
	// state hold secrets, and are never among them.
	files   func() map[string]*hcl.File
	pending hcl.Diagnostics
	failed  bool
}

// openConsole calls broken when stdout can no longer be written.
func (c *console) openConsole(broken func(error)) {
	c.stdout = &stream{to: guarded(os.Stdout), failed: broken}
	c.stderr = &stream{to: guarded(os.Stderr), failed: func(error) {}}
	c.prompter = newPrompter(os.Stdin, c.stdout)
	c.files = func() map[string]*hcl.File { return nil }
}

func (c *console) chooseStyle(f *flags) {
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	c.terminal, c.deprecations = err == nil, f.deprecations
	c.style = render.Options{
		Color:           c.terminal && !f.noColor && os.Getenv("NO_COLOR") == "" && !dumbTerminal(),
		Fold:            f.fold,
		Width:           max(width, 0),
		ShowSensitive:   f.showSensitive,
		EveryWarning:    !f.foldWarnings,
		FoldErrors:      f.foldErrors,
		CompactWarnings: f.compactWarnings,
	}
}

// ok notes diags for the next flush, and reports whether they hold no error.
func (c *console) ok(diags hcl.Diagnostics) bool {
	c.pending = append(c.pending, diags...)
	c.failed = c.failed || diags.HasErrors()
	return !diags.HasErrors()
}

// printed takes the outcome of writing something to stdout. The stream itself
// reports a failure to write.
func (c *console) printed(err error) bool {
	return c.stdout.Err() == nil && c.ok(diag.FromErr("Cannot show the result", err))
}

// takePending returns the diagnostics that have not been printed, in order.
func (c *console) takePending() hcl.Diagnostics {
	diags := diag.Sort(slices.DeleteFunc(c.pending, c.deprecations.hide))
	c.pending = nil
	for i, d := range diags {
		reworded := *d
		reworded.Detail, diags[i] = c.advice(d.Detail), &reworded
	}
	return diags
}

// advice keeps one who follows a suggestion with the providers of this run, and in its sandbox.
func (c *console) advice(text string) string {
	if c.program == "" {
		return text
	}
	return strings.NewReplacer(`"plumb `, `"`+c.program+" ", "    plumb ", "    "+c.program+" ").Replace(text)
}

// flush prints the pending diagnostics: as in the peers, warnings to stdout.
func (c *console) flush() {
	diags := c.takePending()
	if len(diags) == 0 {
		return
	}
	if c.events != nil && c.stdout.Err() == nil {
		c.events.Diagnostics(diags, c.files())
		return
	}
	var aside io.Writer = c.stdout
	if c.dataOnly || c.stdout.Err() != nil {
		aside = c.stderr
	}
	render.Report(aside, c.stderr, diags, c.files(), c.style)
}

// say prints a paragraph after a blank line.
func (c *console) say(format string, args ...any) {
	fmt.Fprintf(c.stdout, "\n%s\n", c.style.Wrap(render.CleanLines(fmt.Sprintf(c.advice(format), args...))))
}

// announce prints the line that ends a command that succeeded.
func (c *console) announce(line string) {
	c.flush()
	fmt.Fprintf(c.stdout, "\n%s\n", c.style.Paint(render.BoldGreen, render.Clean(line)))
}

func (c *console) printJSON(document any) {
	encoder := json.NewEncoder(c.stdout)
	encoder.SetIndent("", "  ")
	c.printed(encoder.Encode(document))
}

// automated reports that a program runs the commands, so advice on which to run
// next would mislead whoever reads its log.
func automated() bool { return os.Getenv("TF_IN_AUTOMATION") != "" }
