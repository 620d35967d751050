package suite

import (
	"maps"
	"slices"
	"strconv"
	"sync"

	"plumb/internal/addr"
	"plumb/internal/state"
	"plumb/internal/suite/mock"
)

// store is one state of a file, and the journal of its applies.
type store struct {
	// last is the last run that uses the store, applied the latest that has applied,
	// and unmocked the latest that has done so without a mock provider.
	last, applied, unmocked *run

	mu       sync.Mutex
	state    *state.State
	creating map[addr.Instance]bool
	// originals has the real objects that doubles have updated, by the private data of the results.
	originals map[string]*state.Object
}

func newStore() *store {
	return &store{state: state.New(), creating: map[addr.Instance]bool{}, originals: map[string]*state.Object{}}
}

func (s *store) set(next *state.State) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state = next
}

func (s *store) Intend(at addr.Instance) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.creating[at] = true
	return nil
}

func (s *store) Record(puts []state.Put, done func(error)) {
	s.mu.Lock()
	s.state.Edit(puts...)
	for _, put := range puts {
		if put.Addr.Deposed == "" {
			delete(s.creating, put.Addr.Instance)
		}
	}
	s.mu.Unlock()
	done(nil)
}

func (s *store) object(at addr.Object) *state.Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state.Objects[at]
}

// keep saves a real object as its provider left it, and gives the key to it.
func (s *store) keep(o *state.Object) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.originals[string(o.Private)] != nil {
		return o.Private
	}
	key := "updated by a test " + strconv.Itoa(len(s.originals))
	s.originals[key] = o
	return []byte(key)
}

// destroyer is the run with whose configuration and variables the state is destroyed.
func (s *store) destroyer() *run {
	for at, o := range s.state.Objects {
		if s.unmocked != nil && at.Resource.Mode == addr.Managed && !mock.Made(o) && s.applied.doubles.mocks[o.Provider] != nil {
			return s.unmocked
		}
	}
	return s.applied
}

func (s *store) leftovers() []Leftover {
	s.mu.Lock()
	defer s.mu.Unlock()
	var left []Leftover
	for _, at := range s.state.Addresses() {
		if o := s.state.Objects[at]; at.Resource.Mode == addr.Managed && len(o.Sensitive) == 0 {
			left = append(left, Leftover{Addr: at, ID: o.ID()})
		} else if at.Resource.Mode == addr.Managed {
			left = append(left, Leftover{Addr: at})
		}
	}
	for _, at := range slices.SortedFunc(maps.Keys(s.creating), addr.Instance.Compare) {
		left = append(left, Leftover{Addr: at.Current(), Unsure: true})
	}
	return left
}
