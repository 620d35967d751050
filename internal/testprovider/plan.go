package testprovider

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/schema"
)

// The private data of a plan and of a stored object.
const (
	plannedPrivate = "planned"
	appliedPrivate = "applied"
)

// resource finds a type's schema. An engine has no reason to ask for another.
func (c *codec) resource(typeName string) *schema.Block {
	if b := resources[typeName]; b != nil {
		return b
	}
	c.check(fmt.Errorf("no such resource type: %q", typeName))
	return &schema.Block{}
}

func attributePath(names ...string) *tftypes.AttributePath {
	path := tftypes.NewAttributePath()
	for _, name := range names {
		path = path.WithAttributeName(name)
	}
	return path
}

func (s *server) ValidateResourceConfig(_ context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	var c codec
	b := c.resource(req.TypeName)
	config := c.decode(req.Config, b.Type())
	diags := failure(c.err)
	if b.Deprecated {
		diags = append(diags, warning(req.TypeName+" is deprecated", nil))
	}
	if !get(config, "old").IsNull() {
		diags = append(diags, warning("old is deprecated", attributePath("old")))
	}
	if size := get(config, "size"); size.IsKnown() && !size.IsNull() && size.LessThan(cty.Zero).True() {
		diags = append(diags, &tfprotov6.Diagnostic{
			Severity: tfprotov6.DiagnosticSeverityError, Summary: "size is negative", Attribute: attributePath("size"),
		})
	}
	return &tfprotov6.ValidateResourceConfigResponse{Diagnostics: diags}, nil
}

func (s *server) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	r := &request{Call: Call{Private: string(req.PriorPrivate)}}
	b := r.resource(req.TypeName)
	prior, proposed := r.decode(req.PriorState, b.Type()), r.decode(req.ProposedNewState, b.Type())
	r.readMeta(req.ProviderMeta)
	if r.about("plan", req.TypeName, proposed); proposed.IsNull() {
		r.about("plan-delete", req.TypeName, prior)
	}
	resp := &tfprotov6.PlanResourceChangeResponse{
		PlannedState: req.ProposedNewState, PlannedPrivate: []byte(plannedPrivate), PlannedIdentity: req.PriorIdentity,
		UnsafeToUseLegacyTypeSystem: req.TypeName == legacyType,
	}
	resp.Diagnostics = s.run(ctx, r, func() {
		if proposed.IsNull() {
			return
		}
		planned := r.plan(b, prior, proposed)
		resp.PlannedState = r.encode(planned, b.Type())
		resp.RequiresReplace = requiresReplace(req.TypeName, prior, planned, r.decode(req.Config, b.Type()))
	})
	return resp, nil
}

func (r *request) plan(b *schema.Block, prior, planned cty.Value) cty.Value {
	for name, a := range b.Attributes {
		if a.WriteOnly {
			planned = with(planned, name, cty.NullVal(a.Type))
		}
	}
	if r.Type == legacyType {
		planned = planLegacy(prior, planned)
	}
	if !planned.RawEquals(prior) {
		planned = editComputed(b, planned, func(name string, v, _ cty.Value) cty.Value {
			if v.IsNull() || name == "wo_length" || name == "output" && differs(prior, planned, "value") {
				return cty.UnknownVal(v.Type())
			}
			return v
		})
	}
	if r.faults.has("lie") {
		planned = with(planned, "value", cty.StringVal("lie"))
	}
	if r.faults.has("waver") {
		planned = with(planned, "output", cty.StringVal(rand.Text()))
	}
	return planned
}

// planLegacy takes the liberties that the legacy SDK's providers take.
func planLegacy(prior, planned cty.Value) cty.Value {
	if lower := text(planned, "lower"); lower != "" {
		planned = with(planned, "lower", cty.StringVal(strings.ToLower(lower)))
	}
	if get(planned, "enabled").IsNull() {
		planned = with(planned, "enabled", cty.False)
	}
	if !prior.IsNull() {
		planned = with(planned, "sticky", get(prior, "sticky"))
	}
	return planned
}

func differs(prior, planned cty.Value, names ...string) bool {
	before, after := get(prior, names...), get(planned, names...)
	return before.IsNull() != after.IsNull() || !before.IsNull() && !before.RawEquals(after)
}

func requiresReplace(typeName string, prior, planned, config cty.Value) []*tftypes.AttributePath {
	var paths []*tftypes.AttributePath
	if typeName == legacyType {
		paths = append(paths, attributePath("id"))
	}
	if prior.IsNull() {
		return paths
	}
	for _, names := range [][]string{{"name"}, {"size"}, {"options", "fixed"}} {
		if differs(prior, planned, names...) {
			paths = append(paths, attributePath(names...))
		}
	}
	if text(config, "key_wo") == "rotate" {
		paths = append(paths, attributePath("key_wo"))
	}
	return paths
}
