package engine

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/diag"
	"plumb/internal/plan"
)

// holdBack notes a stored object that this round leaves as it is.
func (p *planner) holdBack(t *tracked) {
	p.results.Lock()
	defer p.results.Unlock()
	p.held = append(p.held, t)
}

const usersNamed = 3

// holdDeletes puts off the deletes of what a waiting object may still use,
// but for those that must come before a create.
func (p *planner) holdDeletes() {
	if !p.anyWaiting.Load() {
		return
	}
	slices.SortFunc(p.held, func(a, b *tracked) int { return a.addr.Compare(b.addr) })
	users := map[addr.Block][]addr.Instance{}
	for _, t := range p.held {
		p.carryOver(t)
		for _, dep := range t.stored.Dependencies {
			users[dep] = append(users[dep], t.addr.Instance)
		}
	}
	var stay []*tracked
	p.plan.Changes = slices.DeleteFunc(p.plan.Changes, func(c *plan.Change) bool {
		using := users[c.Addr.Block()]
		if len(using) == 0 {
			return false
		}
		if c.Action == plan.Delete || c.Action == plan.CreateThenDelete {
			p.postponeDelete(c.Addr, c.Provider.Provider, addr.Target(using[0]), "its delete waits for "+using[0].String()+", which may still use it")
		}
		switch {
		case c.Action == plan.Delete:
			stay = append(stay, p.ledger.objects[c.Addr])
		case c.Action.Replaces():
			// Each replacement of a block has the same users, so all of them would be quadratic.
			named := min(len(using), usersNamed)
			c.StillUsedBy, c.StillUsedByMore = using[:named], len(using)-named
		}
		return c.Action == plan.Delete
	})
	for _, t := range stay {
		p.carryOver(t)
	}
}

// carryOver readies an object for the next round, which will not know of this
// one's moves: it shows the object's own, and stores those of its dependencies.
func (p *planner) carryOver(t *tracked) {
	l := storedLifecycle(t.stored)
	l.dependencies = withRenamed(l.dependencies, p.moves)
	t.stored = withLifecycle(t.stored, l)
	if t.previous != t.addr.Instance && t.refreshed && t.addr.Deposed == "" {
		p.addChange(&plan.Change{Addr: t.addr, Previous: t.previous, Provider: t.stored.Provider, Before: t.live.marked, After: t.live.marked})
	}
}

// checkConverted refuses to store an object under a new type before its
// provider has converted it.
func (p *planner) checkConverted() hcl.Diagnostics {
	var diags hcl.Diagnostics
	for _, t := range p.held {
		if t.previous.Resource.Type != t.addr.Resource.Type && !t.refreshed {
			diags = append(diags, diag.Error(nil, "A move has to wait",
				"%s moves to %s, whose provider cannot be configured until a later round. Apply the other changes first, then add the moved block.", t.previous, t.addr)...)
		}
	}
	return diags
}

// checkProtected refuses to destroy what a protected object stands on while it
// waits: the next round might have to replace it too, and could not.
func (p *planner) checkProtected() hcl.Diagnostics {
	protected := map[addr.Block]*tracked{}
	for _, t := range slices.Backward(p.held) {
		sc, _ := p.find(t.addr.Module)
		if prevent, _ := p.protects(t.block.node, sc); !prevent.RawEquals(cty.False) {
			for _, dep := range t.stored.Dependencies {
				protected[dep] = t
			}
		}
	}
	for _, c := range p.plan.Changes {
		if len(protected) == 0 || c.Action != plan.DeleteThenCreate {
			continue
		}
		if t := protected[c.Addr.Block()]; t != nil {
			return diag.Error(&t.block.node.at, "A protected object depends on what would be destroyed",
				"%s has prevent_destroy and cannot be planned until a later round, but this round would destroy %s, which it uses. If it can outlive that, make the replacement first with -target=%s.", t.addr, c.Addr, c.Addr)
		}
	}
	return nil
}
