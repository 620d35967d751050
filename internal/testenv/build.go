package testenv

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// PlumbPackage is the import path of the plumb command.
const PlumbPackage = "plumb/cmd/plumb"

// Root is the repository's top directory.
var Root = sync.OnceValue(func() string {
	// A source file's name would not do: -trimpath makes it relative.
	cmd := exec.Command("go", "list", "-m", "-f", "{{.Dir}}")
	cmd.Dir = startDir
	out, err := cmd.Output()
	if err != nil {
		panic(fmt.Errorf("finding the repository from %s: %w", startDir, err))
	}
	return strings.TrimSpace(string(out))
})

var startDir, _ = os.Getwd()

// Build compiles a main package of this module into dir, and returns the
// executable. It has no debugging information, which would take most of the link.
func Build(pkg, dir string) (string, error) {
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", dir+string(filepath.Separator), pkg)
	cmd.Dir = Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", pkg, err, out)
	}
	return exec.LookPath(filepath.Join(dir, path.Base(pkg)))
}

// Plumb is the plumb executable, built once for each test binary.
func Plumb(t testing.TB) string {
	t.Helper()
	return must(t, buildPlumb)
}

var buildPlumb = sync.OnceValues(func() (string, error) {
	// go test caches a result until a directory that the test read changes,
	// and cannot see what the compiler reads.
	for _, dir := range []string{"cmd", "internal"} {
		_ = filepath.WalkDir(filepath.Join(Root(), dir), func(string, fs.DirEntry, error) error { return nil })
	}
	// go test removes the test binary's directory, so no TestMain need do so.
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return Build(PlumbPackage, filepath.Join(filepath.Dir(self), "bin"))
})
