package plugin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"plumb/internal/addr"
	"plumb/internal/provider"
	"plumb/internal/schema"
	"plumb/internal/testprovider"
)

func TestLifecycle(t *testing.T) {
	bothProtocols(t, func(t *testing.T, r *running, cloud testprovider.Cloud) {
		ctx := t.Context()
		made := r.create("fake_disk", attrs{"name": str("web")})
		same(t, made.Identity.GetAttr("id"), str("web-1"))

		read, diags := r.Read(ctx, provider.ReadRequest{Type: "fake_disk", Prior: made, Meta: fill(r.Meta(), attrs{"note": str("hello")})})
		ok(t, diags)
		same(t, read.Value, made.Value)
		calls, err := cloud.Calls()
		check(t, err)
		if last := calls[len(calls)-1]; last.Meta != "hello" || last.Private != "applied" {
			t.Errorf("the read arrived as %v", last)
		}

		renamed := r.block(addr.Managed, "fake_disk", attrs{"name": str("db")})
		plan, diags := r.Plan(ctx, provider.PlanRequest{Type: "fake_disk", Prior: read, Config: renamed, Proposed: renamed})
		ok(t, diags)
		if !slices.ContainsFunc(plan.RequiresReplace, cty.GetAttrPath("name").Equals) {
			t.Errorf("requires replace: %#v", plan.RequiresReplace)
		}

		for id, identity := range (attrs{"web-1": cty.NilVal, "": made.Identity}) {
			found, diags := r.Import(ctx, "fake_disk", id, identity)
			ok(t, diags)
			same(t, found[0].Value.GetAttr("id"), str("web-1"))
		}

		plan, diags = r.Plan(ctx, provider.PlanRequest{Type: "fake_disk", Prior: read})
		ok(t, diags)
		gone, diags := r.Apply(ctx, provider.ApplyRequest{Type: "fake_disk", Prior: read.Value, Planned: plan.Planned})
		ok(t, diags)
		if ids, _ := cloud.IDs(); !gone.New.Value.IsNull() || gone.Lost || len(ids) > 0 {
			t.Errorf("after the delete: %v, and the cloud has %v", gone, ids)
		}
	})
}

func TestSchemasAndDiagnostics(t *testing.T) {
	bothProtocols(t, func(t *testing.T, r *running, _ testprovider.Cloud) {
		secret := r.Resource(addr.Managed, "fake_secret")
		if a := secret.Block.Attributes; !a["password_wo"].WriteOnly || a["password"].WriteOnly || !a["password"].Sensitive {
			t.Error("write-only or sensitive was lost")
		}
		if secret != r.Resource(addr.Managed, "fake_secret") || r.Resource(addr.Data, "fake_secret") != nil {
			t.Error("Resource must give one pointer for each mode and name")
		}
		if got := r.Types(addr.Action); !slices.Equal(got, []string{"fake_notify"}) {
			t.Errorf("actions: %v", got)
		}
		diags := r.Validate(t.Context(), addr.Managed, "fake_thing", r.block(addr.Managed, "fake_thing", attrs{"size": cty.NumberIntVal(-1)}))
		if !diags.HasErrors() || !diags[0].Path.Equals(cty.GetAttrPath("size")) {
			t.Errorf("a negative size gave %#v", diags)
		}
		fails(t, r.Validate(t.Context(), addr.Managed, "fake_nothing", cty.EmptyObjectVal), "Unknown type")
	})
}

func TestNestedAttributes(t *testing.T) {
	pkg, _ := fake(t, "framework")
	r := start(t, NewSource(pkg)).configure(nil)
	a := r.Resource(addr.Managed, "framework_object").Block.Attributes
	for name, want := range map[string]schema.Nesting{"single": schema.Single, "list": schema.List, "set": schema.Set, "map": schema.Map} {
		if a[name].Nested.Nesting != want {
			t.Errorf("%s has nesting %d", name, a[name].Nested.Nesting)
		}
	}
	made := r.create("framework_object", attrs{"name": str("n"), "single": fill(a["single"].Nested.Block, attrs{"key": str("k")})})
	same(t, made.Value.GetAttr("single").GetAttr("ref"), str("ref-k"))
}

