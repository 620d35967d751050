package live

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"

	"plumb/internal/addr"
	"plumb/internal/engine"
	"plumb/internal/plan"
	"plumb/internal/render"
)

func create(key addr.Key, stage engine.Stage, elapsed time.Duration) engine.Event {
	at := addr.Instance{Resource: addr.Resource{Type: "x_thing", Name: "a"}, Key: key}
	return engine.Event{Op: engine.OpCreate, Addr: at.Current(), Stage: stage, Elapsed: elapsed}
}

func creates(count int) *plan.Plan {
	p := &plan.Plan{}
	for range count {
		p.Changes = append(p.Changes, &plan.Change{Action: plan.Create})
	}
	return p
}

// cooked is a terminal whose driver turns a line feed into a new line.
type cooked struct{ *vt.Emulator }

func (c cooked) Write(p []byte) (int, error) {
	_, err := c.WriteString(strings.ReplaceAll(string(p), "\n", "\r\n"))
	return len(p), err
}

func (c cooked) lines() []string {
	var lines []string
	for _, line := range c.Scrollback().Lines() {
		lines = append(lines, line.String())
	}
	lines = append(lines, strings.Split(strings.TrimRight(c.String(), " \n"), "\n")...)
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return lines
}

func TestLinesStayInOrderAndThePanelDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		terminal := cooked{vt.NewEmulator(80, 10)}
		want := func(text string) {
			t.Helper()
			if got := strings.Join(terminal.lines(), "\n"); got != text {
				t.Fatalf("got\n%s\nwant\n%s", got, text)
			}
		}
		d := newDisplay(terminal, func() (int, int) { return 80, 10 }, render.Options{Color: true})
		pass := func(span time.Duration) { time.Sleep(span); synctest.Wait() }
		d.Applying(creates(50))
		for i := range 40 {
			d.Observe(create(addr.IntKey(i), engine.Started, 0))
		}
		pass(61 * time.Second)
		var stay string
		for i := 2; i < 39; i++ { // more than a screenful between two frames
			d.Observe(create(addr.IntKey(i), engine.Finished, time.Duration(i)*time.Second))
			stay += fmt.Sprintf("x_thing.a[%d]: Creation complete after %ds\n", i, i)
		}
		d.Observe(create(addr.IntKey(39), engine.Failed, time.Second))
		stay += "x_thing.a[39]: Creation failed after 1s\n"
		pass(frameTime)
		_, _ = d.Aside(terminal, []byte("Password: "))
		pass(time.Second)
		want(stay + "Password:\nApplying 1m02s  ███████████████░░░░░  1 failed, 37 done, 2 running, 10 waiting\n" +
			" 1m02s  creating    x_thing.a[0]\n 1m02s  creating    x_thing.a[1]")

		_, _ = terminal.Write([]byte("typed\n"))
		d.Observe(create(addr.IntKey(0), engine.Finished, 62*time.Second))
		d.Observe(create(addr.IntKey(1), engine.Finished, time.Second))
		d.Flush()
		want(stay + "Password: typed\nx_thing.a[0]: Creation complete after 1m2s\nx_thing.a[1]: Creation complete after 1s\n\n" +
			"Applying took 1m02s. The slowest:\n 1m02s  creating    x_thing.a[0]\n   38s  creating    x_thing.a[38]\n   37s  creating    x_thing.a[37]")
	})
}

func busy(running int, key func(int) addr.Key) *board {
	b := newBoard("Applying", map[engine.Op]int{engine.OpCreate: 2 * running})
	for i := range running {
		b.note(create(key(i), engine.Started, 0), b.since)
	}
	return b
}

func TestPanelFitsEveryTerminal(t *testing.T) {
	b := busy(9, func(i int) addr.Key { return addr.StringKey(strings.Repeat("幅\x1b[2J", i)) })
	for width := range 120 {
		for height := -2; height < 12; height++ {
			lines := b.snapshot(b.since).lines(width, height, render.Options{Color: true})
			if len(lines) > max(height, 0) || len(lines) == 0 && width >= leastWidth && height > 0 {
				t.Fatalf("%d lines in %d by %d", len(lines), width, height)
			}
			for _, line := range lines {
				if ansi.StringWidth(line) > width || strings.Contains(line, "\x1b[2J") {
					t.Fatalf("%q in %d columns", line, width)
				}
			}
		}
	}
}

func TestFrameCostsTheSameAtAnySize(t *testing.T) {
	cost := func(running int) float64 {
		b := busy(running, addr.IntKey)
		return testing.AllocsPerRun(10, func() { b.snapshot(b.since).lines(79, 22, render.Options{}) })
	}
	// Formatting a large number takes an allocation, and a small one does not.
	if few, many := cost(10), cost(10_000); many > few+10 {
		t.Errorf("a frame takes %v allocations with 10 operations, and %v with 10,000", few, many)
	}
}

// stalled is a terminal after Ctrl-S.
type stalled struct {
	resume chan struct{}
	got    strings.Builder
}

func (s *stalled) Write(p []byte) (int, error) {
	<-s.resume
	return s.got.Write(p)
}

// If an event waited for the terminal, this would end in a deadlock.
func TestStalledTerminalHoldsUpNoOperation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		terminal := &stalled{resume: make(chan struct{})}
		d := newDisplay(terminal, func() (int, int) { return 80, 24 }, render.Options{})
		d.Applying(creates(10_000))
		time.Sleep(time.Second)
		for i := range 10_000 {
			d.Observe(create(addr.IntKey(i), engine.Started, 0))
			d.Observe(create(addr.IntKey(i), engine.Finished, 0))
		}
		close(terminal.resume)
		d.Flush()
		if got := strings.Count(terminal.got.String(), "Creation complete"); got != 10_000 || d.Counts().Added != 10_000 {
			t.Errorf("%d lines for %+v", got, d.Counts())
		}
	})
}
