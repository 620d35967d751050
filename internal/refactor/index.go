package refactor

import (
	"slices"

	"plumb/internal/addr"
	"plumb/internal/config"
)

// step is one edge of the index: the name of a call or resource, or a key.
// Names and keys alternate, so a whole block is the parent of its instances.
type step struct {
	call     string
	resource addr.Resource
	key      addr.Key
	anyKey   bool // in the path of a declaring module
}

// node is one address in a trie of the addresses that statements name. It lets
// a statement find those related to it without looking at the others.
type node struct {
	parent   *node
	step     step
	children map[step]*node
	ordered  []*node // children, in a fixed order
	leaving  []*statement
	arriving []*statement
	twins    []*node // see overlapping
}

func newIndex(statements []*statement) *node {
	root := &node{}
	root.twins = []*node{root}
	for _, s := range statements {
		base := root.declaring(s.in)
		s.source, s.target = base.endpoint(s.from, s.whole), base.endpoint(s.to, s.whole)
		s.source.leaving = append(s.source.leaving, s)
		s.target.arriving = append(s.target.arriving, s)
	}
	return root
}

func (n *node) child(s step) *node {
	if n.children[s] == nil {
		if n.children == nil {
			n.children = map[step]*node{}
		}
		n.children[s] = &node{parent: n, step: s}
		n.ordered = append(n.ordered, n.children[s])
	}
	return n.children[s]
}

func (n *node) declaring(t *config.Tree) *node {
	if t.Parent == nil {
		return n
	}
	return n.declaring(t.Parent).child(step{call: t.Call.Name}).child(step{anyKey: true})
}

func (n *node) module(m addr.ModuleInstance) *node {
	if m == addr.Root {
		return n
	}
	return n.module(m.Parent()).child(step{call: m.Name()}).child(step{key: m.Key()})
}

func (n *node) endpoint(t addr.Target, whole bool) *node {
	if t.IsModule() {
		n = n.module(t.Module.Parent()).child(step{call: t.Module.Name()})
	} else {
		n = n.module(t.Module).child(step{resource: t.Resource})
	}
	if whole {
		return n
	}
	return n.child(step{key: lastKey(t)})
}

// follow takes one step from each of nodes, to every child that it may mean.
func follow(nodes []*node, s step) []*node {
	var next []*node
	for _, n := range nodes {
		if s.anyKey {
			next = append(next, n.ordered...)
			continue
		}
		for _, child := range [...]*node{n.children[s], n.children[step{anyKey: true}]} {
			if child != nil {
				next = append(next, child)
			}
		}
	}
	return next
}

// overlapping lists the nodes that can stand for the same address as n, n included.
func (n *node) overlapping() []*node {
	if n.twins == nil {
		n.twins = follow(n.parent.overlapping(), n.step)
	}
	return n.twins
}

// below visits the statements that name anything inside n.
func (n *node) below(visit func(*statement)) {
	for _, child := range n.ordered {
		for _, s := range slices.Concat(child.leaving, child.arriving) {
			visit(s)
		}
		child.below(visit)
	}
}

// predecessors visits the statements that go before s: those that bring an
// object to its source, those that bring along what contains either of its
// ends, and those that rearrange the inside of what it takes away.
func (s *statement) predecessors(visit func(*statement)) {
	for _, n := range s.source.overlapping() {
		for _, earlier := range n.arriving {
			visit(earlier)
		}
		n.below(func(inner *statement) {
			if inner != s && !s.commutes(inner) {
				visit(inner)
			}
		})
	}
	for _, end := range [...]*node{s.source, s.target} {
		for up := end.parent; up != nil; up = up.parent {
			for _, n := range up.overlapping() {
				for _, outer := range n.arriving {
					if outer != s && !outer.commutes(s) {
						visit(outer)
					}
				}
			}
		}
	}
}

// order sorts indexed statements so that each follows its predecessors. It also
// returns the first cycle that it meets, which it breaks at the last edge.
func order(statements []*statement) (sorted, cycle []*statement) {
	finished := make(map[*statement]bool, len(statements))
	var path []*statement
	var visit func(*statement)
	visit = func(s *statement) {
		if done, seen := finished[s]; seen {
			if !done && cycle == nil {
				cycle = slices.Clone(path[slices.Index(path, s):])
			}
			return
		}
		finished[s], path = false, append(path, s)
		s.predecessors(visit)
		finished[s], path = true, path[:len(path)-1]
		sorted = append(sorted, s)
	}
	for _, s := range statements {
		visit(s)
	}
	return sorted, cycle
}
