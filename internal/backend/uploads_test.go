package backend

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/state"
)

// server is a remote store whose uploads take a set time, on a test's own clock.
type server struct {
	mu      sync.Mutex
	data    []byte
	takes   time.Duration
	fails   error // for Write
	held    error // for Held
	started []time.Time
}

func (*server) Place() Place                         { return Place{Source: "far", Destination: "far", Identity: "far"} }
func (*server) Lock(context.Context, LockInfo) error { return nil }
func (*server) Close() error                         { return nil }

func (s *server) with(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *server) Held(context.Context) (err error) {
	s.with(func() { err = s.held })
	return err
}

func (s *server) Read(context.Context) (data []byte, _ error) {
	s.with(func() { data = s.data })
	return data, nil
}

func (s *server) Write(data []byte) (err error) {
	var takes time.Duration
	s.with(func() { s.started, takes, err = append(s.started, time.Now()), s.takes, s.fails })
	if time.Sleep(takes); err == nil {
		s.with(func() { s.data = data })
	}
	return err
}

func openRemote(t *testing.T, fs *memFS, far *server) *Session {
	t.Helper()
	opts := locking
	opts.DataDir = ".terraform"
	s, err := open(t.Context(), fs, far, opts)
	ok(t, err)
	return s
}

func begin(t *testing.T, s *Session) *Journal {
	t.Helper()
	j, err := s.Begin(s.State())
	ok(t, err)
	return j
}

func TestUploadsAreSpaced(t *testing.T) {
	for _, test := range []struct {
		interval          string
		takes, every, lag time.Duration
	}{
		{"", 100 * time.Millisecond, 1100 * time.Millisecond, 1200 * time.Millisecond},
		{"", 330 * time.Millisecond, 1650 * time.Millisecond, 2 * time.Second},
		{"", 1500 * time.Millisecond, 7500 * time.Millisecond, 9 * time.Second},
		{"5", 1500 * time.Millisecond, 6500 * time.Millisecond, 8 * time.Second},
	} {
		t.Setenv(intervalVariable, test.interval)
		synctest.Test(t, func(t *testing.T) {
			const step = 70 * time.Millisecond
			far := &server{takes: test.takes}
			s := openRemote(t, newMemFS(), far)
			j := begin(t, s)
			for n := range 300 {
				create(t, j, put(fmt.Sprint("r", n), "x"))
				time.Sleep(step)
				stored := must(state.Decode(must(far.Read(t.Context()))))
				if lag := time.Duration(n+1-len(stored.Objects)) * step; lag > test.lag {
					t.Errorf("%+v: the state is %s behind", test, lag)
				}
			}
			time.Sleep(time.Minute)
			ok(t, s.Abort())
			for i := range far.started[1:] {
				if gap := far.started[i+1].Sub(far.started[i]); gap != test.every {
					t.Errorf("%+v: upload %d came after %s", test, i+1, gap)
				}
			}
		})
	}
	t.Setenv(intervalVariable, "20s")
	_, err := open(t.Context(), newMemFS(), &server{}, locking)
	wantText(t, fmt.Sprint(err), intervalVariable, "whole number of seconds")
}

// While a client retries, nothing has failed yet.
func TestNoWorkStartsWhileAnUploadHangs(t *testing.T) {
	for _, outcome := range []error{nil, errors.New("gone")} {
		synctest.Test(t, func(t *testing.T) {
			far := &server{}
			s := openRemote(t, newMemFS(), far)
			j := begin(t, s)
			far.with(func() { far.takes, far.fails = time.Minute, outcome })
			create(t, j, put("a", "a-1"))
			time.Sleep(shortestUploadPause + patience + time.Millisecond)
			asked := time.Now()
			if err := j.Intend(at("b")); !errors.Is(err, outcome) || time.Since(asked) < 50*time.Second {
				t.Errorf("after %s a create was told %v, want %v", time.Since(asked), err, outcome)
			}
			synctest.Wait()
			ok(t, s.Close())
		})
	}
}

