package plugin

import (
	"context"
	"errors"
	"io"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/provider"
	"plumb/internal/provider/plugin/wire"
)

func (c *client) ValidateList(ctx context.Context, typeName string, config, whole, limit cty.Value) provider.Diagnostics {
	x := c.begin(addr.List, typeName)
	x.call(ctx, validateList, &wire.ValidateListRequest{
		Name: typeName, Config: x.value(config), IncludeObject: x.encode(whole, cty.Bool), Limit: x.encode(limit, cty.Number),
	}, &wire.Reply{})
	return x.diags
}

// List hangs up at the limit, which a plugin may ignore, and at the first error.
func (c *client) List(ctx context.Context, req provider.ListRequest) ([]provider.Found, provider.Diagnostics) {
	asking := c.begin(addr.List, req.Type)
	request := &wire.ListRequest{Name: req.Type, Config: asking.value(req.Config), IncludeObject: req.Whole, Limit: req.Limit}
	if asking.diags.HasErrors() {
		return nil, asking.diags
	}
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	x := c.begin(addr.Managed, req.Type)
	found, err := x.gather(ctx, request)
	if err != nil {
		x.broke(listResource, err)
	}
	return found, x.diags
}

func (x *exchange) gather(ctx context.Context, request *wire.ListRequest) ([]provider.Found, error) {
	p, err := x.ready(ctx)
	if err != nil {
		return nil, err
	}
	events, err := p.subscribe(ctx, listResource, request)
	if err != nil {
		return nil, err
	}
	var found []provider.Found
	for failed := x.diags.HasErrors(); int64(len(found)) < request.Limit && !failed; {
		var event wire.ListEvent
		if err := events.RecvMsg(&event); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, p.explain(err)
		}
		before := len(x.diags)
		// An event may carry nothing but warnings.
		if x.heard(&event); event.Identity.GetData() != nil || len(event.Diagnostics) == 0 {
			found = append(found, provider.Found{DisplayName: event.DisplayName, Object: provider.Object{
				Value: x.decode(event.Value, x.schema.Block.Type()), Identity: x.decodeIdentity(event.Identity),
			}})
		}
		failed = x.diags[before:].HasErrors()
	}
	return found, nil
}
