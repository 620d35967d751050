package plugin

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"plumb/internal/addr"
	"plumb/internal/provider"
)

func (r *running) planQuirky() (provider.PlanResponse, provider.Diagnostics) {
	v := r.block(addr.Managed, "quirky_a", nil)
	return r.Plan(r.t.Context(), provider.PlanRequest{Type: "quirky_a", Config: v, Proposed: v})
}

// run is one whole run, which must make exactly the calls given.
func run(t *testing.T, pkg Package, calls func() string, want string) {
	t.Helper()
	source := NewSource(pkg)
	source.Warm()
	_, diags := start(t, source).configure(nil).planQuirky()
	ok(t, diags)
	if got := calls(); got != want {
		t.Fatalf("calls: %s; want: %s", got, want)
	}
}

const (
	cold = "schema configure plan"
	warm = "configure plan"
)

func TestPriming(t *testing.T) {
	for quirks, runs := range map[string][]string{
		"":     {cold, warm},
		"old":  {cold, cold},
		"lies": {cold, warm + " " + cold, cold},
	} {
		t.Run(quirks, func(t *testing.T) {
			pkg, calls := newQuirky(t, quirks)
			for _, want := range runs {
				run(t, pkg, calls, want)
			}
		})
	}
}

func TestConcurrentCallsShareOneRestart(t *testing.T) {
	pkg, calls := newQuirky(t, "lies")
	run(t, pkg, calls, cold)
	r := start(t, NewSource(pkg)).configure(nil)
	var group sync.WaitGroup
	for range 10 {
		group.Go(func() {
			if _, diags := r.planQuirky(); diags != nil {
				t.Error(diags)
			}
		})
	}
	group.Wait()
	if got := calls(); strings.Count(got, "schema") != 1 {
		t.Error(got)
	}
}

func TestCloseAbandonsAWarmProcess(t *testing.T) {
	pkg, calls := newQuirky(t, "")
	source := NewSource(pkg)
	source.Warm()
	spare := source.spare
	source.Close()
	if spare.err == nil {
		<-spare.process.exited
	}
	run(t, pkg, calls, cold)
}

func TestCacheKey(t *testing.T) {
	pkg, calls := newQuirky(t, "")
	run(t, pkg, calls, cold)
	t.Setenv("UNRELATED", "1")
	run(t, pkg, calls, warm)
	t.Setenv("ARM_FIVEPOINTZERO_BETA", "true")
	run(t, pkg, calls, cold)
	for _, pkg.Hash = range []string{"h1:other", "", ""} {
		run(t, pkg, calls, cold)
	}
}

func TestRequiredArgumentsDependOnTheEnvironment(t *testing.T) {
	pkg, calls := newQuirky(t, "requires")
	run(t, pkg, calls, cold)
	run(t, pkg, calls, warm)
	t.Setenv("QUIRKY_ADDRESS", "x")
	run(t, pkg, calls, cold)
}

func TestDamagedCache(t *testing.T) {
	pkg, calls := newQuirky(t, "")
	run(t, pkg, calls, cold)
	path := string(newCache(pkg))
	good, err := os.ReadFile(path)
	check(t, err)
	flip := func(i int) []byte {
		bad := bytes.Clone(good)
		bad[i] ^= 0xff
		return bad
	}
	for _, bad := range [][]byte{nil, good[:len(good)/2], make([]byte, len(good)), flip(len(good) - 1), flip(len(good) - 5), flip(len(good) - 12)} {
		check(t, os.WriteFile(path, bad, 0o600))
		run(t, pkg, calls, cold)
		run(t, pkg, calls, warm)
	}
	// Damage to one type shows only when that type is read.
	check(t, os.WriteFile(path, flip(3), 0o600))
	run(t, pkg, calls, "configure schema plan")
	run(t, pkg, calls, warm)
}

func TestCacheThatVanishesOrCannotBeWritten(t *testing.T) {
	pkg, calls := newQuirky(t, "")
	run(t, pkg, calls, cold)
	r := start(t, NewSource(pkg)).configure(nil)
	dir := filepath.Dir(string(newCache(pkg)))
	check(t, os.RemoveAll(dir))
	check(t, os.WriteFile(dir, nil, 0o600))
	_, diags := r.planQuirky()
	ok(t, diags)
	calls()
	run(t, pkg, calls, cold)
}

func TestStaleCache(t *testing.T) {
	stale := func(t *testing.T) (Package, func() string) {
		pkg, calls := newQuirky(t, "")
		run(t, pkg, calls, cold)
		t.Setenv("QUIRKS", "wider")
		return pkg, calls
	}
	t.Run("new type", func(t *testing.T) {
		pkg, calls := stale(t)
		r := start(t, NewSource(pkg))
		if r.Resource(addr.Managed, "quirky_b") == nil || r.Resource(addr.Managed, "quirky_c") != nil || calls() != "schema" {
			t.Error("a missing type must be fetched, and only once")
		}
	})
	t.Run("new attribute", func(t *testing.T) {
		pkg, calls := stale(t)
		_, diags := start(t, NewSource(pkg)).configure(nil).planQuirky()
		fails(t, diags, "Cached schema out of date")
		calls()
		run(t, pkg, calls, warm)
	})
}

func TestOddReplies(t *testing.T) {
	quirkyRun := func(quirks string) (*running, func() string) {
		pkg, calls := newQuirky(t, quirks)
		return start(t, NewSource(pkg)).configure(nil), calls
	}
	for quirks, want := range map[string]string{"defers": "Provider deferred", "garbles": "Unreadable reply"} {
		r, _ := quirkyRun(quirks)
		_, diags := r.planQuirky()
		fails(t, diags, want)
	}

	r, calls := quirkyRun("json")
	plan, diags := r.planQuirky()
	ok(t, diags)
	same(t, plan.Planned.Value.GetAttr("a"), str("from JSON"))

	// Without the capabilities, neither a delete nor a move reaches the plugin.
	calls()
	remove := provider.PlanRequest{Type: "quirky_a", Prior: provider.Object{Value: plan.Planned.Value, Private: []byte("p")}}
	plan, diags = r.Plan(t.Context(), remove)
	ok(t, diags)
	_, diags = r.Move(t.Context(), "quirky_a", addr.Builtin, provider.Stored{})
	fails(t, diags, "not supported")
	if got := calls(); got != "" || !plan.Planned.Value.IsNull() || string(plan.Planned.Private) != "p" {
		t.Errorf("calls %q, plan %v", got, plan)
	}

	r, _ = quirkyRun("keeps")
	_, diags = r.Plan(t.Context(), remove)
	fails(t, diags, "planned to keep it")
}
