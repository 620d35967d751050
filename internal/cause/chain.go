package cause

import (
	"slices"

	"plumb/internal/addr"
	"plumb/internal/plan"
	"plumb/internal/review"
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
	if w.Behind != nil {
		if i := slices.IndexFunc(c.plan.Waiting, func(other *plan.Waiting) bool { return other != w && Covers(other, *w.Behind) }); i >= 0 {
			c.add(OfWaiting(c.plan.Waiting[i]))
		}
	}
	for _, need := range w.Needs[:min(len(w.Needs), mostNamed)] {
		// A need without a key may be a splat, or an index that is worked out.
		named := 0
		for _, change := range c.plan.Changes {
			if named < mostNamed && addr.Target(need.Addr).Contains(change.Addr.Instance) && !review.Known(at(change.After, need.Path)) {
				named++
				c.follow(plan.Link{Addr: change.Addr.Instance, Attribute: attributeOf(need.Path)})
			}
		}
	}
}

// Covers reports whether all that t names is part of what waits.
func Covers(w *plan.Waiting, t addr.Target) bool {
	if w.Delete {
		return w.Addr == t
	}
	return w.Addr.Contains(t.Instance())
}
