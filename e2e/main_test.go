// Package e2e tests the real binary, with the fake provider as a real plugin.
package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"plumb/internal/testenv"
	"plumb/internal/testprovider"
)

// built is what TestMain made: the plumb executable, and a mirror of the test providers.
var built struct{ plumb, mirror string }

func TestMain(m *testing.M) { os.Exit(run(m)) }

func run(m *testing.M) int {
	dir, err := os.MkdirTemp("", "plumb-e2e")
	if err == nil {
		defer os.RemoveAll(dir)
		built.mirror = filepath.Join(dir, "mirror")
		built.plumb, err = testenv.Build(testenv.PlumbPackage, filepath.Join(dir, "bin"))
		err = errors.Join(err, testprovider.Install(built.mirror))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return m.Run()
}
