package cause

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/plan"
)

// level is one step of an address: an instance of a call, or of the resource.
type level struct {
	block addr.Target
	key   addr.Key
	// module is the call's instance, and the root for the resource.
	module addr.ModuleInstance
}

// levels lists the steps of an address, outermost first.
func levels(at addr.Instance) []level {
	all := []level{{block: addr.Target{Module: at.Module, Resource: at.Resource}, key: at.Key}}
	for m := at.Module; m != addr.Root; m = m.Parent() {
		all = append(all, level{addr.Target{Module: m.Parent().Child(m.Name(), addr.NoKey)}, m.Key(), m})
	}
	slices.Reverse(all)
	return all
}

// findOccupied has the module instances that hold an object.
func (e *explainer) findOccupied() map[addr.ModuleInstance]bool {
	occupied := map[addr.ModuleInstance]bool{}
	for at := range e.plan.Prior.Objects {
		for m := at.Module; at.Resource.Mode == addr.Managed && m != addr.Root && !occupied[m]; m = m.Parent() {
			occupied[m] = true
		}
	}
	return occupied
}

func (e *explainer) creation(at addr.Instance) []plan.Cause {
	if drift := e.drift[at]; drift != nil && drift.Action == plan.Delete {
		return drifted(drift)
	}
	for _, l := range levels(at) {
		if l.key == addr.NoKey || e.occupied()[l.module] {
			continue
		}
		if r := e.repetition(l.block); r != nil {
			return []plan.Cause{e.repeated(r, l, plan.CauseIncluded, plan.Create)}
		}
	}
	cause := plan.Cause{Kind: plan.CauseDeclared}
	if source := e.world.Source(at); source != nil {
		cause.At = place(source.Locate(nil))
	}
	return []plan.Cause{cause}
}

func (e *explainer) removal(c *plan.Change) plan.Cause {
	switch {
	case e.plan.Mode == plan.Destroy:
		return plan.Cause{Kind: plan.CauseDestroy}
	case c.Addr.Deposed != "":
		return plan.Cause{Kind: plan.CauseDeposed}
	case c.Reason == plan.DeleteNoConfig || c.Reason == plan.DeleteNoMoveTarget:
		return plan.Cause{Kind: plan.CauseUndeclared}
	}
	// The innermost block that still has a place is the one that lacks the key.
	for _, l := range slices.Backward(levels(c.Addr.Instance)) {
		if r := e.repetition(l.block); r != nil {
			return e.repeated(r, l, plan.CauseExcluded, plan.Delete)
		}
	}
	return plan.Cause{Kind: plan.CauseUndeclared}
}

// repetition is a count or for_each, traced once for all its instances.
type repetition struct {
	cause plan.Cause
	// over has the first few resources that it reads, without their keys.
	over []addr.Instance
}

func (e *explainer) repetition(block addr.Target) *repetition {
	r, seen := e.repeats[block]
	if seen {
		return r
	}
	if x := e.world.Repetition(block); x != nil {
		r = &repetition{cause: plan.Cause{Path: x.Name, At: place(x.At)}}
		if x.Origins != nil {
			origins := x.Origins()
			// The keys are known, so they come from nothing that is unknown.
			e.follow(&r.cause, origins, cty.True)
			for _, o := range origins {
				if o.Instance.Key = addr.NoKey; o.Variable == "" && len(r.over) < mostNamed && !slices.Contains(r.over, o.Instance) {
					r.over = append(r.over, o.Instance)
				}
			}
		}
	}
	e.repeats[block] = r
	return r
}

// repeated explains one key. Where a block repeats over a resource, each of its
// instances comes and goes with the one that has the same key.
func (e *explainer) repeated(r *repetition, l level, kind plan.CauseKind, action plan.Action) plan.Cause {
	cause := r.cause
	for _, twin := range r.over {
		twin.Key = l.key
		if c := e.changes[twin]; c != nil && c.Action == action {
			cause = plan.Cause{Path: cause.Path, At: cause.At}
			e.link(&cause, plan.Link{Addr: twin})
			break
		}
	}
	cause.Kind, cause.Call = kind, l.module
	return cause
}
