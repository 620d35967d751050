package backend

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"plumb/internal/addr"
	"plumb/internal/state"
	"plumb/internal/value"
)

// What a session does differently when its store is remote.

const (
	// An upload follows the last after this many times what that took, and after
	// shortestUploadPause at least.
	uploadPauseFactor   = 4
	shortestUploadPause = time.Second
	intervalVariable    = "TF_STATE_PERSIST_INTERVAL"

	// lockCheckPause is how often an apply asks whether it still has its lock.
	lockCheckPause = 2 * time.Second
	// patience is how long an apply goes on starting work while the store owes an answer.
	patience = 2 * time.Second

	journalsDir = "plumb-journals"
)

func (s *Session) prepareUploads(opts Options) error {
	if opts.DataDir != "" {
		sum := sha256.Sum256([]byte(s.place.Identity))
		s.journalPath = filepath.Join(opts.DataDir, journalsDir, fmt.Sprintf("%x%s", sum[:8], journalSuffix))
	}
	s.pause = func(took time.Duration) time.Duration { return max(shortestUploadPause, uploadPauseFactor*took) }
	if text := os.Getenv(intervalVariable); text != "" {
		seconds, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return failure("Invalid interval between uploads", "%s is %q. Set it to a whole number of seconds, or unset it.", intervalVariable, text)
		}
		s.pause = func(time.Duration) time.Duration { return time.Duration(seconds) * time.Second }
	}
	return nil
}

// reach calls the store. A client retries for long before it gives a backend up,
// and all that an apply did meanwhile could be lost, so the apply is made to wait.
func (s *Session) reach(call func() error) error {
	j := s.journal
	if j == nil || !s.remote {
		return call()
	}
	answered := false
	timer := time.AfterFunc(patience, func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		if !answered {
			j.overdue = true
		}
	})
	err := call()
	timer.Stop()
	j.mu.Lock()
	defer j.mu.Unlock()
	j.storeFailed(err)
	answered, j.overdue = true, false
	j.resumed.Broadcast()
	return err
}

func (j *Journal) awaitStore() {
	for j.overdue {
		j.resumed.Wait()
	}
}

// watchLock stops the apply if the lock is lost between uploads, as during a long
// create. A store that is out of reach just then may be back when it is needed.
func (s *Session) watchLock(j *Journal) {
	for lost := false; !lost; {
		select {
		case <-j.finished:
			return
		case <-time.After(lockCheckPause):
		}
		if !s.mu.TryLock() { // an upload checks for itself
			continue
		}
		lost = s.journal != j || s.reach(s.checkLock) != nil
		s.mu.Unlock()
	}
}

func (s *Session) checkLock() error {
	err := s.store.Held(context.Background())
	if errors.Is(err, ErrLockLost) {
		return err
	}
	tolerate("check the lock", err)
	return nil
}

// idsOnly keeps of each object what is needed to import it, so that no copy of a
// remote state reaches the local disk.
func idsOnly(puts []state.Put) []state.Put {
	puts = slices.Clone(puts)
	for i, p := range puts {
		if p.Object == nil {
			continue
		}
		o := &state.Object{Provider: p.Object.Provider, Tainted: p.Object.Tainted, Attributes: []byte("{}")}
		if id := showableID(p.Object); id != "" && p.Addr.Resource.Mode == addr.Managed {
			o.Attributes, o.Identity = append(value.AppendString([]byte(`{"id":`), id), '}'), p.Object.Identity
		}
		puts[i].Object = o
	}
	return puts
}

// missedUploads is recover for a journal of ids, from which no state can be made.
// It names the objects that stored, which was read from data, lacks.
func (h *history) missedUploads(stored *state.State, data []byte) Recovery {
	edits, known := h.unstored(stored, data)
	candidates, open := slices.Clone(h.unclaimed), maps.Clone(h.open)
	for _, p := range outcome(edits) {
		switch {
		case p.Object.ID() != "":
			candidates = append(candidates, p)
		case h.begun[p.Addr.Instance] && (known || stored.Objects[p.Addr] == nil):
			open[p.Addr.Instance] = true // without an id it can only be named
		}
	}
	return Recovery{InFlight: open.sorted(), Unclaimed: unclaimed(candidates, stored), diverged: !known}
}