func TestUpgradeAndMove(t *testing.T) {
	bothProtocols(t, func(t *testing.T, r *running, _ testprovider.Cloud) {
		ctx := t.Context()
		old, diags := r.Upgrade(ctx, provider.Stored{Type: "fake_disk", JSON: []byte(`{"id":"a","gb":3}`), Identity: []byte(`{"disk_id":"a"}`), Private: []byte("p")})
		ok(t, diags)
		same(t, old.Value.GetAttr("size"), cty.NumberIntVal(3))
		same(t, old.Identity.GetAttr("id"), str("a"))
		same(t, str(string(old.Private)), str("p"))

		current := provider.Stored{Type: "fake_disk", Version: 1, JSON: []byte(`{"id":"a","dropped":1}`), IdentityVersion: 1, Identity: []byte(`{"id":"a"}`)}
		upgraded, diags := r.Upgrade(ctx, current)
		ok(t, diags)
		same(t, upgraded.Identity, old.Identity)

		for want, edit := range map[string]func(*provider.Stored){
			"schema version 2":   func(s *provider.Stored) { s.Version = 2 },
			"identity version 2": func(s *provider.Stored) { s.IdentityVersion = 2 },
			"Unreadable object":  func(s *provider.Stored) { s.JSON = []byte(`{"id":`) },
		} {
			stored := current
			edit(&stored)
			_, diags = r.Upgrade(ctx, stored)
			fails(t, diags, want)
		}

		moved, diags := r.Move(ctx, "fake_secret", addr.ImpliedProvider("fake"), provider.Stored{Type: "fake_thing", JSON: []byte(`{"id":"a"}`)})
		ok(t, diags)
		same(t, moved.Value.GetAttr("id"), str("a"))
	})
}

func TestPrune(t *testing.T) {
	inner := cty.Object(map[string]cty.Type{"a": cty.Number})
	ty := cty.Object(map[string]cty.Type{"one": inner, "list": cty.List(inner), "map": cty.Map(cty.Set(inner)), "any": cty.DynamicPseudoType, "tags": cty.Map(cty.String)})
	for in, want := range map[string]string{
		`{}`: `{}`, `null`: `null`, `{"x": {"one": 1}}`: `{}`, `{"one": null, "list": []}`: `{"one":null,"list":[]}`,
		`{"x": 1, "one": {"a": 0.12345678901234567890123, "b": 2}, "y": [1]}`: `{"one":{"a":0.12345678901234567890123}}`,
		`{"list": [{"b": 1}, {"a": 1}], "map": {"k,": [{"b": 1}], "l": []}}`:  `{"list":[{},{"a":1}],"map":{"k,":[{}],"l":[]}}`,
		`{"any": {"value":{"b":1}}, "tags": {"b":","}}`:                       `{"any":{"value":{"b":1}},"tags":{"b":","}}`,
	} {
		if got, err := prune([]byte(in), ty); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v; want %s", in, got, err, want)
		}
	}
	for _, in := range []string{``, `{`, `{"list": [`, `{"map": {"k"}}`, `{"one": {]}`} {
		if _, err := prune([]byte(in), ty); err == nil {
			t.Errorf("%s: no error", in)
		}
	}
}

func TestOtherModes(t *testing.T) {
	bothProtocols(t, func(t *testing.T, r *running, cloud testprovider.Cloud) {
		ctx, set := t.Context(), attrs{"name": str("n"), "value": str("v")}
		for mode, typeName := range map[addr.Mode]string{addr.Data: "fake_lookup", addr.Ephemeral: "fake_lease", addr.Action: "fake_notify"} {
			ok(t, r.Validate(ctx, mode, typeName, r.block(mode, typeName, set)))
		}
		data, diags := r.ReadData(ctx, "fake_lookup", r.block(addr.Data, "fake_lookup", set), cty.NilVal)
		ok(t, diags)
		same(t, data.GetAttr("result"), str("data:v"))

		opened, lease, diags := r.Open(ctx, "fake_lease", r.block(addr.Ephemeral, "fake_lease", attrs{"name": str("n"), "value": str("v"), "renew_after": str("1h")}))
		ok(t, diags)
		same(t, opened.GetAttr("token"), str("lease:v"))
		lease, diags = r.Renew(ctx, "fake_lease", lease)
		ok(t, diags)
		ok(t, r.Release(ctx, "fake_lease", lease))
		if calls, _ := cloud.Calls(); lease.RenewAt.IsZero() || calls[len(calls)-1].Name != "n" {
			t.Errorf("lease %v, calls %v", lease, calls)
		}

		var said []string
		action := r.block(addr.Action, "fake_notify", set)
		ok(t, r.PlanAction(ctx, "fake_notify", action))
		ok(t, r.Invoke(ctx, "fake_notify", action, func(s string) { said = append(said, s) }))
		if !slices.Equal(said, []string{"v"}) {
			t.Errorf("progress: %q", said)
		}
		check(t, cloud.Inject("fail invoke"))
		fails(t, r.Invoke(ctx, "fake_notify", action, func(string) {}), "injected invoke failure")

		joined, err := r.Call(ctx, "join", []cty.Value{str("-"), str("a"), str("b")})
		check(t, err)
		same(t, joined, str("a-b"))
		_, err = r.Call(ctx, "join", []cty.Value{str("")})
		if arg, ok := errors.AsType[function.ArgError](err); !ok || arg.Index != 0 {
			t.Errorf("an empty separator gave %#v", err)
		}
	})
}

