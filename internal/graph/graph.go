// Package graph holds directed graphs over small integers, finds their cycles,
// and walks them in dependency order on a bounded pool of workers.
package graph

import "slices"

// Node is a handle, counted from 0 in the order of Add.
type Node int32

// Graph is a set of nodes and of edges that say which comes first.
type Graph struct {
	next [][]Node
}

// New returns a graph of n nodes and no edges.
func New(n int) *Graph { return &Graph{next: make([][]Node, n)} }

// Len counts the nodes.
func (g *Graph) Len() int { return len(g.next) }

// Add makes one more node.
func (g *Graph) Add() Node {
	g.next = append(g.next, nil)
	return Node(len(g.next) - 1)
}

// Edge makes after wait for before.
func (g *Graph) Edge(before, after Node) { g.next[before] = append(g.next[before], after) }

// Next lists the nodes that wait for n directly.
func (g *Graph) Next(n Node) []Node { return g.next[n] }

// Sort lists the nodes so that each follows all that it waits for. If there is
// no such order it returns a loop instead, each node of which waits for the
// one before it.
func (g *Graph) Sort() (order, loop []Node) {
	waits := g.waits()
	order = make([]Node, 0, g.Len())
	for n, count := range waits {
		if count == 0 {
			order = append(order, Node(n))
		}
	}
	for i := 0; i < len(order); i++ {
		for _, n := range g.next[order[i]] {
			if waits[n]--; waits[n] == 0 {
				order = append(order, n)
			}
		}
	}
	if len(order) == g.Len() {
		return order, nil
	}
	return nil, g.loopAmong(waits)
}

// loopAmong finds a short loop among the nodes that still wait. Each of them
// waits for another, so going backwards must come round.
func (g *Graph) loopAmong(waits []int32) []Node {
	blocker := make([]Node, g.Len())
	var at Node
	for n, next := range slices.Backward(g.next) {
		if waits[n] > 0 {
			at = Node(n)
			for _, after := range next {
				blocker[after] = at
			}
		}
	}
	for seen := make([]bool, g.Len()); !seen[at]; at = blocker[at] {
		seen[at] = true
	}
	return g.Path(at, at)
}

// Path is a shortest way along at least one edge, without its start; nil if
// there is none.
func (g *Graph) Path(from, to Node) []Node {
	came := map[Node]Node{}
	for queue := []Node{from}; len(queue) > 0; queue = queue[1:] {
		for _, n := range g.next[queue[0]] {
			if _, seen := came[n]; seen {
				continue
			}
			came[n] = queue[0]
			if n != to {
				queue = append(queue, n)
				continue
			}
			path := []Node{to}
			for n = queue[0]; n != from; n = came[n] {
				path = append(path, n)
			}
			slices.Reverse(path)
			return path
		}
	}
	return nil
}

// Prefer adds those of the edges, taken in order, that close no loop.
func (g *Graph) Prefer(edges [][2]Node) {
	if len(edges) == 0 {
		return
	}
	for _, e := range edges {
		g.Edge(e[0], e[1])
	}
	if _, loop := g.Sort(); loop == nil {
		return
	}
	for _, e := range edges {
		g.next[e[0]] = g.next[e[0]][:len(g.next[e[0]])-1]
	}
	// Halving keeps the cost near one sort for each edge that is dropped.
	if half := len(edges) / 2; half > 0 {
		if _, loop := g.Sort(); loop == nil {
			g.Prefer(edges[:half])
			g.Prefer(edges[half:])
		}
	}
}

func (g *Graph) waits() []int32 {
	waits := make([]int32, g.Len())
	for _, next := range g.next {
		for _, n := range next {
			waits[n]++
		}
	}
	return waits
}
