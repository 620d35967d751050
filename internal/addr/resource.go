package addr

import (
	"cmp"
	"strings"
)

// Mode is the kind of block that a provider serves.
type Mode uint8

// The modes. Only Managed and Data objects are stored in state.
const (
	Managed Mode = iota
	Data
	Ephemeral
	Action
	List
)

// String is the mode's name in state and JSON views.
func (m Mode) String() string {
	return [...]string{"managed", "data", "ephemeral", "action", "list"}[m]
}

// Keyword is the block type that declares the mode.
func (m Mode) Keyword() string {
	if m == Managed {
		return "resource"
	}
	return m.String()
}

// Resource names a block within its module.
type Resource struct {
	Mode Mode
	Type string
	Name string
}

func (r Resource) String() string {
	if r.Mode == Managed {
		return r.Type + "." + r.Name
	}
	return r.Mode.String() + "." + r.Type + "." + r.Name
}

// Compare orders by the mode's name, so data comes first, then type and name.
func (r Resource) Compare(o Resource) int {
	switch {
	case r.Mode != o.Mode:
		return cmp.Compare(r.Mode.String(), o.Mode.String())
	case r.Type != o.Type:
		return cmp.Compare(r.Type, o.Type)
	}
	return cmp.Compare(r.Name, o.Name)
}

// In is the address of r's block in module m.
func (r Resource) In(m Module) Block { return Block(join(string(m), r.String())) }

// Block is the address of a resource block without any keys, such as
// "module.a.aws_vpc.main". State stores dependencies in this form.
type Block string

// Module is the module that declares b.
func (b Block) Module() Module {
	rest, end := string(b), 0
	for strings.HasPrefix(rest, "module.") && strings.Count(rest, ".") > 2 {
		_, rest, _ = strings.Cut(rest[len("module."):], ".")
		end = len(b) - len(rest) - 1
	}
	return Module(b[:end])
}

// Instance is the absolute address of one instance of a resource.
type Instance struct {
	Module   ModuleInstance
	Resource Resource
	Key      Key
}

func (i Instance) String() string {
	return join(i.Module.String(), i.Resource.String()+i.Key.String())
}

// Block is the block that declares i.
func (i Instance) Block() Block { return i.Resource.In(i.Module.Module()) }

// Current is the address of i's object that is not deposed.
func (i Instance) Current() Object { return Object{Instance: i} }

// Compare orders by module, resource and key.
func (i Instance) Compare(o Instance) int {
	if i.Module != o.Module {
		return i.Module.Compare(o.Module)
	}
	if i.Resource != o.Resource {
		return i.Resource.Compare(o.Resource)
	}
	return i.Key.Compare(o.Key)
}

// Object addresses one real object: an instance's current one, or one that a
// create-before-destroy replacement has set aside.
type Object struct {
	Instance
	Deposed string
}

func (o Object) String() string {
	if o.Deposed == "" {
		return o.Instance.String()
	}
	return o.Instance.String() + " (deposed object " + o.Deposed + ")"
}

// Compare puts an instance's current object before its deposed ones.
func (o Object) Compare(p Object) int {
	return cmp.Or(o.Instance.Compare(p.Instance), cmp.Compare(o.Deposed, p.Deposed))
}
