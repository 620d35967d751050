package order_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"plumb/internal/addr"
	"plumb/internal/graph"
	"plumb/internal/order"
)

// world is a random configuration with random changes to a random prior state.
type world struct {
	config *graph.Graph
	steps  []order.Step
}

func never(_, _ addr.Block) bool { return false }

// closure draws a random acyclic relation over blocks taken in some order, and
// gives each block its direct and its transitive dependencies.
func closure(r *rand.Rand, sequence []int) (direct, all [][]int) {
	direct, all = make([][]int, len(sequence)), make([][]int, len(sequence))
	for i, b := range sequence {
		for _, a := range sequence[:i] {
			if r.IntN(3) == 0 {
				direct[b], all[b] = append(direct[b], a), slices.Concat(all[b], all[a], []int{a})
			}
		}
		slices.Sort(all[b])
		all[b] = slices.Compact(all[b])
	}
	return direct, all
}

func randomWorld(r *rand.Rand) world {
	n := 2 + r.IntN(6)
	sequence := r.Perm(n)
	direct, now := closure(r, sequence)
	if r.IntN(8) == 0 {
		sequence = r.Perm(n) // dependencies that were turned round can make loops
	}
	_, before := closure(r, sequence)

	modules := make([][]addr.ModuleInstance, n)
	spread := make([]bool, n)
	w := world{config: graph.New(n)}
	for b := range n {
		if modules[b] = []addr.ModuleInstance{addr.Root}; r.IntN(2) == 0 {
			modules[b] = []addr.ModuleInstance{addr.Root.Child("m", addr.IntKey(0)), addr.Root.Child("m", addr.IntKey(1))}
		}
		for _, a := range direct[b] {
			w.config.Edge(graph.Node(a), graph.Node(b))
		}
		spread[b] = r.IntN(5) == 0
	}
	for range n {
		for b := range n {
			for _, a := range slices.Concat(now[b], before[b]) {
				spread[a] = spread[a] || spread[b]
			}
		}
	}
	instance := func(b int, m addr.ModuleInstance, key int) addr.Instance {
		return addr.Instance{Module: m, Resource: addr.Resource{Type: "t", Name: fmt.Sprint("r", b)}, Key: addr.IntKey(key)}
	}
	blocks := func(list []int) (out []addr.Block) {
		for _, a := range list {
			out = append(out, instance(a, modules[a][0], 0).Block())
		}
		slices.Sort(out)
		return out
	}
	for b := range n {
		removal := order.Destroy
		if spread[b] {
			removal = order.Retire
		}
		for _, m := range modules[b] {
			for key := range 1 + r.IntN(3) {
				s := order.Step{Addr: instance(b, m, key), Dependencies: blocks([][]int{now[b], before[b]}[r.IntN(2)])}
				change := r.IntN(4) // none, apply, delete or replace
				if s.Kind, s.Needs = order.Apply, graph.Node(b); change&1 != 0 {
					w.steps = append(w.steps, s)
				}
				if s.Kind, s.Needs = removal, order.None; change&2 != 0 {
					w.steps = append(w.steps, s)
				}
			}
		}
	}
	return w
}

// naive draws the five rules with an edge for each pair of steps.
func naive(w world) *graph.Graph {
	g := graph.New(len(w.steps))
	for i, b := range w.steps {
		for j, a := range w.steps {
			bFirst, aFirst := pairRule(w, b, a)
			if bFirst && i != j {
				g.Edge(graph.Node(i), graph.Node(j))
			}
			if aFirst && i != j {
				g.Edge(graph.Node(j), graph.Node(i))
			}
		}
	}
	return g
}

func pairRule(w world, b, a order.Step) (bFirst, aFirst bool) {
	otherInstance := a.Addr.Module != b.Addr.Module && a.Addr.Module.Module() == b.Addr.Module.Module()
	switch {
	case a.Kind == order.Apply && b.Kind == order.Apply:
		return false, w.config.Path(a.Needs, b.Needs) != nil
	case a.Addr == b.Addr:
		return b.Kind == order.Destroy, b.Kind == order.Retire
	case otherInstance || !slices.Contains(b.Dependencies, a.Addr.Block()):
		return false, false
	case b.Kind == order.Apply:
		return a.Kind == order.Retire, a.Kind == order.Destroy
	case a.Kind == order.Apply:
		return b.Kind == order.Destroy, b.Kind == order.Retire
	}
	return true, false
}

