package sequence

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"plumb/internal/testenv"
)

func TestAgainstTerraform(t *testing.T) {
	engine, ref := engineUnderTest(t), newReference(t)
	eachSeed(t, "12", func(t *testing.T, seed uint64) { compare(t, seed, ref, engine) })
}

func engineUnderTest(t *testing.T) string {
	testenv.Need(t, testenv.Terraform)
	// The provider runs in this process, and would trace every call.
	check(t, os.Setenv("TF_LOG_SDK", "off"))
	if engine := os.Getenv("PLUMB_SEQUENCE_ENGINE"); engine != "" {
		return engine
	}
	return testenv.Plumb(t)
}

func eachSeed(t *testing.T, byDefault string, run func(*testing.T, uint64)) {
	first := setting(t, "PLUMB_SEQUENCE_SEED", "1")
	for i := range setting(t, "PLUMB_SEQUENCES", byDefault) {
		t.Run(fmt.Sprint("seed", first+i), func(t *testing.T) {
			t.Parallel()
			run(t, first+i)
		})
	}
}

func setting(t *testing.T, name, otherwise string) uint64 {
	n, err := strconv.ParseUint(cmp.Or(os.Getenv(name), otherwise), 10, 64)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return n
}

// compare stops at the first difference, after which the two have nothing in common.
func compare(t *testing.T, seed uint64, ref reference, engine string) {
	dir, err := os.MkdirTemp("", fmt.Sprintf("plumb-seed%d-", seed))
	check(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("files are in %s; repeat with PLUMB_SEQUENCE_SEED=%d PLUMB_SEQUENCES=1", dir, seed)
		} else {
			check(t, os.RemoveAll(dir))
		}
	})
	steps := generate(seed)
	wanted := ref.outcomes(t, steps, filepath.Join(dir, "terraform"))
	r := newRunner(t, engine, filepath.Join(dir, "plumb"))
	var outcomes []outcome
	var prior []byte
	for i, s := range steps {
		want, got := wanted[i], r.run(s)
		outcomes = append(outcomes, got)
		d, disorder := difference(t, s, want, got), misordered(operations(t, s, prior, got))
		for _, known := range knownDifferences {
			// Where Terraform finds a cycle, no order can keep every rule.
			if d.text != "" && (disorder == "" || !want.Planned) && known.explains(t, s, want, got, d) {
				t.Logf("ended at step %d of %d by a documented difference: %s", i+1, len(steps), known.name)
				return
			}
		}
		fault := cmp.Or(d.text, disorder)
		if fault != "" {
			keep(t, dir, steps, wanted, outcomes)
			t.Fatalf("seed %d, step %d (%s) with flags %v and faults %q:\n%s", seed, i+1, strings.Join(s.Edits, "; "), s.Flags, s.Faults, fault)
		}
		prior = got.State
	}
}

// keep writes out each step's configuration and what both engines made of it.
func keep(t *testing.T, dir string, steps []step, want, got []outcome) {
	for i := range got {
		stepDir := filepath.Join(dir, fmt.Sprint("step", i+1))
		check(t, testenv.WriteFiles(stepDir, steps[i].Files))
		steps[i].Files = nil
		check(t, testenv.WriteFiles(stepDir, map[string]string{
			"step.json": string(encode(t, steps[i])), "terraform.json": string(encode(t, want[i])), "plumb.json": string(encode(t, got[i])),
		}))
	}
}

func TestSeedDecidesSequence(t *testing.T) {
	for seed := range uint64(50) {
		if first, second := generate(seed), generate(seed); !reflect.DeepEqual(first, second) {
			t.Errorf("seed %d gives two sequences", seed)
		}
	}
}
