// Package live shows the progress of a plan or an apply on a terminal: what has
// finished as lines that stay, and what goes on in a panel below them.
package live

import (
	"io"
	"os"
	"sync"
	"time"

	"plumb/internal/addr"
	"plumb/internal/engine"
	"plumb/internal/plan"
	"plumb/internal/render"
	"plumb/internal/state"
)

const (
	frameTime = 50 * time.Millisecond
	// patience keeps the panel from flashing by in a quick run.
	patience = 200 * time.Millisecond
)

// Display is safe for concurrent use. Between Planning or Applying and Flush,
// only its own goroutine waits for the terminal.
type Display struct {
	record *render.Progress
	screen *screen
	style  render.Options

	mu    sync.Mutex
	board *board // nil while nothing goes on
	stop  func() // ends the drawing, and waits for that
}

// New returns a display that writes to w, which leads to terminal.
func New(w io.Writer, terminal *os.File, style render.Options) *Display {
	return newDisplay(w, func() (int, int) { return Size(terminal) }, style)
}

func newDisplay(w io.Writer, size func() (width, height int), style render.Options) *Display {
	s := newScreen(w, size)
	return &Display{record: render.NewRecord(s, style), screen: s, style: style}
}

// Planning begins to show a plan that is made from a state.
func (d *Display) Planning(stored *state.State, o engine.PlanOptions) {
	refreshes := 0
	// Which objects a target selects is not known beforehand.
	if !o.SkipRefresh && len(o.Targets)+len(o.Excludes)+len(o.Invoke) == 0 {
		for at := range stored.Objects {
			if at.Resource.Mode == addr.Managed {
				refreshes++
			}
		}
	}
	d.begin(newBoard("Planning", map[engine.Op]int{engine.OpRefresh: refreshes}))
}

// Applying begins to show an apply.
func (d *Display) Applying(whole *plan.Plan) {
	d.record.Applying(whole)
	title, counts := "Applying", render.Count(whole)
	if whole.Mode == plan.Destroy {
		title = "Destroying"
	}
	expected := map[engine.Op]int{
		engine.OpCreate: counts.Added, engine.OpUpdate: counts.Changed, engine.OpDelete: counts.Destroyed, engine.OpInvoke: counts.Invoked,
	}
	for _, c := range whole.Changes {
		if c.Action == plan.Read {
			expected[engine.OpRead]++
		}
	}
	d.begin(newBoard(title, expected))
}

func (d *Display) begin(b *board) {
	quit, done := make(chan struct{}), make(chan struct{})
	d.mu.Lock()
	defer d.mu.Unlock()
	d.screen.hold()
	d.board, d.stop = b, sync.OnceFunc(func() { close(quit); <-done })
	go func() {
		defer close(done)
		ticker := time.NewTicker(frameTime)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				d.screen.draw(func(width, height int) []string { return d.panel(b, width, height) })
			case <-quit:
				d.end(b)
				return
			}
		}
	}()
}

func (d *Display) panel(b *board, width, height int) []string {
	d.mu.Lock()
	s := b.snapshot(time.Now())
	d.mu.Unlock()
	if s.elapsed < patience {
		return nil
	}
	return s.lines(width, height, d.style)
}

// end leaves what the panel alone has said in the lines that stay.
func (d *Display) end(b *board) {
	d.mu.Lock()
	d.board = nil
	d.mu.Unlock()
	d.screen.release()
	for _, e := range b.unfinished(time.Now()) {
		d.record.Still(e)
	}
	d.record.Flush()
	_, _ = io.WriteString(d.screen, b.closing(time.Now(), d.style))
}

// Observe notes one event.
func (d *Display) Observe(e engine.Event) {
	d.mu.Lock()
	if d.board != nil {
		d.board.note(e, time.Now())
	}
	d.mu.Unlock()
	d.record.Observe(e)
}

// Counts sums up what has finished so far.
func (d *Display) Counts() render.Counts { return d.record.Counts() }

// Flush takes the panel away, and writes all that is waiting.
func (d *Display) Flush() {
	d.mu.Lock()
	stop := d.stop
	d.mu.Unlock()
	if stop != nil {
		stop()
	}
	d.record.Flush()
}

// Aside writes to another file on the same terminal, above the panel.
func (d *Display) Aside(w io.Writer, text []byte) (n int, err error) {
	d.screen.aside(func() { n, err = w.Write(text) })
	return n, err
}
