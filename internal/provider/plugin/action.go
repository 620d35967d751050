package plugin

import (
	"context"
	"errors"
	"io"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"plumb/internal/addr"
	"plumb/internal/provider"
	"plumb/internal/provider/plugin/wire"
)

func (c *client) PlanAction(ctx context.Context, typeName string, config cty.Value) provider.Diagnostics {
	x := c.begin(addr.Action, typeName)
	x.call(ctx, planAction, x.configRequest(config), &wire.PlanActionReply{})
	return x.diags
}

// Invoke, like Apply, is never cancelled.
func (c *client) Invoke(ctx context.Context, typeName string, config cty.Value, progress func(string)) provider.Diagnostics {
	x := c.begin(addr.Action, typeName)
	request := x.configRequest(config)
	if x.diags.HasErrors() {
		return x.diags
	}
	ctx, release := context.WithCancel(context.WithoutCancel(ctx))
	defer release()
	var completed *wire.Reply
	p, err := c.ready(ctx)
	if err == nil {
		completed, err = p.stream(ctx, request, progress)
	}
	if err != nil {
		x.broke(invokeAction, err)
	} else {
		x.heard(completed)
	}
	return x.diags
}

// subscribe makes a call that is answered by a stream.
func (p *process) subscribe(ctx context.Context, m *method, request proto.Message) (grpc.ClientStream, error) {
	if err := p.gone(); err != nil {
		return nil, err
	}
	events, err := p.conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, m.path(p.protocol))
	if err == nil {
		// Without ClientStreams this also ends the request, and leaves a broken connection to RecvMsg.
		err = events.SendMsg(request)
	}
	return events, p.explain(err)
}

func (p *process) stream(ctx context.Context, request *wire.ConfigRequest, progress func(string)) (*wire.Reply, error) {
	events, err := p.subscribe(ctx, invokeAction, request)
	if err != nil {
		return nil, err
	}
	for err == nil {
		var event wire.InvokeEvent
		err = events.RecvMsg(&event)
		if event.Progress != nil {
			progress(event.Progress.Message)
		}
		if event.Completed != nil {
			return event.Completed, nil
		}
	}
	if errors.Is(err, io.EOF) {
		return nil, errors.New("it never said whether the action succeeded")
	}
	return nil, p.explain(err)
}
