package builtin

import (
	"context"
	"fmt"
	"maps"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/provider"
	"plumb/internal/schema"
	"plumb/internal/state"
)

// RemoteState reads another configuration's state, without locking it. config
// is a known object, empty if none was given. Where nothing is stored, the
// state is nil or has no lineage.
type RemoteState func(ctx context.Context, backend string, config cty.Value, workspace string) (*state.State, error)

const remoteStateType = "terraform_remote_state"

var remoteStateSchema = &schema.Resource{Block: &schema.Block{Attributes: map[string]*schema.Attribute{
	"backend":   {Type: cty.String, Required: true, Description: "The type of backend that holds the state."},
	"config":    {Type: cty.DynamicPseudoType, Optional: true, Description: "The arguments of that backend."},
	"defaults":  {Type: cty.DynamicPseudoType, Optional: true, Description: "Values for outputs that the state lacks."},
	"outputs":   {Type: cty.DynamicPseudoType, Computed: true, Description: "The root module's outputs."},
	"workspace": {Type: cty.String, Optional: true, Description: "The workspace to read."},
}}}

func validateRemoteState(config cty.Value) provider.Diagnostics {
	diags := provider.ReadOnly(config, "outputs")
	if config.GetAttr("backend").IsNull() {
		diags = append(diags, provider.ErrorAt("backend", "Invalid remote state argument", `backend must name a type of backend, such as "local".`))
	}
	for _, name := range []string{"config", "defaults"} {
		v := config.GetAttr(name)
		if ty := v.Type(); !v.IsNull() && ty != cty.DynamicPseudoType && !ty.IsObjectType() && !ty.IsMapType() {
			diags = append(diags, provider.ErrorAt(name, "Invalid remote state argument", fmt.Sprintf("%s must be an object, not a %s.", name, ty.FriendlyName())))
		}
	}
	return diags
}

func (b *builtin) ReadData(ctx context.Context, _ string, config, _ cty.Value) (cty.Value, provider.Diagnostics) {
	if diags := validateRemoteState(config); diags != nil {
		return cty.NilVal, diags
	}
	args := config.AsValueMap()
	backend, workspace := args["backend"].AsString(), "default"
	if v := args["workspace"]; !v.IsNull() {
		workspace = v.AsString()
	}
	remote, err := b.remote(ctx, backend, cty.ObjectVal(members(args["config"])), workspace)
	if err != nil {
		return cty.NilVal, provider.Diagnostics{provider.ErrorAt("config", "Cannot read remote state", err.Error())}
	}
	if remote == nil || remote.Lineage == "" && len(remote.Outputs) == 0 {
		return cty.NilVal, provider.Errorf("Remote state not found",
			"The backend holds no state for this workspace. Check config and workspace, or apply the other configuration first.")
	}
	outputs := members(args["defaults"])
	for name, output := range remote.Outputs {
		outputs[name] = output.Value
	}
	args["outputs"] = cty.ObjectVal(outputs)
	return cty.ObjectVal(args), nil
}

// members is the content of an object or map, which may be null.
func members(v cty.Value) map[string]cty.Value {
	m := map[string]cty.Value{}
	if !v.IsNull() {
		maps.Copy(m, v.AsValueMap())
	}
	return m
}
