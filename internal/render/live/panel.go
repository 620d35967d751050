package live

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"plumb/internal/engine"
	"plumb/internal/render"
)

// The columns that a panel needs at all, and that its bar has.
const (
	leastWidth = 15
	leastBar   = 8
	mostBar    = 20
)

// lines is the panel, no larger than it is given room for.
func (s snapshot) lines(width, height int, style render.Options) []string {
	if width < leastWidth || height < 1 {
		return nil
	}
	lines := s.heading(width, style)
	room := max(height-len(lines), 0)
	listed := s.oldest[:min(len(s.oldest), room)]
	if len(listed) == room && room > 0 && s.running > room {
		listed = listed[:room-1]
	}
	for _, e := range listed {
		lines = append(lines, row(e, width, style))
	}
	if more := s.running - len(listed); more > 0 && len(listed) > 0 {
		lines = append(lines, style.Paint(render.Grey, fmt.Sprintf("%8sand %d more", "", more)))
	}
	lines = lines[:min(len(lines), height)]
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, width, "…")
	}
	return lines
}

// heading is one line, or two where the counts do not fit beside the title.
func (s snapshot) heading(width int, style render.Options) []string {
	title := style.Paint(render.Bold, s.title) + " " + clock(s.elapsed)
	total := s.done + s.failed + s.running + s.waiting
	if total == 0 {
		return []string{title}
	}
	counts := fmt.Sprintf("%d done, %d running", s.done, s.running)
	if s.foreseen {
		counts += fmt.Sprintf(", %d waiting", s.waiting)
	}
	if s.failed > 0 {
		counts = style.Paint(render.BoldRed, fmt.Sprintf("%d failed", s.failed)) + ", " + counts
	}
	room := width - ansi.StringWidth(title) - 2
	if beside := room - ansi.StringWidth(counts); beside >= 0 {
		return []string{title + "  " + s.bar(beside, total, style) + counts}
	}
	return []string{title + "  " + s.bar(room, total, style), counts}
}

// bar ends with a gap, and is empty if there is no room or no known end.
func (s snapshot) bar(room, total int, style render.Options) string {
	length := min(room-2, mostBar)
	if length < leastBar || !s.foreseen {
		return ""
	}
	full := length * (s.done + s.failed) / total
	return style.Paint(render.Green, strings.Repeat("█", full)) + style.Paint(render.Grey, strings.Repeat("░", length-full)) + "  "
}

// row names an operation. A long address loses its middle, which tells least.
func row(e engine.Event, width int, style render.Options) string {
	const verbsFrom = 40
	lead := fmt.Sprintf("%6s  ", clock(e.Elapsed))
	if width >= verbsFrom {
		lead += style.Paint(tint(e.Op), fmt.Sprintf("%-10s", render.WordingOf(e.Op).Doing)) + "  "
	}
	address := render.Clean(e.Addr.String())
	if room, length := width-ansi.StringWidth(lead), ansi.StringWidth(address); length > room {
		head := ansi.Truncate(address, room/2, "…")
		address = head + ansi.TruncateLeft(address, length-room+ansi.StringWidth(head), "")
	}
	return lead + address
}

func tint(op engine.Op) render.Style {
	switch op {
	case engine.OpCreate:
		return render.Green
	case engine.OpUpdate:
		return render.Yellow
	case engine.OpDelete:
		return render.Red
	}
	return render.Cyan
}

// clock is a duration in its two largest units.
func clock(d time.Duration) string {
	switch seconds := int(d / time.Second); {
	case seconds >= 3600:
		return fmt.Sprintf("%dh%02dm", seconds/3600, seconds/60%60)
	case seconds >= 60:
		return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%ds", seconds)
	}
}

// closing says where the time went, if any operation among several was slow.
func (b *board) closing(now time.Time, style render.Options) string {
	if len(b.slowest) == 0 || b.done+b.failed == 1 || b.running.Len() > 0 {
		return ""
	}
	const unlimited = 1 << 20
	text := "\n" + b.title + " took " + clock(now.Sub(b.since).Round(time.Second)) + ". The slowest:\n"
	for _, e := range b.slowest {
		e.Elapsed = e.Elapsed.Round(time.Second)
		text += row(e, unlimited, style) + "\n"
	}
	return text
}
