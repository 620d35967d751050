package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
)

func printHeading(out io.Writer, versions []string, opts options) {
	fmt.Fprintf(out, "%s\n%s/%s, %d cores, -parallelism=%d\n",
		strings.Join(versions, ", "), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), opts.parallelism)
	fmt.Fprintf(out, "Seconds, and peak MB with child processes. Ratios are to the faster peer; > marks one stopped after %s.\n", opts.limit)
}

// printTable aligns the first column to the left, and the others to the right.
func printTable(out io.Writer, rows [][]string) {
	width := len(slices.MaxFunc(rows, func(a, b []string) int { return len(a[0]) - len(b[0]) })[0])
	fmt.Fprintln(out)
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, row := range rows {
		fmt.Fprintf(w, "%-*s\t%s\t\n", width, row[0], strings.Join(row[1:], "\t"))
	}
	_ = w.Flush()
}

func printResult(out io.Writer, r result) {
	rows := [][]string{{r.String(), "plumb", "MB"}}
	if r.peers {
		for _, peer := range peers {
			rows[0] = append(rows[0], peer, "MB")
		}
		rows[0] = append(rows[0], "speed", "memory")
	}
	for i, samples := range r.samples {
		row := []string{phases[i].name}
		for _, s := range samples {
			row = append(row, fmt.Sprintf("%s%.3f", s.mark(), s.time.Seconds()), number("%.0f", float64(s.memory)/1e6))
		}
		if r.peers {
			speed, memory := fasterPeer(samples).over(samples[0])
			row = append(row, fasterPeer(samples).mark()+number("%.1fx", speed), number("%.0f%%", 100/memory))
		}
		rows = append(rows, row)
	}
	printTable(out, rows)
}

func (s sample) mark() string {
	if s.stopped {
		return ">"
	}
	return ""
}

// over is how many times base's time and memory s took.
func (s sample) over(base sample) (time, memory float64) {
	return float64(s.time) / float64(base.time), float64(s.memory) / float64(base.memory)
}

func fasterPeer(samples []sample) sample {
	return slices.MinFunc(samples[1:], func(a, b sample) int { return cmp.Compare(a.time, b.time) })
}

// number prints a dash for what was not measured.
func number(format string, v float64) string {
	if v == 0 || math.IsNaN(v) || math.IsInf(v, 0) {
		return "-"
	}
	return fmt.Sprintf(format, v)
}

// printSummary sums up the warm phases of every trial that the peers ran.
func printSummary(out io.Writer, results []result) {
	rows := [][]string{{"against the faster peer", "lowest speed", "geometric mean", "highest memory"}}
	add := func(label string, results ...result) {
		lowest, leanest, logs, n := math.Inf(1), math.Inf(1), 0.0, 0.0
		for _, r := range results {
			for i, samples := range r.samples {
				if !phases[i].cold {
					speed, memory := fasterPeer(samples).over(samples[0])
					lowest, leanest, logs, n = min(lowest, speed), min(leanest, memory), logs+math.Log(speed), n+1
				}
			}
		}
		rows = append(rows, []string{label, number("%.1fx", lowest), number("%.1fx", math.Exp(logs/n)), number("%.0f%%", 100/leanest)})
	}
	compared := slices.DeleteFunc(slices.Clone(results), func(r result) bool { return !r.peers })
	for _, r := range compared {
		add(r.String(), r)
	}
	if len(compared) > 1 {
		add("all", compared...)
	}
	if len(compared) > 0 {
		printTable(out, rows)
	}
}

// printGrowth compares Plumb with itself, from each size of a workload to the next.
func printGrowth(out io.Writer, results []result) {
	rows := [][]string{{"plumb's growth: time (memory)"}}
	for _, p := range phases {
		if !p.cold {
			rows[0] = append(rows[0], p.name)
		}
	}
	last := map[string]result{}
	for _, r := range results {
		if before, ok := last[r.Name]; ok {
			row := []string{fmt.Sprintf("%s to %d", before, r.size)}
			for i, samples := range r.samples {
				if time, memory := samples[0].over(before.samples[i][0]); !phases[i].cold {
					row = append(row, fmt.Sprintf("%.1fx (%s)", time, number("%.1fx", memory)))
				}
			}
			rows = append(rows, row)
		}
		last[r.Name] = r
	}
	if len(rows) > 1 {
		printTable(out, rows)
	}
}
