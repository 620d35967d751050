package plugin

import (
	"context"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/provider"
	"plumb/internal/value"
)

// fromCache starts pkg in a second run, whose process is asked for no schema unless it must be.
func fromCache(t testing.TB, pkg Package) *running {
	start(t, NewSource(pkg)).Close()
	return start(t, NewSource(pkg))
}

func TestFrameworkPlugin(t *testing.T) {
	r := fromCache(t, published(t, "random", "3.9.0")).configure(nil)
	made := r.create("random_id", attrs{"byte_length": cty.NumberIntVal(4)})
	stored, err := value.AppendJSON([]byte(nil), made.Value, made.Value.Type())
	check(t, err)
	upgraded, diags := r.Upgrade(t.Context(), provider.Stored{Type: "random_id", JSON: stored})
	ok(t, diags)
	same(t, upgraded.Value, made.Value)
	if hex := made.Value.GetAttr("hex").AsString(); len(hex) != 8 {
		t.Errorf("hex is %q", hex)
	}
}

// This plugin predates identities and capabilities.
func TestOldPlugin(t *testing.T) {
	r := fromCache(t, published(t, "template", "2.2.0")).configure(nil)
	read, diags := r.ReadData(t.Context(), "template_file", r.block(addr.Data, "template_file", attrs{"template": str("${1+1}")}), cty.NilVal)
	ok(t, diags)
	same(t, read.GetAttr("rendered"), str("2"))
	flat, diags := r.Upgrade(t.Context(), provider.Stored{Type: "template_dir", Flat: map[string]string{"id": "x", "vars.%": "1", "vars.a": "b"}})
	ok(t, diags)
	same(t, flat.Value.GetAttr("vars"), cty.MapVal(attrs{"a": str("b")}))
}

var offline = attrs{"skip_credentials_validation": cty.True, "skip_requesting_account_id": cty.True}

func TestAWSPlugin(t *testing.T) {
	r := fromCache(t, published(t, "aws", "6.46.0")).configure(offline)
	planned := r.planCreate("aws_vpc", attrs{"cidr_block": str("10.0.0.0/16")}).Planned.Value
	same(t, planned.GetAttr("instance_tenancy"), str("default"))
	if !r.Resource(addr.Managed, "aws_db_instance").Block.Attributes["password_wo"].WriteOnly || r.Resource(addr.Managed, "aws_vpc").Identity == nil {
		t.Error("write-only or identity was lost")
	}
	arn, err := r.Call(t.Context(), "arn_parse", []cty.Value{str("arn:aws:iam::123456789012:role/x")})
	check(t, err)
	same(t, arn.GetAttr("service"), str("iam"))
	for _, mode := range []addr.Mode{addr.Managed, addr.Data, addr.Ephemeral, addr.Action} {
		for _, name := range r.Types(mode) {
			if r.Resource(mode, name) == nil {
				t.Errorf("cannot decode %s %s", mode, name)
			}
		}
	}
}

func BenchmarkStartAWS(b *testing.B) {
	pkg := published(b, "aws", "6.46.0")
	fromCache(b, pkg).Close()
	for b.Loop() {
		r := start(b, NewSource(pkg)).configure(offline)
		ok(b, r.Validate(b.Context(), addr.Managed, "aws_vpc", r.block(addr.Managed, "aws_vpc", nil)))
		r.Close()
	}
}

func benchmarkPlan(b *testing.B, r *running, typeName string, set attrs) {
	config := r.block(addr.Managed, typeName, set)
	b.ReportAllocs()
	b.SetParallelism(5)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if _, diags := r.Plan(context.Background(), provider.PlanRequest{Type: typeName, Config: config, Proposed: config}); diags.HasErrors() {
				b.Error(diags)
			}
		}
	})
}

func BenchmarkPlanSmall(b *testing.B) {
	r := start(b, NewSource(published(b, "null", "3.3.0"))).configure(nil)
	benchmarkPlan(b, r, "null_resource", attrs{"triggers": cty.MapVal(attrs{"id": str("x")})})
}

func BenchmarkPlanLarge(b *testing.B) {
	r := start(b, NewSource(published(b, "aws", "6.46.0"))).configure(offline)
	benchmarkPlan(b, r, "aws_ecs_service", attrs{"name": str("web")})
}
