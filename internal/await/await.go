// Package await lets an interrupt through a call that takes no context.
package await

import "context"

// Call gives up on call when ctx ends, and leaves it running.
func Call[T any](ctx context.Context, call func() (T, error)) (none T, _ error) {
	var got T
	done := make(chan error, 1)
	go func() {
		var err error
		got, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return got, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}
