package sequence

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"plumb/internal/testenv"
	"plumb/internal/testprovider"
)

// outcome is what an engine made of one step.
type outcome struct {
	Planned, Applied bool
	Crashed          bool
	Errors           string
	Plan             planJSON
	State            json.RawMessage `json:",omitempty"`
	Objects          []string
	Calls            []testprovider.Call // those that change the cloud
}

type planJSON struct {
	Resources []json.RawMessage          `json:"resource_changes"`
	Outputs   map[string]json.RawMessage `json:"output_changes"`
}

// runner takes one engine through a sequence, in a directory and cloud of its own.
type runner struct {
	t     *testing.T
	tool  testenv.Tool
	cloud testprovider.Cloud
	seen  int // lines of the call log
}

func newRunner(t *testing.T, program, dir string) *runner {
	r := &runner{t: t, cloud: testprovider.Cloud(filepath.Join(dir, "cloud"))}
	reattach, err := testprovider.Serve(t.Context(), r.cloud)
	check(t, err)
	r.tool = testenv.NewTool(t, program, dir, reattach, "GOGC=400")
	return r
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *runner) run(s step) outcome {
	r.prepare(s)
	var o outcome
	result := r.tool.Try(r.t, slices.Concat([]string{"plan", "-no-color", "-input=false", "-out=plan"}, s.Flags)...)
	if result.Code == 0 {
		result = r.tool.Try(r.t, "show", "-json", "plan")
		o.Planned = result.Code == 0
	}
	if o.Planned {
		o.Plan = decode[planJSON](r.t, []byte(result.Stdout))
		result = r.tool.Try(r.t, "apply", "-no-color", "-input=false", "plan")
		o.Applied = result.Code == 0
	}
	o.Errors, o.Crashed = result.Stderr, result.Code != 0 && result.Code != 1
	var err error
	if o.State, err = os.ReadFile(filepath.Join(r.tool.Dir, "terraform.tfstate")); !errors.Is(err, fs.ErrNotExist) {
		check(r.t, err)
	}
	o.Objects, err = r.cloud.IDs()
	check(r.t, err)
	calls, err := r.cloud.Calls()
	check(r.t, err)
	for _, c := range calls[r.seen:] {
		if slices.Contains([]string{"create", "update", "delete"}, c.Operation) {
			o.Calls = append(o.Calls, c)
		}
	}
	r.seen = len(calls)
	return o
}

func (r *runner) prepare(s step) {
	check(r.t, testenv.WriteFiles(r.tool.Dir, s.Files))
	check(r.t, r.cloud.Inject(s.Faults...))
	for _, d := range s.Drift {
		r.drift(d)
	}
	for id, object := range s.Objects {
		check(r.t, r.cloud.Put(id, []byte(object)))
	}
}

func (r *runner) drift(d drift) {
	ids, err := r.cloud.IDs()
	if check(r.t, err); len(ids) == 0 {
		return
	}
	id := ids[d.N%len(ids)]
	if d.Delete {
		check(r.t, os.Remove(r.cloud.ObjectFile(id)))
		return
	}
	data, err := os.ReadFile(r.cloud.ObjectFile(id))
	check(r.t, err)
	object := decode[map[string]any](r.t, data)
	object["value"] = "drifted"
	check(r.t, r.cloud.Put(id, encode(r.t, object)))
}

func decode[T any](t *testing.T, data []byte) (v T) {
	t.Helper()
	if len(data) > 0 {
		check(t, json.Unmarshal(data, &v))
	}
	return v
}

func encode(t *testing.T, v any) []byte {
	t.Helper()
	data, err := json.Marshal(v)
	check(t, err)
	return data
}

// reference is Terraform's side of the comparison.
type reference struct {
	cache string // empty for none
	setup []byte // all but the steps that its outcomes depend on
}

func newReference(t *testing.T) reference {
	ref := reference{cache: os.Getenv("PLUMB_SEQUENCE_CACHE")}
	ref.setup = []byte(testenv.NewTool(t, testenv.Terraform, t.TempDir()).Run(t, "version"))
	sources, err := filepath.Glob(filepath.Join(testenv.Root(), "internal", "testprovider", "*.go"))
	check(t, err)
	for _, source := range append(sources, "run_test.go") {
		text, err := os.ReadFile(source)
		check(t, err)
		ref.setup = append(ref.setup, text...)
	}
	return ref
}

func (ref reference) outcomes(t *testing.T, steps []step, dir string) []outcome {
	name := fmt.Sprintf("%x.json", sha256.Sum256(slices.Concat(ref.setup, encode(t, steps))))
	var outcomes []outcome
	if ref.cache != "" {
		if data, err := os.ReadFile(filepath.Join(ref.cache, name)); err == nil && json.Unmarshal(data, &outcomes) == nil {
			return outcomes
		}
	}
	r := newRunner(t, testenv.Terraform, dir)
	for _, s := range steps {
		outcomes = append(outcomes, r.run(s))
	}
	if ref.cache != "" {
		check(t, testenv.WriteFiles(ref.cache, map[string]string{name: string(encode(t, outcomes))}))
	}
	return outcomes
}
