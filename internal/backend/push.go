package backend

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"plumb/internal/state"
)

// Push stores a state that the user gives. Unless forced, it must descend from
// the stored one. Objects that only a leftover journal holds stay in that.
func (s *Session) Push(given *state.State, force bool) error {
	s.mu.Lock()
	stored, unsynced := s.stored, s.unsynced
	s.mu.Unlock()
	same := state.Same(given, stored)
	switch {
	case force || stored.Empty():
	case given.Lineage != stored.Lineage:
		return failure("State has another lineage", "The given state, of lineage %q, is no version of the one in %s, of lineage %q. "+
			"Check the file and the workspace. -force overwrites the stored state all the same.", given.Lineage, s.place.Source, stored.Lineage)
	case given.Serial < stored.Serial:
		return failure("State is out of date", "The given state has the serial %d, and the one in %s already has %d. "+
			"Pull the state and edit that. -force overwrites the newer state all the same.", given.Serial, s.place.Source, stored.Serial)
	case given.Serial == stored.Serial && !same:
		return failure("State has the same serial", "The given state differs from the one in %s, but both have the serial %d. "+
			"If it is an edited copy of that, raise its serial by one, or use -force.", s.place.Source, stored.Serial)
	}
	if same && !unsynced && given.Lineage != "" && given.Lineage == stored.Lineage && given.Serial == stored.Serial {
		return nil
	}
	next := given.Clone()
	if !same {
		next.Serial++ // as in Terraform
	}
	return s.Adopt(next)
}

// Adopt stores a state from elsewhere, as for state push or a migration; the
// caller decides whether it may. The state keeps its lineage, or gets one, and has
// a serial that no plan for the stored state can have.
func (s *Session) Adopt(given *state.State) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errSealed
	}
	next := given.Clone()
	switch next.Lineage {
	case "":
		next.Lineage, next.Serial = uuid.NewString(), 1
	case s.stored.Lineage:
		next.Serial = max(next.Serial, s.stored.Serial+1)
	}
	s.recovery.Unclaimed = slices.Concat(s.recovery.Unclaimed, difference(s.stored, s.current))
	open, waiting := s.recovery.stillOpen(s.current, next), unclaimed(s.recovery.Unclaimed, next)
	if err := s.put(next, nil); err != nil {
		return failure("Cannot write the state", "%s.", err)
	}
	s.settle(open, waiting)
	return nil
}

// Flush stores what only a leftover journal holds. It reads that back, so that
// BackedUp keeps it when the next write comes.
func (s *Session) Flush() error {
	if s.Recovery().Folded == 0 {
		return nil
	}
	if err := s.Commit(s.State()); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.store.Read(context.Background())
	return err
}
