package plugin

import (
	"context"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/types/known/timestamppb"

	"plumb/internal/addr"
	"plumb/internal/provider"
	"plumb/internal/provider/plugin/wire"
)

// None of these calls is cancelled, or a lease would stay open with nobody to close it.

func (c *client) Open(ctx context.Context, typeName string, config cty.Value) (cty.Value, provider.Lease, provider.Diagnostics) {
	x := c.begin(addr.Ephemeral, typeName)
	var r wire.OpenReply
	x.call(context.WithoutCancel(ctx), openEphemeral, x.configRequest(config), &r)
	v := x.decode(r.Value, x.schema.Block.Type())
	return v, newLease(r.Private, r.RenewAt), x.diags
}

func (c *client) Renew(ctx context.Context, typeName string, lease provider.Lease) (provider.Lease, provider.Diagnostics) {
	x := c.begin(addr.Ephemeral, typeName)
	var r wire.RenewReply
	x.call(context.WithoutCancel(ctx), renewEphemeral, &wire.LeaseRequest{Name: typeName, Private: lease.Private}, &r)
	if x.diags.HasErrors() {
		return provider.Lease{Private: lease.Private}, x.diags
	}
	return newLease(r.Private, r.RenewAt), x.diags
}

func (c *client) Release(ctx context.Context, typeName string, lease provider.Lease) provider.Diagnostics {
	x := c.begin(addr.Ephemeral, typeName)
	x.call(context.WithoutCancel(ctx), closeEphemeral, &wire.LeaseRequest{Name: typeName, Private: lease.Private}, &wire.Reply{})
	return x.diags
}

func newLease(private []byte, renewAt *timestamppb.Timestamp) provider.Lease {
	if renewAt == nil {
		return provider.Lease{Private: private}
	}
	return provider.Lease{Private: private, RenewAt: renewAt.AsTime()}
}
