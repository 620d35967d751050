package plugin

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"plumb/internal/addr"
)

// quirky is a plugin that misbehaves as QUIRKS says, and records its calls in QUIRK_LOG.
type quirky struct {
	tfprotov6.ProviderServer
	primed, configured atomic.Bool
}

func init() {
	roles["quirky"] = func() error {
		return tf6server.Serve("registry.terraform.io/hashicorp/quirky", func() tfprotov6.ProviderServer { return &quirky{} })
	}
}

// newQuirky returns the package, and a function that gives the calls since it was last called.
func newQuirky(t *testing.T, quirks string) (Package, func() string) {
	log := filepath.Join(t.TempDir(), "log")
	t.Setenv("PLUMB_TEST_ROLE", "quirky")
	t.Setenv("QUIRKS", quirks)
	t.Setenv("QUIRK_LOG", log)
	t.Setenv("TF_DISABLE_PLUGIN_TLS", "1")
	self, err := os.Executable()
	check(t, err)
	return Package{Provider: addr.ImpliedProvider("quirky"), Executable: self, Hash: "h1:x", CacheDir: t.TempDir()}, func() string {
		calls, _ := os.ReadFile(log)
		_ = os.Remove(log)
		return strings.TrimSpace(string(calls))
	}
}

func quirk(name string) bool { return strings.Contains(os.Getenv("QUIRKS"), name) }

func record(call string) error {
	f, err := os.OpenFile(os.Getenv("QUIRK_LOG"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	fmt.Fprint(f, call, " ")
	return f.Close()
}

func quirkySchema() *tfprotov6.Schema {
	b := &tfprotov6.SchemaBlock{Attributes: []*tfprotov6.SchemaAttribute{{Name: "a", Type: tftypes.String, Optional: true}}}
	if quirk("wider") {
		b.Attributes = append(b.Attributes, &tfprotov6.SchemaAttribute{Name: "b", Type: tftypes.String, Optional: true})
	}
	b.Attributes[0].Required = quirk("requires")
	return &tfprotov6.Schema{Block: b}
}

func (q *quirky) GetProviderSchema(context.Context, *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	q.primed.Store(true)
	types := map[string]*tfprotov6.Schema{"quirky_a": quirkySchema()}
	if quirk("wider") {
		types["quirky_b"] = quirkySchema()
	}
	return &tfprotov6.GetProviderSchemaResponse{
		Provider: quirkySchema(), ResourceSchemas: types,
		ServerCapabilities: &tfprotov6.ServerCapabilities{GetProviderSchemaOptional: !quirk("old"), PlanDestroy: quirk("keeps")},
	}, record("schema")
}

func (*quirky) GetResourceIdentitySchemas(context.Context, *tfprotov6.GetResourceIdentitySchemasRequest) (*tfprotov6.GetResourceIdentitySchemasResponse, error) {
	return &tfprotov6.GetResourceIdentitySchemasResponse{}, nil
}

func (*quirky) ValidateProviderConfig(context.Context, *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error) {
	return &tfprotov6.ValidateProviderConfigResponse{}, nil
}

func (q *quirky) ConfigureProvider(context.Context, *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	q.configured.Store(true)
	return &tfprotov6.ConfigureProviderResponse{}, record("configure")
}

func (q *quirky) PlanResourceChange(_ context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	resp := &tfprotov6.PlanResourceChangeResponse{PlannedState: req.ProposedNewState}
	refuse := func(summary string) {
		resp.Diagnostics = []*tfprotov6.Diagnostic{{Severity: tfprotov6.DiagnosticSeverityError, Summary: summary}}
	}
	switch _, err := req.ProposedNewState.Unmarshal(quirkySchema().ValueType()); {
	case quirk("lies") && !q.primed.Load():
		refuse("Resource Type Not Found")
	case !q.configured.Load():
		refuse("not configured")
	case err != nil:
		refuse(err.Error())
	case quirk("defers"):
		resp.Deferred = &tfprotov6.Deferred{}
	case quirk("keeps"):
		resp.PlannedState = req.PriorState
	case quirk("json"):
		resp.PlannedState = &tfprotov6.DynamicValue{JSON: []byte(`{"a": "from JSON"}`)}
	case quirk("garbles"):
		resp.PlannedState = &tfprotov6.DynamicValue{MsgPack: []byte{0x81}}
	}
	return resp, record("plan")
}
