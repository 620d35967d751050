package diff

import (
	"plumb/internal/addr"
	"plumb/internal/plan"
)

// OfChange is the tree of one change of p.
func OfChange(p *plan.Plan, c *plan.Change, o Options) Node {
	after := c.After
	if c.Action == plan.Forget {
		after = c.Before
	}
	o.Replace = c.ReplacePaths
	return Objects(p.Schemas.Of(c.Provider.Provider, c.Addr.Resource).Block, c.Before, after, o)
}

// Drifted is a change made outside, with the differences that matter.
type Drifted struct {
	*plan.Change
	Tree Node
}

// Drift lists the outside changes that a planned change reads, or all of them
// in a refresh-only plan.
func Drift(p *plan.Plan, o Options) []Drifted {
	if len(p.Drift) == 0 {
		return nil
	}
	relevant := map[addr.Instance]Paths{}
	for _, a := range p.Relevant {
		relevant[a.Addr] = append(relevant[a.Addr], a.Path)
	}
	var drifted []Drifted
	for _, c := range p.Drift {
		if p.Mode != plan.RefreshOnly {
			if o.Only = relevant[c.Addr.Instance]; len(o.Only) == 0 {
				continue
			}
		}
		if tree := OfChange(p, c, o); tree.Action != Keep || p.Mode == plan.RefreshOnly && c.Moved() {
			drifted = append(drifted, Drifted{c, tree})
		}
	}
	return drifted
}
