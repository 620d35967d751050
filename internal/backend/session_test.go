package backend

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/state"
)

func TestPlanLeavesNoFile(t *testing.T) {
	fs := newMemFS()
	s := openOn(t, fs)
	wantFiles(t, fs, ".terraform.tfstate.lock.info", stateFile)
	ok(t, s.Close())
	wantFiles(t, fs)
}

func TestSerialAndBackup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fs := seeded(put("a", "1"))
		original, writes := must(fs.ReadFile(stateFile)), countWrites(fs)
		apply := func(p state.Put) {
			s := openOn(t, fs)
			ok(t, record(must(s.Begin(s.State())), p))
			ok(t, s.Commit(with(s.State(), p)))
			ok(t, s.Close())
		}
		apply(put("a", "1"))
		wantState(t, stored(fs, stateFile), 1, "a=1")
		wantFiles(t, fs, stateFile)

		apply(put("a", "2"))
		wantState(t, stored(fs, stateFile), 2, "a=2")
		wantFiles(t, fs, stateFile, stateFile+backupSuffix)
		if *writes != 1 || !bytes.Equal(must(fs.ReadFile(stateFile+backupSuffix)), original) {
			t.Errorf("wrote the state %d times, or did not back up the original", *writes)
		}
	})
}

func TestLineageIsStoredBeforeTheFirstChange(t *testing.T) {
	fs := newMemFS()
	s := openOn(t, fs)
	prior := s.State()
	must(s.Begin(prior))
	lineage := stored(fs, stateFile).Lineage
	ok(t, s.Commit(with(prior, put("a", "1"))))
	if got := stored(fs, stateFile).Lineage; got != lineage || got == "" {
		t.Errorf("the lineage was %q and is %q", lineage, got)
	}
	wantText(t, Diagnostics(s.Check(prior)).Error(), "Saved plan is stale")
	prior.Lineage = "another"
	wantText(t, Diagnostics(s.Check(prior)).Error(), "Saved plan is for another state")
}

func TestPaths(t *testing.T) {
	for _, test := range []struct {
		paths Directory
		want  []string
	}{
		{Directory{Backup: "-"}, []string{stateFile}},
		{Directory{Backup: "kept"}, []string{"kept", stateFile}},
		{Directory{State: "other"}, []string{"other", stateFile}},
		{Directory{StateOut: "out"}, []string{"out", stateFile}},
	} {
		fs := seeded(put("a", "1"))
		s := must(tryOpen(t, fs, test.paths, locking))
		final := with(s.State(), put("b", "2"))
		ok(t, s.Commit(final))
		ok(t, s.Close())
		wantFiles(t, fs, test.want...)
		if !state.Same(stored(fs, s.place.Destination), final) {
			t.Errorf("%+v: the destination lacks the state", test.paths)
		}
	}
	if got := must(Directory{}.Store("dev")).Place().Destination; filepath.ToSlash(got) != "terraform.tfstate.d/dev/terraform.tfstate" {
		t.Errorf("the workspace is at %s", got)
	}
	for workspace, paths := range map[string]Directory{"..": {}, "a/b": {}, DefaultWorkspace: {Backup: "./" + stateFile}} {
		if _, err := paths.Store(workspace); err == nil {
			t.Errorf("%q in %+v is accepted", workspace, paths)
		}
	}
}

func TestStateOutIsWrittenWithoutChanges(t *testing.T) {
	fs := seeded(put("a", "1"))
	s := must(tryOpen(t, fs, Directory{StateOut: "out"}, locking))
	ok(t, s.Commit(s.State()))
	wantState(t, stored(fs, "out"), 1, "a=1")
}

func TestLockTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fs := newMemFS()
		holder := openOn(t, fs)
		opts, waits, start := locking, 0, time.Now()
		opts.LockTimeout, opts.Waiting = time.Minute, func(*LockedError) { waits++ }
		_, err := tryOpen(t, fs, Directory{}, opts)
		if held, _ := errors.AsType[*LockedError](err); held == nil || held.Holder.Operation != OperationApply {
			t.Fatalf("got %v", err)
		}
		if time.Since(start) != time.Minute || waits != 1 {
			t.Errorf("gave up after %s and %d notices", time.Since(start), waits)
		}

		// The state is read only once the lock is ours.
		time.AfterFunc(10*time.Second, func() {
			ok(t, errors.Join(holder.Commit(with(holder.State(), put("a", "1"))), holder.Close()))
		})
		wantState(t, must(tryOpen(t, fs, Directory{}, opts)).State(), 1, "a=1")
	})
}

func TestCheckpointsTakeATenthOfTheTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const writeTime, runTime = time.Second, 5 * time.Minute
		fs := seeded()
		var spent time.Duration
		s := openWatched(t, fs, func() { time.Sleep(writeTime); spent += writeTime })
		j := must(s.Begin(s.State()))
		for i, start := 0, time.Now(); time.Since(start) < runTime; i++ {
			create(t, j, put(fmt.Sprint("n", i), "1"))
			time.Sleep(700 * time.Millisecond)
		}
		time.Sleep(2 * (pauseFactor + 1) * writeTime)
		live, _ := j.copyLive()
		ok(t, s.Close())
		if !state.Same(stored(fs, stateFile), live) {
			t.Error("the state file did not catch up while the apply was idle")
		}
		if share := float64(spent) / float64(runTime); share > 0.1 || share < 0.08 {
			t.Errorf("writing took %.3f of the time", share)
		}
	})
}

type watchedStore struct {
	Store
	written func()
}

func (s watchedStore) Write(data []byte) error {
	defer s.written()
	return s.Store.Write(data)
}

// openWatched calls written before each write of the state returns.
func openWatched(t *testing.T, fs *memFS, written func()) *Session {
	return must(open(t.Context(), fs, watchedStore{&Local{fs: fs, in: stateFile, out: stateFile}, written}, locking))
}

func TestKilledAsACheckpointEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fs := seeded()
		var j *Journal
		var killed *memFS
		s := openWatched(t, fs, func() {
			create(t, j, put("b", "2"))
			synctest.Wait()
			killed = fs.killed()
		})
		defer s.Close()
		j = must(s.Begin(s.State()))
		create(t, j, put("a", "1"))
		s.checkpoint(j)
		wantState(t, openOn(t, killed).State(), 3, "a=1 b=2")
	})
}

func TestSyncsAreGrouped(t *testing.T) {
	fs := seeded()
	s := openOn(t, fs)
	defer s.Close()
	j := must(s.Begin(s.State()))
	syncs := 0
	fs.before = func(op, name string) error {
		if op == "sync" && name == journalFile {
			syncs++
		}
		return nil
	}
	var all sync.WaitGroup
	release := make(chan struct{})
	all.Add(100)
	for i := range 100 {
		j.Record([]state.Put{put(fmt.Sprint("n", i), "1")}, func(error) { <-release; all.Done() })
	}
	close(release)
	all.Wait()
	ok(t, s.Close())
	if syncs == 0 || syncs > 10 {
		t.Errorf("100 records took %d syncs", syncs)
	}
}

// interrupted leaves a, which the state file has, b, which only the journal has,
// and c in flight.
func interrupted(t *testing.T) *memFS {
	fs := seeded()
	synctest.Test(t, func(t *testing.T) {
		s := openOn(t, fs)
		j := must(s.Begin(s.State()))
		create(t, j, put("a", "1"))
		s.checkpoint(j)
		create(t, j, put("b", "${2}"))
		ok(t, j.Intend(at("c")))
		ok(t, s.Close())
	})
	return fs.killed()
}

func TestLeftoverJournalIsFoldedIn(t *testing.T) {
	fs := interrupted(t)
	var planned *state.State
	for range 2 { // a plan changes nothing
		s := openOn(t, fs)
		planned = s.State()
		wantState(t, planned, 3, "a=1 b=${2}")
		diags := s.Recovery().Diagnostics()
		wantText(t, diags[0].Detail+diags[1].Detail, "1 object(s)", "\n  terraform_data.c\n")
		wantText(t, Diagnostics(s.Check(stored(fs, stateFile))).Error(), "Saved plan is stale")
		ok(t, s.Close())
	}
	s := openOn(t, fs)
	defer s.Close()
	must(s.Begin(planned))
	wantState(t, stored(fs, stateFile), 3, "a=1 b=${2}")
}

