package cli

import (
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"plumb/internal/engine"
	"plumb/internal/plan"
	"plumb/internal/render"
	"plumb/internal/render/events"
)

func (f *flags) addStream(set *pflag.FlagSet) {
	set.BoolVar(&f.stream, "json", false, "Print a JSON object on each line, as Terraform does, and ask nothing")
}

// beginStream makes all of stdout JSON: text that has no message of its own becomes log lines.
func (c *console) beginStream(version string) {
	c.events = events.New(undiverted{c.stdout}, version)
	c.stdout.divert = c.events.Log
	c.terminal, c.style = false, render.Options{Width: unwrapped}
}

// unwrapped is a width that no paragraph reaches.
const unwrapped = 1 << 20

// progress tells of an engine's work, as text or in a stream.
type progress interface {
	Observe(engine.Event)
	Applying(*plan.Plan)
	Counts() render.Counts
	Flush()
}

func (a *app) newProgress() progress {
	switch {
	case a.events != nil:
		return a.events.Progress()
	case a.flags.concise:
		return render.NewProgress(io.Discard, a.style)
	case a.watched():
		return a.newDisplay()
	}
	return render.NewProgress(a.stdout, a.style)
}

// stage begins a part of init. code is Terraform's name for that message.
func (c *console) stage(code, text string) {
	if c.events != nil {
		c.events.Stage(code, text)
		return
	}
	fmt.Fprintln(c.stdout, c.style.Paint(render.Bold, text))
}

// initialized is stage for the end of init.
func (c *console) initialized(code, text string) {
	if c.flush(); c.events != nil {
		c.events.Stage(code, text)
		return
	}
	c.announce(text)
}

func (c *console) beginRound(number int) {
	title := fmt.Sprintf("Round %d: planning what had to wait.", number)
	if c.flush(); c.events != nil {
		c.events.Round(number, title)
		return
	}
	fmt.Fprintf(c.stdout, "\n%s\n\n%s\n\n", c.style.Rule(), c.style.Paint(render.Bold, title))
}
