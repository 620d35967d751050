// Package review reads a plan and says what is wrong with it. Rules see type
// names and values only, so one rule serves any provider of those types.
package review

import (
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/plan"
	"plumb/internal/schema"
	"plumb/internal/state"
)

// Object is one managed object. During apply, After holds all that is known so far.
type Object struct {
	*plan.Change
	Schema *schema.Block
	// Stored is nil for an object that is still to be created.
	Stored *state.Object
	// Unplanned is set for a stored object that waits or that a target leaves
	// out. Its action is NoOp and its value the stored one.
	Unplanned bool
	// Source is nil if the configuration has no block for the object.
	Source Source
}

// Source is the block behind an object. What needs evaluating is worked out on
// demand, so it costs nothing for the objects that no rule asks about.
type Source interface {
	// Locate finds the line that sets the value at path, or the block's header.
	Locate(path cty.Path) *hcl.Range
	// Config is the configuration with its marks, before ignore_changes; null
	// for an instance that is not declared.
	Config() cty.Value
	// Ignores reports whether ignore_changes covers the value at path.
	Ignores(path cty.Path) bool
	// Origins lists what the configured value at path is computed from, through
	// any locals, variables, outputs and functions. Both branches of a
	// conditional may count.
	Origins(path cty.Path) []Origin
	// OrderFrom is the resource that wrote the create_before_destroy which this
	// block has: itself, or one that depends on it. It is empty without one.
	OrderFrom() addr.Block
}

// Origin is a top-level attribute of a resource instance, or a root variable.
type Origin struct {
	Instance  addr.Instance
	Attribute string
	Variable  string
}

// World is what the engine lets rules see of a plan.
type World interface {
	// Object is the current object at an address, or nil.
	Object(addr.Instance) *Object
	// OfType lists the current objects of a resource type, in order; "" is any.
	OfType(typeName string) []*Object
	// ProviderConfig is a provider's configuration without marks; null if it has
	// none, and unknown if this run has not evaluated it.
	ProviderConfig(addr.ProviderConfig) cty.Value
	// ReadData reads a data source with those arguments. Only adjusters may.
	ReadData(p addr.ProviderConfig, typeName string, arguments map[string]cty.Value) (cty.Value, error)
}

// View is a World with indexes, so that no rule scans all objects for each one.
type View struct {
	World

	mu      sync.Mutex
	indexes map[*Index]map[string][]addr.Instance
}

// Index files the objects of some types under keys. Declare each one once.
type Index struct {
	// Types may be nil, for objects of any type.
	Types []string
	// Keys gives none for an object whose values are not known yet.
	Keys func(World, *Object) []string
}

// NewView returns a view of w.
func NewView(w World) *View {
	return &View{World: w, indexes: map[*Index]map[string][]addr.Instance{}}
}

// Lookup lists the objects that have a key, in order.
func (v *View) Lookup(index *Index, key string) []*Object {
	v.mu.Lock()
	defer v.mu.Unlock()
	var found []*Object
	for _, at := range v.filed(index)[key] {
		found = append(found, v.Object(at))
	}
	slices.SortFunc(found, func(a, b *Object) int { return a.Addr.Compare(b.Addr) })
	return slices.CompactFunc(found, func(a, b *Object) bool { return a.Addr == b.Addr })
}

// Other is one object besides o that has a key, or nil. Unlike Lookup, it costs
// no more when many have.
func (v *View) Other(index *Index, key string, o *Object) *Object {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, at := range v.filed(index)[key] {
		if at != o.Addr.Instance {
			return v.Object(at)
		}
	}
	return nil
}

func (v *View) filed(index *Index) map[string][]addr.Instance {
	if v.indexes[index] == nil {
		v.indexes[index] = map[string][]addr.Instance{}
		types := index.Types
		if types == nil {
			types = []string{""}
		}
		for _, typeName := range types {
			for _, o := range v.OfType(typeName) {
				v.file(index, o)
			}
		}
	}
	return v.indexes[index]
}

// Learn files an object again, once apply has made more of its values known.
func (v *View) Learn(o *Object) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for index := range v.indexes {
		if index.Types == nil || slices.Contains(index.Types, o.Addr.Resource.Type) {
			v.file(index, o)
		}
	}
}

func (v *View) file(index *Index, o *Object) {
	for _, key := range index.Keys(v.World, o) {
		v.indexes[index][key] = append(v.indexes[index][key], o.Addr.Instance)
	}
}
