package backend

import (
	"context"
	"errors"
	"sync"
	"time"

	"plumb/internal/state"
)

// Session is one command's use of a Store. Abort may be called at any time from
// any goroutine.
type Session struct {
	store       Store
	place       Place
	fs          filesystem
	sealer      Sealer
	rescueDir   string
	remote      bool
	journalPath string // empty if the session keeps none
	pause       func(took time.Duration) time.Duration

	mu       sync.Mutex
	stored   *state.State // what the store holds
	data     []byte       // and its bytes
	current  *state.State // stored, with a leftover journal folded in
	unsynced bool         // the destination may hold something other than stored
	cost     time.Duration
	recovery Recovery
	source   string   // a digest of the state and the journal that recovery came from
	journal  *Journal // during an apply
	closed   bool
}

// State returns a copy of the current state. Its lineage is empty if there is none yet.
func (s *Session) State() *state.State {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current.Clone()
}

// Recovery tells what earlier runs left behind.
func (s *Session) Recovery() Recovery {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.recovery
}

// Recovered names the current state if it has changes that only the journal
// holds, and is empty otherwise. No file has that state's serial yet, so the
// next write may give the same serial to another.
func (s *Session) Recovered() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.recovery.Folded == 0 {
		return ""
	}
	return s.source
}

// CheckSaved is Check for a plan of an earlier run, with what Recovered gave then.
func (s *Session) CheckSaved(prior *state.State, recovered string) error {
	if recovered != "" && recovered != s.Recovered() {
		return failure("Saved plan is stale", "The plan was made from the journal of an unfinished apply, and the state has changed since. Make a new plan.")
	}
	return s.Check(prior)
}

// Check says why a plan with that prior state must be neither shown nor applied:
// it is stale, or the journal has unclaimed objects that the plan does not import.
func (s *Session) Check(prior *state.State) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.check(prior)
}

func (s *Session) check(prior *state.State) error {
	if prior.Lineage != s.current.Lineage && prior.Lineage != "" {
		return failure("Saved plan is for another state", "The plan was not made from the state that %s holds now. "+
			"Check the directory and the workspace, or make a new plan.", s.place.Source)
	}
	if prior.Serial != s.current.Serial || prior.Lineage != s.current.Lineage {
		return failure("Saved plan is stale", "The state has changed since the plan was made: its serial was %d and is %d. "+
			"Make a new plan.", prior.Serial, s.current.Serial)
	}
	if missing := unclaimed(s.recovery.Unclaimed, prior); len(missing) > 0 {
		return unclaimedFailure(s.journalPath, s.remote, missing, prior)
	}
	return nil
}

// Begin starts an apply from a plan's prior state, which must pass Check.
// Commit or Abort ends it.
func (s *Session) Begin(prior *state.State) (*Journal, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, errSealed
	}
	if err := s.check(prior); err != nil {
		return nil, err
	}
	// Much time may have passed, waiting for approval.
	err := s.store.Held(context.Background())
	if err == nil {
		// The new journal replaces the old, so what that held is stored first.
		err = s.write(s.current.Clone(), nil)
	}
	if err == nil {
		s.journal, err = s.startJournal(prior)
	}
	if err != nil {
		return nil, failure("Cannot write the state", "%s. Nothing has been changed. Correct this, then apply again.", err)
	}
	return s.journal, nil
}

func (s *Session) startJournal(prior *state.State) (*Journal, error) {
	j := &Journal{
		checkpoint: s.checkpoint, wake: make(chan struct{}, 1), finished: make(chan struct{}),
		live: s.stored.Clone(), open: s.recovery.stillOpen(s.current, prior), notYet: time.Now().Add(s.pause(s.cost)),
		encode: s.encodePuts, pause: s.pause,
	}
	j.resumed.L = &j.mu
	refreshed := difference(s.stored, prior)
	j.live.Edit(refreshed...)
	if s.remote {
		refreshed = nil // the next plan finds these again
	}
	j.edits = min(1, len(refreshed))
	var err error
	if j.size, err = s.replaceJournal(refreshed, j.open, nil); err != nil {
		return nil, err
	}
	if j.file, err = s.fs.Open(s.journalPath, 0); err != nil {
		return nil, err
	}
	go j.write()
	if s.remote {
		go s.watchLock(j)
	}
	return j, nil
}

// Commit stores the outcome of an apply, or without Begin that of a command
// which edits the state. If it cannot, the error is an *UnsavedError.
func (s *Session) Commit(final *state.State) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errSealed
	}
	return s.commit(s.endApply(), final)
}

func (s *Session) endApply() *Journal {
	j := s.journal
	if s.journal = nil; j != nil {
		j.seal()
	}
	return j
}

func (s *Session) commit(j *Journal, final *state.State) error {
	open, waiting := s.recovery.stillOpen(s.current, final), unclaimed(s.recovery.Unclaimed, final)
	if j != nil {
		open, waiting = j.open, nil // the apply began with all of them imported
	}
	// An object that is only a copy of a stored one is written as that was read.
	next := final.Clone()
	for at, o := range final.Objects {
		if old := s.stored.Objects[at]; o != old && o.Same(old) {
			next.Objects[at] = old
		}
	}
	if err := s.write(next, nil); err != nil {
		return s.rescue(next, err)
	}
	s.settle(open, waiting)
	return nil
}

// settle leaves in the journal only what the stored state does not say.
func (s *Session) settle(open intents, waiting []state.Put) {
	s.current = s.stored
	s.recovery = Recovery{Journal: s.journalPath, InFlight: open.sorted(), Unclaimed: waiting}
	// Should this fail, the old journal says all that the new one would.
	if s.recovery.IsEmpty() {
		tolerate("remove the journal", s.removeJournal())
	} else {
		_, err := s.replaceJournal(nil, open, waiting)
		tolerate("shorten the journal", err)
	}
}

// Abort stores what the apply has recorded so far, and closes the session. It is
// for the second signal: creates still in flight stay in the journal.
func (s *Session) Abort() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	if j := s.endApply(); j != nil {
		err = s.commit(j, j.live)
	}
	return errors.Join(err, s.close())
}

// Close releases the lock. An apply that was not committed stays in the journal.
func (s *Session) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endApply()
	return s.close()
}

func (s *Session) close() error {
	if s.closed {
		return nil
	}
	s.closed = true
	if err := s.store.Close(); err != nil {
		return explain("Cannot release the state", err)
	}
	return nil
}