func TestIntentStandsUntilItsInstanceIsRecorded(t *testing.T) {
	deposed := state.Put{Addr: addr.Object{Instance: at("c"), Deposed: "00000001"}, Object: object("old")}
	for name, test := range map[string]struct {
		imported, recorded []state.Put
		stands             bool
	}{
		"another instance": {recorded: []state.Put{put("d", "4")}, stands: true},
		"a deposed object": {recorded: []state.Put{deposed}, stands: true},
		"created":          {recorded: []state.Put{put("c", "3")}},
		"failed":           {recorded: []state.Put{{Addr: at("c").Current()}}},
		"imported":         {imported: []state.Put{put("c", "3")}},
	} {
		t.Run(name, func(t *testing.T) {
			fs := interrupted(t)
			s := openOn(t, fs)
			prior := with(s.State(), test.imported...)
			ok(t, record(must(s.Begin(prior)), test.recorded...))
			ok(t, errors.Join(s.Commit(with(prior, test.recorded...)), s.Close()))
			if isMissing(fs, journalFile) == test.stands || slices.Contains(openOn(t, fs).Recovery().InFlight, at("c")) != test.stands {
				t.Errorf("the intent should stand: %v", test.stands)
			}
		})
	}
}

func TestPeerRanInBetween(t *testing.T) {
	fs := interrupted(t)
	// It deletes a, which it knew of, and creates b and c again.
	peerWrites(fs, state.Put{Addr: at("a").Current()}, put("b", "5"), put("c", "6"))
	s := openOn(t, fs)
	wantState(t, s.State(), 3, "b=5 c=6")
	_, err := s.Begin(s.State())
	text := Diagnostics(err)[0].Detail
	wantText(t, text, "# terraform_data.b\n", "to = terraform_data.recovered_1\n", `id = "$${2}"`)
	if strings.Count(text, "import {") != 1 {
		t.Errorf("more than b is listed:\n%s", text)
	}

	// A command that edits the state keeps the list.
	ok(t, errors.Join(s.Commit(with(s.State(), put("other", "7"))), s.Close()))
	s = openOn(t, fs)
	if s.Check(s.State()) == nil {
		t.Fatal("the unclaimed object was dropped")
	}

	prior := with(s.State(), put("recovered_1", "${2}"))
	must(s.Begin(prior))
	ok(t, errors.Join(s.Commit(prior), s.Close()))
	wantFiles(t, fs, stateFile, stateFile+backupSuffix)
}

func TestStateWasDeleted(t *testing.T) {
	fs := interrupted(t)
	ok(t, fs.Remove(stateFile))
	s := openOn(t, fs)
	wantText(t, s.Check(s.State()).Error(), "to = terraform_data.a\n", "to = terraform_data.b\n")
}

func TestJournalGoesOnceTheStateHasItsObjects(t *testing.T) {
	fs := seeded()
	s := openOn(t, fs)
	create(t, must(s.Begin(s.State())), put("a", "1"))
	ok(t, s.Close())
	peerWrites(fs, put("imported", "1"))
	ok(t, must(tryOpen(t, fs, Directory{}, Options{})).Close())
	wantFiles(t, fs, stateFile, journalFile)
	ok(t, openOn(t, fs).Close())
	wantFiles(t, fs, stateFile)
}

