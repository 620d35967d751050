package plugin

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/provider"
	"plumb/internal/schema"
	"plumb/internal/testenv"
	"plumb/internal/testprovider"
)

// The test binary also serves as a plugin, and as a parent of one.
var roles = map[string]func() error{}

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	if role := roles[os.Getenv("PLUMB_TEST_ROLE")]; role != nil {
		if err := role(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

// fakes is a mirror beside the test binary, which go test removes.
var fakes = sync.OnceValues(func() (string, error) {
	mirror := filepath.Join(filepath.Dir(os.Args[0]), "mirror")
	return mirror, testprovider.Install(mirror)
})

func installed(t testing.TB, mirror, name, version string) Package {
	t.Helper()
	found, _ := filepath.Glob(filepath.Join(mirror, addr.TerraformHost, "hashicorp", name, version, runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-*"))
	if len(found) != 1 {
		t.Fatalf("%s has no %s %s", mirror, name, version)
	}
	return Package{Provider: addr.ImpliedProvider(name), Executable: found[0], Hash: "h1:" + version, CacheDir: t.TempDir()}
}

func published(t testing.TB, name, version string) Package {
	t.Helper()
	mirror := testenv.Mirror(t)
	for _, v := range testenv.Env(t) {
		name, value, _ := strings.Cut(v, "=")
		t.Setenv(name, value)
	}
	return installed(t, mirror, name, version)
}

func fake(t *testing.T, name string) (Package, testprovider.Cloud) {
	t.Helper()
	mirror, err := fakes()
	check(t, err)
	cloud := t.TempDir()
	t.Setenv("FAKE_CLOUD", cloud)
	return installed(t, mirror, name, testprovider.Version), testprovider.Cloud(cloud)
}

func bothProtocols(t *testing.T, test func(*testing.T, *running, testprovider.Cloud)) {
	for _, name := range []string{"fake", "fake6"} {
		t.Run(name, func(t *testing.T) {
			pkg, cloud := fake(t, name)
			test(t, start(t, NewSource(pkg)).configure(nil), cloud)
		})
	}
}

type attrs = map[string]cty.Value

var str = cty.StringVal

// running drives a provider as the engine would.
type running struct {
	provider.Provider
	provider.Schemas
	t testing.TB
}

func start(t testing.TB, source provider.Source) *running {
	t.Helper()
	t.Cleanup(source.Close)
	schemas, err := source.Schemas(t.Context())
	check(t, err)
	p, err := source.Start(t.Context())
	check(t, err)
	t.Cleanup(p.Close)
	return &running{p, schemas, t}
}

func (r *running) configure(set attrs) *running {
	r.t.Helper()
	ok(r.t, r.ValidateConfig(r.t.Context(), fill(r.Config(), set)))
	ok(r.t, r.Configure(r.t.Context(), fill(r.Config(), set)))
	return r
}

func fill(b *schema.Block, set attrs) cty.Value {
	all := attrs{}
	maps.Copy(all, b.Empty().AsValueMap())
	maps.Copy(all, set)
	return cty.ObjectVal(all)
}

func (r *running) block(mode addr.Mode, typeName string, set attrs) cty.Value {
	return fill(r.Resource(mode, typeName).Block, set)
}

func (r *running) planCreate(typeName string, set attrs) provider.ApplyRequest {
	r.t.Helper()
	config := r.block(addr.Managed, typeName, set)
	ok(r.t, r.Validate(r.t.Context(), addr.Managed, typeName, config))
	plan, diags := r.Plan(r.t.Context(), provider.PlanRequest{Type: typeName, Config: config, Proposed: config})
	ok(r.t, diags)
	return provider.ApplyRequest{Type: typeName, Planned: plan.Planned, Config: config}
}

func (r *running) create(typeName string, set attrs) provider.Object {
	r.t.Helper()
	applied, diags := r.Apply(context.Background(), r.planCreate(typeName, set))
	ok(r.t, diags)
	return applied.New
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ok(t testing.TB, diags provider.Diagnostics) {
	t.Helper()
	if diags.HasErrors() {
		t.Fatal(diags)
	}
}

func fails(t testing.TB, diags provider.Diagnostics, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !diags.HasErrors() || !strings.Contains(fmt.Sprint(diags), part) {
			t.Fatalf("want an error with %q, got %v", part, diags)
		}
	}
}

func same(t testing.TB, got, want cty.Value) {
	t.Helper()
	if got.IsNull() != want.IsNull() || !got.RawEquals(want) {
		t.Fatalf("got %#v, want %#v", got, want)
	}
}
