package main

import (
	"regexp"
	"strconv"
	"strings"
)

// phase is one timed command. The phases of a trial run in order.
type phase struct {
	name   string
	args   []string
	writes bool // it changes objects
	cold   bool // it runs once, with empty caches, and stays out of the summaries
	// expect holds whatever the peers say, so it checks sizes that they skip too.
	expect func(c counts, resources int) bool
}

var phases = []phase{
	{name: "first plan, cold", args: []string{"plan"}, cold: true, expect: addsAll},
	{name: "first plan", args: []string{"plan"}, expect: addsAll},
	{name: "apply", args: []string{"apply", "-auto-approve"}, writes: true, expect: addsAll},
	{name: "nothing to do", args: []string{"plan"}, expect: func(c counts, _ int) bool { return c == counts{} }},
	{
		name: "one change", args: []string{"apply", "-auto-approve", "-var", "rev=2"}, writes: true,
		expect: func(c counts, _ int) bool { return c != counts{} && c.Add == c.Destroy },
	},
	{
		name: "destroy", args: []string{"destroy", "-auto-approve", "-var", "rev=2"}, writes: true,
		expect: func(c counts, n int) bool { return c == counts{Destroy: n} },
	},
}

func addsAll(c counts, resources int) bool { return c == counts{Add: resources} }

// counts is what a command planned.
type counts struct{ Add, Change, Destroy int }

var planLine = regexp.MustCompile(`^Plan: (\d+) to add, (\d+) to change, (\d+) to destroy`)

// plannedCounts reads the line that sums a plan up.
func plannedCounts(output string) (c counts, found bool) {
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, "No changes.") {
			return c, true
		}
		if m := planLine.FindStringSubmatch(line); m != nil {
			for i, n := range []*int{&c.Add, &c.Change, &c.Destroy} {
				*n, _ = strconv.Atoi(m[i+1])
			}
			return c, true
		}
	}
	return c, false
}