func TestLockIsWatchedBetweenUploads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		far := &server{}
		s := openRemote(t, newMemFS(), far)
		j := begin(t, s)
		far.with(func() { far.held = errors.New("out of reach for a while") })
		time.Sleep(time.Minute)
		ok(t, j.Intend(at("a")))
		far.with(func() { far.held = ErrLockLost })
		time.Sleep(lockCheckPause + time.Millisecond)
		if err := j.Intend(at("b")); !errors.Is(err, ErrLockLost) {
			t.Errorf("a create was told %v", err)
		}
		ok(t, s.Close())
	})
}

func TestRemoteJournalNamesWhatWasNotUploaded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fs, far := newMemFS(), &server{}
		s := openRemote(t, fs, far)
		j := begin(t, s)
		create(t, j, put("uploaded", "u-1"))
		create(t, j, put("updated", "u-2"))
		time.Sleep(1500 * time.Millisecond) // after the first upload, and within the pause that follows it
		updated, hidden := put("updated", "u-2"), put("hidden", "secret-id")
		updated.Object.Attributes, updated.Object.Private = []byte(`{"id":"u-2","input":"secret"}`), []byte("secret")
		hidden.Object.Sensitive = []cty.Path{cty.GetAttrPath("id")}
		ok(t, record(j, updated))
		create(t, j, hidden)
		create(t, j, put("late", "l-1"))
		ok(t, j.Intend(at("begun")))
		ok(t, s.Close())
		if journal := string(must(fs.ReadFile(s.journalPath))); strings.Contains(journal, "secret") || strings.Contains(journal, "private") {
			t.Errorf("the journal holds more than ids:\n%s", journal)
		}

		s = openRemote(t, fs, far)
		wantState(t, s.State(), 2, "updated=u-2 uploaded=u-1")
		r := s.Recovery()
		if got := fmt.Sprint(r.InFlight); got != "[terraform_data.begun terraform_data.hidden]" || len(r.Unclaimed) != 1 {
			t.Errorf("in flight are %s, and unclaimed %v", got, r.Unclaimed)
		}
		wantText(t, fmt.Sprint(s.Check(s.State())), "to = terraform_data.late", `id = "l-1"`)

		// A command that edits the state keeps what waits, and one that brings it all ends the matter.
		ok(t, s.Commit(with(s.State(), put("begun", "b-1"))))
		s = openRemote(t, fs, far)
		wantText(t, fmt.Sprint(s.Check(s.State())), `id = "l-1"`)
		ok(t, s.Adopt(with(s.State(), put("renamed", "l-1"), hidden)))
		wantFiles(t, fs)
	})
}

// hexed is a Sealer that also accepts what is not sealed.
type hexed struct{}

func (hexed) Seal(plain []byte) ([]byte, error) { return hex.AppendEncode([]byte("~"), plain), nil }

func (hexed) Unseal(data []byte) ([]byte, bool, error) {
	sealed, ok := bytes.CutPrefix(data, []byte("~"))
	if !ok {
		return data, true, nil
	}
	plain, err := hex.AppendDecode(nil, sealed)
	return plain, false, err
}

func TestSealerCoversEveryFile(t *testing.T) {
	fs, opts := seeded(put("old", "visible-1")), locking
	opts.Sealer = hexed{}
	s := must(tryOpen(t, fs, Directory{}, opts))
	create(t, begin(t, s), put("new", "visible-2"))
	ok(t, s.Close())

	s = must(tryOpen(t, fs, Directory{}, opts))
	if got := summary(s.State()); got != "new=visible-2 old=visible-1" {
		t.Errorf("the next run sees %s", got)
	}
	fs.before = func(_, name string) error {
		if strings.Contains(name, recoverySuffix) {
			return errors.New("full")
		}
		return nil
	}
	wantText(t, fmt.Sprint(Diagnostics(s.Commit(with(s.State(), put("last", "visible-3"))))), "errored.tfstate")
	for _, name := range []string{stateFile, stateFile + backupSuffix, journalFile, "errored.tfstate"} {
		if !slices.Contains(fs.list(), name) || bytes.Contains(must(fs.ReadFile(name)), []byte("visible")) {
			t.Errorf("%s is missing, or not sealed", name)
		}
	}
}
