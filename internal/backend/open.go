package backend

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"plumb/internal/state"
)

// Open locks the store if asked to, and reads the state and any leftover
// journal. Diagnostics words its errors, and those of the session's methods.
func Open(ctx context.Context, store Store, opts Options) (*Session, error) {
	return open(ctx, disk{}, store, opts)
}

// List is Open, State and Close for a command that needs only addresses or outputs. It takes no lock.
func List(ctx context.Context, store Store, opts Options) (_ state.Listing, err error) {
	s, err := newSession(disk{}, store, opts)
	if err != nil {
		return state.Listing{}, err
	}
	defer func() { err = cmp.Or(err, s.close()) }()
	plain, err := s.fetch(ctx)
	if err != nil {
		return state.Listing{}, err
	}
	if isMissing(s.fs, s.journalPath) {
		if listing, ok := state.List(plain); ok {
			return listing, nil
		}
	}
	if err := s.decode(plain); err != nil {
		return state.Listing{}, err
	}
	return s.current.Listing(), nil
}

func newSession(fs filesystem, store Store, opts Options) (*Session, error) {
	s := &Session{store: store, place: store.Place(), fs: fs, sealer: opts.Sealer, rescueDir: opts.RescueDir, pause: localPause}
	s.journalPath, s.remote = s.place.Journal, s.place.Remote()
	if s.remote {
		if err := s.prepareUploads(opts); err != nil {
			return nil, err
		}
	}
	if s.sealer == nil {
		s.sealer = unencrypted{}
	} else {
		sealBackups(store, s.sealer)
	}
	return s, nil
}

func open(ctx context.Context, fs filesystem, store Store, opts Options) (*Session, error) {
	s, err := newSession(fs, store, opts)
	if err != nil {
		return nil, err
	}
	if opts.Lock {
		if err := acquire(ctx, store, opts); err != nil {
			return nil, lockFailure(err)
		}
	}
	plain, err := s.fetch(ctx)
	if err == nil {
		err = s.decode(plain)
	}
	if err != nil {
		tolerate("release the state", store.Close())
		return nil, err
	}
	// Without the lock, the journal may be that of an apply that is running.
	if opts.Lock && s.recovery.IsEmpty() {
		tolerate("remove a spent journal", s.removeJournal())
	}
	return s, nil
}

// fetch reads and decrypts the state.
func (s *Session) fetch(ctx context.Context) (_ []byte, err error) {
	if s.data, err = s.store.Read(ctx); err != nil {
		return nil, explain("Cannot read the state", err)
	}
	plain, stale := s.data, false
	if len(plain) > 0 {
		if plain, stale, err = s.sealer.Unseal(plain); err != nil {
			return nil, failure("Cannot decrypt the state", "%s: %s. Nothing has been changed.", s.place.Source, err)
		}
	}
	s.unsynced = stale || s.place.Source != s.place.Destination
	return plain, nil
}

func (s *Session) decode(plain []byte) (err error) {
	// Until a write has been timed, decoding is the guess at what one costs.
	start := time.Now()
	s.stored, err = state.Decode(plain)
	if cause, ok := errors.AsType[*state.Error](err); ok {
		return &UnreadableError{Name: s.place.Source, Cause: cause}
	}
	s.cost, s.current = time.Since(start), s.stored
	err = s.readJournal()
	s.recovery.Journal = s.journalPath
	return err
}

func (s *Session) readJournal() error {
	data, err := readIfExists(s.fs, s.journalPath)
	if err != nil {
		return failure("Cannot read the journal", "%s.", err)
	}
	if len(data) == 0 {
		return nil
	}
	h, err := readHistory(data, s.sealer)
	if err != nil {
		return failure("Cannot read the journal", "%s may hold objects that the state does not, but %s. "+
			"Use the version of Plumb and the encryption settings that wrote it, or look through it and then move it away.", s.journalPath, err)
	}
	if s.remote {
		s.recovery = h.missedUploads(s.stored, s.data)
	} else {
		s.current, s.recovery = h.recover(s.stored, s.data)
	}
	s.source = fmt.Sprintf("%x %x", sha256.Sum256(s.data), sha256.Sum256(data))
	return nil
}
