package refactor

import (
	"slices"

	"plumb/internal/addr"
	"plumb/internal/state"
)

// layout arranges the stored instances by address, so that a move costs what it
// touches. It holds only addresses: objects are moved once, at the end.
type layout struct {
	folders  map[addr.ModuleInstance]*folder
	byModule map[addr.Module][]*folder
	// running is the statement being applied, and movers has the last that moved
	// each stored address.
	running *statement
	movers  map[addr.Instance]*statement
}

// folder is one module instance.
type folder struct {
	at        addr.ModuleInstance
	calls     map[string][]*folder
	resources map[addr.Resource]origins // none is empty
}

// origins holds, for each key of a resource, the address that it is stored at.
type origins map[addr.Key]addr.Instance

// blockage is a move whose target was taken.
type blockage struct{ from, to addr.Target }

func newLayout(s *state.State) *layout {
	l := &layout{folders: map[addr.ModuleInstance]*folder{}, byModule: map[addr.Module][]*folder{}, movers: map[addr.Instance]*statement{}}
	for object := range s.Objects {
		l.put(object.Instance, object.Instance)
	}
	return l
}

func (l *layout) folder(at addr.ModuleInstance) *folder {
	if f := l.folders[at]; f != nil {
		return f
	}
	f := &folder{at: at, calls: map[string][]*folder{}, resources: map[addr.Resource]origins{}}
	l.folders[at] = f
	l.byModule[at.Module()] = append(l.byModule[at.Module()], f)
	if at != addr.Root {
		calls := l.folder(at.Parent()).calls
		calls[at.Name()] = append(calls[at.Name()], f)
	}
	return f
}

func (l *layout) put(at, origin addr.Instance) {
	resources := l.folder(at.Module).resources
	if resources[at.Resource] == nil {
		resources[at.Resource] = origins{}
	}
	resources[at.Resource][at.Key] = origin
}

// apply runs s in every instance of its module that holds anything.
func (l *layout) apply(s *statement) []blockage {
	l.running = s
	var blocked []blockage
	for _, base := range l.byModule[s.in.Path] {
		from, to := inside(base.at, s.from), inside(base.at, s.to)
		switch source := l.folders[from.Module]; {
		case from.IsModule() && s.whole:
			blocked = append(blocked, l.moveCall(from.Module, to.Module)...)
		case source == nil:
		case from.IsModule():
			blocked = append(blocked, l.moveModule(source, to.Module)...)
		case !l.moveResource(source, from, to, s.whole):
			blocked = append(blocked, blockage{from, to})
		}
	}
	return blocked
}

// moveResource reports false if the target is taken. One instance there is
// enough to stop a whole resource.
func (l *layout) moveResource(source *folder, from, to addr.Target, whole bool) bool {
	keys := source.resources[from.Resource]
	origin, exists := keys[from.Key]
	if keys == nil || !whole && !exists {
		return true
	}
	target := l.folder(to.Module).resources
	if _, taken := target[to.Resource][to.Key]; taken || whole && target[to.Resource] != nil {
		return false
	}
	if whole {
		target[to.Resource] = keys
		l.credit(keys)
	} else {
		l.movers[origin] = l.running
		l.put(to.Instance(), origin)
		delete(keys, from.Key)
	}
	if whole || len(keys) == 0 {
		delete(source.resources, from.Resource)
	}
	return true
}

func (l *layout) credit(keys origins) {
	for _, origin := range keys {
		l.movers[origin] = l.running
	}
}

func (l *layout) moveCall(from, to addr.ModuleInstance) []blockage {
	var blocked []blockage
	if caller := l.folders[from.Parent()]; caller != nil {
		for _, instance := range caller.calls[from.Name()] {
			blocked = append(blocked, l.moveModule(instance, to.Parent().Child(to.Name(), instance.at.Key()))...)
		}
	}
	return blocked
}

// moveModule moves source and each module instance below it separately: as in
// the peers, one is stopped only by resources directly in its own target.
func (l *layout) moveModule(source *folder, to addr.ModuleInstance) []blockage {
	type route struct {
		source *folder
		to     addr.ModuleInstance
	}
	// Listed first, because a target may lie inside the source.
	var routes []route
	for all := []route{{source, to}}; len(all) > 0; all = all[1:] {
		r := all[0]
		if len(r.source.resources) > 0 {
			routes = append(routes, r)
		}
		for name, instances := range r.source.calls {
			for _, f := range instances {
				all = append(all, route{f, r.to.Child(name, f.at.Key())})
			}
		}
	}
	if to.Depth() > source.at.Depth() {
		slices.Reverse(routes) // the deepest go first, and make room
	}
	var blocked []blockage
	for _, r := range routes {
		if target := l.folder(r.to); len(target.resources) == 0 {
			target.resources, r.source.resources = r.source.resources, target.resources
			for _, keys := range target.resources {
				l.credit(keys)
			}
		} else {
			blocked = append(blocked, blockage{addr.Target{Module: r.source.at}, addr.Target{Module: r.to}})
		}
	}
	return blocked
}

// moved maps the new address of each instance that has one to its old address.
func (l *layout) moved() map[addr.Instance]addr.Instance {
	previous := map[addr.Instance]addr.Instance{}
	for _, f := range l.folders {
		for resource, keys := range f.resources {
			for key, origin := range keys {
				if now := (addr.Instance{Module: f.at, Resource: resource, Key: key}); now != origin {
					previous[now] = origin
				}
			}
		}
	}
	return previous
}
