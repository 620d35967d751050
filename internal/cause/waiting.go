package cause

import (
	"slices"

	"plumb/internal/addr"
	"plumb/internal/plan"
	"plumb/internal/review"
)

// Ahead is the other waiting thing that w is behind, or nil.
func (x *Index) Ahead(w *plan.Waiting) *plan.Waiting {
	if w.Behind == nil {
		return nil
	}
	if x.waiting == nil {
		x.waiting = map[addr.Target][]*plan.Waiting{}
		for _, other := range x.plan.Waiting {
			x.waiting[other.Addr] = append(x.waiting[other.Addr], other)
		}
	}
	for _, t := range enclosing(*w.Behind) {
		if i := slices.IndexFunc(x.waiting[t], func(other *plan.Waiting) bool { return other != w && Covers(other, *w.Behind) }); i >= 0 {
			return x.waiting[t][i]
		}
	}
	return nil
}

// enclosing lists the targets that may contain t, from the outside in.
func enclosing(t addr.Target) []addr.Target {
	var all []addr.Target
	for depth := 1; depth <= t.Module.Depth(); depth++ {
		m := t.Module.Ancestor(depth)
		all = append(all, addr.Target{Module: m.Parent().Child(m.Name(), addr.NoKey)}, addr.Target{Module: m})
	}
	return append(all, addr.Target{Module: t.Module, Resource: t.Resource}, t)
}

// Needed links to the first few changes whose results w waits for.
func (x *Index) Needed(w *plan.Waiting) []plan.Link {
	var links []plan.Link
	for _, need := range w.Needs[:min(len(w.Needs), mostNamed)] {
		named := 0
		for _, change := range x.within(need.Addr) {
			if !review.Known(at(change.After, need.Path)) {
				links = append(links, plan.Link{Addr: change.Addr.Instance, Attribute: attributeOf(need.Path)})
				if named++; named == mostNamed {
					break
				}
			}
		}
	}
	return links
}

// within lists the changes of one instance. An address without a key may come from
// a splat, or an index that is worked out, and stands for every key.
func (x *Index) within(i addr.Instance) []*plan.Change {
	if x.selected == nil {
		x.selected = map[addr.Instance][]*plan.Change{}
		for _, c := range x.plan.Changes {
			one, all := c.Addr.Instance, addr.Instance{Module: c.Addr.Module, Resource: c.Addr.Resource}
			if x.selected[one] = append(x.selected[one], c); all != one {
				x.selected[all] = append(x.selected[all], c)
			}
		}
	}
	return x.selected[i]
}

// Covers reports whether all that t names is part of what waits.
func Covers(w *plan.Waiting, t addr.Target) bool {
	if w.Delete {
		return w.Addr == t
	}
	return w.Addr.Contains(t.Instance())
}
