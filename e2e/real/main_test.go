// Package real runs Plumb beside Terraform on real plugins and public modules.
package real

import (
	"fmt"
	"os"
	"testing"
)

// cacheDir is shared, so that Plumb hashes each plugin and asks it for its
// schemas once, rather than once for each test.
var cacheDir string

func TestMain(m *testing.M) {
	var err error
	if cacheDir, err = os.MkdirTemp("", "plumb-real"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(cacheDir)
	m.Run()
}
