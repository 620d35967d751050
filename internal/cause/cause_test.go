package cause_test

import (
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/cause"
	"plumb/internal/plan"
	"plumb/internal/review"
	"plumb/internal/state"
)

// world says what each instance reads, and counts the work that it is asked for.
type world struct {
	cause.World
	reads func(addr.Instance) []review.Origin
	work  int
}

type source struct {
	review.Source
	world *world
	at    addr.Instance
}

func (w *world) Source(at addr.Instance) review.Source { return source{world: w, at: at} }

func (w *world) Repetition(addr.Target) *cause.Expression {
	w.work++
	return &cause.Expression{Name: "count"}
}

func (source) Locate(cty.Path) *hcl.Range { return &hcl.Range{Filename: "main.tf"} }

func (s source) Config() cty.Value {
	s.world.work++
	return object(cty.UnknownVal(cty.String), cty.NullVal(cty.String))
}

func (s source) Origins(cty.Path) []review.Origin {
	origins := s.world.reads(s.at)
	s.world.work += len(origins)
	return origins
}

func object(name, id cty.Value) cty.Value {
	return cty.ObjectVal(map[string]cty.Value{"name": name, "id": id})
}

func instance(name string, i int) addr.Instance {
	return addr.Instance{Resource: addr.Resource{Type: "x_thing", Name: name}, Key: addr.IntKey(i)}
}

func changes(name string, n int, action plan.Action) []*plan.Change {
	all := make([]*plan.Change, n)
	for i := range all {
		all[i] = &plan.Change{
			Addr: instance(name, i).Current(), Previous: instance(name, i), Action: action, ReplacePaths: []cty.Path{cty.GetAttrPath("name")},
			Before: object(cty.StringVal("old"), cty.StringVal("1")), After: object(cty.UnknownVal(cty.String), cty.UnknownVal(cty.String)),
		}
	}
	return all
}

func explain(w *world, all bool, lists ...[]*plan.Change) *plan.Plan {
	p := &plan.Plan{Changes: slices.Concat(lists...), Prior: state.New()}
	cause.Explain(p, w, state.New(), all)
	return p
}

var variable = []review.Origin{{Variable: "v"}}

func TestLongChain(t *testing.T) {
	const n = 5000
	w := &world{reads: func(at addr.Instance) []review.Origin {
		if i := at.Key.Int(); i < n-1 {
			return []review.Origin{{Instance: instance("a", i+1), Attribute: "id"}}
		}
		return variable
	}}
	p := explain(w, false, changes("a", n, plan.DeleteThenCreate))
	root := p.Changes[0].Root
	if root.Addr != instance("a", n-1) || !slices.Equal(root.Cause.Inputs, []string{"var.v"}) {
		t.Fatalf("the root is %+v", root)
	}
	for _, c := range p.Changes[:n-1] {
		if c.Root != root {
			t.Fatalf("%s worked out a root of its own: %+v", c.Addr, c.Root)
		}
	}
	if steps := cause.NewIndex(p).Chain(cause.OfChange(p.Changes[0])); len(steps) != n || w.work > 3*n {
		t.Errorf("%d steps, for work of %d", len(steps), w.work)
	}
}

func TestAllReadingAllStaysLinear(t *testing.T) {
	work := func(n int) int {
		var everything []review.Origin
		for i := range n {
			everything = append(everything, review.Origin{Instance: instance("a", i), Attribute: "id"})
		}
		w := &world{reads: func(at addr.Instance) []review.Origin {
			if at.Resource.Name == "a" {
				return variable
			}
			return everything
		}}
		p := explain(w, false, changes("a", n, plan.DeleteThenCreate), changes("b", n, plan.DeleteThenCreate))
		first, last := p.Changes[n].Causes[0], p.Changes[2*n-1]
		if len(first.From)+first.MoreFrom != n || last.Causes[0].Kind != plan.CauseUntraced {
			t.Fatalf("the first reader has %+v, and the last %+v", first, last.Causes[0])
		}
		// What was not traced must not borrow another instance's root as a fact.
		if last.Root.Addr != last.Addr.Instance {
			t.Fatalf("the last reader's root is %+v", last.Root)
		}
		return w.work
	}
	if small, large := work(1000), work(4000); large > 5*small {
		t.Errorf("work grows from %d to %d", small, large)
	}
}

func TestCreatesCostNothing(t *testing.T) {
	w := &world{}
	if p := explain(w, false, changes("a", 100, plan.Create)); w.work != 0 || p.Changes[0].Causes != nil {
		t.Errorf("an ordinary plan did work of %d", w.work)
	}
	if p := explain(w, true, changes("a", 100, plan.Create)); w.work != 1 || p.Changes[99].Causes[0].Kind != plan.CauseIncluded {
		t.Errorf("a saved plan did work of %d, for %+v", w.work, p.Changes[99].Causes)
	}
}

// A plan file may have been tampered with.
func TestLoopsEnd(t *testing.T) {
	p := &plan.Plan{Changes: changes("a", 2, plan.DeleteThenCreate)}
	for i, c := range p.Changes {
		c.Causes = []plan.Cause{{Kind: plan.CauseUpstream, From: []plan.Link{{Addr: instance("a", 1-i)}}}}
	}
	index := cause.NewIndex(p)
	if steps := index.Chain(cause.OfChange(p.Changes[0])); len(steps) != 2 || index.Root(plan.Link{Addr: instance("a", 0)}) == nil {
		t.Errorf("the chain is %+v", steps)
	}
}
