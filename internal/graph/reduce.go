package graph

import "math/bits"

// Reduce works on so many kept nodes at a time, which bounds its memory.
const batchWords = 16

type batchSet [batchWords]uint64

// Reduce is the transitive reduction of g among the kept nodes: a has an edge
// to b if some way leads from a to b, and none passes a third kept node. order
// is g's Sort. It costs one pass over g for each 1,024 kept nodes.
func (g *Graph) Reduce(order []Node, keep []bool) *Graph {
	reduced := New(g.Len())
	// Of the batch's nodes, those that lead to a node, and those that do so through a kept one.
	sets := make([]struct{ all, far batchSet }, g.Len())
	reached := make([]bool, g.Len())
	for len(order) > 0 {
		var batch []Node
		rest := order
		for i, n := range order {
			joins := keep[n] && len(g.next[n]) > 0 && len(batch) < 64*batchWords
			if len(batch) < 64*batchWords {
				rest = order[i+1:]
			}
			if !reached[n] && !joins {
				continue
			}
			s := &sets[n]
			if keep[n] {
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
			for _, after := range g.next[n] {
				reached[after] = true
				sets[after].all.add(&s.all)
				sets[after].far.add(&s.far)
			}
			s.all, s.far, reached[n] = batchSet{}, batchSet{}, false
		}
		order = rest
	}
	return reduced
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
