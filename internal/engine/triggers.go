package engine

import (
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
	"plumb/internal/diag"
	"plumb/internal/lang"
	"plumb/internal/plan"
	"plumb/internal/value"
)

// forced gives the reason, if any, to replace an instance that could stay, and
// the change that triggers it.
func (p *planner) forced(in *instance) (plan.Reason, *addr.Instance, hcl.Diagnostics) {
	for _, path := range in.node.resource.replacedBy {
		if c, diags := p.fired(in, path); c != nil {
			return plan.ReplaceTriggered, &c.Addr.Instance, nil
		} else if diags.HasErrors() {
			return "", nil, diags
		}
	}
	if p.replace[in.addr.Instance] || p.adjustments[in.addr.Instance].Replace {
		return plan.ReplaceRequested, nil, nil
	}
	return "", nil, nil
}

// fired evaluates one entry of replace_triggered_by.
func (p *planner) fired(in *instance, path *lang.Path) (*plan.Change, hcl.Diagnostics) {
	const summary = "Invalid replace_triggered_by entry"
	steps, diags := path.Eval(in.ctx)
	if steps == nil {
		return nil, append(diags, diag.Error(&path.Range, summary, "Its keys must be known during plan; use count.index or each.key.")...)
	}
	ref, _ := lang.ParseRef(steps)
	m := in.scope.cell(in.scope.site.code.named[ref.Name]).many
	key, rest := ref.Split()
	var now *plan.Change
	if len(ref.Rest) == 0 {
		m.alteredOnce.Do(func() {
			if i := slices.IndexFunc(m.changes, alters); i >= 0 {
				m.altered = m.changes[i]
			}
		})
		now = m.altered
	} else if i, ok := m.Index(key); ok {
		now = m.changes[i]
	} else {
		return nil, diag.Error(&path.Range, summary, "There is no instance %s%s.", ref.Name, key)
	}
	watched := addr.Target{Module: in.addr.Module, Resource: ref.Resource, Key: key}
	for _, c := range append(p.missed(in.addr.Instance, watched), now) {
		if alters(c) && (len(rest) == 0 || !value.Equal(valueAt(c.Before, rest), valueAt(c.After, rest))) {
			return c, nil
		}
	}
	return nil, nil
}

func alters(c *plan.Change) bool { return c != nil && (c.Action == plan.Update || c.Action.Replaces()) }

// round is an earlier round of the same apply.
type round struct {
	waited map[addr.Target]bool
	// altered has an update or replacement of each instance, and of each resource.
	altered map[addr.Target]*plan.Change
}

func indexRounds(earlier []*plan.Plan) func() []round {
	return sync.OnceValue(func() []round {
		rounds := make([]round, len(earlier))
		for i, p := range earlier {
			r := round{map[addr.Target]bool{}, map[addr.Target]*plan.Change{}}
			for _, w := range p.Waiting {
				r.waited[w.Addr] = true
			}
			for _, c := range slices.Backward(p.Changes) {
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
