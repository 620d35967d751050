package backend

import (
	"bytes"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/state"
)

// Recovery is what an earlier run left in the journal.
type Recovery struct {
	// Journal is the file's path.
	Journal string
	// Folded counts the objects whose last change the state file lacked. The
	// session's State has them, and its first write stores them.
	Folded int
	// InFlight lists the creates that began and whose outcome is not known.
	InFlight []addr.Instance
	// Unclaimed lists the objects that the journal holds and the state does not,
	// because another program wrote the state in between, or the state is remote.
	Unclaimed []state.Put
	// diverged is set if the state file is none that the journal knows.
	diverged bool
}

// IsEmpty reports whether there is nothing to say or to keep.
func (r Recovery) IsEmpty() bool {
	return r.Folded == 0 && len(r.InFlight) == 0 && len(r.Unclaimed) == 0
}

// recover returns the state that stored, which was read from data, stands for.
func (h *history) recover(stored *state.State, data []byte) (*state.State, Recovery) {
	r := Recovery{InFlight: h.open.sorted()}
	current, candidates := stored, h.unclaimed
	edits, known := h.unstored(stored, data)
	if r.diverged = !known; known {
		current = stored.Clone()
		current.Edit(edits...)
		if r.Folded = len(difference(stored, current)); r.Folded > 0 {
			current.Serial++
		}
	} else {
		candidates = slices.Concat(candidates, outcome(edits))
	}
	r.Unclaimed = unclaimed(candidates, current)
	return current, r
}

// unstored returns the edits that stored, which was read from data, may lack, and
// whether it is a version that the journal knows, and so lacks exactly those.
func (h *history) unstored(stored *state.State, data []byte) (edits []state.Put, known bool) {
	digest := snapshotOf(stored, data, 0).SHA256
	version, known := last(h.storing, func(s snapshot) bool { return s.SHA256 == digest })
	if !known {
		// What the other program was given, it may have deleted on purpose.
		version, _ = last(h.stored, func(s snapshot) bool { return s.Lineage == stored.Lineage && s.Serial <= stored.Serial })
	}
	return slices.Concat(h.edits[version.Edits:]...), known
}

// outcome lists the objects that the edits leave.
func outcome(edits []state.Put) []state.Put {
	left := state.New()
	left.Edit(edits...)
	return difference(state.New(), left)
}

func last(snapshots []snapshot, match func(snapshot) bool) (snapshot, bool) {
	for _, s := range slices.Backward(snapshots) {
		if match(s) {
			return s, true
		}
	}
	return snapshot{}, false
}

// difference lists, in order, the edits that turn the objects of from into those of to.
func difference(from, to *state.State) []state.Put {
	var puts []state.Put
	for at, o := range to.Objects {
		if !o.Same(from.Objects[at]) {
			puts = append(puts, state.Put{Addr: at, Object: o})
		}
	}
	for at := range from.Objects {
		if to.Objects[at] == nil {
			puts = append(puts, state.Put{Addr: at})
		}
	}
	slices.SortFunc(puts, func(a, b state.Put) int { return a.Addr.Compare(b.Addr) })
	return puts
}

// fingerprint tells real objects apart, whatever their addresses.
type fingerprint struct {
	provider addr.ProviderConfig
	typeName string
	// name is the id; failing that the identity; failing that all attributes.
	name     string
	identity string
}

func fingerprintOf(at addr.Object, o *state.Object) fingerprint {
	f := fingerprint{provider: o.Provider, typeName: at.Resource.Type, name: o.ID(), identity: string(o.Identity)}
	if f.name == "" && f.identity == "" {
		f.name = string(o.Attributes)
	}
	return f
}

// anonymous is f as OpenTofu would store it, which keeps no identities.
func (f fingerprint) anonymous() fingerprint {
	f.identity = ""
	return f
}

// unclaimed picks the managed objects that s has neither at their own address
// nor, as after an import or a move, at another.
func unclaimed(candidates []state.Put, s *state.State) []state.Put {
	var moved []state.Put
	inPlace := map[addr.Object]bool{}
	for _, p := range candidates {
		if p.Object == nil || p.Addr.Resource.Mode != addr.Managed {
			continue
		}
		if o := s.Objects[p.Addr]; o != nil && sameRealObject(p, o) {
			inPlace[p.Addr] = true
		} else {
			moved = append(moved, p)
		}
	}
	if len(moved) == 0 {
		return nil
	}
	// An id need not be unique, so each object in s stands for one at most.
	elsewhere := map[fingerprint]int{}
	for at, o := range s.Objects {
		if !inPlace[at] && at.Resource.Mode == addr.Managed {
			elsewhere[fingerprintOf(at, o)]++
		}
	}
	return slices.DeleteFunc(moved, func(p state.Put) bool {
		f := fingerprintOf(p.Addr, p.Object)
		if elsewhere[f] <= 0 {
			f = f.anonymous()
		}
		elsewhere[f]--
		return elsewhere[f] >= 0
	})
}

func sameRealObject(p state.Put, o *state.Object) bool {
	want, have := fingerprintOf(p.Addr, p.Object), fingerprintOf(p.Addr, o)
	return have == want || have == want.anonymous() || have.anonymous() == want ||
		o.Attributes != nil && bytes.Equal(o.Attributes, p.Object.Attributes)
}

// showableID is empty if the object has no id, or a sensitive one.
func showableID(o *state.Object) string {
	id := cty.GetAttrPath("id")
	if slices.ContainsFunc(o.Sensitive, id.HasPrefix) {
		return ""
	}
	return o.ID()
}

// stillOpen picks the creates in flight that are worth reporting again when
// next succeeds current: not those whose address has since been filled, by an
// import or by another program.
func (r Recovery) stillOpen(current, next *state.State) intents {
	open := intents{}
	for _, instance := range r.InFlight {
		at := instance.Current()
		if filled := next.Objects[at] != nil && (r.diverged || current.Objects[at] == nil); !filled {
			open[instance] = true
		}
	}
	return open
}
