package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// These colours have a contrast of 3:1 or more with both white and near black.
const (
	ink       = "#7d8590"
	plumbBlue = "#2f81f7"
	peerRust  = "#d4691e"
)

const (
	chartLeft, chartTop     = 60.0, 64.0
	panelWidth, panelHeight = 170.0, 220.0
	panelStep               = panelWidth + 40
)

// point is the time of a workload's five phases at one size.
type point struct {
	size, seconds float64
	bound         bool
}

// series adds the phases up. A later row's figure for a size replaces an earlier one's.
func (all *results) series(work string) (plumb, peer []point) {
	ours, theirs := map[int]point{}, map[int]point{}
	for _, r := range rows(all.Shrink) {
		for _, t := range r.trials {
			result := all.Trials[key(r, t)]
			if t.Name != work || !slices.Contains([]string{"small", "growth", "large"}, r.name) || result == nil || !result.Finished {
				continue
			}
			a, b := point{size: float64(t.size)}, point{size: float64(t.size)}
			for _, m := range result.Measurements {
				if m.Aside {
					continue
				}
				if a.seconds += m.Plumb.Time.Seconds(); len(m.Peers) > 0 {
					b.seconds, b.bound = b.seconds+m.faster().Time.Seconds(), b.bound || m.faster().Stopped
				}
			}
			if ours[t.size] = a; b.seconds > 0 {
				theirs[t.size] = b
			}
		}
	}
	bySize := func(a, b point) int { return int(a.size - b.size) }
	return slices.SortedFunc(maps.Values(ours), bySize), slices.SortedFunc(maps.Values(theirs), bySize)
}

// axis is logarithmic, from one power of ten to another.
type axis struct{ low, high float64 }

func (a axis) with(v float64) axis {
	return axis{min(a.low, math.Floor(math.Log10(v))), max(a.high, math.Ceil(math.Log10(v)), a.low+1)}
}

func (a axis) at(v float64) float64 { return (math.Log10(v) - a.low) / (a.high - a.low) }

// chart draws a panel for each of the engine's workloads, with no background.
func (all *results) chart() string {
	x, y := axis{3, 4}, axis{0, 1}
	for _, work := range engineWorkloads {
		plumb, peer := all.series(work)
		for _, p := range slices.Concat(plumb, peer) {
			x, y = x.with(p.size), y.with(p.seconds)
		}
	}
	var svg canvas
	svg.add(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 890 340" font-family="sans-serif" font-size="13" fill="%s">`, ink)
	svg.add(`<title>Time against size, for Plumb and the faster peer</title>`)
	svg.text(chartLeft, 20, "start", ink, "Seconds for all five phases, against the number of resources")
	svg.text(500, 20, "start", plumbBlue, "● Plumb")
	svg.text(575, 20, "start", peerRust, "● The faster peer (○ stopped: a lower bound)")
	for power := y.low; power <= y.high; power++ {
		svg.text(chartLeft-8, chartTop+panelHeight*(1-y.at(math.Pow(10, power)))+4, "end", ink, tick(power))
	}
	for i, work := range engineWorkloads {
		p := panel{&svg, chartLeft + float64(i)*panelStep, x, y}
		plumb, peer := all.series(work)
		p.frame(work)
		p.line(plumb, plumbBlue)
		p.line(peer, peerRust)
	}
	svg.add(`</svg>`)
	return svg.String()
}

func tick(power float64) string {
	if power < 0 {
		return fmt.Sprint(math.Pow10(int(power)))
	}
	return thousands(int(math.Pow10(int(power))))
}

type canvas struct{ strings.Builder }

func (c *canvas) add(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

func (c *canvas) text(x, y float64, anchor, colour, text string) {
	c.add(`<text x="%.0f" y="%.0f" text-anchor="%s" fill="%s">%s</text>`, x, y, anchor, colour, text)
}

type panel struct {
	*canvas
	left float64
	x, y axis
}

func (p panel) place(at point) (x, y float64) {
	return p.left + panelWidth*p.x.at(at.size), chartTop + panelHeight*(1-p.y.at(at.seconds))
}

func (p panel) frame(title string) {
	p.text(p.left+panelWidth/2, chartTop-12, "middle", ink, title)
	for power := p.y.low; power <= p.y.high; power++ {
		_, y := p.place(point{size: 1, seconds: math.Pow(10, power)})
		p.add(`<path d="M%.0f %.0fh%.0f" stroke="%s" stroke-opacity="0.35"/>`, p.left, y, panelWidth, ink)
	}
	for power := p.x.low; power <= p.x.high; power++ {
		x, _ := p.place(point{size: math.Pow(10, power), seconds: 1})
		anchor := map[float64]string{p.x.low: "start", p.x.high: "end"}[power]
		if anchor == "" {
			anchor = "middle"
		}
		p.add(`<path d="M%.0f %.0fv%.0f" stroke="%s" stroke-opacity="0.35"/>`, x, chartTop, panelHeight, ink)
		p.text(x, chartTop+panelHeight+20, anchor, ink, tick(power))
	}
}

func (p panel) line(points []point, colour string) {
	var path []string
	for _, at := range points {
		x, y := p.place(at)
		fill := colour
		if at.bound {
			fill = "none"
		}
		p.add(`<circle cx="%.1f" cy="%.1f" r="4.5" fill="%s" stroke="%s" stroke-width="1.5"/>`, x, y, fill, colour)
		path = append(path, fmt.Sprintf("%.1f,%.1f", x, y))
	}
	p.add(`<polyline points="%s" fill="none" stroke="%s" stroke-width="2"/>`, strings.Join(path, " "), colour)
}
