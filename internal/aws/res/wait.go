package res

import (
	"context"
	"errors"
	"fmt"
	"time"

	"plumb/internal/aws/conn"
)

// Propagation is how long AWS may take to show a change to all of its callers.
const Propagation = 2 * time.Minute

// Lag is how long to doubt a reply that may be stale, but may well be right.
const Lag = 2 * time.Second

const (
	firstPause, longestPause = 50 * time.Millisecond, 10 * time.Second
	// createAttempts bounds the creates whose outcome stays unsure.
	createAttempts = 12
)

// The reasons for which a wait gives up.
var (
	ErrTimeout     = errors.New("timed out")
	ErrInterrupted = errors.New("interrupted")
)

// Wait polls, at once and then ever more slowly, until done says so or fails, the
// operation's timeout passes, or the user interrupts. what reads on from "waiting for".
func (o *Object) Wait(what string, done func() (bool, error)) error {
	return o.WaitUpTo(time.Until(o.deadline), what, done)
}

// WaitUpTo is Wait with a limit of its own.
func (o *Object) WaitUpTo(limit time.Duration, what string, done func() (bool, error)) error {
	deadline := time.Now().Add(limit)
	for pause := firstPause; ; pause = min(pause*3/2, longestPause) {
		if ok, err := done(); ok || err != nil {
			return err
		}
		left := time.Until(deadline)
		if left <= 0 {
			return fmt.Errorf("%w after %s, waiting for %s", ErrTimeout, limit.Round(time.Second), what)
		}
		select {
		case <-time.After(min(pause, left)):
		case <-o.server.stopped.Done():
			return fmt.Errorf("%w while waiting for %s", ErrInterrupted, what)
		}
	}
}

// Sleep lets a time pass, unless the user interrupts.
func (o *Object) Sleep(d time.Duration, what string) error {
	if err := o.WaitUpTo(d, what, func() (bool, error) { return false, nil }); !errors.Is(err, ErrTimeout) {
		return err
	}
	return nil
}

// Retry repeats a call for as long as it fails in a way that passes, up to limit, and returns its last error.
// A limit of 0 is the operation's timeout.
func (o *Object) Retry(limit time.Duration, passes func(error) bool, call func() error) (err error) {
	if limit == 0 {
		limit = time.Until(o.deadline)
	}
	_ = o.WaitUpTo(limit, "", func() (bool, error) { // the call's own error says more
		err = call()
		return err == nil || !passes(err), nil
	})
	return err
}

// Codes is a test for Retry: the error has one of these API codes.
func Codes(codes ...string) func(error) bool {
	return func(err error) bool { return conn.Is(err, codes...) }
}

// IsGone reports whether err is ErrGone.
func IsGone(err error) bool { return errors.Is(err, ErrGone) }

// GoneIf turns an error with one of these API codes into ErrGone.
func GoneIf(err error, codes ...string) error {
	if conn.Is(err, codes...) {
		return ErrGone
	}
	return err
}

// WaitGone waits until read returns ErrGone.
func (o *Object) WaitGone(read func() error) error {
	return o.Wait("the object to go", func() (bool, error) {
		err := read()
		if IsGone(err) {
			return true, nil
		}
		return false, err
	})
}

// CreateOnce makes an object whose call has no idempotency token, and sets its id. find gives the
// id of the object with the planned name, or ErrGone. One that it finds beforehand is somebody
// else's, and an error; one that it finds after a reply was lost is ours. create must pass on its ctx.
func (o *Object) CreateOnce(find func() (string, error), create func(ctx context.Context) (string, error)) error {
	if o.inherits { // so finding it would not show that a lost call took effect; the call overwrites, and can be repeated
		id, err := create(o.Ctx)
		if err == nil {
			o.SetID(id)
		}
		return err
	}
	var id string
	// An object that was just deleted may linger.
	err := o.WaitUpTo(Lag, "", func() (_ bool, err error) {
		id, err = find()
		return false, err
	})
	if errors.Is(err, ErrTimeout) {
		return fmt.Errorf("%s already exists, and Plumb does not take over what it did not make. Import it, or choose another name", id)
	}
	if !IsGone(err) {
		return err
	}
	if id, err = o.CreateOrFind(find, create); err == nil {
		o.SetID(id)
	}
	return err
}

// CreateOrFind calls create, and after each reply that is lost looks for what it may have made.
func (o *Object) CreateOrFind(find func() (string, error), create func(ctx context.Context) (string, error)) (id string, err error) {
	var unsure error
	for range createAttempts {
		if id, err = create(conn.NoBlindRetry(o.Ctx)); err == nil {
			return id, nil
		}
		if conn.Unsure(err) {
			unsure = err
		}
		if unsure == nil {
			return "", err
		}
		found := o.Retry(Lag, IsGone, func() (err error) {
			id, err = find()
			return err
		})
		switch {
		case found == nil:
			return id, nil
		case !IsGone(found) || !conn.Unsure(err):
			return "", errors.Join(unsure, err, skipGone(found))
		}
	}
	return "", err
}

func skipGone(err error) error {
	if IsGone(err) {
		return nil
	}
	return err
}
