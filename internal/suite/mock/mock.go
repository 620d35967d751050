// Package mock stands in for a provider in a test, for one object at a time.
package mock

import (
	"context"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/provider"
	"plumb/internal/schema"
	"plumb/internal/state"
	"plumb/internal/value"
)

// Given is what a test says of an object's computed attributes.
type Given struct {
	Values     cty.Value // may be cty.NilVal
	DuringPlan bool
	Source     hcl.Range
}

// Double serves one object without reaching anything. Only validation is left to
// the real provider, which is never configured for it.
type Double struct {
	provider.Unsupported
	Given
	Real   provider.Provider
	Addr   addr.Instance
	Schema *schema.Resource
	// Seed varies the strings that are made up.
	Seed string
	// Keep is set if a real provider made the object, which a double must not drop. It
	// saves the object before an update that is only pretended, and gives its new private data.
	Keep func() []byte
	// Imports is set for an override. A mock provider refuses them.
	Imports bool
}

// madeUp is the private data of what a double makes, so it follows the object through moves.
const madeUp = "made up by a test"

// Made reports whether a double made an object, which may be nil.
func Made(o *state.Object) bool { return o != nil && string(o.Private) == madeUp }

// ValidateConfig accepts anything: a double has no settings.
func (*Double) ValidateConfig(context.Context, cty.Value) provider.Diagnostics { return nil }

// Configure has nothing to do.
func (*Double) Configure(context.Context, cty.Value) provider.Diagnostics { return nil }

// Validate asks the real provider.
func (d *Double) Validate(ctx context.Context, mode addr.Mode, typeName string, config cty.Value) provider.Diagnostics {
	return d.Real.Validate(ctx, mode, typeName, config)
}

// Upgrade only decodes: a test's objects are of the current schema.
func (d *Double) Upgrade(_ context.Context, stored provider.Stored) (provider.Object, provider.Diagnostics) {
	v, err := value.FromJSON(stored.JSON, d.Schema.Block.Type())
	if err != nil {
		return provider.Object{}, provider.Errorf("Cannot read a mocked object", "%s", err)
	}
	return provider.Object{Value: v, Private: stored.Private}, nil
}

// Read finds every object as it was.
func (*Double) Read(_ context.Context, req provider.ReadRequest) (provider.Object, provider.Diagnostics) {
	return req.Prior, nil
}

// Plan never asks for a replacement, since only the real provider knows what needs one.
func (d *Double) Plan(_ context.Context, req provider.PlanRequest) (provider.PlanResponse, provider.Diagnostics) {
	reply := provider.PlanResponse{Planned: provider.Object{Value: req.Proposed, Private: req.Prior.Private}, Legacy: true}
	var diags provider.Diagnostics
	switch {
	case !req.Prior.Value.IsNull():
	case d.DuringPlan:
		reply.Planned.Value, diags = d.complete(req.Proposed, d.Values, true)
	default:
		reply.Planned.Value, diags = d.complete(req.Proposed, cty.NilVal, false)
	}
	return reply, diags
}

// Apply gives a new object its computed attributes.
func (d *Double) Apply(_ context.Context, req provider.ApplyRequest) (provider.ApplyResponse, provider.Diagnostics) {
	reply := provider.ApplyResponse{New: req.Planned, Legacy: true}
	switch {
	case d.Keep != nil && (req.Planned.Value.IsNull() || req.Prior.IsNull()):
		return provider.ApplyResponse{}, provider.Errorf("A mock cannot delete or replace a real object",
			"An earlier run created this object with a real provider, and it would be lost. Give the mocked runs a state_key of their own.")
	case d.Keep != nil:
		reply.New.Private = d.Keep()
	case req.Prior.IsNull():
		v, diags := d.complete(req.Config, d.Values, true)
		if diags.HasErrors() {
			return provider.ApplyResponse{}, diags
		}
		reply.New.Value, reply.New.Private = v, []byte(madeUp)
	}
	return reply, nil
}

// Import finds an object of nothing but computed attributes.
func (d *Double) Import(context.Context, string, string, cty.Value) ([]provider.Object, provider.Diagnostics) {
	if !d.Imports {
		return nil, provider.Errorf("A mock provider cannot import", "Add an override_resource block for %s.", d.Addr)
	}
	v, diags := d.complete(d.Schema.Block.Empty(), d.Values, true)
	return []provider.Object{{Value: v, Private: []byte(madeUp)}}, diags
}

// ReadData completes the configuration.
func (d *Double) ReadData(_ context.Context, _ string, config, _ cty.Value) (cty.Value, provider.Diagnostics) {
	return d.complete(config, d.Values, true)
}

// Open completes the configuration.
func (d *Double) Open(_ context.Context, _ string, config cty.Value) (cty.Value, provider.Lease, provider.Diagnostics) {
	v, diags := d.complete(config, d.Values, true)
	return v, provider.Lease{}, diags
}

// Release has nothing to do.
func (*Double) Release(context.Context, string, provider.Lease) provider.Diagnostics { return nil }

// PlanAction accepts any action.
func (*Double) PlanAction(context.Context, string, cty.Value) provider.Diagnostics { return nil }

// Invoke does nothing.
func (*Double) Invoke(context.Context, string, cty.Value, func(string)) provider.Diagnostics {
	return nil
}
