package engine

import (
	"slices"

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
