package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"plumb/internal/testenv"
)

// markdown is the table of targets, and then every row's measurements.
func (all *results) markdown() string {
	var details strings.Builder
	summary := [][]string{{"Row", "Figure", "Target", "Measured", "Where", "Met"}}
	for _, r := range rows(all.Shrink) {
		measurements, lack := all.of(r)
		for _, t := range r.targets {
			worst, verdict := t.judge(measurements)
			summary = append(summary, []string{r.title, t.name, t.format(figure{value: t.bound}), t.format(worst), worst.where, cmp.Or(lack, verdict)})
		}
		if len(measurements) > 0 {
			fmt.Fprintf(&details, "\n### %s\n\n%s", r.title, phaseTable(measurements))
		}
		if g := growths(measurements); len(g) > 0 {
			fmt.Fprintf(&details, "\nGrowth of time / memory / output:\n\n%s", growthTable(g))
		}
	}
	setting := all.Setting
	if all.Shrink > 1 {
		setting += fmt.Sprintf(", with sizes divided by %d", all.Shrink)
	}
	return fmt.Sprintf("%s.\n\n%s\n![Time against size, for Plumb and the faster peer](%s)\n%s", setting, table(summary, 1, 2, 3), chartFile, &details)
}

func (t target) format(f figure) string {
	if t.percent {
		return f.text("≤", "%.0f%%", 100)
	}
	return f.text("≥", "%.1fx", 1)
}

// text marks a bound, and is empty for what was not measured.
func (f figure) text(sign, format string, scale float64) string {
	if !measured(f.value) {
		return ""
	} else if !f.understated {
		sign = ""
	}
	return sign + fmt.Sprintf(format, f.value*scale)
}

func (s sample) seconds() string {
	return figure{value: s.Time.Seconds(), understated: s.Stopped}.text("≥", "%.3f", 1)
}

func plain(format string, v float64) string { return figure{value: v}.text("", format, 1) }

var phaseHeader = []string{"Workload", "Phase", "Plumb", "MB", "Terraform", "OpenTofu", "Speed", "Memory", "Calls", "Peer's calls", "Floor"}

func (m measurement) cells() []string {
	cells := []string{m.Trial, m.Phase, m.Plumb.seconds(), plain("%.0f", float64(m.Plumb.Memory)/1e6)}
	var speed, share figure
	var faster sample
	if len(m.Peers) > 0 {
		speed, share, faster = m.speed(), m.share(), m.faster()
	}
	for _, peer := range []string{testenv.Terraform, testenv.Tofu} {
		var s sample
		if i := slices.IndexFunc(m.Peers, func(s sample) bool { return s.Tool == peer }); i >= 0 {
			s = m.Peers[i]
		}
		cells = append(cells, s.seconds())
	}
	return append(cells, speed.text("≥", "%.1fx", 1), share.text("≤", "%.0f%%", 100), plain("%.0f", float64(m.Plumb.Calls)),
		figure{value: float64(faster.Calls), understated: faster.Stopped}.text("≥", "%.0f", 1), plain("%.1f", m.Plumb.Floor.Seconds()))
}

// phaseTable leaves out the sizes that Plumb ran alone, if others have peers: those serve for growth.
func phaseTable(all []measurement) string {
	compared := map[string]bool{}
	for _, m := range all {
		if len(m.Peers) > 0 {
			compared[m.Trial] = true
		}
	}
	lines := [][]string{phaseHeader}
	for _, m := range all {
		if len(compared) == 0 || compared[m.Trial] {
			lines = append(lines, m.cells())
		}
	}
	return table(lines, 1, 2, len(phaseHeader))
}

func growthTable(all []growth) string {
	lines := [][]string{{"Workload"}}
	for _, g := range all {
		if label := fmt.Sprintf("%s %s to %s", g.Work, thousands(g.from), thousands(g.Size)); lines[len(lines)-1][0] != label {
			lines = append(lines, []string{label})
		}
		if !slices.Contains(lines[0], g.Phase) {
			lines[0] = append(lines[0], g.Phase)
		}
		last := &lines[len(lines)-1]
		*last = append(*last, strings.Join([]string{plain("%.1f", g.time), plain("%.1f", g.memory), plain("%.1f", g.output)}, " / "))
	}
	return table(lines, 0, 1, len(lines[0]))
}

// table aligns the columns from first to last to the right. It drops the columns that are
// empty, and in as many as labels says it leaves out a cell that repeats the one above.
func table(lines [][]string, labels, first, last int) string {
	texts := make([]string, len(lines)+1)
	for column := range lines[0] {
		cells, width := make([]string, len(lines)), 3
		for i, line := range lines {
			if column < len(line) && (column >= labels || i == 0 || line[column] != lines[i-1][column]) {
				cells[i], width = line[column], max(width, len([]rune(line[column])))
			}
		}
		if strings.Join(cells[1:], "") == "" {
			continue
		}
		format, rule := "| %-*s ", strings.Repeat("-", width)
		if first <= column && column <= last {
			format, rule = "| %*s ", rule[1:]+":"
		}
		for i, cell := range slices.Insert(cells, 1, rule) {
			texts[i] += fmt.Sprintf(format, width, cell)
		}
	}
	return strings.Join(texts, "|\n") + "|\n"
}

func thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}
