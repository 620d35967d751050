package backend

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"syscall"
	"testing"

	"plumb/internal/state"
)

// progress is what an apply has been promised so far.
type progress struct {
	mu       sync.Mutex
	intended []state.Put
	reported []state.Put
}

func (p *progress) add(list *[]state.Put, item state.Put) {
	p.mu.Lock()
	defer p.mu.Unlock()
	*list = append(*list, item)
}

func (p *progress) copy() *progress {
	p.mu.Lock()
	defer p.mu.Unlock()
	return &progress{intended: slices.Clone(p.intended), reported: slices.Clone(p.reported)}
}

// scenario creates four objects as the engine would, with a checkpoint halfway.
// It stops at the first error, and returns what Commit did.
func scenario(t *testing.T, fs *memFS, p *progress) error {
	s, err := tryOpen(t, fs, Directory{}, locking)
	if err != nil {
		return nil
	}
	defer s.Close()
	final := s.State()
	j, err := s.Begin(final.Clone())
	if err != nil {
		return nil
	}
	for i := range 4 {
		item := put(fmt.Sprint("n", i), fmt.Sprint("id-", i))
		if j.Intend(item.Addr.Instance) != nil {
			break
		}
		p.add(&p.intended, item)
		final.Edit(item)
		if record(j, item) != nil {
			break
		}
		if p.add(&p.reported, item); i == 1 {
			s.checkpoint(j)
		}
	}
	return s.Commit(final)
}

// starts are the directories from which the scenario runs.
func starts(t *testing.T) map[string]*memFS {
	interrupted := seeded(put("old", "1"))
	s := openOn(t, interrupted)
	create(t, must(s.Begin(s.State())), put("folded", "2"))
	ok(t, s.Close())
	return map[string]*memFS{"empty": newMemFS(), "existing": seeded(put("old", "1")), "interrupted": interrupted}
}

func knownAtStart(t *testing.T, fs *memFS) []state.Put {
	return difference(state.New(), openOn(t, fs.killed()).State())
}

// wantKnown checks that the next run has the objects, and can go on to apply.
func wantKnown(t *testing.T, when string, fs *memFS, known, named []state.Put) {
	t.Helper()
	reader := must(tryOpen(t, fs, Directory{}, Options{})).State()
	s := openOn(t, fs)
	defer s.Close()
	current := s.State()
	if !state.Same(reader, current) {
		t.Fatalf("%s: without the lock the state is %q, with it %q", when, summary(reader), summary(current))
	}
	for _, p := range known {
		if !p.Object.Same(current.Objects[p.Addr]) {
			t.Fatalf("%s: %s is lost; the state is %q", when, p.Addr, summary(current))
		}
	}
	for _, p := range named {
		if current.Objects[p.Addr] == nil && !slices.Contains(s.Recovery().InFlight, p.Addr.Instance) {
			t.Fatalf("%s: %s is neither in the state nor in flight", when, p.Addr)
		}
	}
	// A record that follows a lost one was never reported, and may be unclaimed.
	prior := with(current, s.Recovery().Unclaimed...)
	must(s.Begin(prior))
	ok(t, s.Commit(prior))
	if got := stored(fs, stateFile); !state.Same(got, prior) {
		t.Fatalf("%s: stored %q, want %q", when, summary(got), summary(prior))
	}
}

type crash struct {
	when         string
	killed       *memFS
	powerLost    []*memFS
	promisedThen *progress
}

func crashes(t *testing.T, fs *memFS) []crash {
	var all []crash
	p, r := &progress{}, rand.New(rand.NewPCG(1, 2))
	fs.before = func(op, name string) error {
		c := crash{when: fmt.Sprintf("before operation %d, %s %s", len(all), op, name), killed: fs.killed(), promisedThen: p.copy()}
		for range 20 {
			c.powerLost = append(c.powerLost, fs.powerLost(r))
		}
		all = append(all, c)
		return nil
	}
	ok(t, scenario(t, fs, p))
	if len(p.reported) != 4 {
		t.Fatal("the scenario did not finish")
	}
	return all
}

