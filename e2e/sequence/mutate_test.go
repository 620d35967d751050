package sequence

import (
	"fmt"
	"maps"
	"slices"
)

// mutation edits the configuration at a block of one of its kinds.
type mutation struct {
	name   string
	weight int
	kinds  []kind
	apply  func(*generator, *block)
}

var (
	resources = []kind{resource}
	movable   = []kind{resource, call}
	repeated  = []kind{resource, data, call}
	inner     = []kind{resource, data, local, call}
)

var mutations = []mutation{
	{"new value", 8, nil, func(g *generator, b *block) { b.value = g.expression(b) }},
	{"new size", 8, resources, func(_ *generator, b *block) { b.size++ }},
	{"toggle sensitive", 2, nil, func(_ *generator, b *block) { b.value.sensitive = !b.value.sensitive }},
	{"set argument", 4, resources, (*generator).setArgument},
	{"edit argument", 4, resources, (*generator).editArgument},
	{"add beside", 4, nil, func(g *generator, b *block) { g.add(b.in, g.anyKind(b.in)) }},
	{"add output", 1, nil, func(g *generator, _ *block) { g.add(g.root, output) }},
	{"delete", 5, nil, (*generator).delete},
	{"reorder", 2, inner, (*generator).reorder},
	{"new keys", 4, repeated, func(g *generator, b *block) { g.setRepeat(b, b.repeat) }},
	{"new repeat", 4, repeated, (*generator).changeRepeat},
	{"new depends_on", 2, repeated, func(g *generator, b *block) { b.dependsOn = g.visible(b, repeated...) }},
	{"toggle create_before_destroy", 3, resources, func(g *generator, b *block) {
		b.createsNew = !b.createsNew
		b.size += g.IntN(2)
	}},
	{"prevent_destroy", 1, resources, func(g *generator, b *block) {
		g.protected = b
		b.size += g.IntN(2)
	}},
	{"ignore_changes", 2, resources, func(g *generator, b *block) {
		g.setIgnore(b)
		g.editArgument(b)
		b.value = g.expression(b)
	}},
	{"stop ignoring", 1, resources, func(_ *generator, b *block) { b.ignore = "" }},
	{"replace_triggered_by", 2, resources, func(g *generator, b *block) {
		if g.setTrigger(b); b.trigger != nil {
			b.trigger.value = g.expression(b.trigger)
		}
	}},
	{"rename", 3, movable, (*generator).rename},
	{"new type", 1, resources, (*generator).changeType},
	{"move into a module", 2, resources, (*generator).lower},
	{"removed", 2, movable, (*generator).removed},
	{"import", 2, nil, (*generator).importObject},
	{"drift", 4, nil, func(g *generator, _ *block) { g.step.Drift = append(g.step.Drift, g.drift()) }},
}

func (g *generator) mutateAmong(mutations []mutation) {
	var weighted []mutation
	for _, m := range mutations {
		weighted = append(weighted, slices.Repeat([]mutation{m}, m.weight)...)
	}
	m := pick(g, weighted...)
	b := pick(g, g.root.all(m.kinds...)...)
	if b == nil {
		g.step.Edits = append(g.step.Edits, "add "+g.add(g.root, resource).name)
		return
	}
	g.step.Edits = append(g.step.Edits, m.name+" at "+b.name)
	switch b.kind {
	case resource:
		g.touched = append(g.touched, b)
	case call:
		g.touched = append(g.touched, b.child.all(resource)...)
	}
	m.apply(g, b)
}

func (g *generator) editArgument(b *block) {
	if name := pick(g, slices.Sorted(maps.Keys(b.arguments))...); name != "" && g.chance(60) {
		b.arguments[name] = g.expression(b)
	} else {
		delete(b.arguments, name)
	}
}

func (g *generator) delete(b *block) {
	if b.name != "out" {
		b.in.remove(b)
	}
}

// reorder brings a block to the front, and has the next one refer to it, which
// may reverse a dependency that the state remembers.
func (g *generator) reorder(b *block) {
	b.in.remove(b)
	b.in.insert(b, 0)
	if len(b.in.blocks) > 1 {
		b.in.blocks[1].value = expression{ref: b, attribute: "id"}
	}
}

func (g *generator) changeRepeat(b *block) {
	b.formerIndex, b.movesFirst = b.index(0), b.kind != data && g.chance(50)
	g.setRepeat(b, (b.repeat+repeat(1+g.IntN(2)))%3)
}

// rename usually says that the block has moved.
func (g *generator) rename(b *block) {
	from := b.address()
	if b.name = g.newName(b.kind); g.chance(85) {
		b.in.moved(from, b.address())
	}
}

func (g *generator) changeType(b *block) {
	if b.typeName == "fake_secret" { // others may read its token
		return
	}
	from := b.address()
	b.name, b.ignore = g.newName(resource), ""
	if b.typeName == "fake_thing" {
		b.typeName = "fake_disk"
	} else {
		b.typeName = "fake_thing"
	}
	clear(b.arguments)
	b.in.moved(from, b.address())
}

// lower moves a resource into a module that its own module calls.
func (g *generator) lower(b *block) {
	m := b.in
	into := pick(g, slices.DeleteFunc(slices.Clone(m.blocks), func(b *block) bool { return b.kind != call })...)
	if into == nil {
		return
	}
	m.remove(b)
	into.child.insert(b, 0)
	m.moved(b.address(), into.address()+into.index(0)+"."+b.address())
}

func (g *generator) removed(b *block) {
	b.in.remove(b)
	b.in.moves = append(b.in.moves, fmt.Sprintf("removed {\nfrom = %s\nlifecycle {\ndestroy = %t\n}\n}", b.address(), g.chance(25)))
}

func (g *generator) importObject(*block) {
	b := g.add(g.root, resource)
	b.repeat = once
	id := fmt.Sprintf("imported%d", b.id)
	by := fmt.Sprintf("id = %q", id)
	if b.typeName == "fake_disk" && g.chance(60) {
		by = fmt.Sprintf("identity = { id = %q }", id)
	}
	g.imports += fmt.Sprintf("import {\n  to = %s\n  %s\n}\n", b.address(), by)
	if g.step.Objects == nil {
		g.step.Objects = map[string]string{}
	}
	g.step.Objects[id] = fmt.Sprintf(`{"name": "r%d_", "size": %d, "value": "a", "output": "imported"}`, b.id, pick(g, 0, 0, 0, 1))
}
