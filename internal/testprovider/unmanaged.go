package testprovider

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/schema"
)

// known begins a call whose configuration must hold no unknown value.
func known(operation, typeName string, b *schema.Block, wire *tfprotov6.DynamicValue) (*request, cty.Value) {
	r := &request{}
	config := r.decode(wire, b.Type())
	if r.about(operation, typeName, config); !config.IsWhollyKnown() {
		r.check(errors.New("got a configuration with unknown values"))
	}
	return r, config
}

func (s *server) ValidateDataResourceConfig(_ context.Context, req *tfprotov6.ValidateDataResourceConfigRequest) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	return &tfprotov6.ValidateDataResourceConfigResponse{Diagnostics: validate(req.Config, lookupBlock.Type())}, nil
}

func (s *server) ReadDataSource(ctx context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	r, config := known("data", lookupType, lookupBlock, req.Config)
	r.readMeta(req.ProviderMeta)
	resp := &tfprotov6.ReadDataSourceResponse{}
	resp.Diagnostics = s.run(ctx, r, func() {
		resp.State = r.encode(editComputed(lookupBlock, config, func(name string, _, holder cty.Value) cty.Value {
			switch name {
			case "ids":
				return s.idsNamed(r)
			case "found":
				return cty.StringVal("found:" + text(holder, "key"))
			default:
				return cty.StringVal("data:" + text(holder, "value"))
			}
		}), lookupBlock.Type())
	})
	return resp, nil
}

func (s *server) idsNamed(r *request) cty.Value {
	all, err := s.cloud.IDs()
	r.check(err)
	var ids []cty.Value
	for _, id := range all {
		if strings.TrimRight(id, "0123456789") == r.Name+"-" {
			ids = append(ids, cty.StringVal(id))
		}
	}
	if ids == nil {
		return cty.ListValEmpty(cty.String)
	}
	return cty.ListVal(ids)
}

func (s *server) ValidateEphemeralResourceConfig(_ context.Context, req *tfprotov6.ValidateEphemeralResourceConfigRequest) (*tfprotov6.ValidateEphemeralResourceConfigResponse, error) {
	return &tfprotov6.ValidateEphemeralResourceConfigResponse{Diagnostics: validate(req.Config, leaseBlock.Type())}, nil
}

// OpenEphemeralResource keeps the configuration as the lease's private data.
func (s *server) OpenEphemeralResource(ctx context.Context, req *tfprotov6.OpenEphemeralResourceRequest) (*tfprotov6.OpenEphemeralResourceResponse, error) {
	r, config := known("open", leaseType, leaseBlock, req.Config)
	resp := &tfprotov6.OpenEphemeralResourceResponse{Private: req.Config.MsgPack}
	resp.Diagnostics = s.run(ctx, r, func() {
		resp.Result = r.encode(with(config, "token", cty.StringVal("lease:"+text(config, "value"))), leaseBlock.Type())
		resp.RenewAt = r.renewAt(config)
	})
	return resp, nil
}

func (c *codec) renewAt(config cty.Value) time.Time {
	if text(config, "renew_after") == "" {
		return time.Time{}
	}
	d, err := time.ParseDuration(text(config, "renew_after"))
	c.check(err)
	return time.Now().Add(d)
}

func (s *server) RenewEphemeralResource(ctx context.Context, req *tfprotov6.RenewEphemeralResourceRequest) (*tfprotov6.RenewEphemeralResourceResponse, error) {
	r, config := known("renew", leaseType, leaseBlock, &tfprotov6.DynamicValue{MsgPack: req.Private})
	resp := &tfprotov6.RenewEphemeralResourceResponse{Private: req.Private}
	resp.Diagnostics = s.run(ctx, r, func() { resp.RenewAt = r.renewAt(config) })
	return resp, nil
}

func (s *server) CloseEphemeralResource(ctx context.Context, req *tfprotov6.CloseEphemeralResourceRequest) (*tfprotov6.CloseEphemeralResourceResponse, error) {
	r, _ := known("close", leaseType, leaseBlock, &tfprotov6.DynamicValue{MsgPack: req.Private})
	return &tfprotov6.CloseEphemeralResourceResponse{Diagnostics: s.run(ctx, r, func() {})}, nil
}

func (s *server) ValidateActionConfig(_ context.Context, req *tfprotov6.ValidateActionConfigRequest) (*tfprotov6.ValidateActionConfigResponse, error) {
	return &tfprotov6.ValidateActionConfigResponse{Diagnostics: validate(req.Config, notifyBlock.Type())}, nil
}

func (s *server) PlanAction(ctx context.Context, req *tfprotov6.PlanActionRequest) (*tfprotov6.PlanActionResponse, error) {
	r := &request{}
	r.about("plan-action", notifyType, r.decode(req.Config, notifyBlock.Type()))
	return &tfprotov6.PlanActionResponse{Diagnostics: s.run(ctx, r, func() {})}, nil
}

func (s *server) InvokeAction(ctx context.Context, req *tfprotov6.InvokeActionRequest) (*tfprotov6.InvokeActionServerStream, error) {
	r, config := known("invoke", notifyType, notifyBlock, req.Config)
	return &tfprotov6.InvokeActionServerStream{Events: func(yield func(tfprotov6.InvokeActionEvent) bool) {
		if yield(tfprotov6.InvokeActionEvent{Type: tfprotov6.ProgressInvokeActionEventType{Message: text(config, "value")}}) {
			yield(tfprotov6.InvokeActionEvent{Type: tfprotov6.CompletedInvokeActionEventType{Diagnostics: s.run(ctx, r, func() {})}})
		}
	}}, nil
}

var functions = map[string]*tfprotov6.Function{
	"join": {
		Parameters:        []*tfprotov6.FunctionParameter{{Name: "separator", Type: tftypes.String}},
		VariadicParameter: &tfprotov6.FunctionParameter{Name: "parts", Type: tftypes.String},
		Return:            &tfprotov6.FunctionReturn{Type: tftypes.String},
	},
	"echo": {
		Parameters: []*tfprotov6.FunctionParameter{{Name: "anything", Type: tftypes.DynamicPseudoType, AllowNullValue: true}},
		Return:     &tfprotov6.FunctionReturn{Type: tftypes.DynamicPseudoType},
	},
}

func (s *server) GetFunctions(context.Context, *tfprotov6.GetFunctionsRequest) (*tfprotov6.GetFunctionsResponse, error) {
	return &tfprotov6.GetFunctionsResponse{Functions: functions}, nil
}

func (s *server) CallFunction(_ context.Context, req *tfprotov6.CallFunctionRequest) (*tfprotov6.CallFunctionResponse, error) {
	if req.Name == "echo" {
		return &tfprotov6.CallFunctionResponse{Result: req.Arguments[0]}, nil
	}
	var c codec
	var arguments []string
	for _, wire := range req.Arguments {
		v := c.decode(wire, cty.String)
		if v.IsNull() || !v.IsKnown() {
			return nil, errors.New("got a null or unknown argument")
		}
		arguments = append(arguments, v.AsString())
	}
	if arguments[0] == "" {
		return &tfprotov6.CallFunctionResponse{Error: &tfprotov6.FunctionError{Text: "the separator is empty", FunctionArgument: new(int64)}}, nil
	}
	result := c.encode(cty.StringVal(strings.Join(arguments[1:], arguments[0])), cty.String)
	return &tfprotov6.CallFunctionResponse{Result: result}, c.err
}
