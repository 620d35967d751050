// Package cases holds the AWS configurations that several tests share.
package cases

import (
	"os"
	"path/filepath"
	"testing"

	"plumb/internal/testenv"
)

// Copy returns a temporary directory that holds the named case.
func Copy(t testing.TB, name string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "e2e", "cases", name))); err != nil {
		t.Fatal(err)
	}
	return dir
}
