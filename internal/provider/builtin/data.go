package builtin

import (
	"context"

	"github.com/google/uuid"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/provider"
	"plumb/internal/schema"
)

const dataType = "terraform_data"

var dataSchema = &schema.Resource{
	Block: &schema.Block{Attributes: map[string]*schema.Attribute{
		"id":               {Type: cty.String, Computed: true},
		"input":            {Type: cty.DynamicPseudoType, Optional: true},
		"output":           {Type: cty.DynamicPseudoType, Computed: true, CopyOf: "input"},
		"triggers_replace": {Type: cty.DynamicPseudoType, Optional: true},
	}},
	// Terraform declares this identity, but never stores one.
	Identity: &schema.Block{Attributes: map[string]*schema.Attribute{
		"id": {Type: cty.String, Required: true, Description: "The id that the object is to have."},
	}},
}

var (
	null         = cty.NullVal(cty.DynamicPseudoType)
	unknownID    = cty.UnknownVal(cty.String).RefineNotNull()
	triggersPath = cty.GetAttrPath("triggers_replace")
)

// data is the attributes of a terraform_data object.
type data struct{ id, input, output, triggers cty.Value }

func dataOf(v cty.Value) data {
	return data{v.GetAttr("id"), v.GetAttr("input"), v.GetAttr("output"), v.GetAttr("triggers_replace")}
}

func (d data) object() provider.Object {
	return provider.Object{Value: cty.ObjectVal(map[string]cty.Value{
		"id": d.id, "input": d.input, "output": d.output, "triggers_replace": d.triggers,
	})}
}

func (*builtin) Upgrade(_ context.Context, stored provider.Stored) (provider.Object, provider.Diagnostics) {
	v, diags := stored.Decode(dataSchema.Block.Type())
	return provider.Object{Value: v}, diags
}

func (*builtin) Read(_ context.Context, req provider.ReadRequest) (provider.Object, provider.Diagnostics) {
	return req.Prior, nil
}

func (*builtin) Plan(_ context.Context, req provider.PlanRequest) (provider.PlanResponse, provider.Diagnostics) {
	if req.Proposed.IsNull() {
		return provider.PlanResponse{Planned: provider.Object{Value: req.Proposed}}, nil
	}
	d := dataOf(req.Proposed)
	if req.Prior.Value.IsNull() {
		return provider.PlanResponse{Planned: d.fresh()}, nil
	}
	prior := dataOf(req.Prior.Value)
	switch {
	case !prior.triggers.RawEquals(d.triggers):
		return provider.PlanResponse{Planned: d.fresh(), RequiresReplace: []cty.Path{triggersPath}}, nil
	case !prior.input.RawEquals(d.input):
		d.output = cty.UnknownVal(d.input.Type())
		return provider.PlanResponse{Planned: d.object()}, nil
	}
	return provider.PlanResponse{Planned: provider.Object{Value: req.Proposed, Identity: req.Prior.Identity}}, nil
}

// fresh plans a new object. As in Terraform, output is known early only if it will be null.
func (d data) fresh() provider.Object {
	d.id, d.output = unknownID, d.input
	if !d.input.IsNull() {
		d.output = cty.UnknownVal(d.input.Type())
	}
	return d.object()
}

func (*builtin) Apply(_ context.Context, req provider.ApplyRequest) (provider.ApplyResponse, provider.Diagnostics) {
	if req.Planned.Value.IsNull() {
		return provider.ApplyResponse{New: req.Planned}, nil
	}
	d := dataOf(req.Planned.Value)
	if !d.output.IsKnown() {
		d.output = d.input
	}
	if !d.id.IsKnown() {
		d.id = cty.StringVal(uuid.NewString())
	}
	return provider.ApplyResponse{New: d.object()}, nil
}

func (*builtin) Import(_ context.Context, _, id string, identity cty.Value) ([]provider.Object, provider.Diagnostics) {
	d := data{id: cty.StringVal(id), input: null, output: null, triggers: null}
	if !identity.IsNull() {
		d.id = identity.GetAttr("id")
	}
	imported := d.object()
	imported.Identity = identity
	return []provider.Object{imported}, nil
}

var nullResource = cty.Object(map[string]cty.Type{"id": cty.String, "triggers": cty.Map(cty.String)})

func (b *builtin) Move(ctx context.Context, typeName string, from addr.Provider, stored provider.Stored) (provider.Object, provider.Diagnostics) {
	// Any host will do: the provider may have come from a private registry.
	if from.Namespace != "hashicorp" || from.Type != "null" || stored.Type != "null_resource" {
		return b.Unsupported.Move(ctx, typeName, from, stored)
	}
	v, diags := stored.Decode(nullResource)
	if diags != nil || v.IsNull() {
		return provider.Object{Value: cty.NullVal(dataSchema.Block.Type())}, diags
	}
	d := data{id: v.GetAttr("id"), input: null, output: null, triggers: null}
	if triggers := v.GetAttr("triggers"); !triggers.IsNull() {
		// An object, as {...} is in triggers_replace, or the move would force a replacement.
		d.triggers = cty.ObjectVal(triggers.AsValueMap())
	}
	return d.object(), nil
}
