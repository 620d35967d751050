package owners

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/plan"
	"plumb/internal/review"
)

// group is all the objects that write to one parent's list.
type group struct {
	*list
	view      *review.View
	key, name string
	holders   []*holder
	// parents is empty if the parent is in another state, or is not planned.
	parents []*review.Object

	// held has the members that the entries belong to now; wanted, those that declare them.
	held, wanted map[identity][]*holder
	// listed has the parent in whose list an entry is now; declared, the one that asks for it.
	listed, declared map[identity]*review.Object
	// ruleIDs is filled when a security group's rules are first looked up.
	ruleIDs map[identity]string
}

// holder is a member's part in one group.
type holder struct {
	*review.Object
	member        *member
	before, after []entry
	// taken has the existing entries of a new member, which need not be added.
	taken []entry
}

func has(entries []entry, id identity) bool {
	return slices.ContainsFunc(entries, func(e entry) bool { return e.identity == id })
}

// stays reports whether the plan leaves an entry of h's in place.
func (h *holder) stays(id identity) bool {
	return !h.Action.Creates() && has(h.before, id) && has(h.after, id)
}

// groups sorts a list's members by parent. A replacement may be in two groups.
func (l *list) groups(v *review.View) []*group {
	var groups []*group
	byKey := map[string]*group{}
	join := func(o *review.Object, m *member, side cty.Value, name string) *holder {
		key := l.key(v, o, side, name)
		g := byKey[key]
		if g == nil {
			g = &group{list: l, view: v, key: key, name: name}
			byKey[key], groups = g, append(groups, g)
		}
		if len(g.holders) == 0 || g.holders[len(g.holders)-1].Object != o {
			g.holders = append(g.holders, &holder{Object: o, member: m})
		}
		return g.holders[len(g.holders)-1]
	}
	for i := range l.members {
		m := &l.members[i]
		for _, o := range v.OfType(m.typeName) {
			// What an exclusive type has read includes the entries of everyone else.
			if !m.exclusive {
				for _, name := range texts(o.Before, m.parent) {
					join(o, m, o.Before, name).before = m.read(o.Before, name)
				}
			}
			for _, name := range texts(o.After, m.parent) {
				join(o, m, o.After, name).after = m.read(o.After, name)
			}
		}
	}
	return groups
}

// survey finds who has and who wants each entry. It reports false if there is
// nothing to settle: nothing changes, or the list itself goes with its parent.
func (g *group) survey() bool {
	changes := slices.ContainsFunc(g.holders, func(h *holder) bool { return h.Action != plan.NoOp })
	for _, o := range g.view.Lookup(parentIndexes[g.list], g.key) {
		if o.Action.Deletes() || o.Action.Creates() {
			return false
		}
		if !o.Unplanned {
			g.parents, changes = append(g.parents, o), changes || o.Action != plan.NoOp
		}
	}
	if !changes {
		return false
	}
	g.held, g.wanted = map[identity][]*holder{}, map[identity][]*holder{}
	for _, h := range g.holders {
		for _, e := range h.before {
			g.held[e.identity] = append(g.held[e.identity], h)
		}
		for _, e := range h.after {
			g.wanted[e.identity] = append(g.wanted[e.identity], h)
		}
	}
	g.listed, g.declared = map[identity]*review.Object{}, map[identity]*review.Object{}
	for _, o := range g.parents {
		for _, in := range g.inline {
			for _, e := range in.entries(o.Before, g.name) {
				g.listed[e.identity] = o
			}
			for _, e := range in.declared(g.view, o, g.name) {
				g.declared[e.identity] = o
			}
		}
	}
	return true
}

// keep has an updated parent leave in place what members own. That goes for a
// member that is being deleted too, which removes its entry itself, once.
func (g *group) keep(o *review.Object) *plan.Adjustment {
	if o.Action != plan.Update {
		return nil
	}
	owned := map[string]bool{}
	for _, h := range g.holders {
		entries := slices.Concat(h.before, h.taken)
		if h.member.exclusive {
			entries = h.after
		}
		for _, e := range entries {
			owned[e.slot] = true
		}
	}
	a := &plan.Adjustment{Addr: o.Addr.Instance, Keep: map[string]cty.Value{}}
	for _, in := range g.inline {
		planned := map[identity]bool{}
		for _, e := range in.entries(o.After, g.name) {
			planned[e.identity] = true
		}
		if config := o.Source.Config(); review.Known(config, in.argument) && !review.Known(o.After, in.argument) && len(in.elements(config)) == 0 {
			continue // the provider computes it, and would take any entry for the whole list
		}
		foreign := func(e entry) bool { return owned[e.slot] && g.declared[e.identity] == nil }
		kept, found := in.only(o.Before, g.name, func(e entry) bool { return foreign(e) && !planned[e.identity] })
		if found {
			a.Keep[in.argument] = kept
		}
		if in.merges && slices.ContainsFunc(in.entries(o.Before, g.name), foreign) && g.regroups(in, o, review.Elements(kept)) {
			a.Regrouped = append(a.Regrouped, in.argument)
		}
	}
	if len(a.Keep)+len(a.Regrouped) == 0 {
		return nil
	}
	return a
}

// regroups reports whether the planned and the kept blocks say just what exists, in other words.
func (g *group) regroups(in inline, o *review.Object, kept []cty.Value) bool {
	before, _ := review.Get(o.Before, in.argument).UnmarkDeep()
	after, _ := review.Get(o.After, in.argument).UnmarkDeep()
	if !after.IsWhollyKnown() || after.RawEquals(before) {
		return false
	}
	descriptions := func(blocks ...cty.Value) map[[2]string]bool {
		all := map[[2]string]bool{}
		for _, block := range blocks {
			for _, e := range in.read(block, g.name) {
				all[[2]string{e.slot, review.String(block, "description")}] = true
			}
		}
		return all
	}
	return maps.Equal(descriptions(in.elements(o.Before)...), descriptions(append(in.elements(o.After), kept...)...))
}
