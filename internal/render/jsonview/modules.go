package jsonview

import (
	"slices"
	"strings"

	"plumb/internal/addr"
)

type module struct {
	addr      addr.ModuleInstance
	resources []int
	children  []*module
}

// piece is one resource, with the brackets and keys that come before it.
type piece struct {
	before   string
	resource int
}

// modules writes the member root_module: count resources, nested by module.
func (w *writer) modules(count int, moduleOf func(i int) addr.ModuleInstance, resource func(w *writer, i int)) {
	root := &module{}
	byAddr := map[addr.ModuleInstance]*module{addr.Root: root}
	var find func(a addr.ModuleInstance) *module
	find = func(a addr.ModuleInstance) *module {
		m := byAddr[a]
		if m == nil {
			m = &module{addr: a}
			parent := find(a.Parent())
			byAddr[a], parent.children = m, append(parent.children, m)
		}
		return m
	}
	for i := range count {
		m := find(moduleOf(i))
		m.resources = append(m.resources, i)
	}
	w.key("root_module")
	var frame writer
	pieces := frame.module(root, make([]piece, 0, count))
	w.stream(len(pieces), func(w *writer, i int) {
		w.open(pieces[i].before)
		resource(w, pieces[i].resource)
	})
	w.close(string(frame.buf))
}

// module writes all of m but its resources, and cuts a piece at each.
func (w *writer) module(m *module, pieces []piece) []piece {
	w.open("{")
	if len(m.resources) > 0 {
		w.key("resources").open("[")
		for _, i := range m.resources {
			w.raw("")
			pieces, w.buf = append(pieces, piece{string(w.buf), i}), w.buf[:0]
		}
		w.close("]")
	}
	w.optional("address", m.addr.String())
	if len(m.children) > 0 {
		slices.SortFunc(m.children, func(a, b *module) int { return strings.Compare(a.addr.String(), b.addr.String()) })
		w.key("child_modules").open("[")
		for _, child := range m.children {
			pieces = w.module(child, pieces)
		}
		w.close("]")
	}
	w.close("}")
	return pieces
}

// identify writes the members that every form of a resource has after its address.
func (w *writer) identify(a addr.Instance) {
	w.key("mode").string(a.Resource.Mode.String())
	w.key("type").string(a.Resource.Type)
	w.key("name").string(a.Resource.Name)
	w.index("index", a.Key)
}
