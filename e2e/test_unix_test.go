//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func interruptTest(t *testing.T) (project, *process) {
	t.Helper()
	p := newProject(t, chain)
	p.write("chain.tftest.hcl", "run \"chain\" {}\nrun \"next\" {}\n")
	r := p.start("test")
	p.awaitCall("^start create fake_thing slow")
	r.signal(syscall.SIGINT)
	p.awaitCall("^end stop")
	return p, r
}

func TestInterruptedTestCleansUp(t *testing.T) {
	t.Parallel()
	p, r := interruptTest(t)
	p.write("cloud/go", "")
	r.Wait().Want(t, 1, `run "next"... skip`, "Failure! 0 passed, 1 failed, 1 skipped.")
	p.awaitCall("^end delete fake_thing slow")
	if left, err := os.ReadDir(filepath.Join(p.Dir, "cloud", "objects")); err != nil || len(left) > 0 {
		t.Errorf("objects left: %v, %v", left, err)
	}
}

func TestTestInterruptedTwiceListsWhatIsLeft(t *testing.T) {
	t.Parallel()
	_, r := interruptTest(t)
	r.signal(syscall.SIGINT)
	r.Wait().Want(t, 1, "left objects behind", "A test keeps no state", "- fake_thing.first [id=first-1]", "- fake_thing.slow (its create had started")
}
