package cause

import (
	"cmp"
	"slices"

	"plumb/internal/addr"
	"plumb/internal/plan"
)

// Index follows the causes that a plan holds.
type Index struct {
	plan     *plan.Plan
	changes  map[addr.Instance]*plan.Change
	observed map[plan.Link]*plan.Observation
	roots    map[plan.Link]*plan.Root
	// These are made when something that waits is first followed.
	waiting  map[addr.Target][]*plan.Waiting
	selected map[addr.Instance][]*plan.Change
}

// NewIndex returns an index of p.
func NewIndex(p *plan.Plan) *Index {
	x := &Index{
		plan: p, changes: make(map[addr.Instance]*plan.Change, len(p.Changes)),
		observed: map[plan.Link]*plan.Observation{}, roots: map[plan.Link]*plan.Root{},
	}
	for _, c := range p.Changes {
		if c.Addr.Deposed == "" {
			x.changes[c.Addr.Instance] = c
		}
	}
	for _, o := range p.Observed {
		x.observed[o.Link] = o
	}
	return x
}

// Behind gives the causes of what a link names, and the planned change that they
// belong to. That is nil for an observation.
func (x *Index) Behind(l plan.Link) (*plan.Change, []plan.Cause) {
	if o := x.observed[l]; o != nil {
		return nil, o.Causes
	}
	if c := x.changes[l.Addr]; c != nil {
		return c, behind(c.Causes, l.Attribute)
	}
	return nil, nil
}

// behind picks the causes of one attribute. A result has none of its own, and
// changes because the action is taken.
func behind(causes []plan.Cause, attribute string) []plan.Cause {
	own := slices.DeleteFunc(slices.Clone(causes), func(c plan.Cause) bool { return c.Attribute != attribute })
	if attribute != "" && len(own) > 0 {
		return own
	}
	return slices.DeleteFunc(slices.Clone(causes), func(c plan.Cause) bool { return c.Incidental })
}

// Root follows the first cause of a link, and the first of that, to the end. It
// is nil if the link has no cause. No link is followed twice, whatever is asked.
func (x *Index) Root(l plan.Link) *plan.Root {
	var root *plan.Root
	var way []plan.Link
	for {
		if known, seen := x.roots[l]; seen {
			root = cmp.Or(known, root)
			break
		}
		x.roots[l], way = nil, append(way, l)
		_, causes := x.Behind(l)
		if len(causes) == 0 {
			break
		}
		root = &plan.Root{Addr: l.Addr, Cause: causes[0]}
		if causes[0].Ends() {
			break
		}
		l = causes[0].From[0]
	}
	for _, passed := range way {
		x.roots[passed] = root
	}
	return root
}
