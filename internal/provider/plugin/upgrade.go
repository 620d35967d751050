package plugin

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/provider"
	"plumb/internal/provider/plugin/wire"
	"plumb/internal/value"
)

// Upgrade calls the plugin even at equal versions: the old SDK normalises there.
func (c *client) Upgrade(ctx context.Context, stored provider.Stored) (provider.Object, provider.Diagnostics) {
	x := c.begin(addr.Managed, stored.Type)
	x.notNewer("schema", stored.Version, x.schema.Version)
	if stored.Version == x.schema.Version && len(stored.JSON) > 0 {
		stored.JSON = x.prune(stored.JSON, x.schema.Block.Type())
	}
	var r wire.UpgradeReply
	x.call(ctx, upgradeState, &wire.UpgradeRequest{Name: stored.Type, Version: stored.Version, Stored: &wire.Stored{Json: stored.JSON, Flat: stored.Flat}}, &r)
	upgraded := provider.Object{Value: x.decode(r.Value, x.schema.Block.Type()), Private: stored.Private}
	upgraded.Identity = x.upgradeIdentity(ctx, stored)
	return upgraded, x.diags
}

func (x *exchange) notNewer(what string, stored, current int64) {
	if stored > current && !x.diags.HasErrors() {
		x.diags = append(x.diags, provider.TooNew(x.name, what, stored, current)...)
		x.diags = append(x.diags, x.schemas.suspect()...)
	}
}

func (x *exchange) upgradeIdentity(ctx context.Context, stored provider.Stored) cty.Value {
	if x.schema.Identity == nil || len(stored.Identity) == 0 {
		return cty.NilVal
	}
	if stored.IdentityVersion == x.schema.IdentityVersion {
		ty := x.schema.Identity.Type()
		identity, err := value.FromJSON(x.prune(stored.Identity, ty), ty)
		x.unreadable(err)
		return identity
	}
	x.notNewer("identity", stored.IdentityVersion, x.schema.IdentityVersion)
	var r wire.UpgradeIdentityReply
	x.call(ctx, upgradeIdentity, &wire.UpgradeRequest{Name: stored.Type, Version: stored.IdentityVersion, Stored: &wire.Stored{Json: stored.Identity}}, &r)
	return x.decodeIdentity(r.Identity)
}

func (c *client) Move(ctx context.Context, typeName string, from addr.Provider, stored provider.Stored) (provider.Object, provider.Diagnostics) {
	if !c.schemas.capabilities.GetMove() {
		return provider.Unsupported{}.Move(ctx, typeName, from, stored)
	}
	request := &wire.MoveRequest{
		Name: typeName, FromProvider: from.String(), FromName: stored.Type, Version: stored.Version,
		Stored: &wire.Stored{Json: stored.JSON, Flat: stored.Flat}, Private: stored.Private, IdentityVersion: stored.IdentityVersion,
	}
	if len(stored.Identity) > 0 {
		request.Identity = &wire.Stored{Json: stored.Identity}
	}
	x := c.begin(addr.Managed, typeName)
	var r wire.MoveReply
	x.call(ctx, moveState, request, &r)
	moved := x.object(&r)
	return moved, x.diags
}

func (x *exchange) unreadable(err error) {
	if err != nil && !x.diags.HasErrors() {
		x.fail("Unreadable object in state", "What is stored for this %s does not fit its schema: %s.", x.name, err)
	}
}

func (x *exchange) prune(data []byte, ty cty.Type) []byte {
	pruned, err := prune(data, ty)
	x.unreadable(err)
	return pruned
}