func TestFailedApplyKeepsItsObject(t *testing.T) {
	bothProtocols(t, func(t *testing.T, r *running, _ testprovider.Cloud) {
		applied, diags := r.Apply(t.Context(), r.planCreate("fake_thing", attrs{"inject": str("partial create")}))
		fails(t, diags, "injected")
		if applied.New.Value.IsNull() || applied.Lost {
			t.Errorf("got %v", applied)
		}
	})
}

func TestCrash(t *testing.T) {
	bothProtocols(t, func(t *testing.T, r *running, _ testprovider.Cloud) {
		request := r.planCreate("fake_thing", attrs{"inject": str("crash create")})
		applied, diags := r.Apply(t.Context(), request)
		fails(t, diags, "Provider plugin crashed", "exit status 2", "panic: injected create crash", "goroutine ")
		if !applied.Lost {
			t.Error("the call in flight must be lost")
		}
		applied, diags = r.Apply(t.Context(), request)
		fails(t, diags, "already crashed")
		if applied.Lost || strings.Contains(fmt.Sprint(diags), "goroutine") {
			t.Errorf("a call that was never sent gave %v, %v", applied, diags)
		}
	})
}

func TestApplyOutlivesItsContext(t *testing.T) {
	bothProtocols(t, func(t *testing.T, r *running, _ testprovider.Cloud) {
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		applied, diags := r.Apply(cancelled, r.planCreate("fake_thing", attrs{"name": str("a")}))
		ok(t, diags)
		same(t, applied.New.Value.GetAttr("id"), str("a-1"))
		check(t, r.Stop(cancelled))
	})
}

func TestLogsReachSlog(t *testing.T) {
	var logged bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{Level: levels["trace"]})))
	pkg, _ := fake(t, "fake6")
	start(t, NewSource(pkg)).configure(nil).Close()
	if !strings.Contains(logged.String(), "tf_rpc=ConfigureProvider") {
		t.Errorf("logged:\n%s", &logged)
	}
}

func TestLastWordsLeaveOutLogLines(t *testing.T) {
	l := newLog(addr.Builtin)
	fmt.Fprint(l, "{\"@message\":\"secret\"}\n2024/01/02 03:04:05 [DEBUG] secret\nlibc not", " found\n")
	if got := l.lastWords(); strings.Contains(got, "secret") || !strings.Contains(got, "libc not found") {
		t.Error(got)
	}
}

func TestNotAPlugin(t *testing.T) {
	text := filepath.Join(t.TempDir(), "text")
	check(t, os.WriteFile(text, []byte("#!/bin/sh\necho no such library >&2; exit 3\n"), 0o755))
	for _, path := range []string{text, text + "-missing"} {
		if _, err := NewSource(Package{Executable: path}).Start(t.Context()); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestReattach(t *testing.T) {
	t.Setenv("TF_LOG_SDK", "off")
	setting, err := testprovider.Serve(t.Context(), testprovider.Cloud(t.TempDir()))
	check(t, err)
	// The second round shows that Close left the server running.
	for _, id := range []string{"a-1", "a-2"} {
		sources, err := Reattach(strings.TrimPrefix(setting, "TF_REATTACH_PROVIDERS="))
		check(t, err)
		r := start(t, sources[addr.ImpliedProvider("fake")]).configure(nil)
		same(t, r.create("fake_thing", attrs{"name": str("a")}).Value.GetAttr("id"), str(id))
		r.Close()
	}
	for _, bad := range []string{`[`, `{"a/b/c/d": {}}`, `{"x": {"Protocol": "netrpc"}}`, `{"x": {"Protocol": "grpc", "ProtocolVersion": 4}}`} {
		if _, err := Reattach(bad); err == nil {
			t.Errorf("%s: no error", bad)
		}
	}
}
