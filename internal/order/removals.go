package order

import (
	"slices"

	"plumb/internal/addr"
	"plumb/internal/graph"
)

// crowd is a set of steps that other steps wait for, or make wait, as one.
// Entry and exit are apart, so that its members do not wait for each other.
type crowd struct {
	members     []graph.Node
	provider    addr.ProviderConfig
	entry, exit graph.Node
}

// crowdKey selects the steps of one block: all of them, or those of one module instance.
type crowdKey struct {
	block  addr.Block
	local  bool
	module addr.ModuleInstance
}

// dependents are steps that also share one list of dependencies.
type dependents struct {
	crowd
	key          crowdKey
	kind         Kind
	dependencies []addr.Block
}

// crowds has them by kind, so that a stored dependency costs one look-up.
type crowds map[crowdKey]*[Other]crowd

func (c *crowd) add(n graph.Node, provider addr.ProviderConfig) {
	c.members, c.provider, c.entry, c.exit = append(c.members, n), provider, None, None
}

func (cs crowds) add(key crowdKey, n graph.Node, s Step) {
	if cs[key] == nil {
		cs[key] = new([Other]crowd)
	}
	cs[key][s.Kind].add(n, s.Provider)
}

// removals draws rules 2 to 5.
func (b *builder) removals() {
	if !slices.ContainsFunc(b.Steps, func(s Step) bool { return s.Kind == Destroy || s.Kind == Retire }) {
		return
	}
	targets, groups := b.gather()
	for _, g := range groups {
		for _, dependency := range g.dependencies {
			b.relate(g, dependency, targets, false)
			for _, renamed := range b.Renamed[dependency] {
				b.relate(g, renamed, targets, true)
			}
		}
	}
	b.replacements()
}

func (b *builder) gather() (crowds, []*dependents) {
	targets, byKey := crowds{}, map[crowdKey][]*dependents{}
	var groups []*dependents
	for i, s := range b.Steps {
		if s.Kind == Other {
			continue
		}
		key := crowdKey{block: s.Addr.Block()}
		targets.add(key, b.node(i), s)
		key.local, key.module = true, s.Addr.Module
		targets.add(key, b.node(i), s)

		at := slices.IndexFunc(byKey[key], func(g *dependents) bool { return g.kind == s.Kind && slices.Equal(g.dependencies, s.Dependencies) })
		if at < 0 {
			g := &dependents{key: key, kind: s.Kind, dependencies: s.Dependencies}
			at, byKey[key], groups = len(byKey[key]), append(byKey[key], g), append(groups, g)
		}
		byKey[key][at].add(b.node(i), s.Provider)
	}
	return targets, groups
}

// relate orders a group against the steps of one block that it depends on.
func (b *builder) relate(g *dependents, dependency addr.Block, targets crowds, moved bool) {
	if dependency == g.key.block {
		return
	}
	key := crowdKey{block: dependency}
	if dependency.Module() == g.key.module.Module() {
		key.local, key.module = true, g.key.module
	}
	byKind := targets[key]
	if byKind == nil {
		return
	}
	destroys := len(byKind[Destroy].members) > 0
	for kind := range Other {
		a := &byKind[kind]
		if len(a.members) == 0 || g.kind == Apply && kind == Apply {
			continue
		}
		first, second := &g.crowd, a
		if g.kind == Apply && kind == Destroy || g.kind == Retire && kind == Apply {
			first, second = second, first
		}
		edge := [2]graph.Node{b.exitOf(first), b.entryOf(second)}
		// A provider may be configured from what its objects depend on, and
		// stored dependencies may be the reverse of today's.
		betweenProviders := !b.Strict && g.kind != Apply && g.provider != a.provider
		// An object that kept create_before_destroy from a block that is gone
		// cannot outlast the replacement of one that has lost it.
		outlasts := g.kind == Retire && kind == Apply && destroys
		// The peers lose a dependency when it moves, so it must cause no loop.
		if betweenProviders || outlasts || moved || b.DependsOn(dependency, g.key.block) {
			b.optional = append(b.optional, edge)
		} else {
			b.graph.Edge(edge[0], edge[1])
		}
	}
}

func (b *builder) entryOf(c *crowd) graph.Node {
	if len(c.members) == 1 {
		return c.members[0]
	}
	if c.entry == None {
		c.entry = b.graph.Add()
		for _, n := range c.members {
			b.graph.Edge(c.entry, n)
		}
	}
	return c.entry
}

func (b *builder) exitOf(c *crowd) graph.Node {
	if len(c.members) == 1 {
		return c.members[0]
	}
	if c.exit == None {
		c.exit = b.graph.Add()
		for _, n := range c.members {
			b.graph.Edge(n, c.exit)
		}
	}
	return c.exit
}

// replacements draws rule 5.
func (b *builder) replacements() {
	applies := map[addr.Instance]graph.Node{}
	for i, s := range b.Steps {
		if s.Kind == Apply {
			applies[s.Addr] = b.node(i)
		}
	}
	for i, s := range b.Steps {
		switch apply, ok := applies[s.Addr]; {
		case ok && s.Kind == Destroy:
			b.graph.Edge(b.node(i), apply)
		case ok && s.Kind == Retire:
			b.graph.Edge(apply, b.node(i))
		}
	}
}
