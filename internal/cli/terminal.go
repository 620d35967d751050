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
func (u *ui) watched() bool {
	ci := os.Getenv("CI")
	if set, err := strconv.ParseBool(ci); ci != "" && (set || err != nil) || automated() || dumbTerminal() {
		return false
	}
	width, _ := live.Size(os.Stdout)
	return width > 0
}

// newDisplay keeps the panel out of the way of stderr, if that is a terminal too.
func (u *ui) newDisplay() *live.Display {
	d := live.New(u.stdout, os.Stdout, u.style)
	u.display.Store(d)
	if term.IsTerminal(int(os.Stderr.Fd())) {
		u.stderr.mu.Lock()
		defer u.stderr.mu.Unlock()
		u.stderr.to = aside{d, u.stderr.to}
	}
	return d
}

type aside struct {
	display *live.Display
	to      io.Writer
}

func (a aside) Write(p []byte) (int, error) { return a.display.Aside(a.to, p) }

// endDisplay is for a run that ends in the middle of a plan or an apply.
func (u *ui) endDisplay() {
	if d := u.display.Load(); d != nil {
		d.Flush()
	}
}
