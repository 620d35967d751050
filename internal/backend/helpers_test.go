package backend

import (
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"

	"plumb/internal/addr"
	"plumb/internal/state"
)

const journalFile = stateFile + journalSuffix

var locking = Options{Lock: true, Operation: OperationApply, Version: "1.15.5"}

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func at(name string) addr.Instance {
	return addr.Instance{Resource: addr.Resource{Type: "terraform_data", Name: name}}
}

func object(id string) *state.Object {
	return &state.Object{
		Provider:   addr.ProviderConfig{Provider: addr.Builtin},
		Attributes: fmt.Appendf(nil, `{"id":%q,"input":null,"output":null,"triggers_replace":null}`, id),
	}
}

func put(name, id string) state.Put { return state.Put{Addr: at(name).Current(), Object: object(id)} }

func with(s *state.State, puts ...state.Put) *state.State {
	s = s.Clone()
	s.Edit(puts...)
	return s
}

// summary lists the objects as NAME=ID.
func summary(s *state.State) string {
	var parts []string
	for _, a := range s.Addresses() {
		parts = append(parts, a.Resource.Name+"="+s.Objects[a].ID())
	}
	return strings.Join(parts, " ")
}

func tryOpen(t testing.TB, fs *memFS, paths Directory, opts Options) (*Session, error) {
	store := must(paths.Store(DefaultWorkspace)).(*Local)
	store.fs = fs
	return open(t.Context(), fs, store, opts)
}

func openOn(t testing.TB, fs *memFS) *Session {
	t.Helper()
	s, err := tryOpen(t, fs, Directory{}, locking)
	ok(t, err)
	return s
}

func record(j *Journal, puts ...state.Put) error {
	done := make(chan error, 1)
	j.Record(puts, func(err error) { done <- err })
	return <-done
}

func create(t testing.TB, j *Journal, p state.Put) {
	t.Helper()
	ok(t, j.Intend(p.Addr.Instance))
	ok(t, record(j, p))
}

func stored(fs *memFS, name string) *state.State {
	return must(state.Decode(must(readIfExists(fs, name))))
}

// peerWrites edits the state as a program would that knows of no journal.
func peerWrites(fs *memFS, puts ...state.Put) {
	s := with(stored(fs, stateFile), puts...)
	if s.Serial++; s.Lineage == "" {
		s.Lineage = "a-peer"
	}
	fs.put(stateFile, must(state.Encode(s)))
}

func seeded(puts ...state.Put) *memFS {
	fs := newMemFS()
	peerWrites(fs, puts...)
	return fs
}

func wantFiles(t *testing.T, fs *memFS, want ...string) {
	t.Helper()
	if got := fs.list(); !slices.Equal(got, want) {
		t.Errorf("files are %q, want %q", got, want)
	}
}

func wantState(t *testing.T, s *state.State, serial uint64, objects string) {
	t.Helper()
	if s.Serial != serial || summary(s) != objects {
		t.Errorf("state is %q at serial %d, want %q at %d", summary(s), s.Serial, objects, serial)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// countWrites counts the writes of the state file from now on.
func countWrites(fs *memFS) *int {
	n := new(int)
	fs.before = func(op, name string) error {
		if op == "truncate" && name == stateFile {
			*n++
		}
		return nil
	}
	return n
}
