package sequence

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// step is all that one plan and apply are given.
type step struct {
	Edits   []string // what changed since the last step, for people
	Files   map[string]string
	Flags   []string
	Faults  []string
	Objects map[string]string // put into the cloud, to be imported
	Drift   []drift
}

// drift changes the nth object of the cloud, counted round and round.
type drift struct {
	N      int
	Delete bool
}

type generator struct {
	*rand.Rand
	root *module
	ids  int

	// These last for one step.
	step      step
	touched   []*block
	protected *block
	imports   string
}

// generate makes a sequence from its seed alone, never from what an engine did.
func generate(seed uint64) []step {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), root: &module{}}
	g.start()
	steps := []step{g.finish()}
	for range 3 + g.IntN(3) {
		for range 1 + g.IntN(3) {
			g.mutateAmong(mutations)
		}
		g.chooseMode()
		steps = append(steps, g.finish())
	}
	if g.chance(40) {
		g.step.Flags, g.touched = []string{"-destroy"}, g.root.all(resource)
		steps = append(steps, g.finish())
	}
	return steps
}

func (g *generator) start() {
	g.add(g.root, resource)
	for range 2 + g.IntN(4) {
		g.add(g.root, g.anyKind(g.root))
	}
	g.add(g.root, output)
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

// pick gives the zero value if there is nothing to pick.
func pick[T any](g *generator, from ...T) (picked T) {
	if len(from) > 0 {
		picked = from[g.IntN(len(from))]
	}
	return picked
}

func (g *generator) finish() step {
	resources := g.root.all(resource)
	if b := pick(g, g.touched...); b != nil && g.chance(25) {
		fault := pick(g, "fail create", "partial create", "fail delete", "fail delete", "fail update", "partial update")
		g.step.Faults = append(g.step.Faults, fault+":"+b.objectNames())
	}
	// A slow object gives whatever should wait for it the time to start early.
	if b := pick(g, slices.Concat(resources, g.touched)...); b != nil {
		for _, operation := range []string{"create", "update", "delete"} {
			g.step.Faults = append(g.step.Faults, "delay "+operation+":"+b.objectNames()+"=10ms")
		}
	}
	r := renderer{protected: g.protected}
	g.step.Files = r.render(g.root, g.imports)
	// Mostly declare outputs sensitive when they may be, or few plans would succeed.
	text := strings.Join(slices.Collect(maps.Values(g.step.Files)), "")
	if r.declare = (strings.Contains(text, "sensitive(") || strings.Contains(text, ".token")) && g.chance(90); r.declare {
		g.step.Files = r.render(g.root, g.imports)
	}
	s := g.step
	g.step, g.touched, g.protected, g.imports = step{}, nil, nil, ""
	return s
}

func (g *generator) chooseMode() {
	b := pick(g, g.root.all(resource)...)
	switch n := g.IntN(100); {
	case n < 5:
		g.step.Flags = []string{"-destroy"}
	case n < 11:
		g.step.Flags = []string{"-refresh-only"}
		g.step.Drift = append(g.step.Drift, g.drift())
	case n < 15:
		g.step.Flags = []string{"-refresh=false"}
	case b == nil:
	case n < 24:
		g.step.Flags = []string{"-target=" + g.target()}
	case n < 28:
		g.step.Flags = []string{"-destroy", "-target=" + g.target()}
	case n < 38:
		g.step.Flags, g.touched = []string{"-replace=" + g.absolute(b, true)}, append(g.touched, b)
	}
}

func (g *generator) target() string {
	return g.absolute(pick(g, g.root.all(resource, call)...), g.chance(40))
}

// absolute is a block's address within some instance of its module.
func (g *generator) absolute(b *block, instance bool) string {
	address := b.address()
	if instance {
		address += b.index(g.IntN(max(len(b.keys), 1)))
	}
	if b.in.call == nil {
		return address
	}
	return g.absolute(b.in.call, true) + "." + address
}

func (g *generator) drift() drift { return drift{N: g.IntN(64), Delete: g.chance(40)} }

func (g *generator) anyKind(m *module) kind {
	k := pick(g, resource, resource, resource, resource, resource, data, local, call, call)
	if k == call && (m.depth() == 2 || len(g.root.all(call)) == 3) {
		return resource
	}
	return k
}

func (g *generator) newName(k kind) string {
	g.ids++
	return fmt.Sprintf("%c%d", "rdlmo"[k], g.ids)
}

// add declares a new block, before the module's outputs.
func (g *generator) add(m *module, k kind) *block {
	b := &block{kind: k, name: g.newName(k), arguments: map[string]expression{}}
	b.id = g.ids
	at := slices.IndexFunc(m.blocks, func(b *block) bool { return b.kind == output })
	if at < 0 {
		at = len(m.blocks)
	}
	m.insert(b, at)
	b.value = g.expression(b)
	if k == local || k == output {
		return b
	}
	g.setRepeat(b, pick(g, once, once, once, count, forEach))
	if g.chance(15) {
		b.dependsOn = g.visible(b, resource, data, call)
	}
	switch k {
	case call:
		b.child = &module{parent: m, call: b}
		g.add(b.child, resource)
		for range g.IntN(3) {
			g.add(b.child, g.anyKind(b.child))
		}
		g.add(b.child, output).name = "out"
	case data:
		b.typeName = "fake_lookup"
		g.setArgument(b)
	case resource:
		g.fillResource(b)
	}
	return b
}

func (g *generator) fillResource(b *block) {
	b.typeName = pick(g, "fake_thing", "fake_thing", "fake_thing", "fake_thing", "fake_disk", "fake_secret", "fake_legacy")
	for range g.IntN(3) {
		g.setArgument(b)
	}
	b.createsNew = g.chance(20)
	if g.chance(12) {
		g.setIgnore(b)
	}
	if g.chance(12) {
		g.setTrigger(b)
	}
	g.touched = append(g.touched, b)
}

// visible picks a block of one of the kinds that b may refer to, or nil.
func (g *generator) visible(b *block, kinds ...kind) *block {
	return pick(g, slices.DeleteFunc(slices.Clone(b.in.blocks), func(other *block) bool {
		return !b.sees(other) || !slices.Contains(kinds, other.kind)
	})...)
}

func (g *generator) expression(b *block) expression {
	e := expression{literal: pick(g, "a", "b", "c", "a,b"), input: b.in.parent != nil && g.chance(60), sensitive: g.chance(6)}
	if b.kind == output || g.chance(60) {
		e.ref, e.firstOnly = g.visible(b, resource, data, local, call), g.chance(30)
		e.attribute = pick(g, "id", "id", "output", "output", "value", "name")
		if e.ref != nil && e.ref.typeName == "fake_secret" && g.chance(40) {
			e.attribute = "token"
		}
	}
	return e
}

func (g *generator) setRepeat(b *block, r repeat) {
	b.repeat = r
	b.wasOnce, b.wasCount = b.wasOnce || r == once, b.wasCount || r == count
	b.keys = pick(g, nil, []string{"a"}, []string{"b"}, []string{"a", "b"}, []string{"a", "b"}, []string{"a", "c"})
}

func (g *generator) setArgument(b *block) {
	if name := pick(g, slices.Sorted(maps.Keys(argumentForms[b.typeName]))...); name != "" {
		b.arguments[name] = g.expression(b)
	}
}

func (g *generator) setIgnore(b *block) {
	if b.ignore = pick(g, ignorable[:ignorableAnywhere]...); b.typeName == "fake_thing" {
		b.ignore = pick(g, ignorable...)
	}
}

func (g *generator) setTrigger(b *block) {
	b.trigger, b.triggerBy = g.visible(b, resource), pick(g, "", "id", "value")
}
