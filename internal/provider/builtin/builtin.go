// Package builtin is the provider terraform.io/builtin/terraform, which has no
// plugin: terraform_data, terraform_remote_state and three functions.
package builtin

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/provider"
	"plumb/internal/schema"
)

// Source returns the provider. remote serves terraform_remote_state.
func Source(remote RemoteState) provider.Source { return &builtin{remote: remote} }

// builtin keeps nothing between calls, so it is its own source.
type builtin struct {
	provider.Unsupported
	provider.NoSettings
	remote RemoteState
}

func (*builtin) Schemas(context.Context) (provider.Schemas, error)  { return schemas{}, nil }
func (b *builtin) Start(context.Context) (provider.Provider, error) { return b, nil }

func (*builtin) Validate(_ context.Context, mode addr.Mode, _ string, config cty.Value) provider.Diagnostics {
	if mode == addr.Data {
		return validateRemoteState(config)
	}
	return provider.ReadOnly(config, "id", "output")
}

type schemas struct{}

var emptyConfig = &schema.Block{}

func (schemas) Config() *schema.Block { return emptyConfig }
func (schemas) Meta() *schema.Block   { return nil }

func (schemas) Resource(mode addr.Mode, typeName string) *schema.Resource {
	switch {
	case mode == addr.Managed && typeName == dataType:
		return dataSchema
	case mode == addr.Data && typeName == remoteStateType:
		return remoteStateSchema
	}
	return nil
}

func (schemas) Types(mode addr.Mode) []string {
	return map[addr.Mode][]string{addr.Managed: {dataType}, addr.Data: {remoteStateType}}[mode]
}
