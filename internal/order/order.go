// Package order decides which steps of an apply wait for which. With B
// depending on A, and "retire" for a create-before-destroy delete:
//
//  1. apply A, then apply B
//  2. destroy or retire B, then destroy or retire A
//  3. destroy A, then apply B; but apply B, then retire A
//  4. destroy B, then apply A; but apply A, then retire B
//  5. destroy an instance, then create it; but create it, then retire it
//
// Rule 1 comes from the configuration, the others from stored dependencies.
// The rules relate whole resources, so the edges join barriers, not pairs of
// instances, and their number grows with the steps and no faster.
package order

import (
	"plumb/internal/addr"
	"plumb/internal/graph"
)

// Kind is what a step does to its object.
type Kind uint8

// The kinds.
const (
	Apply Kind = iota
	Destroy
	Retire
	// Other steps follow only what they name.
	Other
)

// None stands for no block of the configuration.
const None graph.Node = -1

// Step is one operation on one object.
type Step struct {
	Addr addr.Instance
	Kind Kind
	// Needs is the block of the configuration that must be evaluated first. For
	// an apply it is the resource's own, which ends only when the step has.
	Needs graph.Node
	// Follows lists, by index, further steps that must end first.
	Follows []int
	// Prefers is like Follows, but gives way where it would close a loop.
	Prefers      []int
	Dependencies []addr.Block
	Provider     addr.ProviderConfig
}

// Input is what is to be ordered.
type Input struct {
	// Config has a node for each block, which waits for those it refers to.
	Config *graph.Graph
	Steps  []Step
	// Last lists blocks of Config that wait for every step.
	Last []graph.Node
	// Renamed maps the blocks that stored dependencies name to where objects moved.
	Renamed map[addr.Block][]addr.Block
	// Strict keeps every edge between providers, as a full destroy must.
	Strict bool
	// DependsOn reports whether the configuration makes b depend on a.
	DependsOn func(b, a addr.Block) bool
}

// Build returns a graph whose first nodes are Config's, followed by one for
// each step, followed by barriers. It may have a loop.
func Build(in Input) *graph.Graph {
	b := builder{Input: in, graph: graph.New(in.Config.Len() + len(in.Steps))}
	b.configuration()
	b.removals()
	b.graph.Prefer(b.optional)
	return b.graph
}

type builder struct {
	Input
	graph *graph.Graph
	// optional edges are left out where they would close a loop.
	optional [][2]graph.Node
}

func (b *builder) node(step int) graph.Node { return graph.Node(b.Config.Len() + step) }

// configuration draws rule 1, and what steps and blocks ask for by name.
func (b *builder) configuration() {
	ends := make([]graph.Node, b.Config.Len())
	for n := range ends {
		ends[n] = graph.Node(n)
	}
	all := None
	if len(b.Last) > 0 {
		all = b.graph.Add()
	}
	for _, n := range b.Last {
		b.graph.Edge(all, n)
	}
	last := map[graph.Node]bool{}
	for _, n := range b.Last {
		last[n] = true
	}
	for i, s := range b.Steps {
		for _, earlier := range s.Follows {
			b.graph.Edge(b.node(earlier), b.node(i))
		}
		for _, earlier := range s.Prefers {
			b.optional = append(b.optional, [2]graph.Node{b.node(earlier), b.node(i)})
		}
		if all != None && !last[s.Needs] {
			b.graph.Edge(b.node(i), all)
		}
		if s.Needs == None {
			continue
		}
		b.graph.Edge(s.Needs, b.node(i))
		if s.Kind == Apply {
			if ends[s.Needs] == s.Needs {
				ends[s.Needs] = b.graph.Add()
			}
			b.graph.Edge(b.node(i), ends[s.Needs])
		}
	}
	for n, end := range ends {
		for _, next := range b.Config.Next(graph.Node(n)) {
			b.graph.Edge(end, next)
		}
	}
}
