package testprovider

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-mux/tf6to5server"

	"plumb/internal/addr"
)

const namespace = "hashicorp"

func address(host, name string) string { return host + "/" + namespace + "/" + name }

// Serve5 runs this process as the plugin, in protocol 5.
func Serve5(cloud Cloud) error {
	s := &server{cloud: cloud}
	v5, err := tf6to5server.DowngradeServer(context.Background(), func() tfprotov6.ProviderServer { return s })
	if err != nil {
		return err
	}
	return tf5server.Serve(address(addr.TerraformHost, "fake"), func() tfprotov5.ProviderServer { return capable{v5.(withActions)} })
}

// capable puts back the capabilities, which the downgrade drops from the schema.
type capable struct{ withActions }

type withActions interface {
	tfprotov5.ProviderServer
	tfprotov5.ActionServer
	tfprotov5.ListResourceServer
}

func (c capable) GetProviderSchema(ctx context.Context, req *tfprotov5.GetProviderSchemaRequest) (*tfprotov5.GetProviderSchemaResponse, error) {
	resp, err := c.withActions.GetProviderSchema(ctx, req)
	if err == nil {
		resp.ServerCapabilities = (*tfprotov5.ServerCapabilities)(capabilities)
	}
	return resp, err
}

// Server is the provider, for a test that serves it itself.
func Server(cloud Cloud) tfprotov6.ProviderServer { return &server{cloud: cloud} }

// Serve6 runs this process as the plugin, in protocol 6.
func Serve6(cloud Cloud, options ...tf6server.ServeOpt) error {
	return tf6server.Serve(address(addr.TerraformHost, "fake6"), func() tfprotov6.ProviderServer { return Server(cloud) }, options...)
}

// Serve runs hashicorp/fake inside this process until ctx ends, and returns the
// TF_REATTACH_PROVIDERS=... that leads an engine to it. All configurations of
// the provider share this one server, and a crash fault would end the caller.
// It logs to standard error unless TF_LOG_SDK is off.
func Serve(ctx context.Context, cloud Cloud) (string, error) {
	ready, ended := make(chan *plugin.ReattachConfig), make(chan error, 1)
	go func() {
		ended <- Serve6(cloud, tf6server.WithDebug(ctx, ready, nil),
			tf6server.WithGoPluginLogger(hclog.NewNullLogger()), tf6server.WithoutLogStderrOverride())
	}()
	select {
	case err := <-ended:
		return "", err
	case config := <-ready:
		type endpoint struct{ Network, String string }
		type reattach struct {
			Protocol             plugin.Protocol
			ProtocolVersion, Pid int
			Test                 bool
			Addr                 endpoint
		}
		r := reattach{config.Protocol, config.ProtocolVersion, config.Pid, true, endpoint{config.Addr.Network(), config.Addr.String()}}
		data, err := json.Marshal(map[string]reattach{address(addr.TerraformHost, "fake"): r, address(addr.OpenTofuHost, "fake"): r})
		return "TF_REATTACH_PROVIDERS=" + string(data), err
	}
}
