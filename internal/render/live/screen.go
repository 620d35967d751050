package live

import (
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// mostHeld is how much text may wait for a stalled terminal before its writers do.
const mostHeld = 16 << 20

// Size is the room for a panel on f, which is none unless f is a terminal that
// this process may draw on.
func Size(f *os.File) (width, height int) {
	width, height, err := term.GetSize(int(f.Fd()))
	if err != nil || !mayDraw(f) {
		return 0, 0
	}
	return width, height
}

// screen keeps a panel below the cursor, and the cursor where plain lines would
// leave it. It sets no mode and reads nothing. So keys and signals work as ever,
// what is typed or prompted for stays visible, a resize loses no position, and
// even a killed process leaves nothing to restore.
type screen struct {
	size func() (width, height int)

	// writing is held while the terminal is written to, and taken before mu.
	writing sync.Mutex
	out     io.Writer
	shown   []string

	mu      sync.Mutex
	holding bool
	held    []byte
	drained sync.Cond
}

func newScreen(out io.Writer, size func() (int, int)) *screen {
	s := &screen{out: out, size: size}
	s.drained.L = &s.mu
	return s
}

// Write adds lines that stay: between hold and release, at the next draw.
func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	for s.holding && len(s.held) >= mostHeld {
		s.drained.Wait()
	}
	s.held = append(s.held, p...)
	holding := s.holding
	s.mu.Unlock()
	if !holding {
		s.aside(func() {})
	}
	return len(p), nil
}

func (s *screen) hold() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holding = true
}

func (s *screen) release() {
	s.mu.Lock()
	s.holding = false
	s.mu.Unlock()
	s.aside(func() {})
}

// aside calls write with the panel gone, and nothing held. The next draw brings it back.
func (s *screen) aside(write func()) {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.show(nil)
	write()
}

func (s *screen) draw(panel func(width, height int) []string) {
	s.writing.Lock()
	defer s.writing.Unlock()
	width, height := s.size()
	if width == 0 {
		s.shown = nil // a shell has the terminal, and has written over the panel
	}
	// The last column would wrap, and the cursor has a row of its own.
	s.show(panel(width-1, height-2))
}

// show writes the lines that are held, and a panel, in one piece.
func (s *screen) show(panel []string) {
	s.mu.Lock()
	lines := s.held
	s.held = nil
	s.drained.Broadcast()
	s.mu.Unlock()
	if len(lines) == 0 && slices.Equal(panel, s.shown) {
		return
	}
	var frame []byte
	if len(s.shown) > 0 && (len(lines) > 0 || len(panel) == 0) {
		frame = append(frame, below(ansi.CursorNextLine(1))...)
	}
	frame = append(frame, lines...)
	if rows := len(panel); rows > 0 {
		// Any scrolling comes first, since a saved position would not follow it.
		frame = append(frame, strings.Repeat(ansi.Index, rows)+ansi.CursorUp(rows)...)
		frame = append(frame, below("\r\n"+strings.Join(panel, ansi.EraseLineRight+"\r\n"))...)
	}
	s.shown = panel
	_, _ = s.out.Write(frame) // The writer notes its own failure.
}

// below replaces all that follows the cursor with text, and comes back.
func below(text string) string {
	return ansi.EraseLineRight + ansi.SaveCursor + text + ansi.EraseScreenBelow + ansi.RestoreCursor
}
