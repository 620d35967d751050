package graph

import "math/bits"

// Reduce works on so many kept nodes at a time, which bounds its memory.
const batchWords = 16

type batchSet [batchWords]uint64

// Reduce is the transitive reduction of g among the kept nodes: a has an edge
// to b if some way leads from a to b, and none passes a third kept node. order
// is g's Sort. For each 1,024 kept nodes it passes over order as far as their
// edges reach, which is linear unless most of them are long.
func (g *Graph) Reduce(order []Node, keep []bool) *Graph {
	reduced, _ := g.reduce(order, keep)
	return reduced
}

// reach has those of a batch's nodes that lead to a node, and those that do so through a kept one.
type reach struct {
	all, far batchSet
	batch    int
}

// reduce also counts the nodes whose sets it has worked on.
func (g *Graph) reduce(order []Node, keep []bool) (reduced *Graph, work int) {
	reduced = New(g.Len())
	sets, place := make([]reach, g.Len()), make([]int, g.Len())
	for i, n := range order {
		place[n] = i
	}
	for number, next := 1, 0; next < len(order); number++ {
		var batch []Node
		// Past the horizon, every way from the batch has passed a kept node.
		for i, horizon := next, 0; i < len(order) && (len(batch) < 64*batchWords || i <= horizon); i++ {
			n, open := order[i], len(batch) < 64*batchWords
			if open {
				next = i + 1
			}
			joins := open && keep[n] && len(g.next[n]) > 0
			if sets[n].batch != number && !joins {
				continue
			}
			s := sets[n].of(number)
			if work++; keep[n] {
				for w, word := range s.all {
					for near := word &^ s.far[w]; near != 0; near &= near - 1 {
						reduced.Edge(batch[64*w+bits.TrailingZeros64(near)], n)
					}
				}
				s.far = s.all
			}
			if joins {
				s.all[len(batch)/64] |= 1 << (len(batch) % 64)
				batch = append(batch, n)
			}
			near := s.all != s.far
			for _, after := range g.next[n] {
				to := sets[after].of(number)
				to.all.add(&s.all)
				if to.far.add(&s.far); near {
					horizon = max(horizon, place[after])
				}
			}
		}
	}
	return reduced, work
}

// of empties r if an earlier batch has left it.
func (r *reach) of(batch int) *reach {
	if r.batch != batch {
		*r = reach{batch: batch}
	}
	return r
}

func (s *batchSet) add(other *batchSet) {
	for w := range s {
		s[w] |= other[w]
	}
}

// Components names, for each node, one node of its strongly connected component.
// An edge lies on a loop if both its ends have the same.
func (g *Graph) Components() []Node {
	var finished []Node
	back, seen := New(g.Len()), make([]bool, g.Len())
	var visit, assign func(Node)
	visit = func(n Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		for _, after := range g.next[n] {
			back.Edge(after, n)
			visit(after)
		}
		finished = append(finished, n)
	}
	for n := range g.next {
		visit(Node(n))
	}
	components := make([]Node, g.Len())
	var root Node
	assign = func(n Node) {
		if seen[n] {
			seen[n], components[n] = false, root
			for _, before := range back.next[n] {
				assign(before)
			}
		}
	}
	for i := range finished {
		root = finished[len(finished)-1-i]
		assign(root)
	}
	return components
}