func TestCrashAtEveryOperation(t *testing.T) {
	for name, fs := range starts(t) {
		t.Run(name, func(t *testing.T) {
			before := knownAtStart(t, fs)
			for _, c := range crashes(t, fs) {
				known := slices.Concat(before, c.promisedThen.reported)
				if r := openOn(t, c.killed.killed()).Recovery(); len(r.Unclaimed) > 0 {
					t.Fatalf("killed %s: %s is unclaimed, though no peer ran", c.when, r.Unclaimed[0].Addr)
				}
				wantKnown(t, "killed "+c.when, c.killed, known, c.promisedThen.intended)
				for _, lost := range c.powerLost {
					wantKnown(t, "power lost "+c.when, lost, known, nil)
				}
			}
		})
	}
}

func TestPeerRunsAfterEveryCrash(t *testing.T) {
	for name, fs := range starts(t) {
		t.Run(name, func(t *testing.T) {
			before := knownAtStart(t, fs)
			for _, c := range crashes(t, fs) {
				if isUnfinished(must(readIfExists(c.killed, stateFile))) {
					continue // a peer refuses the file
				}
				peerWrites(c.killed, put("theirs", "3"))
				s := openOn(t, c.killed)
				all := with(s.State(), s.Recovery().Unclaimed...)
				for _, p := range slices.Concat(before, c.promisedThen.reported, []state.Put{put("theirs", "3")}) {
					if !p.Object.Same(all.Objects[p.Addr]) {
						t.Fatalf("killed %s: %s is neither in the state nor unclaimed", c.when, p.Addr)
					}
				}
			}
		})
	}
}

func TestFailureAtEveryOperation(t *testing.T) {
	for name, start := range starts(t) {
		for kind, lasting := range map[string]bool{"once": false, "disk full": true} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				for n := 0; failAt(t, start.killed(), n, lasting); n++ {
				}
			})
		}
	}
}

// failAt reports whether the scenario got as far as the nth operation.
func failAt(t *testing.T, fs *memFS, n int, lasting bool) bool {
	before, p, count := knownAtStart(t, fs), &progress{}, 0
	fs.before = func(op, _ string) error {
		if count++; count == n+1 || lasting && count > n && op != "remove" {
			return syscall.ENOSPC
		}
		return nil
	}
	err := scenario(t, fs, p)
	when := fmt.Sprint("failure at operation ", n)
	wantKnown(t, when, fs.killed(), slices.Concat(before, p.reported), p.intended)

	// Even an object that could not be reported must be somewhere.
	if unsaved, failed := errors.AsType[*UnsavedError](err); failed {
		if unsaved.Copy != "" {
			unsaved.State = must(fs.ReadFile(unsaved.Copy))
		}
		fs.put(stateFile, unsaved.State)
	} else {
		ok(t, err)
	}
	wantKnown(t, when+", repaired", fs.killed(), slices.Concat(before, p.intended), nil)
	return count > n
}

func TestJournalCutAtEveryByte(t *testing.T) {
	fs := seeded()
	s := openOn(t, fs)
	j := must(s.Begin(s.State()))
	start := len(must(fs.ReadFile(journalFile)))
	ok(t, record(j, put("a", "#1"), put("b", "2")))
	ok(t, s.Close())
	whole := must(fs.ReadFile(journalFile))
	for size := start; size <= len(whole); size++ {
		want := ""
		if size >= len(whole)-len("\n") {
			want = "a=#1 b=2"
		}
		for _, tail := range []string{"", "\x00\x00\x00"} {
			cut := fs.killed()
			cut.put(journalFile, append(whole[:size:size], tail...))
			if got := summary(openOn(t, cut).State()); got != want {
				t.Fatalf("cut to %d of %d bytes: state is %q, want %q", size, len(whole), got, want)
			}
		}
	}
}
