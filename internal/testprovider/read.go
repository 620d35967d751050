package testprovider

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
)

func (s *server) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	r := &request{Call: Call{Private: string(req.Private)}}
	b := r.resource(req.TypeName)
	r.about("read", req.TypeName, r.decode(req.CurrentState, b.Type()))
	r.readMeta(req.ProviderMeta)
	resp := &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, Private: req.Private}
	resp.Diagnostics = s.run(ctx, r, func() {
		object := cty.NullVal(b.Type())
		if data, err := os.ReadFile(s.cloud.ObjectFile(r.ID)); !errors.Is(err, fs.ErrNotExist) {
			r.check(err)
			object = with(r.fromJSON(data, b, nil), "id", cty.StringVal(r.ID))
		}
		if rules := get(object, "rule"); req.TypeName == legacyType && !rules.IsNull() && rules.LengthInt() == 0 {
			object = with(object, "rule", cty.NullVal(rules.Type()))
		}
		resp.NewState, resp.NewIdentity = r.encode(object, b.Type()), r.identity(req.TypeName, object)
	})
	return resp, nil
}

// stored reads an object from state as one of the current type and version.
func (c *codec) stored(raw *tfprotov6.RawState, from string, version int64, to string) cty.Value {
	if raw == nil {
		raw = &tfprotov6.RawState{}
	}
	var renamed map[string]string
	if from == diskType && version == 0 {
		renamed = map[string]string{"gb": "size"}
	}
	return c.fromJSON(raw.JSON, c.resource(to), renamed)
}

func (s *server) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	r, resp := &request{}, &tfprotov6.UpgradeResourceStateResponse{}
	object := r.stored(req.RawState, req.TypeName, req.Version, req.TypeName)
	r.about("upgrade", req.TypeName, object)
	resp.Diagnostics = s.run(ctx, r, func() { resp.UpgradedState = r.encode(object, r.resource(req.TypeName).Type()) })
	return resp, nil
}

func (s *server) UpgradeResourceIdentity(_ context.Context, req *tfprotov6.UpgradeResourceIdentityRequest) (*tfprotov6.UpgradeResourceIdentityResponse, error) {
	var c codec
	identity := c.identity(req.TypeName, c.fromJSON(req.RawIdentity.JSON, resources[diskType], map[string]string{"disk_id": "id"}))
	return &tfprotov6.UpgradeResourceIdentityResponse{UpgradedIdentity: identity, Diagnostics: failure(c.err)}, nil
}

func (s *server) MoveResourceState(ctx context.Context, req *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	r := &request{Call: Call{Private: string(req.SourcePrivate)}}
	object := r.stored(req.SourceState, req.SourceTypeName, req.SourceSchemaVersion, req.TargetTypeName)
	if r.about("move", req.TargetTypeName, object); req.TargetTypeName == legacyType {
		r.check(errors.New("nothing can be moved to " + legacyType))
	}
	resp := &tfprotov6.MoveResourceStateResponse{TargetPrivate: req.SourcePrivate}
	resp.Diagnostics = s.run(ctx, r, func() {
		resp.TargetState = r.encode(object, r.resource(req.TargetTypeName).Type())
		resp.TargetIdentity = r.identity(req.TargetTypeName, object)
	})
	return resp, nil
}

// ImportResourceState answers with the id alone, and leaves the rest to the read.
func (s *server) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	r, resp := &request{}, &tfprotov6.ImportResourceStateResponse{}
	b, id := r.resource(req.TypeName), cty.StringVal(req.ID)
	if req.ID == "" && req.Identity != nil {
		id = get(r.decode(req.Identity.IdentityData, identityType), "id")
	}
	object := with(b.Empty(), "id", id)
	r.about("import", req.TypeName, object)
	resp.Diagnostics = s.run(ctx, r, func() {
		resp.ImportedResources = []*tfprotov6.ImportedResource{{
			TypeName: req.TypeName, State: r.encode(object, b.Type()),
			Private: []byte(appliedPrivate), Identity: r.identity(req.TypeName, object),
		}}
	})
	return resp, nil
}

// GenerateResourceConfig is not among the provider's capabilities.
func (s *server) GenerateResourceConfig(context.Context, *tfprotov6.GenerateResourceConfigRequest) (*tfprotov6.GenerateResourceConfigResponse, error) {
	return &tfprotov6.GenerateResourceConfigResponse{Diagnostics: failure(errors.ErrUnsupported)}, nil
}
