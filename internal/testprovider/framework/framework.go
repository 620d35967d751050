// Package framework is hashicorp/framework, a protocol 6 provider built on
// terraform-plugin-framework. Its objects exist only in state.
//
// framework_object has name, which forces replacement, a computed id equal to
// it, and the nested attributes single, list, set, map and defaulted (single,
// optional and computed). Each nested object has a required key, a sensitive
// secret, a computed ref, "ref-KEY", and a weight that defaults to 1 except in set.
package framework

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"plumb/internal/addr"
)

// Serve runs this process as the plugin.
func Serve() error {
	options := providerserver.ServeOpts{Address: addr.TerraformHost + "/hashicorp/framework"}
	return providerserver.Serve(context.Background(), func() provider.Provider { return plugin{} }, options)
}

type plugin struct{}

func (plugin) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "framework"
}

func (plugin) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (plugin) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}

func (plugin) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (plugin) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return object{} }}
}

type object struct{}

type model struct {
	ID        types.String      `tfsdk:"id"`
	Name      types.String      `tfsdk:"name"`
	Single    *entry            `tfsdk:"single"`
	List      []*entry          `tfsdk:"list"`
	Set       []*entry          `tfsdk:"set"`
	Map       map[string]*entry `tfsdk:"map"`
	Defaulted types.Object      `tfsdk:"defaulted"`
}

type entry struct {
	Key    types.String `tfsdk:"key"`
	Secret types.String `tfsdk:"secret"`
	Weight types.Int64  `tfsdk:"weight"`
	Ref    types.String `tfsdk:"ref"`
}

func (object) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "framework_object"
}

func (object) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	fields := map[string]schema.Attribute{
		"key":    schema.StringAttribute{Required: true},
		"secret": schema.StringAttribute{Optional: true, Sensitive: true},
		"weight": schema.Int64Attribute{Optional: true, Computed: true, Default: int64default.StaticInt64(1)},
		"ref":    schema.StringAttribute{Computed: true},
	}
	element := schema.NestedAttributeObject{Attributes: fields}
	// The framework loses track of a set's element once a default changes it.
	member := schema.NestedAttributeObject{Attributes: maps.Clone(fields)}
	member.Attributes["weight"] = schema.Int64Attribute{Optional: true}
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":        schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"name":      schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
		"single":    schema.SingleNestedAttribute{Optional: true, Attributes: fields},
		"list":      schema.ListNestedAttribute{Optional: true, NestedObject: element},
		"set":       schema.SetNestedAttribute{Optional: true, NestedObject: member},
		"map":       schema.MapNestedAttribute{Optional: true, NestedObject: element},
		"defaulted": schema.SingleNestedAttribute{Optional: true, Computed: true, Attributes: fields},
	}
}

func (object) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.Diagnostics = apply(ctx, req.Plan, &resp.State)
}

func (object) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.Diagnostics = apply(ctx, req.Plan, &resp.State)
}

func (object) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

func (object) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

// apply stores the plan with its computed attributes filled in.
func apply(ctx context.Context, plan tfsdk.Plan, state *tfsdk.State) diag.Diagnostics {
	var m model
	diags := plan.Get(ctx, &m)
	if diags.HasError() {
		return diags
	}
	m.ID = m.Name
	m.Single.compute()
	for _, e := range append(m.List, m.Set...) {
		e.compute()
	}
	for _, e := range m.Map {
		e.compute()
	}
	m.Defaulted = computeDefaulted(ctx, m.Defaulted)
	return append(diags, state.Set(ctx, m)...)
}

func (e *entry) compute() {
	if e != nil {
		e.Ref = ref(e.Key)
	}
}

func ref(key types.String) types.String { return types.StringValue("ref-" + key.ValueString()) }

// computeDefaulted leaves the attribute null where it was not configured.
func computeDefaulted(ctx context.Context, v types.Object) types.Object {
	if v.IsUnknown() || v.IsNull() {
		return types.ObjectNull(v.AttributeTypes(ctx))
	}
	fields := v.Attributes()
	key, _ := fields["key"].(types.String)
	fields["ref"] = ref(key)
	return types.ObjectValueMust(v.AttributeTypes(ctx), fields)
}
