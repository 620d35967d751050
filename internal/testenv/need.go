// Package testenv runs Plumb, its peers and moto for the tests and the
// benchmark, in an environment that keeps them all on loopback.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// The peers' program names.
const (
	Terraform = "terraform"
	Tofu      = "tofu"
)

// Need skips the test unless every program is on PATH.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			missing(t, program+" is not on PATH")
		}
		// A peer that the script did not install may be of any version.
		if program == Terraform || program == Tofu {
			Mirror(t)
		}
	}
}

// Mirror is the directory of provider plugins, in the unpacked layout of a
// filesystem mirror. It skips the test if there is none.
func Mirror(t testing.TB) string {
	t.Helper()
	mirror := os.Getenv("PEERS_MIRROR")
	if _, err := os.Stat(mirror); err != nil {
		missing(t, "PEERS_MIRROR does not name a directory of plugins")
	}
	return mirror
}

func missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("PLUMB_TEST_NO_SKIP") == "1" {
		t.Fatalf("%s, and PLUMB_TEST_NO_SKIP=1 allows no skip", reason)
	}
	t.Skipf(`%s; eval "$(scripts/peers.sh)" installs the peers`, reason)
}

func must[T any](t testing.TB, get func() (T, error)) T {
	t.Helper()
	v, err := get()
	check(t, err)
	return v
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
