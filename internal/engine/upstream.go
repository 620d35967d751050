package engine

import (
	"cmp"
	"slices"

	"plumb/internal/addr"
)

// dependencies lists every resource that n depends on, however indirectly, as
// state stores them. Nodes share the list where they can.
func (n *node) dependencies() []addr.Block {
	n.upstreamOnce.Do(func() {
		var lists [][]addr.Block
		var direct []addr.Block
		for _, dep := range n.deps {
			list := dep.dependencies()
			if len(list) > 0 && (len(lists) == 0 || !sameList(list, lists[len(lists)-1])) {
				lists = append(lists, list)
			}
			if dep.kind == kindResource && !dep.isMode(addr.Action) {
				direct = append(direct, dep.address)
			}
		}
		slices.Sort(direct)
		n.upstream = unionAll(append(lists, slices.Compact(direct)))
	})
	return n.upstream
}

func sameList(a, b []addr.Block) bool { return len(a) == len(b) && &a[0] == &b[0] }

func unionAll(lists [][]addr.Block) []addr.Block {
	if len(lists) == 1 {
		return lists[0]
	}
	return union(unionAll(lists[:len(lists)/2]), unionAll(lists[len(lists)/2:]))
}

// union merges two sorted lists. It returns one of them if that holds the other.
func union(a, b []addr.Block) []addr.Block {
	if len(a) < len(b) {
		a, b = b, a
	}
	var merged []addr.Block
	copied := 0
	for _, extra := range b {
		if at, found := slices.BinarySearch(a, extra); !found {
			if merged == nil {
				merged = make([]addr.Block, 0, len(a)+len(b))
			}
			merged, copied = append(append(merged, a[copied:at]...), extra), at
		}
	}
	if merged == nil {
		return a
	}
	return append(merged, a[copied:]...)
}

// dependsOn reports whether the configuration makes b depend on a.
func (p *program) dependsOn(b, a addr.Block) bool {
	n := p.resources[b]
	if n == nil {
		return false
	}
	_, found := slices.BinarySearch(n.dependencies(), a)
	return found
}

// spreadCreateBeforeDestroy gives the setting to everything that a kept resource
// with it depends on, since the order of replacements would have a loop
// otherwise. It returns, by node, the resource that each has it from.
func (p *program) spreadCreateBeforeDestroy(kept nodeSet) []addr.Block {
	from := make([]addr.Block, len(p.nodes))
	for _, n := range slices.Backward(p.sorted) {
		if kept[n.id] && n.kind == kindResource && n.resource.CreateBeforeDestroy {
			from[n.id] = n.address
		}
		for _, dep := range n.deps {
			from[dep.id] = cmp.Or(from[n.id], from[dep.id])
		}
	}
	return from
}

// nodeSet is a set of a program's nodes, by id.
type nodeSet []bool

func (p *program) newSet() nodeSet { return make(nodeSet, len(p.nodes)) }

// addUpstream adds a node and everything that it needs, its actions included.
func (s nodeSet) addUpstream(n *node) {
	if n == nil || s[n.id] {
		return
	}
	s[n.id] = true
	for _, dep := range n.deps {
		s.addUpstream(dep)
	}
	if n.kind == kindResource {
		for _, t := range n.resource.triggers {
			s.addUpstream(n.site.nodes[t.index])
		}
	}
}
