package real

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"plumb/internal/testenv"
)

// pair is Plumb and Terraform in one directory. Both plan from the same state
// and the same cloud, so their plans compare exactly; only Plumb applies.
type pair struct {
	t                *testing.T
	dir              string
	plumb, terraform testenv.Tool
}

const lockFile = ".terraform.lock.hcl"

var lockedHashes = regexp.MustCompile(`(?s)hashes = \[.*?\]`)

// newPair initialises dir. env is added to the environment of both.
func newPair(t *testing.T, dir string, env ...string) pair {
	t.Helper()
	testenv.Mirror(t)
	// Terraform spends half its time collecting what is left of the AWS schemas.
	terraform := testenv.NewTool(t, testenv.Terraform, dir, env...).With("GOGC=400", "TF_CLI_ARGS=-no-color")
	plumb := testenv.NewTool(t, testenv.Plumb(t), dir, env...).With("XDG_CACHE_HOME=" + cacheDir)
	p := pair{t, dir, plumb, terraform}
	plumb.Run(t, "init")
	// With a hash to check, Terraform reads all 1.3 GB of the AWS plugin at every command.
	p.write(lockFile, lockedHashes.ReplaceAllString(p.read(lockFile), ""))
	return p
}

// withAWS is newPair with a version of hashicorp/aws, where dir needs it.
func withAWS(t *testing.T, dir, version string, env ...string) pair {
	t.Helper()
	pair{t: t, dir: dir}.write(lockFile, fmt.Sprintf("provider \"registry.terraform.io/hashicorp/aws\" {\n  version = %q\n}\n", version))
	return newPair(t, dir, env...)
}

const currentAWS = "6.46.0"

// onMoto gives dir a mock of AWS of its own.
func onMoto(t *testing.T, dir string) pair {
	t.Helper()
	return withAWS(t, dir, currentAWS, "AWS_ENDPOINT_URL="+testenv.Moto(t))
}

// read returns "" for a missing file.
func (p pair) read(name string) string {
	p.t.Helper()
	text, err := os.ReadFile(filepath.Join(p.dir, name))
	if err != nil && !os.IsNotExist(err) {
		p.t.Fatal(err)
	}
	return string(text)
}

func (p pair) write(name, text string) {
	p.t.Helper()
	if err := testenv.WriteFiles(p.dir, map[string]string{name: text}); err != nil {
		p.t.Fatal(err)
	}
}

// summary is how many objects a plan adds, changes and destroys.
type summary struct{ add, change, destroy int }

var summaryLine = regexp.MustCompile(`Plan: \d+ to add.*`)

// plan has both tools plan, requires that they agree, and leaves Plumb's plan
// for apply. changes is also true if only outputs change.
func (p pair) plan(step string, args ...string) (s summary, changes bool) {
	p.t.Helper()
	run := func(tool testenv.Tool, file string) (testenv.Result, string) {
		p.t.Helper()
		r := tool.Try(p.t, slices.Concat([]string{"plan", "-input=false", "-detailed-exitcode", "-out=" + file}, args)...)
		if r.Code != 0 && r.Code != 2 {
			p.t.Fatalf("%s: %s plan exited with %d:\n%s", step, tool.Program, r.Code, r.Stderr)
		}
		return r, tool.Run(p.t, "show", "-json", file)
	}
	want, wantJSON := run(p.terraform, "terraform.plan")
	got, gotJSON := run(p.plumb, "plumb.plan")
	if err := testenv.SamePlan(wantJSON, gotJSON); err != nil {
		p.t.Errorf("%s: %s", step, err)
	}
	line := summaryLine.FindString(want.Stdout)
	if gotLine := summaryLine.FindString(got.Stdout); got.Code != want.Code || gotLine != line {
		p.t.Errorf("%s: got %q and exit code %d; Terraform gave %q and %d", step, gotLine, got.Code, line, want.Code)
	}
	if line != "" {
		if _, err := fmt.Sscanf(line, "Plan: %d to add, %d to change, %d to destroy.", &s.add, &s.change, &s.destroy); err != nil {
			p.t.Fatalf("%s: %q: %s", step, line, err)
		}
	}
	p.t.Logf("%s: %+v", step, s)
	return s, want.Code == 2
}

func (p pair) apply() {
	p.t.Helper()
	p.plumb.Run(p.t, "apply", "plumb.plan")
}

// step plans and applies a change of the expected size.
func (p pair) step(name string, want summary, args ...string) {
	p.t.Helper()
	if got, changes := p.plan(name, args...); got != want || !changes {
		p.t.Errorf("%s: Terraform planned %+v (changes: %t), want %+v", name, got, changes, want)
	}
	p.apply()
}

// settled requires that neither tool finds anything to change.
func (p pair) settled(args ...string) {
	p.t.Helper()
	if _, changes := p.plan("no change", args...); changes {
		p.t.Errorf("after apply, Terraform plans:\n%s", p.terraform.Run(p.t, "show", "terraform.plan"))
	}
}

// destroy requires that the state holds so many objects, and then none.
func (p pair) destroy(objects int) {
	p.t.Helper()
	p.step("destroy", summary{destroy: objects}, "-destroy")
	var state struct {
		Resources []json.RawMessage
		Outputs   map[string]json.RawMessage
	}
	text := p.read("terraform.tfstate")
	if err := json.Unmarshal([]byte(text), &state); err != nil || len(state.Resources)+len(state.Outputs) > 0 {
		p.t.Errorf("after destroy, the state is (%v):\n%s", err, text)
	}
}

// The files that make a change without an edit to the configuration.
const (
	variables = "terraform.tfvars"
	override  = "change_override.tf"
)

// lifecycle creates objects, plans no change, adds a file that makes a change,
// and destroys everything.
func (p pair) lifecycle(objects int, change summary, file, text string) {
	p.t.Helper()
	p.step("create", summary{add: objects})
	p.settled()
	p.write(file, text)
	p.step("change", change)
	p.destroy(objects + change.add - change.destroy)
}
