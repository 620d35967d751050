// Package chunk formats many items on all cores, and writes them in order.
package chunk

import (
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// size is how many items one goroutine formats between writes.
const size = 256

// Write calls format for 0 to count-1, concurrently, and writes what it appends
// in that order. Only one chunk for each core is in memory at a time.
func Write(w io.Writer, count int, format func(buf []byte, i int) ([]byte, error)) error {
	bufs := make([][]byte, runtime.GOMAXPROCS(0))
	for next := 0; next < count; {
		var group errgroup.Group
		used := 0
		for ; used < len(bufs) && next < count; used, next = used+1, next+size {
			slot, from, to := &bufs[used], next, min(next+size, count)
			group.Go(func() (err error) {
				buf := (*slot)[:0]
				for i := from; i < to && err == nil; i++ {
					buf, err = format(buf, i)
				}
				*slot = buf
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		for _, buf := range bufs[:used] {
			if _, err := w.Write(buf); err != nil {
				return err
			}
		}
	}
	return nil
}
