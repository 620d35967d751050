package backend

import (
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"plumb/internal/state"
)

// unencrypted is the Sealer of a session that was given none.
type unencrypted struct{}

func (unencrypted) Seal(plain []byte) ([]byte, error)        { return plain, nil }
func (unencrypted) Unseal(data []byte) ([]byte, bool, error) { return data, false, nil }

func (s *Session) encode(next *state.State) ([]byte, error) {
	plain, err := state.Encode(next)
	if err != nil {
		return nil, err
	}
	return s.sealer.Seal(plain)
}

// encodePuts makes the payload of a record. It needs no lock.
func (s *Session) encodePuts(puts []state.Put) ([]byte, error) {
	if s.remote {
		puts = idsOnly(puts)
	}
	plain, err := state.EncodeEdits(puts)
	if err != nil {
		return nil, err
	}
	return s.sealer.Seal(plain)
}

// appendPuts appends a record of puts, unless there are none.
func (s *Session) appendPuts(dst []byte, kind recordKind, puts []state.Put) ([]byte, error) {
	if len(puts) == 0 {
		return dst, nil
	}
	payload, err := s.encodePuts(puts)
	return appendRecord(dst, kind, payload), err
}

// replaceJournal starts a journal on the stored state. The intents come after
// the edits, which must not close them.
func (s *Session) replaceJournal(edits []state.Put, open intents, waiting []state.Put) (size int64, err error) {
	var creates []state.Put
	for _, instance := range open.sorted() {
		creates = append(creates, state.Put{Addr: instance.Current()})
	}
	data := appendRecord([]byte(journalHeader), kindStored, snapshotOf(s.stored, s.data, 0).payload())
	data, errEdits := s.appendPuts(data, kindEdits, edits)
	data, errCreates := s.appendPuts(data, kindIntent, creates)
	data, errWaiting := s.appendPuts(data, kindUnclaimed, waiting)
	if err := errors.Join(errEdits, errCreates, errWaiting, s.fs.MkdirAll(filepath.Dir(s.journalPath))); err != nil {
		return 0, err
	}
	return int64(len(data)), replaceFile(s.fs, s.journalPath, data)
}

func (s *Session) removeJournal() error {
	if err := s.fs.Remove(s.journalPath); err != nil {
		return err
	}
	return s.fs.SyncDir(filepath.Dir(s.journalPath))
}

// write numbers next, which it keeps, and stores it unless the store has the
// same. If announce is not nil, it is given the bytes first.
func (s *Session) write(next *state.State, announce func(data []byte) error) error {
	next.Succeed(s.stored)
	switch {
	case next.Lineage == "":
		next.Lineage = uuid.NewString()
		next.Serial++
	case !state.Same(next, s.stored):
		next.Serial++
	case !s.unsynced:
		return nil
	}
	return s.put(next, announce)
}

func (s *Session) put(next *state.State, announce func(data []byte) error) error {
	start := time.Now()
	data, err := s.encode(next)
	if err == nil && announce != nil {
		err = announce(data)
	}
	if err != nil {
		return err
	}
	if err := s.reach(func() error { return s.store.Write(data) }); err != nil {
		s.unsynced = true
		return err
	}
	s.stored, s.data, s.unsynced, s.cost = next, data, false, time.Since(start)
	slog.Debug("stored the state", "serial", next.Serial, "bytes", len(data), "took", s.cost)
	return nil
}

// checkpoint stores the progress so far, since the next run may be a peer's.
func (s *Session) checkpoint(j *Journal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.journal != j {
		return
	}
	start := time.Now()
	next, edits := j.copyLive()
	var written snapshot
	err := s.write(next, func(data []byte) error {
		written = snapshotOf(next, data, edits)
		return j.note(kindStoring, written)
	})
	if err == nil && written != (snapshot{}) {
		err = j.note(kindStored, written)
	}
	j.checkpointed(edits, time.Since(start), err)
}

// rescue puts a state that the store refused into the working directory. An
// earlier file of the kind may be the only record of its objects, and is kept.
func (s *Session) rescue(next *state.State, cause error) error {
	unsaved := &UnsavedError{Destination: s.place.Destination, Cause: cause, remote: s.remote}
	data, err := s.encode(next)
	if err != nil {
		return unsaved
	}
	name := filepath.Join(s.rescueDir, "errored.tfstate")
	for n := 2; s.fs.Lookup(name) == nil; n++ {
		name = filepath.Join(s.rescueDir, fmt.Sprintf("errored.%d.tfstate", n))
	}
	if !isMissing(s.fs, name) || replaceFile(s.fs, name, data) != nil {
		unsaved.State = data
	} else {
		unsaved.Copy = name
	}
	return unsaved
}
