package cli

import (
	"io"
	"os"
	"strconv"

	"golang.org/x/term"

	"plumb/internal/render"
	"plumb/internal/render/live"
)

// guarded is f, behind a render.Guard if it is a terminal.
func guarded(f *os.File) io.Writer {
	if term.IsTerminal(int(f.Fd())) {
		return render.Guard(f)
	}
	return f
}

func dumbTerminal() bool { return os.Getenv("TERM") == "dumb" }

// watched reports that a person sees stdout as it is drawn. A CI job may have a
// terminal too, but its log would keep every frame.
func (c *console) watched() bool {
	ci := os.Getenv("CI")
	if set, err := strconv.ParseBool(ci); ci != "" && (set || err != nil) || automated() || dumbTerminal() {
		return false
	}
	width, _ := live.Size(os.Stdout)
	return width > 0
}

// newDisplay keeps the panel out of the way of stderr, if that is a terminal too.
func (c *console) newDisplay() *live.Display {
	d := live.New(c.stdout, os.Stdout, c.style)
	c.display.Store(d)
	if term.IsTerminal(int(os.Stderr.Fd())) {
		c.stderr.mu.Lock()
		defer c.stderr.mu.Unlock()
		c.stderr.to = aside{d, c.stderr.to}
	}
	return d
}

type aside struct {
	display *live.Display
	to      io.Writer
}

func (a aside) Write(p []byte) (int, error) { return a.display.Aside(a.to, p) }

// endDisplay is for a run that ends in the middle of a plan or an apply.
func (c *console) endDisplay() {
	if d := c.display.Load(); d != nil {
		d.Flush()
	}
}
