package addr

// Target names a module call, a module instance, a resource or an instance, as
// -target, moved, removed and import do. Where the last step has no key, it
// stands for every key.
type Target struct {
	Module   ModuleInstance
	Resource Resource // zero when the target is a module
	Key      Key
}

// IsModule reports whether t ends at a module.
func (t Target) IsModule() bool { return t.Resource == Resource{} }

// Instance reads t as the address of one instance.
func (t Target) Instance() Instance { return Instance(t) }

func (t Target) String() string {
	if t.IsModule() {
		return t.Module.String()
	}
	return t.Instance().String()
}

// Contains reports whether t selects i.
func (t Target) Contains(i Instance) bool {
	if !t.IsModule() {
		return t.Module == i.Module && t.Resource == i.Resource && (t.Key == NoKey || t.Key == i.Key)
	}
	m := i.Module.Ancestor(t.Module.Depth())
	return m == t.Module || t.Module.Key() == NoKey && m.Parent() == t.Module.Parent() && m.Name() == t.Module.Name()
}
