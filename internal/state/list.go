package state

import (
	"slices"

	"plumb/internal/addr"
)

// Listing is a state without what its objects hold.
type Listing struct {
	// Exists is false if nothing has been stored yet.
	Exists bool
	// Instances are in order. One with deposed objects occurs once.
	Instances []addr.Instance
	Outputs   map[string]Output
}

// Exists reports whether the state has been stored, or has anything to store.
func (s *State) Exists() bool { return s.Lineage != "" || !s.Empty() }

// Listing lists the instances.
func (s *State) Listing() Listing {
	instances := make([]addr.Instance, 0, len(s.Objects))
	for at := range s.Objects {
		instances = append(instances, at.Instance)
	}
	slices.SortFunc(instances, addr.Instance.Compare)
	return Listing{s.Exists(), slices.Compact(instances), s.Outputs}
}

// List is Decode and Listing at half the cost, since it keeps no object. It gives
// up on a file that Decode refuses, and on one that names an instance twice,
// where only Decode tells deposed objects from duplicates.
func List(data []byte) (l Listing, ok bool) {
	d, s := newDecoder(toUTF8(data)), New()
	d.discarded = &Object{}
	current := d.state(s, func(i instance) {
		if len(l.Instances) == cap(l.Instances) {
			l.Instances = slices.Grow(l.Instances, max(len(l.Instances), len(d.instances)))
		}
		l.Instances = append(l.Instances, i.Addr.Instance)
	})
	l.Exists, l.Outputs = s.Exists() || len(l.Instances) > 0, s.Outputs
	slices.SortFunc(l.Instances, addr.Instance.Compare)
	return l, d.err == nil && current && len(slices.Compact(l.Instances)) == len(l.Instances)
}