func TestUnclaimed(t *testing.T) {
	change := func(p state.Put, edit func(*state.Object)) state.Put { edit(p.Object); return p }
	identity := func(text string) func(*state.Object) { return func(o *state.Object) { o.Identity = []byte(text) } }
	data := put("a", "1")
	data.Addr.Resource.Mode = addr.Data
	for name, test := range map[string]struct {
		journal, state []state.Put
		want           int
	}{
		"a data source":       {[]state.Put{data}, nil, 0},
		"one id for two":      {[]state.Put{put("a", "1"), put("b", "1")}, []state.Put{put("c", "1")}, 1},
		"one of two in place": {[]state.Put{put("a", "1"), put("b", "1")}, []state.Put{put("b", "1")}, 1},
		"another provider":    {[]state.Put{put("a", "1")}, []state.Put{change(put("b", "1"), func(o *state.Object) { o.Provider.Alias = "west" })}, 1},
		"another identity":    {[]state.Put{change(put("a", "1"), identity(`{"r":1}`))}, []state.Put{change(put("b", "1"), identity(`{"r":2}`))}, 1},
		"identity dropped":    {[]state.Put{change(put("a", "1"), identity(`{"r":1}`))}, []state.Put{put("b", "1")}, 0},
		"no id, and another":  {[]state.Put{put("a", "")}, []state.Put{change(put("a", ""), func(o *state.Object) { o.Attributes = []byte(`{"n":1}`) })}, 1},
	} {
		if got := unclaimed(test.journal, with(state.New(), test.state...)); len(got) != test.want {
			t.Errorf("%s: %d unclaimed, want %d", name, len(got), test.want)
		}
	}
	secret := change(put("a", "hunter2"), func(o *state.Object) { o.Sensitive = []cty.Path{cty.GetAttrPath("id")} })
	if text := importBlocks([]state.Put{secret}, state.New()); strings.Contains(text, "hunter2") {
		t.Errorf("a sensitive id is shown:\n%s", text)
	}
}

func TestDamageWithinTheJournal(t *testing.T) {
	fs := seeded()
	s := openOn(t, fs)
	j := must(s.Begin(s.State()))
	for _, name := range []string{"a", "b", "c"} {
		create(t, j, put(name, "id-"+name))
	}
	ok(t, s.Close())
	fs.put(journalFile, bytes.Replace(must(fs.ReadFile(journalFile)), []byte("id-b"), []byte("id-x"), 1))
	s = openOn(t, fs)
	wantState(t, s.State(), 2, "a=id-a")
	wantText(t, s.Recovery().Diagnostics()[1].Detail, "terraform_data.b")
	wantText(t, s.Check(s.State()).Error(), `id = "id-c"`)
}

func TestUnreadableFilesAreLeftAlone(t *testing.T) {
	for name, test := range map[string]struct{ text, want string }{
		journalFile: {"plumb-journal 2\n", "Cannot read the journal"},
		stateFile:   {"{\n\"version\": 4,", "terraform.tfstate:2,14-14: State file is cut short"},
	} {
		fs := newMemFS()
		fs.put(name, []byte(test.text))
		_, err := tryOpen(t, fs, Directory{}, locking)
		wantText(t, Diagnostics(err).Error(), test.want)
		wantFiles(t, fs, name)
	}
}

func TestAbort(t *testing.T) {
	fs := seeded()
	s := openOn(t, fs)
	j := must(s.Begin(s.State()))
	ok(t, j.Intend(at("b")))
	j.Record([]state.Put{put("a", "1")}, func(error) {})
	ok(t, s.Abort())
	if record(j, put("b", "2")) == nil || j.Intend(at("c")) == nil || s.Commit(state.New()) == nil {
		t.Error("the session still accepts changes")
	}
	wantState(t, stored(fs, stateFile), 2, "a=1")
	if got := openOn(t, fs).Recovery().InFlight; !slices.Equal(got, []addr.Instance{at("b")}) {
		t.Errorf("in flight: %v", got)
	}
}

func TestUnwritableStateStopsTheApply(t *testing.T) {
	fs := seeded()
	fs.put("errored.tfstate", []byte("from an earlier run"))
	s := openOn(t, fs)
	fs.before = func(_, name string) error {
		if name == stateFile {
			return syscall.EIO
		}
		return nil
	}
	j := must(s.Begin(s.State()))
	create(t, j, put("a", "1"))
	s.checkpoint(j)
	if err := j.Intend(at("b")); !errors.Is(err, syscall.EIO) {
		t.Errorf("Intend gave %v", err)
	}
	wantText(t, Diagnostics(s.Commit(with(s.State(), put("a", "1")))).Error(), "Cannot save the state", "errored.2.tfstate")
	wantState(t, stored(fs, "errored.2.tfstate"), 2, "a=1")
}
