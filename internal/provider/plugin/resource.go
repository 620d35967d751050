package plugin

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/provider"
	"plumb/internal/provider/plugin/wire"
)

func (c *client) Read(ctx context.Context, req provider.ReadRequest) (provider.Object, provider.Diagnostics) {
	x := c.begin(addr.Managed, req.Type)
	var r wire.ReadReply
	x.call(ctx, readResource, &wire.ReadRequest{
		Name: req.Type, Prior: x.value(req.Prior.Value), Identity: x.identity(req.Prior.Identity), Private: req.Prior.Private,
		Meta: x.meta(req.Meta), Capabilities: capabilities,
	}, &r)
	read := x.object(&r)
	return read, x.diags
}

func (c *client) Plan(ctx context.Context, req provider.PlanRequest) (provider.PlanResponse, provider.Diagnostics) {
	x := c.begin(addr.Managed, req.Type)
	deleting := req.Proposed.IsNull()
	if deleting && !c.schemas.capabilities.GetPlanDestroy() {
		return provider.PlanResponse{Planned: provider.Object{
			Value: cty.NullVal(x.schema.Block.Type()), Identity: req.Prior.Identity, Private: req.Prior.Private,
		}}, x.diags
	}
	var r wire.PlanReply
	x.call(ctx, planChange, &wire.PlanRequest{
		Name: req.Type, Prior: x.value(req.Prior.Value), Identity: x.identity(req.Prior.Identity), Private: req.Prior.Private,
		Proposed: x.value(req.Proposed), Config: x.value(req.Config), Meta: x.meta(req.Meta), Capabilities: capabilities,
	}, &r)
	resp := provider.PlanResponse{Planned: x.object(&r), Legacy: r.Legacy}
	for _, path := range r.RequiresReplace {
		resp.RequiresReplace = append(resp.RequiresReplace, decodePath(path))
	}
	if deleting && !resp.Planned.Value.IsNull() && !x.diags.HasErrors() {
		x.fail("Provider made an invalid plan", "Asked to plan the deletion of this %s, %s planned to keep it. This is a bug in the provider.", req.Type, c.source.provider.Short())
	}
	return resp, x.diags
}

// Apply is never cancelled: that would lose the object that it is creating.
func (c *client) Apply(ctx context.Context, req provider.ApplyRequest) (provider.ApplyResponse, provider.Diagnostics) {
	x := c.begin(addr.Managed, req.Type)
	var r wire.ApplyReply
	x.call(context.WithoutCancel(ctx), applyChange, &wire.ApplyRequest{
		Name: req.Type, Prior: x.value(req.Prior), Planned: x.value(req.Planned.Value), Identity: x.identity(req.Planned.Identity),
		Private: req.Planned.Private, Config: x.value(req.Config), Meta: x.meta(req.Meta),
	}, &r)
	applied := x.object(&r)
	return provider.ApplyResponse{New: applied, Legacy: r.Legacy, Lost: x.lost && applied.Value.IsNull()}, x.diags
}

func (c *client) Import(ctx context.Context, typeName, id string, identity cty.Value) ([]provider.Object, provider.Diagnostics) {
	x := c.begin(addr.Managed, typeName)
	if !identity.IsNull() && x.schema.Identity == nil {
		x.fail("Cannot import by identity", "%s has no identity. Import it by id.", typeName)
	}
	var r wire.ImportReply
	x.call(ctx, importState, &wire.ImportRequest{Name: typeName, Id: id, Identity: x.identity(identity), Capabilities: capabilities}, &r)
	var objects []provider.Object
	for _, imported := range r.Objects {
		// Old providers add related objects of other types, which have no address to go to.
		if imported.Name == typeName {
			objects = append(objects, x.object(imported))
		}
	}
	return objects, x.diags
}

func (c *client) ReadData(ctx context.Context, typeName string, config, meta cty.Value) (cty.Value, provider.Diagnostics) {
	x := c.begin(addr.Data, typeName)
	var r wire.ReadDataReply
	x.call(ctx, readData, &wire.ReadDataRequest{Name: typeName, Config: x.value(config), Meta: x.meta(meta), Capabilities: capabilities}, &r)
	v := x.decode(r.Value, x.schema.Block.Type())
	return v, x.diags
}