func TestAgreesWithPairwiseRules(t *testing.T) {
	ordered, looped := 0, 0
	for seed := range uint64(1500) {
		w := randomWorld(rand.New(rand.NewPCG(seed, 0)))
		want := naive(w)
		got := order.Build(order.Input{Config: w.config, Steps: w.steps, DependsOn: never})
		_, wantLoop := want.Sort()
		if _, loop := got.Sort(); (loop == nil) != (wantLoop == nil) {
			t.Fatalf("seed %d: loop %v, but the pairwise rules give %v", seed, loop, wantLoop)
		}
		if wantLoop != nil {
			looped++
			continue
		}
		ordered++
		first := graph.Node(w.config.Len())
		for i := range graph.Node(len(w.steps)) {
			for j := range graph.Node(len(w.steps)) {
				if before, should := got.Path(first+i, first+j) != nil, want.Path(i, j) != nil; before != should {
					t.Fatalf("seed %d: %+v before %+v is %v, want %v", seed, w.steps[i], w.steps[j], before, should)
				}
			}
		}
	}
	if ordered < 500 || looped == 0 {
		t.Errorf("%d worlds had an order and %d a loop; the generator should give plenty of the first and some of the second", ordered, looped)
	}
}

func edges(g *graph.Graph) (count int) {
	for n := range graph.Node(g.Len()) {
		count += len(g.Next(n))
	}
	return count
}

func TestEdgesGrowWithSteps(t *testing.T) {
	replaceAll := func(n int) int {
		config := graph.New(2)
		config.Edge(0, 1)
		var steps []order.Step
		for b, dependencies := range [][]addr.Block{nil, {"t.r0"}} {
			for key := range n {
				at := addr.Instance{Resource: addr.Resource{Type: "t", Name: fmt.Sprint("r", b)}, Key: addr.IntKey(key)}
				steps = append(steps,
					order.Step{Addr: at, Kind: order.Apply, Needs: graph.Node(b), Dependencies: dependencies},
					order.Step{Addr: at, Kind: order.Retire, Needs: order.None, Dependencies: dependencies})
			}
		}
		return edges(order.Build(order.Input{Config: config, Steps: steps, DependsOn: never}))
	}
	if small, large := replaceAll(100), replaceAll(400); large > 4*small {
		t.Errorf("%d edges for 100 instances, but %d for 400", small, large)
	}
}

// A provider configured from a cluster must see the cluster's update before it
// can delete anything in it, although rule 4 wants the delete first.
func TestEdgeBetweenProvidersGivesWay(t *testing.T) {
	const cluster, provider = 0, 1
	config := graph.New(2)
	config.Edge(cluster, provider)
	in := order.Input{Config: config, DependsOn: never, Steps: []order.Step{
		{Addr: addr.Instance{Resource: addr.Resource{Type: "t", Name: "cluster"}}, Kind: order.Apply, Needs: cluster},
		{
			Addr: addr.Instance{Resource: addr.Resource{Type: "t", Name: "app"}}, Kind: order.Destroy, Needs: provider,
			Dependencies: []addr.Block{"t.cluster"}, Provider: addr.ProviderConfig{Alias: "inner"},
		},
	}}
	if g := order.Build(in); g.Path(2, 3) == nil || g.Path(3, 2) != nil {
		t.Error("the update should come before the delete, and only that")
	}
	in.Steps[1].Needs = order.None
	if order.Build(in).Path(3, 2) == nil {
		t.Error("without a loop the delete should come first")
	}
}

func TestRetiredObjectGoesBeforeAPlainReplacement(t *testing.T) {
	a, b := addr.Instance{Resource: addr.Resource{Type: "t", Name: "a"}}, addr.Instance{Resource: addr.Resource{Type: "t", Name: "b"}}
	g := order.Build(order.Input{Config: graph.New(1), DependsOn: never, Steps: []order.Step{
		{Addr: b, Kind: order.Retire, Needs: order.None, Dependencies: []addr.Block{"t.a"}},
		{Addr: a, Kind: order.Destroy, Needs: order.None},
		{Addr: a, Kind: order.Apply},
	}})
	if _, loop := g.Sort(); loop != nil || g.Path(1, 2) == nil || g.Path(2, 3) == nil {
		t.Errorf("want b deleted, then a deleted, then a created; loop = %v", loop)
	}
}
