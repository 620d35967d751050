package refactor

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/addr"
	"plumb/internal/config"
	"plumb/internal/state"
)

// survey is one pass over the stored objects. It finds the implied moves, and
// whether any moved block has something to move. Usually none has.
type survey struct {
	root     *config.Tree
	places   map[addr.ModuleInstance]*place
	implied  map[addr.Target]*statement
	affected bool
}

// place is a module instance that holds stored objects, or leads to one.
type place struct {
	tree  *config.Tree // nil if it is no longer called
	nodes []*node      // what the index of moved blocks has for it
}

func takeSurvey(root *config.Tree, index *node, s *state.State) *survey {
	v := &survey{
		root: root, implied: map[addr.Target]*statement{},
		places: map[addr.ModuleInstance]*place{addr.Root: {tree: root, nodes: []*node{index}}},
	}
	for object := range s.Objects {
		p := v.place(object.Module)
		named := follow(p.nodes, step{resource: object.Resource})
		v.note(named, object.Key)
		// Any moved block about the resource turns the implied move off.
		if p.tree != nil && named == nil && impliable(object.Key) {
			if r := p.tree.Module.Resources[object.Resource]; r != nil {
				v.imply(addr.Target(object.Instance), r.Repeat, r.Range)
			}
		}
	}
	return v
}

func (v *survey) place(m addr.ModuleInstance) *place {
	if p := v.places[m]; p != nil {
		return p
	}
	parent := v.place(m.Parent())
	named := follow(parent.nodes, step{call: m.Name()})
	p := &place{nodes: v.note(named, m.Key())}
	v.places[m] = p
	if parent.tree != nil {
		p.tree = parent.tree.Children[m.Name()]
	}
	if p.tree != nil && impliable(m.Key()) && !slices.ContainsFunc(named, (*node).isEndpoint) {
		v.imply(addr.Target{Module: m}, p.tree.Call.Repeat, p.tree.Call.Range)
	}
	return p
}

// note records whether a block, or its instance with that key, is moved
// explicitly. It returns the nodes of the instance.
func (v *survey) note(block []*node, key addr.Key) []*node {
	instance := follow(block, step{key: key})
	isSource := func(n *node) bool { return n.leaving != nil }
	v.affected = v.affected || slices.ContainsFunc(block, isSource) || slices.ContainsFunc(instance, isSource)
	return instance
}

// isEndpoint reports whether a statement names the block n or an instance of it.
func (n *node) isEndpoint() bool {
	named := func(n *node) bool { return n.leaving != nil || n.arriving != nil }
	return named(n) || slices.ContainsFunc(n.ordered, named)
}

func impliable(key addr.Key) bool { return key == addr.NoKey || key == addr.IntKey(0) }

// imply moves between no key and [0] when a block has gained or lost its count.
func (v *survey) imply(from addr.Target, r config.Repeat, at hcl.Range) {
	key := addr.NoKey
	if r.Count != nil {
		key = addr.IntKey(0)
	}
	if r.ForEach != nil || key == lastKey(from) {
		return
	}
	to := from
	if from.IsModule() {
		to.Module = from.Module.Parent().Child(from.Module.Name(), key)
	} else {
		to.Key = key
	}
	v.implied[from] = &statement{in: v.root, from: from, to: to, at: at}
}

func (v *survey) impliedStatements() []*statement {
	return slices.SortedFunc(maps.Values(v.implied), func(a, b *statement) int {
		return a.from.Instance().Compare(b.from.Instance())
	})
}
