package live

import (
	"cmp"
	"container/list"
	"slices"
	"time"

	"plumb/internal/addr"
	"plumb/internal/engine"
	"plumb/internal/plan"
)

const (
	mostRunning = 6
	mostSlowest = 3
	// An operation that takes less than slow is not worth naming afterwards.
	slow = 2 * time.Second
)

// board is how far one plan or apply has got. No event or snapshot costs more
// because there are many operations.
type board struct {
	title string
	since time.Time
	// waiting counts what is known to be coming, and has not started.
	waiting      map[engine.Op]int
	foreseen     bool
	done, failed int
	running      list.List // of operation, the oldest first
	places       map[task]*list.Element
	slowest      []engine.Event // of those that have ended
}

type task struct {
	op      engine.Op
	addr    addr.Object
	trigger *plan.Trigger
}

type operation struct {
	start engine.Event
	since time.Time
}

func newBoard(title string, expected map[engine.Op]int) *board {
	b := &board{title: title, since: time.Now(), waiting: expected, places: map[task]*list.Element{}}
	for _, count := range expected {
		b.foreseen = b.foreseen || count > 0
	}
	return b
}

func (b *board) note(e engine.Event, now time.Time) {
	if e.Op == engine.OpProvision { // part of a create or a delete
		return
	}
	key := task{e.Op, e.Addr, e.Trigger}
	switch place := b.places[key]; {
	case e.Stage == engine.Started && place == nil:
		b.waiting[e.Op] = max(b.waiting[e.Op]-1, 0)
		b.places[key] = b.running.PushBack(operation{e, now})
	case e.Stage >= engine.Finished && place != nil:
		b.running.Remove(place)
		delete(b.places, key)
		b.ended(e)
	}
}

func (b *board) ended(e engine.Event) {
	if e.Stage == engine.Failed {
		b.failed++
	} else {
		b.done++
	}
	if e.Elapsed >= slow {
		b.slowest = append(b.slowest, e)
		slices.SortStableFunc(b.slowest, func(x, y engine.Event) int { return cmp.Compare(y.Elapsed, x.Elapsed) })
		b.slowest = b.slowest[:min(len(b.slowest), mostSlowest)]
	}
}

// oldest has the first events of some running operations, with their time so far.
func (b *board) oldest(most int, now time.Time) []engine.Event {
	var events []engine.Event
	for place := b.running.Front(); place != nil && len(events) < most; place = place.Next() {
		op := place.Value.(operation)
		op.start.Elapsed = now.Sub(op.since)
		events = append(events, op.start)
	}
	return events
}

func (b *board) unfinished(now time.Time) []engine.Event { return b.oldest(b.running.Len(), now) }

// snapshot is what one frame shows.
type snapshot struct {
	title                          string
	elapsed                        time.Duration
	foreseen                       bool
	done, failed, running, waiting int
	oldest                         []engine.Event
}

func (b *board) snapshot(now time.Time) snapshot {
	s := snapshot{
		title: b.title, elapsed: now.Sub(b.since), foreseen: b.foreseen,
		done: b.done, failed: b.failed, running: b.running.Len(), oldest: b.oldest(mostRunning, now),
	}
	for _, count := range b.waiting {
		s.waiting += count
	}
	return s
}
