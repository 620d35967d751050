package engine

import (
	"slices"
	"sync"

	"plumb/internal/addr"
	"plumb/internal/plan"
)

// round is an earlier round of the same apply.
type round struct {
	// planned has the instances that it created, updated or replaced.
	planned map[addr.Instance]bool
	waited  map[addr.Target]bool
	// altered has an update or replacement of each instance, and of each resource.
	altered map[addr.Target]*plan.Change
}

func indexRounds(earlier []*plan.Plan) func() []round {
	return sync.OnceValue(func() []round {
		rounds := make([]round, len(earlier))
		for i, p := range earlier {
			r := round{map[addr.Instance]bool{}, map[addr.Target]bool{}, map[addr.Target]*plan.Change{}}
			for _, w := range p.Waiting {
				r.waited[w.Addr] = r.waited[w.Addr] || !w.Delete
			}
			for _, c := range slices.Backward(p.Changes) {
				if c.Action != plan.NoOp && !c.After.IsNull() {
					r.planned[c.Addr.Instance] = true
				}
				if at := addr.Target(c.Addr.Instance); alters(c) {
					r.altered[at] = c
					at.Key = addr.NoKey
					r.altered[at] = c
				}
			}
			rounds[i] = r
		}
		return rounds
	})
}

// missed lists the changes of what an instance watches that were made in the
// rounds for which it waited. They would trigger nothing otherwise.
func (p *planner) missed(at addr.Instance, watched addr.Target) []*plan.Change {
	var changes []*plan.Change
	for _, r := range slices.Backward(p.rounds()) {
		if !r.waited[addr.Target{Module: at.Module, Resource: at.Resource}] {
			break
		}
		changes = append(changes, r.altered[watched])
	}
	return changes
}

// hadRound reports whether an earlier round has made an instance's change.
func (p *planner) hadRound(at addr.Instance) bool {
	return slices.ContainsFunc(p.rounds(), func(r round) bool { return r.planned[at] })
}
