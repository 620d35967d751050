package backend

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"plumb/internal/addr"
	"plumb/internal/state"
	"plumb/internal/testenv"
)

func openIn(t testing.TB, dir string, opts Options) (*Session, error) {
	return Open(t.Context(), must(Directory{Path: filepath.Join(dir, stateFile)}.Store(DefaultWorkspace)), opts)
}

func eachPeer(t *testing.T, config string, test func(*testing.T, testenv.Tool)) {
	for _, program := range []string{testenv.Terraform, testenv.Tofu} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			test(t, testenv.NewTool(t, program, testenv.Dir(t, map[string]string{"main.tf": config})))
		})
	}
}

const oneResource = `resource "terraform_data" "a" {}`

func TestPeerIsRefusedWhileWeHoldTheLock(t *testing.T) {
	eachPeer(t, oneResource, func(t *testing.T, peer testenv.Tool) {
		s := must(openIn(t, peer.Dir, locking))
		ok(t, s.Commit(with(s.State(), put("a", "1"))))
		if runtime.GOOS == "linux" {
			must(os.ReadFile(s.place.Source)) // would drop a classic lock
		}
		refused := peer.Try(t, "plan", "-no-color")
		if refused.Code != 1 {
			t.Fatalf("the peer ran: %+v", refused)
		}
		wantText(t, refused.Stderr, "state lock", OperationApply, lockInfo(locking, "").Who)
		ok(t, s.Close())
		peer.Run(t, "plan", "-detailed-exitcode")
	})
}

func TestWeAreRefusedWhileAPeerHoldsTheLock(t *testing.T) {
	eachPeer(t, oneResource, func(t *testing.T, peer testenv.Tool) {
		apply := peer.Command(t.Context(), "apply", "-no-color")
		answer, output := must(apply.StdinPipe()), bufio.NewScanner(must(apply.StdoutPipe()))
		ok(t, apply.Start())
		for output.Scan() && !strings.HasPrefix(output.Text(), "Plan:") {
		}
		_, err := openIn(t, peer.Dir, locking)
		if held, _ := errors.AsType[*LockedError](err); held == nil || held.Holder.Operation != OperationApply {
			t.Fatalf("got %v", err)
		}
		must(io.WriteString(answer, "yes\n"))
		for output.Scan() {
		}
		ok(t, apply.Wait())
		s := must(openIn(t, peer.Dir, locking))
		defer s.Close()
		if s.State().Objects[at("a").Current()] == nil {
			t.Error("the peer's object is missing")
		}
	})
}

func TestPeerRefusesAnUnfinishedFileUntilWeCompleteIt(t *testing.T) {
	eachPeer(t, oneResource, func(t *testing.T, peer testenv.Tool) {
		whole := string(must(seeded(put("a", "1")).ReadFile(stateFile)))
		ok(t, testenv.WriteFiles(peer.Dir, map[string]string{stateFile: "\x00" + whole[1:], stateFile + recoverySuffix: whole}))
		if result := peer.Try(t, "apply", "-auto-approve"); result.Code != 1 {
			t.Fatalf("the peer ran: %+v", result)
		}
		ok(t, must(openIn(t, peer.Dir, locking)).Close())
		peer.Run(t, "plan", "-detailed-exitcode")
	})
}

func TestFilesArePrivateAndWrittenInPlace(t *testing.T) {
	dir := t.TempDir()
	var first os.FileInfo
	for _, id := range []string{"1", "2"} {
		s := must(openIn(t, dir, locking))
		if first == nil {
			first = must(os.Stat(s.place.Source))
		}
		ok(t, must(s.Begin(s.State())).Intend(at("b")))
		ok(t, errors.Join(s.Commit(with(s.State(), put("a", id))), s.Close()))
	}
	if !os.SameFile(first, must(os.Stat(filepath.Join(dir, stateFile)))) {
		t.Error("the state file was replaced")
	}
	for _, name := range []string{stateFile, stateFile + backupSuffix, journalFile} {
		if mode := must(os.Stat(filepath.Join(dir, name))).Mode(); mode != private && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %s", name, mode)
		}
	}
}

// A run that removes the empty file must not leave the next one locking a file without a name.
func TestConcurrentSessionsLoseNoUpdate(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux's locks exclude other sessions of one process")
	}
	dir := t.TempDir()
	var all sync.WaitGroup
	for i := range 20 {
		all.Go(func() {
			s, err := openIn(t, dir, locking)
			for _, held := errors.AsType[*LockedError](err); held; _, held = errors.AsType[*LockedError](err) {
				runtime.Gosched()
				s, err = openIn(t, dir, locking)
			}
			if err == nil && i%2 == 0 {
				err = s.Commit(with(s.State(), put(fmt.Sprint("n", i), "1")))
			}
			if err != nil || s.Close() != nil {
				t.Error("session failed: ", err)
			}
		})
	}
	all.Wait()
	if s := must(openIn(t, dir, Options{})).State(); len(s.Objects) != 10 || s.Serial != 10 {
		t.Errorf("the state is %q at serial %d", summary(s), s.Serial)
	}
}

const benchmarkSize = 10_000

// applyCreates lets so many creates wait at once to become durable.
func applyCreates(b *testing.B, dir string, waiting int) {
	s := must(openIn(b, dir, locking))
	final := s.State()
	j := must(s.Begin(s.State()))
	slots := make(chan error, waiting)
	for range cap(slots) {
		slots <- nil
	}
	for i := range benchmarkSize {
		p := put("a", fmt.Sprint("id-", i))
		p.Addr.Key = addr.IntKey(i)
		ok(b, errors.Join(<-slots, j.Intend(p.Addr.Instance)))
		j.Record([]state.Put{p}, func(err error) { slots <- err })
		final.Edit(p)
	}
	ok(b, errors.Join(s.Commit(final), s.Close()))
}

func BenchmarkCreates(b *testing.B) {
	for _, waiting := range []int{10, benchmarkSize} {
		b.Run(fmt.Sprint("waiting=", waiting), func(b *testing.B) {
			for b.Loop() {
				applyCreates(b, b.TempDir(), waiting)
			}
		})
	}
}

func BenchmarkOneChange(b *testing.B) {
	dir := b.TempDir()
	applyCreates(b, dir, benchmarkSize)
	for i := 0; b.Loop(); i++ {
		s, p := must(openIn(b, dir, locking)), put("b", fmt.Sprint(i))
		create(b, must(s.Begin(s.State())), p)
		ok(b, errors.Join(s.Commit(with(s.State(), p)), s.Close()))
	}
}

// A directory that cannot be searched has no name that is known to be free.
func TestUnsearchableDirectoryEndsTheSearchForAName(t *testing.T) {
	dir := t.TempDir()
	blocked := filepath.Join(dir, "a file")
	ok(t, os.WriteFile(blocked, nil, private))
	wantText(t, DatedBackup(filepath.Join(blocked, stateFile)), blocked, backupSuffix)

	s := must(Open(t.Context(), must(Directory{Path: filepath.Join(dir, stateFile)}.Store(DefaultWorkspace)), Options{RescueDir: blocked}))
	defer s.Close()
	ok(t, os.Mkdir(filepath.Join(dir, stateFile), 0o700))
	unsaved, _ := errors.AsType[*UnsavedError](s.Commit(with(s.State(), put("a", "1"))))
	if unsaved == nil || unsaved.Copy != "" {
		t.Fatalf("got %v, want the state to print", unsaved)
	}
	wantState(t, must(state.Decode(unsaved.State)), 1, "a=1")
}
