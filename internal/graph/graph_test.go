package graph_test

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"

	"plumb/internal/graph"
)

func build(n int, edges ...[2]graph.Node) *graph.Graph {
	g := graph.New(n)
	for _, e := range edges {
		g.Edge(e[0], e[1])
	}
	return g
}

func TestSortGivesOnlyTheLoop(t *testing.T) {
	// 0 leads into the loop of 2, 3 and 4, and 1 hangs off it.
	_, loop := build(5, [2]graph.Node{0, 2}, [2]graph.Node{2, 3}, [2]graph.Node{3, 4}, [2]graph.Node{4, 2}, [2]graph.Node{4, 1}).Sort()
	if !slices.Equal(slices.Sorted(slices.Values(loop)), []graph.Node{2, 3, 4}) {
		t.Errorf("loop = %v", loop)
	}
}

func TestPreferDropsOnlyWhatClosesALoop(t *testing.T) {
	g := build(4, [2]graph.Node{0, 1})
	g.Prefer([][2]graph.Node{{1, 2}, {2, 0}, {2, 3}})
	if sorted, _ := g.Sort(); !slices.Equal(sorted, []graph.Node{0, 1, 2, 3}) || g.Path(0, 3) == nil {
		t.Errorf("order = %v", sorted)
	}
}

func TestFailureSkipsOnlyWhatWaits(t *testing.T) {
	var mu sync.Mutex
	var visited []graph.Node
	panics := 0
	ok := graph.Walker{
		Limit:    2,
		Panicked: func(any, []byte) { panics++ },
		Visit: func(n graph.Node, job *graph.Job) {
			mu.Lock()
			defer mu.Unlock()
			switch visited = append(visited, n); n {
			case 0:
				job.Each(3, func(i int) {
					if i == 1 {
						job.Fail()
					}
				}, func() { t.Error("then ran after a failure") })
			case 4:
				panic("boom")
			}
		},
	}.Walk(t.Context(), build(6, [2]graph.Node{0, 1}, [2]graph.Node{2, 3}, [2]graph.Node{4, 5}))
	if slices.Sort(visited); ok || panics != 1 || !slices.Equal(visited, []graph.Node{0, 2, 3, 4}) {
		t.Errorf("ok = %v, panics = %d, visited = %v", ok, panics, visited)
	}
}

// The limited tasks all block until a free task has run, so this ends only if
// the limit is reached and leaves workers for other tasks.
func TestLimitLeavesWorkersFree(t *testing.T) {
	const limit = 5
	var running, most, done atomic.Int32
	full, open := make(chan struct{}), make(chan struct{})
	graph.Walker{Limit: limit, Visit: func(n graph.Node, job *graph.Job) {
		if n == 1 {
			resume := job.Suspend()
			go func() {
				<-full
				resume(func() { close(open) })
			}()
			return
		}
		job.Limited(100, func(int) {
			if now := running.Add(1); now >= limit && most.Swap(now) == 0 {
				close(full)
			} else if now > limit {
				t.Errorf("%d tasks at once", now)
			}
			<-open
			running.Add(-1)
			done.Add(1)
		}, nil)
	}}.Walk(t.Context(), graph.New(2))
	if done.Load() != 100 {
		t.Errorf("%d tasks ran", done.Load())
	}
}

func TestSlowKindHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		graph.Walker{Limit: 10, Visit: func(n graph.Node, job *graph.Job) {
			job.SetKind([]string{"one", "another"}[n])
			service := rate.NewLimiter(1, 1)
			job.Limited(100, func(int) { time.Sleep(service.Reserve().Delay() + time.Millisecond) }, nil)
		}}.Walk(t.Context(), graph.New(2))
		if took := time.Since(start); took > 105*time.Second {
			t.Errorf("two services of one call a second took %s for 100 calls each", took)
		}
	})
}

func TestStopStartsNothingButResumes(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	started, resumed := 0, false
	ok := graph.Walker{Limit: 1, Visit: func(_ graph.Node, job *graph.Job) {
		job.Limited(10, func(int) {
			started++
			stop()
			job.Suspend()(func() { resumed = true })
		}, nil)
	}}.Walk(ctx, graph.New(1))
	if ok || started != 1 || !resumed {
		t.Errorf("ok = %v, started = %d, resumed = %v", ok, started, resumed)
	}
}
