package graph

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// kept lists the kept nodes that from leads to, by any way or by one that passes no kept node.
func kept(g *Graph, from Node, keep []bool, through bool) map[Node]bool {
	found, seen := map[Node]bool{}, map[Node]bool{}
	for queue := slices.Clone(g.Next(from)); len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; !seen[n] {
			if seen[n] = true; keep[n] {
				found[n] = true
			}
			if through || !keep[n] {
				queue = append(queue, g.Next(n)...)
			}
		}
	}
	return found
}

func TestReduceAgreesWithItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{1, 5, 20, 60, 4000} { // the last needs several batches
		g, keep, place := New(size), make([]bool, size), random.Perm(size)
		for i := range size {
			keep[i] = random.IntN(4) > 0
			for range min(i, random.IntN(4)) {
				g.Edge(Node(place[random.IntN(i)]), Node(place[i]))
			}
		}
		order, _ := g.Sort()
		reduced := g.Reduce(order, keep)
		for _, n := range order {
			want := map[Node]bool{}
			if keep[n] {
				want = kept(g, n, keep, false)
				for near := range kept(g, n, keep, false) {
					for far := range kept(g, near, keep, true) {
						delete(want, far)
					}
				}
			}
			if got := reduced.Next(n); len(got) != len(want) || slices.ContainsFunc(got, func(n Node) bool { return !want[n] }) {
				t.Fatalf("size %d, node %d: got %v, want %v", size, n, got, want)
			}
		}
	}
}

func TestReduceGrowsWithTheGraph(t *testing.T) {
	for name, before := range map[string]func(i int) []int{
		"chain":               func(i int) []int { return []int{i - 1} },
		"star":                func(int) []int { return []int{0} },
		"tree":                func(i int) []int { return []int{(i - 1) / 2} },
		"chain with a root":   func(i int) []int { return []int{0, i - 1} },
		"chain of diamonds":   func(i int) []int { return []int{i - 1, max(i-2, 0), max(i-3, 0)} },
		"layers of a hundred": func(i int) []int { return []int{max(i-100, 0), max(i-101, 0)} },
	} {
		work := func(size int) int {
			g := New(size)
			for i := 1; i < size; i++ {
				for _, from := range before(i) {
					g.Edge(Node(from), Node(i))
				}
			}
			order, _ := g.Sort()
			_, work := g.reduce(order, slices.Repeat([]bool{true}, size))
			return work
		}
		if small, large := work(8000), work(32000); small < 8000 || large > 5*small {
			t.Errorf("%s: %d steps for 8,000 nodes, and %d for 32,000", name, small, large)
		}
	}
}

func TestComponentsAreTheNodesThatReachEachOther(t *testing.T) {
	random, g := rand.New(rand.NewPCG(2, 2)), New(40)
	for range 60 {
		g.Edge(Node(random.IntN(40)), Node(random.IntN(40)))
	}
	components := g.Components()
	for a := range Node(40) {
		for b := range a {
			if want := g.Path(a, b) != nil && g.Path(b, a) != nil; want != (components[a] == components[b]) {
				t.Errorf("%d and %d: want %v", a, b, want)
			}
		}
	}
}
