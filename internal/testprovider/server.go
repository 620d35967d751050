package testprovider

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
)

type diagnostics = []*tfprotov6.Diagnostic

// server is the provider, in protocol 6.
type server struct {
	cloud Cloud
	label atomic.Pointer[string] // nil until configured
}

var capabilities = &tfprotov6.ServerCapabilities{GetProviderSchemaOptional: true, MoveResourceState: true, PlanDestroy: true}

// request is one call in progress.
type request struct {
	codec
	Call
	inject string
	faults faults
}

// about describes the call by the object that it concerns.
func (r *request) about(operation, typeName string, object cty.Value) {
	r.Operation, r.Type = operation, typeName
	r.Name = cmp.Or(text(object, "name"), strings.TrimPrefix(typeName, "fake_"))
	r.ID, r.inject = text(object, "id"), text(object, "inject")
}

func (r *request) readMeta(meta *tfprotov6.DynamicValue) {
	r.Meta = text(r.decode(meta, metaBlock.Type()), "note")
}

// run logs a call, injects its faults and does its work.
func (s *server) run(ctx context.Context, r *request, work func()) diagnostics {
	if label := s.label.Load(); label != nil {
		r.Provider = *label
	} else if !slices.Contains([]string{"stop", "upgrade", "move"}, r.Operation) {
		r.check(errors.New("the provider is not configured"))
	}
	r.Phase = "start"
	r.check(s.cloud.log(r.Call))
	var err error
	r.faults, err = s.cloud.faultsFor(r.Call, r.inject)
	r.check(err)
	r.check(r.faults.before(ctx, s.cloud, r.Operation))
	if r.err == nil {
		work()
	}
	if r.Phase = "end"; r.err != nil {
		r.Phase = "fail"
	}
	r.check(s.cloud.log(r.Call))
	if r.faults.has("warn") {
		return append(failure(r.err), warning("injected "+r.Operation+" warning", nil))
	}
	return failure(r.err)
}

func failure(err error) diagnostics {
	if err == nil {
		return nil
	}
	return diagnostics{{Severity: tfprotov6.DiagnosticSeverityError, Summary: err.Error()}}
}

func warning(summary string, at *tftypes.AttributePath) *tfprotov6.Diagnostic {
	return &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityWarning, Summary: summary, Attribute: at}
}

func (s *server) GetProviderSchema(context.Context, *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	schemas := map[string]*tfprotov6.Schema{}
	for name, b := range resources {
		schemas[name] = wireSchema(b)
	}
	schemas[diskType].Version = 1
	return &tfprotov6.GetProviderSchemaResponse{
		ServerCapabilities:       capabilities,
		Provider:                 wireSchema(providerBlock),
		ProviderMeta:             wireSchema(metaBlock),
		ResourceSchemas:          schemas,
		DataSourceSchemas:        map[string]*tfprotov6.Schema{lookupType: wireSchema(lookupBlock)},
		EphemeralResourceSchemas: map[string]*tfprotov6.Schema{leaseType: wireSchema(leaseBlock)},
		ActionSchemas:            map[string]*tfprotov6.ActionSchema{notifyType: {Schema: wireSchema(notifyBlock)}},
		ListResourceSchemas:      map[string]*tfprotov6.Schema{diskType: wireSchema(listBlock), keyType: wireSchema(listBlock)},
		Functions:                functions,
	}, nil
}

func (s *server) GetMetadata(context.Context, *tfprotov6.GetMetadataRequest) (*tfprotov6.GetMetadataResponse, error) {
	return &tfprotov6.GetMetadataResponse{Diagnostics: failure(errors.ErrUnsupported)}, nil
}

func (s *server) GetResourceIdentitySchemas(context.Context, *tfprotov6.GetResourceIdentitySchemasRequest) (*tfprotov6.GetResourceIdentitySchemasResponse, error) {
	id := &tfprotov6.ResourceIdentitySchemaAttribute{Name: "id", Type: tftypes.String, RequiredForImport: true}
	return &tfprotov6.GetResourceIdentitySchemasResponse{IdentitySchemas: map[string]*tfprotov6.ResourceIdentitySchema{
		diskType: {Version: 1, IdentityAttributes: []*tfprotov6.ResourceIdentitySchemaAttribute{id}},
		keyType:  {IdentityAttributes: []*tfprotov6.ResourceIdentitySchemaAttribute{id}},
	}}, nil
}

func (s *server) ValidateProviderConfig(_ context.Context, req *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error) {
	return &tfprotov6.ValidateProviderConfigResponse{PreparedConfig: req.Config, Diagnostics: validate(req.Config, providerBlock.Type())}, nil
}

// validate checks that a configuration has the schema's type.
func validate(config *tfprotov6.DynamicValue, ty cty.Type) diagnostics {
	var c codec
	c.decode(config, ty)
	return failure(c.err)
}

func (s *server) ConfigureProvider(ctx context.Context, req *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	r := &request{Call: Call{Operation: "configure", Type: "fake"}}
	config := r.decode(req.Config, providerBlock.Type())
	label := text(config, "label")
	if !get(config, "label").IsKnown() {
		label = "unknown"
	}
	s.label.Store(&label)
	r.Name = cmp.Or(label, "provider")
	return &tfprotov6.ConfigureProviderResponse{Diagnostics: s.run(ctx, r, func() {})}, nil
}

// StopProvider only logs: terraform-plugin-go cancels the calls in flight.
func (s *server) StopProvider(ctx context.Context, _ *tfprotov6.StopProviderRequest) (*tfprotov6.StopProviderResponse, error) {
	r := &request{Call: Call{Operation: "stop", Type: "fake", Name: "provider"}}
	s.run(ctx, r, func() {})
	return &tfprotov6.StopProviderResponse{}, r.err
}
