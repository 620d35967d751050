package suite

import (
	"context"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/config"
	"plumb/internal/diag"
	"plumb/internal/engine"
	"plumb/internal/plan"
)

// file is one test file while it runs.
type file struct {
	*Runner
	*config.TestFile
	runs  []*run
	named map[string]*run
	// values has the first value of each of the file's variables, which may call uuid().
	values sync.Map // string -> cty.Value
	// callers keep the providers whose functions the file calls, for each module that it runs.
	callers sync.Map // *config.Tree -> *engine.Engine
}

func newFile(r *Runner, tests *config.TestFile) *file {
	f, stores := &file{Runner: r, TestFile: tests, named: map[string]*run{}}, map[string]*store{}
	for i, block := range tests.Runs {
		if stores[block.StateKey] == nil {
			stores[block.StateKey] = newStore()
		}
		next := &run{RunResult: RunResult{Run: block}, file: f, index: i, store: stores[block.StateKey], done: make(chan struct{})}
		f.runs, f.named[block.Name], next.store.last = append(f.runs, next), next, next
	}
	return f
}

// start starts each run once those that it follows have ended: the run before it
// in the same state, and for all but a parallel run every one before it. A run
// that reads another's outputs waits for it there.
func (f *file) start(ctx context.Context) {
	slots, latest := make(chan struct{}, f.Engine.Parallelism), map[*store]*run{}
	var barrier *run
	var since []*run
	for _, r := range f.runs {
		follows := []*run{barrier, latest[r.store]}
		if latest[r.store], since = r, append(since, r); !r.Parallel {
			follows, barrier, since = append(follows, since[:len(since)-1]...), r, nil
		}
		go func() {
			defer close(r.done)
			for _, earlier := range follows {
				r.await(earlier)
			}
			r.perform(ctx, slots)
		}()
	}
}

// await waits for an earlier run, which may be nil. Its error skips this one.
func (r *run) await(earlier *run) {
	if earlier != nil {
		<-earlier.done
		r.blocked = r.blocked || earlier.Status == Error || earlier.Status == Skip
	}
}

func (r *run) perform(ctx context.Context, slots chan struct{}) {
	// A crash here must not keep the other runs' objects from being destroyed.
	defer func() {
		if fault := recover(); fault != nil {
			r.Status, r.Diags = Error, crash(fault)
		}
	}()
	if r.Status = Skip; r.blocked || ctx.Err() != nil {
		return
	}
	r.Started = time.Now()
	diags := r.prepare()
	if r.blocked {
		return
	}
	if r.Status = Pass; r.note(diags) {
		slots <- struct{}{}
		defer func() { <-slots }()
		r.execute(ctx)
	}
	r.Diags, r.Elapsed = diag.Sort(r.Diags), time.Since(r.Started)
}

func crash(fault any) hcl.Diagnostics {
	return diag.Error(nil, "Internal error", "This is a fault in Plumb (%T).\n\n%s", fault, debug.Stack())
}

// tearDown destroys the states, the one that was applied last first.
func (f *file) tearDown(ctx context.Context) []Cleanup {
	var failed []Cleanup
	for _, r := range slices.Backward(f.runs) {
		if r.store.applied != r || len(r.store.leftovers()) == 0 {
			continue
		}
		f.Reporter.TearingDown(f.TestFile, r.Run)
		diags := r.store.destroyer().destroy(ctx)
		if left := r.store.leftovers(); len(left) > 0 || diags.HasErrors() {
			diags = slices.DeleteFunc(diags, func(d *hcl.Diagnostic) bool { return d.Severity != hcl.DiagError })
			failed = append(failed, Cleanup{File: f.Path, Run: r.Name, Diags: diags, Left: left})
			f.Reporter.CleanupFailed(failed[len(failed)-1])
		}
	}
	for _, e := range f.callers.Range {
		e.(*engine.Engine).Close()
	}
	return failed
}

func (r *run) destroy(ctx context.Context) (diags hcl.Diagnostics) {
	// What a crash leaves must be listed, since the state goes with the process.
	defer func() {
		if fault := recover(); fault != nil {
			diags = crash(fault)
		}
	}()
	r.doubles.destroying = true
	e := r.newEngine()
	defer e.Close()
	planned, diags := e.Plan(ctx, r.doubles.visible(), engine.PlanOptions{Mode: plan.Destroy, Variables: r.inputs, Skips: r.file.Skips})
	if diags.HasErrors() {
		return diags
	}
	return r.apply(ctx, e, planned, nil)
}
