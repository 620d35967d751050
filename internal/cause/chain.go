package cause

import (
	"slices"

	"plumb/internal/plan"
)

// Step is one thing in a chain, with those of its causes that lie on the way.
// At most one of Change, Output and Waiting is set; none for an observation.
type Step struct {
	Addr    string
	Change  *plan.Change
	Output  *plan.OutputChange
	Waiting *plan.Waiting
	// Drift is set if Change is not planned, but was made outside.
	Drift  bool
	Causes []plan.Cause
}

// OfChange is the step that a change's chain starts from.
func OfChange(c *plan.Change) Step {
	// The arguments that a replacement takes along do not explain it.
	causes := slices.DeleteFunc(slices.Clone(c.Causes), func(c plan.Cause) bool { return c.Incidental && c.Path != "" })
	return Step{Addr: c.Addr.String(), Change: c, Causes: causes}
}

// OfDrift is the step for what a refresh-only plan records.
func OfDrift(c *plan.Change) Step {
	return Step{Addr: c.Addr.String(), Change: c, Drift: true, Causes: c.Causes}
}

// OfOutput is the step that a root output's chain starts from.
func OfOutput(o *plan.OutputChange) Step {
	return Step{Addr: "output." + o.Name, Output: o, Causes: o.Causes}
}

// OfWaiting is the step that the chain of something that waits starts from.
func OfWaiting(w *plan.Waiting) Step { return Step{Addr: w.Addr.String(), Waiting: w} }

// Chain lists a step and all that it follows from, each once, depth first.
func (x *Index) Chain(first Step) []Step {
	c := chain{Index: x, place: map[string]int{}, seen: map[said]bool{}, followed: map[plan.Link]bool{}}
	c.add(first)
	return c.steps
}

type chain struct {
	*Index
	steps    []Step
	place    map[string]int
	seen     map[said]bool
	followed map[plan.Link]bool
}

// said identifies one cause of one step.
type said struct {
	addr, path string
	kind       plan.CauseKind
}

func (c *chain) add(s Step) {
	causes := s.Causes
	i, known := c.place[s.Addr]
	if !known {
		i, s.Causes = len(c.steps), nil
		c.place[s.Addr], c.steps = i, append(c.steps, s)
		if s.Waiting != nil {
			c.awaited(s.Waiting)
		}
	}
	for _, cause := range causes {
		if key := (said{s.Addr, cause.Path, cause.Kind}); !c.seen[key] {
			c.seen[key], c.steps[i].Causes = true, append(c.steps[i].Causes, cause)
		}
		if cause.Ends() {
			continue
		}
		for _, l := range cause.From {
			c.follow(l)
		}
	}
}

func (c *chain) follow(l plan.Link) {
	if c.followed[l] {
		return
	}
	c.followed[l] = true
	if change, causes := c.Behind(l); len(causes) > 0 {
		c.add(Step{Addr: l.Addr.String(), Change: change, Causes: causes})
	}
}

// awaited adds the block that w is behind, or the changes whose results it needs.
func (c *chain) awaited(w *plan.Waiting) {
	if ahead := c.Ahead(w); ahead != nil {
		c.add(OfWaiting(ahead))
	}
	for _, l := range c.Needed(w) {
		c.follow(l)
	}
}
