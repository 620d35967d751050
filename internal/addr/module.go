package addr

import (
	"cmp"
	"strings"
	"unique"
)

// Module is the path of a module call without keys, such as
// "module.a.module.b". The root's is empty.
type Module string

// Child is the path of the call with that name inside m.
func (m Module) Child(name string) Module { return Module(join(string(m), "module."+name)) }

// Contains reports whether o is m or lies below it.
func (m Module) Contains(o Module) bool {
	return m == "" || m == o || strings.HasPrefix(string(o), string(m)) && o[len(m)] == '.'
}

// Names lists the calls that lead from the root to m.
func (m Module) Names() []string {
	var names []string
	parts := strings.Split(string(m), ".")
	for i := 1; i < len(parts); i += 2 {
		names = append(names, parts[i])
	}
	return names
}

// ModuleInstance is the path of one instance of a module, such as
// module.a[0].module.b. Paths are interned: one is a word wide, and comparing
// two costs the same at any depth. The zero value is the root.
type ModuleInstance struct{ step unique.Handle[step] }

type step struct {
	parent ModuleInstance
	name   string
	key    Key
	depth  int
	text   string
	static Module
}

// Root is the only instance of the root module.
var Root ModuleInstance

func (m ModuleInstance) last() step {
	if m == Root {
		return step{}
	}
	return m.step.Value()
}

// Child is the instance with that key of the call with that name inside m.
func (m ModuleInstance) Child(name string, key Key) ModuleInstance {
	p := m.last()
	return ModuleInstance{unique.Make(step{
		parent: m, name: name, key: key, depth: p.depth + 1,
		text: join(p.text, "module."+name+key.String()), static: p.static.Child(name),
	})}
}

// Parent is the instance that calls m; the root is its own parent.
func (m ModuleInstance) Parent() ModuleInstance { return m.last().parent }

// Name is the name of the call that made m.
func (m ModuleInstance) Name() string { return m.last().name }

// Key is m's key within its call.
func (m ModuleInstance) Key() Key { return m.last().key }

// Depth counts the calls between the root and m.
func (m ModuleInstance) Depth() int { return m.last().depth }

// Module is m without keys.
func (m ModuleInstance) Module() Module { return m.last().static }

func (m ModuleInstance) String() string { return m.last().text }

// Ancestor is m cut to at most depth calls.
func (m ModuleInstance) Ancestor(depth int) ModuleInstance {
	for m.Depth() > depth {
		m = m.Parent()
	}
	return m
}

// Contains reports whether o is m or lies below it.
func (m ModuleInstance) Contains(o ModuleInstance) bool { return o.Ancestor(m.Depth()) == m }

// Join is the path rel, read as starting inside m.
func (m ModuleInstance) Join(rel ModuleInstance) ModuleInstance {
	switch {
	case rel == Root:
		return m
	case m == Root:
		return rel
	}
	return m.Join(rel.Parent()).Child(rel.Name(), rel.Key())
}

// Compare orders paths as the peers list them: shallow ones first.
func (m ModuleInstance) Compare(o ModuleInstance) int {
	if m == o {
		return 0
	}
	a, b := m.last(), o.last()
	if a.depth != b.depth {
		return cmp.Compare(a.depth, b.depth)
	}
	return cmp.Or(a.parent.Compare(b.parent), cmp.Compare(a.name, b.name), a.key.Compare(b.key))
}

func join(prefix, rest string) string {
	if prefix == "" {
		return rest
	}
	return prefix + "." + rest
}
