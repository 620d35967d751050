package res

import (
	"errors"
	"fmt"
	"time"
)

// Propagation is how long AWS may take to show a change to all of its callers.
const Propagation = 2 * time.Minute

// Lag is how long to doubt a reply that may be stale, but may well be right.
const Lag = 2 * time.Second

const firstPause, longestPause = 50 * time.Millisecond, 10 * time.Second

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

// WaitGone waits until read returns ErrGone.
func (o *Object) WaitGone(read func() error) error {
	return o.Wait("the object to go", func() (bool, error) {
		err := read()
		return IsGone(err), SkipGone(err)
	})
}
